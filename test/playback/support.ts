import { rmSync } from 'node:fs';
import { commandLine, debug, type Files, Project } from '../support';
import type { LaunchOptions } from '../support/session';

export const TRACE = 'run.keditrace';

/** Runs `main.kedi` with a trace, and then takes its source away unless it is to be `kept`. */
export async function traced(files: Files, { env = {}, args = [] as string[], kept = false } = {}) {
  const project = new Project(files);
  const outcome = await commandLine(project, ['run', '--trace', TRACE, ...args, 'main.kedi'], { env });
  if (!kept) rmSync(project.path());
  return { project, outcome };
}

/** At its first stop, where no Python can be found. */
export async function opened(project: Project, options: LaunchOptions = {}) {
  const inheritedEnv = { KEDI_PYTHON: project.path('no-python') };
  const session = await debug(project, { program: project.path(TRACE), inheritedEnv, ...options });
  const goTo = async (destination: object) => {
    await session.request('kediGoTo', destination);
    return session.stopped();
  };
  return { session, goTo, stop: await session.stopped() };
}
