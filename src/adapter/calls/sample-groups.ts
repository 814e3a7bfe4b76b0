/** Samples as they are shown: masked, with equal ones together. */
import { isRecord, parseJson } from '../../../base/json';
import type { Masked, Outgoing } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import { budgets } from '../../../worker/protocol/budgets';
import { type CallRecord, sumOfKnown } from '../../../worker/protocol/calls';
import type { Sample, SampleGroup, SampleResults } from '../../../worker/protocol/samples';
import { redactedCall } from '../../../worker/protocol/shown-text';

const LABEL_CHARS = 60;

type Drawn = SampleResults['drawn'];

export function shownSamples(call: CallRecord, drawn: Drawn, secrets: Secrets): Outgoing<Sample>[] {
  const mask = (text: string): Masked => secrets.maskUpTo(text, budgets.wholeTextChars);
  const { attempts } = redactedCall({ ...call, attempts: drawn.map(({ attempt }) => attempt) });
  return drawn.map(({ outcome, attempt: { durationMs, usage, cost } }, at) => {
    const { answer, errors, reasoning } = attempts[at] ?? {};
    const texts = {
      answer: answer === undefined ? answer : mask(answer),
      reasoning: reasoning ? mask(reasoning) : undefined,
    };
    return { outcome, ...texts, problems: errors?.map(mask), timeMs: Math.round(durationMs), usage, cost };
  });
}

/** The largest first. Answers are compared before masking, which could make two alike. */
export function groupsOf(
  call: CallRecord,
  drawn: Drawn,
  shown: Outgoing<Sample>[],
  secrets: Secrets,
): Outgoing<SampleGroup>[] {
  const keyOf = (outcome: string, text: string): string => `${outcome} ${call.schema ? canonical(text) : text.trim()}`;
  const positions = new Map<string, number[]>();
  for (const [at, { outcome, attempt }] of drawn.entries()) {
    const key = keyOf(outcome, attempt.answer ?? attempt.errors?.join() ?? '');
    positions.set(key, [...(positions.get(key) ?? []), at]);
  }
  const current = call.answer === undefined ? undefined : keyOf('valid', call.answer);
  const groups = [...positions].map(([key, samples]) => {
    const members = shown.filter((_, at) => samples.includes(at));
    const { outcome, answer, problems } = members[0] ?? { outcome: 'failed' as const };
    return {
      label: secrets.maskUpTo(labelOf({ outcome, answer }, call), budgets.wholeTextChars),
      ...{ outcome, answer, problems, count: samples.length, samples, isCurrent: key === current },
      timeMs: Math.round(members.reduce((sum, { timeMs }) => sum + timeMs, 0) / members.length),
      cost: sumOfKnown(members.map(({ cost }) => cost)),
    };
  });
  return groups.sort((a, b) => b.count - a.count);
}

/** One spelling for JSON that differs in its spaces or the order of its keys. Parsing would round a long number. */
function canonical(text: string): string {
  const data = /\d{16}/.test(text) ? undefined : parseJson(text);
  if (data === undefined) return text.trim();
  const inOrder = (_: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return JSON.stringify(data, inOrder);
}

/** A lone field is known by its value. */
function labelOf({ outcome, answer = '' }: Pick<Sample, 'outcome' | 'answer'>, { schema }: CallRecord): string {
  if (outcome === 'failed') return outcome;
  const data = schema && !/\d{16}/.test(answer) ? parseJson(answer) : undefined;
  const values: unknown[] = isRecord(data) ? Object.values(data) : [];
  const value = (values.length === 1 ? values[0] : data) ?? answer;
  const line = (typeof value === 'string' ? value : JSON.stringify(value)).replace(/\s+/g, ' ').trim() || '""';
  const short = line.length > LABEL_CHARS ? `${line.slice(0, LABEL_CHARS - 3).toWellFormed()}...` : line;
  return outcome === 'valid' ? short : `${short} (${outcome === 'tools' ? 'tool call' : outcome})`;
}
