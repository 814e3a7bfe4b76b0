/** Starting a run's Python, and telling the client which one it is. */
import { masked } from '../../../base/masked';
import { OUTPUT_MARKER, type Secrets } from '../../../base/secrets';
import type { PythonChoice } from '../../../worker/protocol/messages';
import type { LaunchPlan } from '../../launch/plan';
import { BY_FALLBACK, choosePython, readyPython } from '../../python/choice';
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

/** One console line names the Python. Set-up adds a line for each step, within one progress. */
export async function chooseAndReportPython(
  plan: LaunchPlan,
  { reporter, secrets }: { reporter: Reporter; secrets: Secrets },
  signal: AbortSignal,
): Promise<PythonChoice> {
  const mask = (text: string): string => secrets.mask(text, OUTPUT_MARKER);
  const step = (text: string): void => {
    reporter.startProgress(PROGRESS_ID, TITLE);
    reporter.say('console', `${TITLE}: ${text}...`, SET_UP_OUTPUT);
  };
  try {
    const { command, chosenBy, isFallback } = await choosePython(plan, { signal, mask, step });
    reporter.say('console', `Python: ${command}, chosen by ${chosenBy}.`, isFallback ? SET_UP_OUTPUT : undefined);
    // The reason for the fallback is on the console, and would hide the cause in a later error message.
    return { command, chosenBy: isFallback ? BY_FALLBACK : chosenBy };
  } finally {
    reporter.endProgress(PROGRESS_ID);
  }
}
