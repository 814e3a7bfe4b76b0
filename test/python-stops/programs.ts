import { debug, type Files, lines, Project, type Stop } from '../support';
import type { LaunchOptions } from '../support/session';

/** Launches `app.py`, with a breakpoint on each line of any file that ends in `# stop`. */
export function debugApp(rows: string[], options: LaunchOptions = {}, others: Exclude<Files, string> = {}) {
  const files = { 'app.py': lines(...rows), ...others };
  const marked = (text: unknown) =>
    String(text)
      .split('\n')
      .flatMap((line, at) => (line.endsWith('# stop') ? at + 1 : []));
  const breakpoints = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, marked(text)]));
  const project = new Project(files);
  return debug(project, { program: project.path('app.py'), breakpoints, ...options });
}

/** The stack without the frames of libraries. */
export function ownStack({ frames, stack }: Stop): string[] {
  return stack.filter((_, at) => frames[at].presentationHint !== 'subtle');
}

/** Makes each movement in turn. Gives the innermost frame after each, and the last stop. */
export async function trail(from: Stop, ...movements: Parameters<Stop['move']>[0][]) {
  const seen: string[] = [];
  let stop = from;
  for (const movement of movements) seen.push((stop = await stop.move(movement)).stack[0]);
  return { seen, stop };
}
