/** Describes the place that a stopped lane shows, for the next run to return to. */
import type { Secrets } from '../../../base/secrets';
import { isRoot, MODEL_FRAME, type Place, stackOf } from '../../interpreter/state';
import type { PastFrame, PastPlace, PastScope } from '../../protocol/history/events';
import type { History } from '../../protocol/history/history';
import type { MarkedPlace, Step } from '../../protocol/returning';
import { isModelBoundary } from '../changes/model-call';
import type { StoppedLane } from '../stopped-lane';
import { type CallCounts, isKedi, passesOf } from './call-counts';
import { localsOf, marksOf, startOf } from './python-marks';

interface Parts {
  counts: CallCounts;
  history: History;
  secrets: Secrets;
  isInOrder: boolean;
}

/** The frames that make steps, by their positions in the stack, outermost first. */
export function framesOf(stack: Place[], from = 0): number[] {
  const positions = [...stack.keys()].slice(from).filter((at) => !isRoot(stack[at] as Place));
  const activationAt = (at: number): Place['scope']['activation'] => (stack[at] as Place).scope.activation;
  const firstKedi = positions.find((at) => isKedi(activationAt(at))) ?? Infinity;
  return positions.filter((at) => isKedi(activationAt(at)) || (at < firstKedi && activationAt(at).isPython)).reverse();
}

/** With `frame`, the place is the start of that frame. */
export async function markPlace(stop: StoppedLane, frame: number | undefined, parts: Parts): Promise<MarkedPlace> {
  const { site, moment } = stop.view;
  const stack = stackOf(site);
  const [top, below] = stack as [Place, Place?];
  // A fragment on its statement's own line is that statement.
  const isInline =
    top.scope.activation.isPython && below && isKedi(below.scope.activation) && below.at.line === top.at.line;
  const from = frame ?? (isInline ? 1 : 0);
  const frames = framesOf(stack, from);
  const last = frames.at(-1);
  if (last === undefined) throw new Error('This stop is at no statement, so there is no place to return to.');
  const isStart = frame !== undefined && frame === last;
  const locals = (stack[last] as Place).scope.activation.isPython ? await localsOf(site, parts.secrets) : [];
  const past = moment === undefined ? [] : pastStack(parts.history.event(moment));

  const steps = frames.map((at): Step => {
    const place = stack[at] as Place;
    const { activation } = place.scope;
    const { name, isPython, module } = activation;
    const starts = isStart && at === last;
    const then = past[at];
    return {
      name,
      isPython,
      path: module.source.path,
      line: starts && isPython ? startOf(place) + 1 : place.at.line,
      passes: then ? pastPasses(parts.history, then.scope) : passesOf(place.scope),
      call: then ? pastCall(parts.history, then.scope) : parts.counts.of(activation),
      marks: isPython ? marksOf(site, at, locals[at] ?? new Map<string, never>(), starts) : {},
    };
  });
  const { boundary } = stop.cause;
  const names = stack.slice(last).map(({ scope }) => scope.activation.name);
  const sources = [...site.scope.modules.values()].map(({ source }) => source).filter(({ isLibrary }) => !isLibrary);
  return {
    steps,
    isStart: isStart || undefined,
    boundary: frame === undefined && moment === undefined && isModelBoundary(boundary) ? boundary : undefined,
    // A call's tools run while its statement's lane goes on.
    isInOrder: parts.isInOrder && !names.includes(MODEL_FRAME),
    tools: names.slice(0, Math.max(0, names.lastIndexOf(MODEL_FRAME))),
    texts: Object.fromEntries(sources.map(({ path, text }) => [path, text])),
  };
}

function pastStack(place: PastPlace | undefined): PastPlace[] {
  const stack: PastPlace[] = [];
  for (; place; place = place.scope.frame.caller) stack.push(place);
  return stack;
}

/** Outermost first. */
function ownScopes(scope: PastScope): PastScope[] {
  return scope.parent?.frame === scope.frame ? [...ownScopes(scope.parent), scope] : [scope];
}

function pastPasses(history: History, scope: PastScope): number[] {
  return ownScopes(scope).flatMap(({ id }) => {
    const event = history.event(id);
    if (!event) throw new Error('The history no longer holds how the run came here. Go to the present first.');
    return event.kind === 'scope' && event.pass > 0 ? [event.pass] : [];
  });
}

/** As `CallCounts` counted it then. */
function pastCall(history: History, scope: PastScope): string {
  const callerOf = ({ caller }: PastFrame): PastPlace | undefined =>
    pastStack(caller).find((each) => isKedi(each.scope.frame));
  const { id, frame } = ownScopes(scope)[0] as PastScope;
  const caller = callerOf(frame);
  let count = 1;
  for (let at = Math.max(history.first, caller?.scope.id ?? id); at < id; at++) {
    const event = history.event(at);
    if (event?.kind !== 'scope' || event.opened.frame.name !== frame.name || ownScopes(event.opened).length > 1)
      continue;
    const other = callerOf(event.opened.frame);
    if (other?.scope.id === caller?.scope.id && other?.line === caller?.line && !event.opened.frame.isPython) count++;
  }
  return String(count);
}
