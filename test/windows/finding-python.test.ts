import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { debug, Project, PYTHON } from '../support';

const STORE = 'AppData/Local/Microsoft/WindowsApps';

/**
 * A PATH that starts with a stand-in for the Store's stub, which fails whatever it is asked. The launcher's stand-in is
 * a venv's `python.exe`: like `py`, it starts the real Python and waits.
 */
async function debugWith(python: 'py.exe' | 'python.exe', env: Record<string, string | undefined>) {
  const project = new Project({
    'main.kedi': '= `6 * len([1] * 7)`',
    'tools/pyvenv.cfg': readFileSync(join(dirname(PYTHON), '..', 'pyvenv.cfg')),
  });
  mkdirSync(project.path(STORE), { recursive: true });
  copyFileSync(PYTHON, project.path(`${STORE}/python.exe`));
  copyFileSync(PYTHON, project.path(`tools/${python}`));
  const libraries = process.env.PATH!.split(';').filter((folder) => !existsSync(join(folder, 'python.exe')));
  const PATH = [project.path(STORE), project.path('tools'), ...libraries].join(';');
  const session = await debug(project, { inheritedEnv: { KEDI_PYTHON: undefined, PATH, ...env } });
  expect(await session.finished(), session.output('console')).toMatchObject({ exitCode: 0, stdout: '42\n' });
  return { project, said: session.output('console') };
}

test("the managed environment is built on the launcher's Python", async () => {
  const { PIP_NO_INDEX, PIP_FIND_LINKS } = process.env;
  const { said } = await debugWith('py.exe', { PIP_NO_INDEX, PIP_FIND_LINKS });
  expect(said).toContain('(the managed environment)');
}, 600_000);

test.each(['py.exe', 'python.exe'] as const)("without it, %s runs, and not the Store's stub", async (python) => {
  const foreign = new Project({ 'editor-venv/notes.txt': '' });
  const { project, said } = await debugWith(python, { KEDI_HOME: foreign.dir });
  expect(said).toContain(`Python: ${project.path(`tools/${python}`)}, chosen by falling back`);
});
