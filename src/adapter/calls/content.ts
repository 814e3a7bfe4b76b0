/** What may be shown of a call, as plain data. Known secrets are masked later, by whatever shows it. */
import type { CallMeasures } from '../../../worker/protocol/call-feed';
import { totalUsage } from '../../../worker/protocol/calls';
import { redactedAnswer, redactedData, redactedReasoning } from '../../../worker/protocol/shown-text';
import type { KeptCall } from '../../run/call-log';

export function measuresOf({ attempts, changes }: KeptCall): CallMeasures {
  const [first] = attempts;
  const isGiven = changes?.some(({ what }) => what === 'answer');
  if (!first) return isGiven ? { answered: 'debugger' } : {};
  return {
    usage: totalUsage(attempts),
    timeMs: Math.round(attempts.reduce((sum, { durationMs }) => sum + durationMs, 0)),
    answered: isGiven ? 'debugger' : attempts.every(({ source }) => source === first.source) ? first.source : 'mixed',
  };
}

/** Everything beyond a call's summary, in reading order. A field that is not named here is passed on as it is. */
export function contentOf(call: KeptCall): Record<string, unknown> {
  // The first group is what the summary shows, or what only serves to draw it.
  const { id, kind, path, line, captures, state, cut, model, lane, startedMs, sentMs, substitutions, ...content } =
    call;
  const { dropped, system, prompt, schema, answer, attempts: _attempts, tools: _tools, error, ...others } = content;
  const answerOf = (answer?: string): string | undefined => answer && redactedAnswer(answer, captures);
  const reasoning = redactedReasoning(call);
  const attempts = call.attempts.map((attempt, at) => ({
    ...withWholeMs(attempt),
    reasoning: reasoning[at],
    answer: answerOf(attempt.answer),
  }));
  const tools = call.tools.map(({ startedMs, durationMs, ...tool }) => withWholeMs({ ...tool, startedMs, durationMs }));
  const known = {
    dropped,
    system,
    prompt,
    schema,
    answer: answerOf(answer),
    attempts,
    tools: tools[0] && tools,
    error,
  };
  // A schema names fields and holds none of their values.
  return { ...(redactedData({ ...known, ...others }) as object), ...(schema && { schema }) };
}

/** The entries of a list or an object that have a value. */
export function visibleEntries(data: object): [name: string, value: unknown][] {
  return Object.entries(data).filter(([, value]) => value !== undefined);
}

export function withWholeMs<Timed extends { startedMs: number; durationMs?: number }>(timed: Timed): Timed {
  const { startedMs, durationMs } = timed;
  return { ...timed, startedMs: Math.round(startedMs), durationMs: durationMs && Math.round(durationMs) };
}
