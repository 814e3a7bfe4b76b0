/** Python programs that use Kedi. Line 1 of each is `import kedi`. */
import { debug, type Files, lines, type ModelServer, Project, run } from '../support';

export const app = (...rows: string[]) => ({ 'app.py': lines('import kedi', ...rows) });

/** The rows of a query: its decorator, its header, the docstring's opening, these statements and its end. */
export const query = (header: string, ...statements: string[]) => [
  '@kedi.query',
  `${header.replace(/^(async )?/, '$1def ')}:`,
  ...['"""kedi', ...statements, '"""'].map((row) => `    ${row}`),
];

function launchOf(rows: string[], model?: ModelServer, files: Files = {}) {
  const project = new Project({ ...app(...rows), ...(files as object) });
  return [project, { program: project.path('app.py'), ...(model && { model: 'openai:m', env: model.env }) }] as const;
}

export const runApp = (...given: Parameters<typeof launchOf>) => run(...launchOf(...given));

export function debugApp(options: Parameters<typeof debug>[1], ...given: Parameters<typeof launchOf>) {
  const [project, fields] = launchOf(...given);
  return debug(project, { ...fields, ...options });
}
