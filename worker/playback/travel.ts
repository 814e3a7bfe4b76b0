/** Where a movement in a trace ends. A step follows one lane, and Continue the whole run in the order in which it happened. */
import { setImmediate } from 'node:timers/promises';
import { type PastBreakpoints, type PastStop, plainStop } from '../inspector/history/past-breakpoints';
import { depthLimit } from '../inspector/stepping';
import type { HistoryEvent } from '../protocol/history/events';
import type { History } from '../protocol/history/history';
import { isBackward, MAIN_LANE, type Movement } from '../protocol/messages';

/** So many events are searched before a pause is heard. */
const EVENTS_AT_ONCE = 50_000;

/** Undefined when it reaches the trace's start or end. */
export async function travel(
  history: History,
  breakpoints: PastBreakpoints,
  from: HistoryEvent,
  movement: Movement,
  pause: AbortSignal,
): Promise<PastStop | undefined> {
  const direction = isBackward(movement) ? -1 : 1;
  const isStep = movement !== 'continue' && movement !== 'reverseContinue';
  const maxDepth = depthLimit(movement, from.scope.frame.depth);
  // A step that outlasts its job goes on in the lane's next job, or else in the main lane.
  let inMainLane: HistoryEvent | undefined;
  let searched = 0;
  for (const event of history.walk(from.id + direction, direction)) {
    if (++searched % EVENTS_AT_ONCE === 0) await setImmediate();
    const isStatement = event.kind === 'statement';
    if (isStep && event.lane !== from.lane) {
      if (isStatement && event.lane === MAIN_LANE) inMainLane ??= event;
      continue;
    }
    if (isStep && isStatement && event.job !== from.job) return plainStop(event, 'step');
    if (isStep && isStatement) inMainLane = undefined;
    const found = breakpoints.stopAt(event);
    const stop = found instanceof Promise ? await found : found;
    if (stop) return stop;
    if (isStatement && event.scope.frame.depth <= maxDepth) return plainStop(event, 'step');
    if (isStatement && pause.aborted) return plainStop(event, 'pause');
  }
  return inMainLane && plainStop(inMainLane, 'step');
}

/** The first statement from an event on, of one lane or of any. */
export function statementFrom(
  history: History,
  from: number,
  direction: 1 | -1,
  lane?: number,
): HistoryEvent | undefined {
  for (const event of history.walk(from, direction))
    if (event.kind === 'statement' && event.lane === (lane ?? event.lane)) return event;
  return undefined;
}

/** The first statement, or in a Python program an error or the end if that comes sooner. */
export function firstPlace(history: History): HistoryEvent | undefined {
  for (const event of history.walk(0, 1)) if (event.kind === 'statement' || event.kind === 'mark') return event;
  return history.event(history.first);
}
