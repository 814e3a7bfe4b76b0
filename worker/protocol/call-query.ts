/** The one language in which model calls are searched, by the adapter and by a page that holds them itself. */
import type { CallRecord } from './calls';

/** A record, or a call's details. */
export type SearchedCall = Pick<CallRecord, 'line' | 'state' | 'model' | 'captures'> &
  Partial<CallRecord> & { source?: { name?: string }; differs?: string[] };

export interface CallQuery {
  facts: ((call: SearchedCall) => boolean)[];
  /** Each must be found in one of the call's texts. */
  patterns: RegExp[];
}

type Fact = CallQuery['facts'][number];

const inState = (state: CallRecord['state']): [string, Fact] => [state, (call) => call.state === state];
const isReplayed: Fact = ({ attempts = [] }) => attempts.some(({ source }) => source === 'replayed');

const STATES = new Map<string, Fact>([
  ...(['failed', 'done', 'running', 'queued', 'unfinished'] as const).map(inState),
  ['replayed', isReplayed],
  ['reused', isReplayed],
  ['cut', ({ cut, attempts = [] }) => cut ?? attempts.some((attempt) => attempt.cut)],
  [
    'rejected',
    ({ attempts = [] }) => attempts.some(({ errors, answer, cut }) => errors && answer !== undefined && !cut),
  ],
  ['differs', ({ differs }) => differs !== undefined],
  ['changed', ({ changes = [] }) => changes.length > 0],
]);

const holds = (text: string, part: string): boolean => text.toLowerCase().includes(part.toLowerCase());

const FIELDS = new Map<string, (value: string) => Fact>([
  ['line', atLine],
  ['file', (value) => (call) => holds(call.source?.name ?? call.path?.replace(/^.*[\\/]/s, '') ?? '', value)],
  ['model', (value) => (call) => [call, ...(call.attempts ?? [])].some(({ model }) => holds(model, value))],
  ['differs', (value) => (call) => call.differs?.includes(value.toLowerCase()) ?? false],
  ['tool', (value) => (call) => call.tools?.some(({ name }) => holds(name, value)) ?? false],
]);

/** A regular expression, or else a word or a quoted phrase, which may follow a field's name. */
const TERM = /\/((?:[^\\/]|\\.)+)\/i?(?!\S)|(?:(line|file|model|tool|differs):)?(?:"([^"]*)"(?!\S)|(\S+))/gi;

/** Throws a sentence for the user. */
export function parseQuery(text: string): CallQuery {
  const query: CallQuery = { facts: [], patterns: [] };
  for (const [, expression, field = '', phrase, word = ''] of text.matchAll(TERM)) {
    const fact = field ? FIELDS.get(field.toLowerCase())?.(phrase ?? word) : STATES.get(word.toLowerCase());
    if (fact) query.facts.push(fact);
    else if (word.toLowerCase() === 'tool:') query.facts.push(({ tools = [] }) => tools.length > 0);
    else query.patterns.push(patternOf(expression ?? (phrase ?? word).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')));
  }
  return query;
}

/** A text counts only if it also matches as it is `shown`, so that a search cannot spell out a secret. */
export function matches({ facts, patterns }: CallQuery, call: SearchedCall, shown?: (text: string) => string): boolean {
  if (!facts.every((fact) => fact(call))) return false;
  const texts = patterns.length > 0 ? textsIn(call) : [];
  return patterns.every((pattern) => texts.some((text) => pattern.test(text) && (!shown || pattern.test(shown(text)))));
}

function atLine(value: string): Fact {
  if (!/^\d+$/.test(value)) throw new Error(`"line:" takes a number, not ${value}.`);
  return ({ line }) => line === Number(value);
}

function patternOf(source: string): RegExp {
  try {
    return new RegExp(source, 'im');
  } catch (error) {
    throw new Error(`${(error as Error).message}. Put it in quotes to search for it as text.`, { cause: error });
  }
}

/** Not the schema, which names every value that an answer could have had. */
function textsIn({ captures, prompt, answer, error, system, attempts = [], tools = [] }: SearchedCall): string[] {
  return [
    ...captures,
    answer,
    prompt,
    error,
    system,
    ...attempts.flatMap((attempt) => [
      attempt.answer,
      attempt.reasoning,
      attempt.compaction,
      ...(attempt.errors ?? []),
    ]),
    ...tools.flatMap((tool) => [tool.name, JSON.stringify(tool.arguments), tool.result, tool.error]),
  ].filter((text) => text !== undefined);
}
