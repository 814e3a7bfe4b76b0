/** What a client is told while its Python is chosen. */
import { OUTPUT_MARKER } from '../../../base/secrets';
import type { PythonChoice } from '../../../worker/protocol/messages';
import { BY_FALLBACK, choosePython } from '../../python/choice';
import type { PythonSettings } from '../../python/selection';
import { SET_UP_OUTPUT } from '../../python/set-up-output';
import type { Session } from '../session';

const PROGRESS_ID = 'python-set-up';
const TITLE = 'Setting up Python';

/** One console line names the Python. Set-up adds a line for each step, within one progress. */
export async function choosePythonAloud(
  settings: PythonSettings,
  { clients, secrets, progress }: Session,
  signal: AbortSignal,
): Promise<PythonChoice> {
  const mask = (text: string): string => secrets.mask(text, OUTPUT_MARKER);
  const say = (line: string, isSetUp?: boolean): void =>
    clients.output('console', `${mask(line)}\n`, isSetUp ? SET_UP_OUTPUT : undefined);
  let hasStarted = false;
  const step = (text: string): void => {
    if (!hasStarted) progress.start(PROGRESS_ID, TITLE);
    hasStarted = true;
    say(`${TITLE}: ${text}...`, true);
  };
  try {
    const { command, chosenBy, isFallback } = await choosePython(settings, { signal, mask, step });
    say(`Python: ${command}, chosen by ${chosenBy}.`, isFallback);
    // The obstacle has just been told, and would bury a later error's own cause.
    return { command, chosenBy: isFallback ? BY_FALLBACK : chosenBy };
  } finally {
    progress.end(PROGRESS_ID);
  }
}
