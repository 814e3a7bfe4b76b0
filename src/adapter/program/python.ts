/** Starting a run's Python, and telling the client which one it is. */
import { masked } from '../../../base/masked';
import { OUTPUT_MARKER, type Secrets } from '../../../base/secrets';
import type { PythonChoice } from '../../../worker/protocol/messages';
import { messageOf } from '../../failures';
import type { LaunchPlan } from '../../launch/plan';
import { BY_FALLBACK, choosePython, provideSandbox, readyPython } from '../../python/choice';
import type { SetUpHost } from '../../python/set-up';
import { SET_UP_OUTPUT } from '../../../worker/protocol/kedi-fields';
import type { Run } from '../../run/run';
import { readSourceFile } from '../../run/source-file';
import type { Reporter } from './reporter';

const PROGRESS_ID = 'python-set-up';
const TITLE = masked`Setting up Python`;

/**
 * Python takes as long to start as the program takes to parse and the interpreter to load, so all three go together.
 * It is a guess: a backtick may be in a comment, and a Python that nobody asks anything does no harm.
 */
export function startPythonEarly(run: Run, plan: LaunchPlan): void {
  if (plan.opensTrace) return;
  const file = plan.main ? undefined : readSourceFile(plan.program);
  if (file && (file.kind !== 'text' || !file.text.includes('`'))) return;
  try {
    const python = readyPython(plan);
    if (python) void run.worker.startPython(python, { cwd: plan.cwd, env: plan.env });
  } catch {
    // What is wrong with the settings is said when the program turns out to need them.
  }
}

interface Parts {
  reporter: Reporter;
  secrets: Secrets;
}

/** One console line names the Python. */
export function chooseAndReportPython(plan: LaunchPlan, parts: Parts, signal: AbortSignal): Promise<PythonChoice> {
  return withProgress(parts, signal, async (host) => {
    const { command, chosenBy, isFallback } = await choosePython(plan, host);
    parts.reporter.say('console', `Python: ${command}, chosen by ${chosenBy}.`, isFallback ? SET_UP_OUTPUT : undefined);
    // The reason for the fallback is on the console, and would hide the cause in a later error message.
    return { command, chosenBy: isFallback ? BY_FALLBACK : chosenBy };
  });
}

/** A failure is only told. What needs Monty then finds it missing, as in any other Python. */
export function provideAndReportSandbox(
  plan: LaunchPlan,
  python: PythonChoice,
  parts: Parts,
  signal: AbortSignal,
): Promise<void> {
  return withProgress(parts, signal, (host) =>
    provideSandbox(plan, python, host).catch((error: unknown) => {
      signal.throwIfAborted();
      parts.reporter.say('console', `Monty could not be installed: ${host.mask(messageOf(error))}.`, SET_UP_OUTPUT);
    }),
  );
}

/** Set-up adds a console line for each step, within one progress. */
async function withProgress<Result>(
  { reporter, secrets }: Parts,
  signal: AbortSignal,
  work: (host: SetUpHost) => Promise<Result>,
): Promise<Result> {
  const mask = (text: string): string => secrets.mask(text, OUTPUT_MARKER);
  const step = (text: string): void => {
    reporter.startProgress(PROGRESS_ID, TITLE);
    reporter.say('console', `${TITLE}: ${text}...`, SET_UP_OUTPUT);
  };
  try {
    return await work({ signal, mask, step });
  } finally {
    reporter.endProgress(PROGRESS_ID);
  }
}
