/** A call's facts, as the timeline and the details word them. */
import { costText, counted, CUT_TEXT, sumOfKnown, timeText, tokensText } from '../../worker/protocol/calls';
import type { CallStop, CallSummary } from '../../worker/protocol/call-feed';
import type { CostRow } from '../../worker/protocol/costs';
import type { ListedCall } from './listed';

export { timeText, tokensText };

const STOPS: Record<CallStop['boundary'], string> = {
  model_input: 'stopped before dispatch',
  model_rejected: 'stopped at a rejected answer',
  model_result: 'stopped at the result',
};

export const placeOf = ({ source, line }: CallSummary): string => `${source.name ?? source.path}:${line}`;

export const nameOf = ({ captures, kind }: CallSummary): string => captures.join(', ') || kind;

/** What the user did to the call. */
export function changesOf({ changes = [] }: ListedCall): string[] {
  const words = changes.map(({ what, isKept }) => {
    if (what === 'request') return 'answer kept although the request changed';
    return isKept ? `your ${what} kept from an earlier run` : `${what} set by you`;
  });
  return [...new Set(words)];
}

export function differenceOf({ differs }: CallSummary): string | undefined {
  if (!differs?.length) return undefined;
  return differs.includes('new')
    ? 'not in the previous run'
    : `differs from the previous run in ${differs.join(' and ')}`;
}

export function factsOf(call: ListedCall, stop: CallStop | undefined): string[] {
  const { state, cut, model, timeMs, usage, answered, spans, cost, saved } = call;
  const tools = spans.filter(({ kind }) => kind === 'tool').length;
  const requests = spans.length - tools;
  return [
    stop ? STOPS[stop.boundary] : state,
    cut && CUT_TEXT,
    model,
    answered !== 'replayed' && timeMs !== undefined && timeText(timeMs),
    usage && tokensText(usage),
    cost !== undefined && costText(cost),
    requests > 1 && counted(requests, 'request'),
    tools > 0 && counted(tools, 'tool call'),
    answered && { live: '', replayed: 'replayed', mixed: 'partly replayed', debugger: '' }[answered],
    saved !== undefined && `${costText(saved)} saved`,
    ...changesOf(call),
    differenceOf(call),
  ].filter((fact): fact is string => Boolean(fact));
}

/** `outOf` counts the calls from which a search has picked these. */
export function totalsOf(calls: ListedCall[], samples?: CostRow, outOf?: number): string {
  const count = (word: string, test: (call: CallSummary) => boolean): string | false =>
    calls.some(test) && `${calls.filter(test).length} ${word}`;
  const paid = calls.filter(({ usage, answered }) => usage && answered !== 'replayed');
  const sum = (name: 'input_tokens' | 'output_tokens'): number =>
    paid.reduce((total, { usage }) => total + (usage?.[name] ?? 0), 0);
  const dollars = (amounts: (number | undefined)[], suffix = ''): string | false => {
    const total = sumOfKnown(amounts);
    return total !== undefined && costText(total) + suffix;
  };
  const isPartial = paid.some(({ cost }) => cost === undefined) || Boolean(samples?.unpriced);
  return [
    outOf === undefined ? counted(calls.length, 'call') : `${calls.length} of ${counted(outOf, 'call')}`,
    count('failed', ({ state }) => state === 'failed'),
    count('cut', ({ cut }) => cut === true),
    count('replayed', ({ answered }) => answered === 'replayed'),
    count('differing', (call) => differenceOf(call) !== undefined),
    paid.length > 0 && tokensText({ input_tokens: sum('input_tokens'), output_tokens: sum('output_tokens') }),
    samples?.requests && counted(samples.requests, 'sample'),
    dollars([...calls.map(({ cost }) => cost), samples?.cost], isPartial ? ' and some unpriced' : ''),
    dollars(
      calls.map(({ saved }) => saved),
      ' saved',
    ),
  ]
    .filter(Boolean)
    .join(' · ');
}
