/** What may be shown of a call, as plain data. Known secrets are masked later, by whatever shows it. */
import type { CallMeasures } from '../../../worker/protocol/call-feed';
import { totalCost, totalUsage } from '../../../worker/protocol/calls';
import { redactedCall } from '../../../worker/protocol/shown-text';
import type { KeptCall } from '../../run/call-log';

export function measuresOf({ attempts, changes }: KeptCall): CallMeasures {
  const [first] = attempts;
  const isGiven = changes?.some(({ what }) => what === 'answer');
  if (!first) return isGiven ? { answered: 'debugger' } : {};
  return {
    usage: totalUsage(attempts),
    cost: totalCost(attempts),
    saved: totalCost(attempts, 'replayed'),
    timeMs: Math.round(attempts.reduce((sum, { durationMs }) => sum + durationMs, 0)),
    answered: isGiven ? 'debugger' : attempts.every(({ source }) => source === first.source) ? first.source : 'mixed',
  };
}

/** Everything beyond a call's summary, in reading order. A field that is not named here is passed on as it is. */
export function contentOf(call: KeptCall): Record<string, unknown> {
  // The first group is what the summary shows, or what only serves to draw it.
  const { id, kind, path, line, captures, state, cut, model, lane, startedMs, sentMs, substitutions, ...content } =
    redactedCall(call);
  // Its place in the history and the rest of its request are of use only to the worker.
  const { dropped, system, prompt, schema, answer, attempts, tools, error, moment, ended, request, media, ...others } =
    content;
  const timedTools = tools.map(({ startedMs, durationMs, ...tool }) => withWholeMs({ ...tool, startedMs, durationMs }));
  const known = { dropped, system, prompt, schema, answer, attempts: attempts.map(withWholeMs) };
  const mediaFacts = media?.map(({ role, name, type, size }) => ({ role, name, type, size }));
  return Object.fromEntries(
    visibleEntries({ ...known, media: mediaFacts, tools: tools[0] && timedTools, error, ...others }),
  );
}

/** The entries of a list or an object that have a value. */
export function visibleEntries(data: object): [name: string, value: unknown][] {
  return Object.entries(data).filter(([, value]) => value !== undefined);
}

export function withWholeMs<Timed extends { startedMs: number; durationMs?: number }>(timed: Timed): Timed {
  const { startedMs, durationMs } = timed;
  return { ...timed, startedMs: Math.round(startedMs), durationMs: durationMs && Math.round(durationMs) };
}
