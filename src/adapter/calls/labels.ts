/** What sets a call apart from the others of its line, for its row in a list. */
import { getOrCreate } from '../../../base/maps';
import type { Masked } from '../../../base/masked';
import { DEFAULT_WORDS, GAPS_SLOT, TEXT_SLOT } from '../../../base/prompt-words';
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import type { CallRecord } from '../../../worker/protocol/calls';

const LABEL_CHARS = 200;
const LEAST_VALUE_CHARS = 40;
/** Values are told apart only by this much of their start, which is all that is kept and masked. */
const READ_CHARS = 4000;
const READ_VALUES = 100;
/** A start that all calls share is left out once it is longer than this. */
const SHARED_CHARS = 24;

const OPENING = new RegExp(
  [DEFAULT_WORDS.template, DEFAULT_WORDS.claim]
    .map((words) => `^${words.split(TEXT_SLOT, 1).join().replace(GAPS_SLOT, '.*')}`)
    .join('|'),
);

/** One substitution of a line, over all its calls. */
interface Slot {
  first: string;
  /** How much of its start has always been the same. Absent while all of it has. */
  sharedChars?: number;
}

export class CallLabels {
  private readonly lines = new Map<string, Slot[]>();

  constructor(private readonly secrets: Secrets) {}

  note(call: CallRecord): void {
    const slots = getOrCreate(this.lines, keyOf(call), () => []);
    for (const [at, [start, end]] of rangesOf(call).entries()) {
      const value = (call.prompt ?? '').slice(start, Math.min(end, start + READ_CHARS));
      const slot = (slots[at] ??= { first: value });
      if (value === slot.first) continue;
      let shared = 0;
      while (shared < (slot.sharedChars ?? READ_CHARS) && value[shared] === slot.first[shared]) shared++;
      slot.sharedChars = shared;
    }
  }

  /** The values that vary at its line, or all of them if none has so far. */
  of(call: CallRecord): Masked | undefined {
    const { prompt = '' } = call;
    const slots = this.lines.get(keyOf(call)) ?? [];
    const all = rangesOf(call).map(([start, end], at) => ({ start, end, shared: slots[at]?.sharedChars }));
    const varying = all.filter(({ shared }) => shared !== undefined);
    const values = (varying.length > 0 ? varying : all).slice(0, LABEL_CHARS / LEAST_VALUE_CHARS);
    if (values.length === 0) return undefined;
    // A secret may span two values, or be known by the words before it, so it is found in the whole prompt.
    const text = this.secrets.blank(prompt);
    const room = Math.floor(LABEL_CHARS / values.length);
    const words = values.map(({ start, end, shared = 0 }) => {
      const skipped = shared > SHARED_CHARS ? text.slice(start, start + shared).search(/\S{0,24}$/) : 0;
      const rest = text.slice(start + skipped, Math.min(end, start + skipped + READ_CHARS));
      const shown = text === prompt ? rest : rest.replace(/\*{4,}/g, VALUE_MARKER);
      const line = `${skipped > 0 ? '...' : ''}${shown.replace(/\s+/g, ' ').trim()}`;
      return line.length > room - 3 ? `${line.slice(0, room - 6).toWellFormed()}...` : line;
    });
    return this.secrets.mask(words.filter(Boolean).join(' | '));
  }
}

const keyOf = ({ path, line }: CallRecord): string => `${line} ${path}`;

/** A prompt without substitutions is one value, but for the words that every template or claim starts with. */
function rangesOf({ prompt, substitutions = [] }: CallRecord): [start: number, end: number][] {
  if (!prompt) return [];
  if (substitutions.length > 0) return substitutions.slice(0, READ_VALUES);
  return [[OPENING.exec(prompt)?.[0].length ?? 0, prompt.length]];
}
