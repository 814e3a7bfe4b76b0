/** What may be shown of a call, as plain data. Known secrets are masked later, by whatever shows it. */
import type { CallMeasures } from '../../../worker/protocol/call-feed';
import { totalUsage } from '../../../worker/protocol/calls';
import { redactedAnswer, redactedData, redactedReasoning } from '../../../worker/protocol/shown-text';
import type { KeptCall } from '../../run/call-log';

/** What a call's summary shows, or what only serves to draw it. */
const NOT_CONTENT = new Set([
  'id',
  'kind',
  'path',
  'line',
  'captures',
  'state',
  'cut',
  'model',
  'lane',
  'startedMs',
  'sentMs',
  'substitutions',
]);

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
  const { system, prompt, schema, captures, error, dropped } = call;
  const answerOf = (answer?: string): string | undefined => answer && redactedAnswer(answer, captures);
  const reasoning = redactedReasoning(call);
  const attempts = call.attempts.map((attempt, at) => ({
    ...attempt,
    startedMs: Math.round(attempt.startedMs),
    durationMs: Math.round(attempt.durationMs),
    reasoning: reasoning[at],
    answer: answerOf(attempt.answer),
  }));
  const tools = call.tools.map(({ startedMs, durationMs, ...tool }) => ({
    ...tool,
    startedMs: Math.round(startedMs),
    durationMs: durationMs && Math.round(durationMs),
  }));
  const known = {
    dropped,
    system,
    prompt,
    schema,
    answer: answerOf(call.answer),
    attempts,
    tools: tools.length > 0 ? tools : undefined,
    error,
  };
  const others = Object.entries(call).filter(([name]) => !(name in known) && !NOT_CONTENT.has(name));
  // A schema names fields and holds none of their values.
  return { ...(redactedData({ ...known, ...Object.fromEntries(others) }) as object), ...(schema && { schema }) };
}

/** The entries of a list or an object that have a value. */
export function visibleEntries(data: object): [name: string, value: unknown][] {
  return Object.entries(data).filter(([, value]) => value !== undefined);
}
