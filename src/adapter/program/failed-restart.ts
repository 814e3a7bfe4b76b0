/** A failed restart, for a client that cannot be refused one. */
import { Failure, internalError, InvalidProgram } from '../../failures';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import type { Session } from '../session';

const TITLE = 'Restart failed';
const WAY_ON = 'Fix this and restart. Continue ends the session.';

/** Shows it as a stop at an error, so that the session stays with its answers and is not taken to be running. */
export function showFailedRestart({ debuggee, lanes, announcer, secrets }: Session, error: unknown): void {
  if (debuggee.isOver || debuggee.isLaunching) return;
  const reason = secrets.mask((error instanceof Failure ? error : internalError(error)).message);
  const isSyntax = error instanceof InvalidProgram;
  if (!isSyntax) announcer.say('stderr', `${TITLE}. ${reason}`);
  // With arguments that were refused, the old run is still there, and would pass for the new one.
  if (!debuggee.isIdle || debuggee.mainFile === undefined) return void debuggee.terminate();
  const place = isSyntax ? error.place : { path: debuggee.mainFile, line: 1, column: 1 };
  lanes.started();
  lanes.stop({
    lane: MAIN_LANE,
    reason: 'exception',
    boundary: 'exception',
    exception: { type: TITLE, message: `${reason}\n${WAY_ON}`, traceback: '' },
    snapshot: { frames: [{ name: `<${TITLE.toLowerCase()}>`, ...place, scopes: [] }], rows: [] },
  });
}
