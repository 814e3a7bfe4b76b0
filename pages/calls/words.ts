/** A call's facts, as the timeline and the details word them. */
import { counted, CUT_TEXT, timeText, tokensText } from '../../worker/protocol/calls';
import type { CallStop, CallSummary } from '../../worker/protocol/call-feed';

export { timeText, tokensText };

const STOPS: Record<CallStop['boundary'], string> = {
  model_input: 'stopped before dispatch',
  model_rejected: 'stopped at a rejected answer',
  model_result: 'stopped at the result',
};

export const placeOf = ({ source, line }: CallSummary): string => `${source.name ?? source.path}:${line}`;

export const nameOf = ({ captures, kind }: CallSummary): string => captures.join(', ') || kind;

export function factsOf(call: CallSummary, stop: CallStop | undefined): string[] {
  const { state, cut, model, timeMs, usage, answered, spans } = call;
  const tools = spans.filter(({ kind }) => kind === 'tool').length;
  const requests = spans.length - tools;
  return [
    stop ? STOPS[stop.boundary] : state,
    cut && CUT_TEXT,
    model,
    answered !== 'replayed' && timeMs !== undefined && timeText(timeMs),
    usage && tokensText(usage),
    requests > 1 && counted(requests, 'request'),
    tools > 0 && counted(tools, 'tool call'),
    answered && { live: '', replayed: 'replayed', mixed: 'partly replayed', debugger: 'answer set by you' }[answered],
  ].filter((fact): fact is string => Boolean(fact));
}

export function totalsOf(calls: CallSummary[]): string {
  const count = (word: string, test: (call: CallSummary) => boolean): string | false =>
    calls.some(test) && `${calls.filter(test).length} ${word}`;
  const paid = calls.filter(({ usage, answered }) => usage && answered !== 'replayed');
  const sum = (name: 'input_tokens' | 'output_tokens'): number =>
    paid.reduce((total, { usage }) => total + (usage?.[name] ?? 0), 0);
  return [
    counted(calls.length, 'call'),
    count('failed', ({ state }) => state === 'failed'),
    count('cut', ({ cut }) => cut === true),
    count('replayed', ({ answered }) => answered === 'replayed'),
    paid.length > 0 && tokensText({ input_tokens: sum('input_tokens'), output_tokens: sum('output_tokens') }),
  ]
    .filter(Boolean)
    .join(' · ');
}
