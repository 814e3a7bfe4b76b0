/** The requests that run the program again: from its start, or back to a place. */
import * as z from 'zod/mini';
import { masked } from '../../../base/masked';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import type { MarkedPlace } from '../../../worker/protocol/returning';
import * as failures from '../../failures';
import { fullLaunchSchema, type LaunchFields } from '../../launch/schema';
import type { RequestContext } from '../connection';
import type { Session } from '../session';
import { flag, handler, type Handler, type Handlers } from './handler';

const RESTART_FAILED = masked`Restart failed`;
const RESTART_HINT = 'Fix this and restart. Continue ends the session.';

export const callIds = z.optional(z.array(z.int()));

const restartArguments = z.object({
  arguments: z.optional(fullLaunchSchema),
  kediReuseAnswers: flag,
  kediReturnHere: flag,
  kediThreadId: z.optional(z.int()),
  kediFresh: callIds,
  kediKeep: callIds,
});

/** A refusal that has left the run as it was. */
class NothingRestarted extends Error {}

const restart = handler(restartArguments, async (session, args, context) => {
  const { kediReturnHere, kediFresh = [], kediKeep = [] } = args;
  const choosesCalls = kediFresh.length + kediKeep.length > 0;
  const prepare = async (): Promise<MarkedPlace | undefined> => {
    const place = kediReturnHere ? await placeOfStop(session, args.kediThreadId) : undefined;
    if (choosesCalls && session.debuggee.usesRecording) throw failures.recordingDecides();
    session.calls.answers.choose(kediFresh, kediKeep);
    return place;
  };
  const needsRun = kediReturnHere === true || choosesCalls;
  const place = needsRun ? await beforeRestart(prepare) : undefined;
  await runAgain(session, context, args.arguments, needsRun || args.kediReuseAnswers === true, place);
});

const restartFrame = handler(z.object({ frameId: z.int() }), async (session, { frameId }, context) => {
  const place = await beforeRestart(() => {
    const frame = session.lanes.frame(frameId);
    const position = frame.view.frames.indexOf(frame);
    if (position < 0) throw failures.cannotReturn("a library's frame cannot be restarted; choose one of the program's");
    return markPlace(session, frame.view.lane, position);
  });
  await runAgain(session, context, undefined, true, place);
});

async function beforeRestart<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new NothingRestarted('', { cause });
  }
}

async function placeOfStop(session: Session, threadId: number | undefined): Promise<MarkedPlace | undefined> {
  const { debuggee, lanes, reruns, reporter } = session;
  const lane = threadId ?? lanes.stopped.at(-1);
  if (debuggee.inspector && lane !== undefined) return markPlace(session, lanes.stopOf(lane).lane);
  if (!reruns.place) reporter.say('console', 'Nothing is stopped, so there is no place to return to.');
  return reruns.place;
}

function markPlace({ debuggee }: Session, lane: number, frame?: number): Promise<MarkedPlace> {
  if (debuggee.isTrace) throw failures.cannotReturn('nothing runs in a trace');
  if (!debuggee.inspector) throw failures.cannotReturn('no program is running');
  return debuggee.inspector.markPlace(lane, frame).catch((error: unknown) => {
    throw failures.workerRefused(error);
  });
}

async function runAgain(
  { debuggee, reruns }: Session,
  { afterResponse }: RequestContext,
  fields: LaunchFields | undefined,
  reuses: boolean,
  place: MarkedPlace | undefined,
): Promise<void> {
  reruns.place = place;
  const returnTo = place && (await import('../rerun/edits')).afterEdits(place);
  await debuggee.restart(fields, reuses ? { returnTo } : undefined);
  afterResponse(() => debuggee.startIfReady());
}

/** VS Code cannot be refused a `restart`, and after either request it must see that nothing is running. */
function restarting(handle: Handler): Handler {
  return async (session, context) => {
    if (session.attachment.isBegun) throw failures.notWhenAttached(context.command);
    try {
      await handle(session, context);
    } catch (error) {
      const { acceptsFailedRestart } = session.format;
      if (error instanceof NothingRestarted) {
        if (acceptsFailedRestart || context.command !== 'restart') throw error.cause;
        session.clients.event<{ body: { category: 'important'; output: string } }>('output', {
          category: 'important',
          output: session.secrets.mask(`${failures.messageOf(error.cause)}\n`),
        });
      } else if (acceptsFailedRestart) throw error;
      else context.afterResponse(() => showFailedRestart(session, error));
    }
  };
}

export const restartRequests: Handlers = { restart: restarting(restart), restartFrame: restarting(restartFrame) };

/**
 * For a client that cannot be refused a restart. A stop at an error keeps the session and its answers, and shows that
 * nothing is running.
 */
function showFailedRestart({ debuggee, lanes, reporter, secrets }: Session, error: unknown): void {
  if (debuggee.isOver || debuggee.isLaunching) return;
  const reason = secrets.mask(failures.asFailure(error).message);
  const isSyntax = error instanceof failures.InvalidProgram;
  if (!isSyntax) reporter.say('stderr', `${RESTART_FAILED}. ${reason}`);
  // With arguments that were refused, the old run is still there, and would pass for the new one.
  if (!debuggee.isIdle || debuggee.mainFile === undefined) return void debuggee.terminate();
  const place = isSyntax ? error.place : { path: debuggee.mainFile, line: 1, column: 1 };
  lanes.started();
  lanes.stop({
    lane: MAIN_LANE,
    reason: 'exception',
    boundary: 'exception',
    exception: { type: RESTART_FAILED, message: masked`${reason}\n${RESTART_HINT}`, traceback: masked`` },
    snapshot: { frames: [{ name: masked`<restart failed>`, ...place, scopes: [] }], rows: [] },
  });
}
