/**
 * The one masker. Values, output, errors, sources and recordings all leave through it.
 *
 * Matching is literal. Every occurrence of every spelling is found first, and spans that overlap or touch are then
 * covered as one, so no tail of a secret shows and a marker is never matched again.
 */
import { CUT_END_REACH, CutEnds, spellingsOf } from './secret-spellings';

export const VALUE_MARKER = '<redacted>';
export const OUTPUT_MARKER = '[REDACTED]';

const MAX_SECRETS = 256;
const MAX_SECRET_CHARS = 8192;
const MAX_TOTAL_CHARS = 65_536;
/** A shorter secret is masked only as a whole word. */
const MIN_SUBSTRING_CHARS = 4;
const INDEXED_CHARS = 8;

export type Span = [start: number, end: number];

export class Secrets {
  private readonly values = new Set<string>();
  private spellings: string[] = [];
  /** Both are made on first use. */
  private index?: Index;
  private knownCutEnds?: CutEnds;
  private totalChars = 0;
  /** Too much to track: all text is hidden instead. */
  private overflowed = false;
  /** The length of the longest match. Cut a text this far past a limit, and masking still sees whole secrets. */
  longest = 0;
  /** Whether a number's text could hold a secret. */
  mayBeNumber = false;

  constructor(values: Iterable<string> = []) {
    this.add(values);
  }

  /** Gives the values that were new. */
  add(values: Iterable<string>): string[] {
    const added = [...new Set(values)].filter((value) => value !== '' && !this.values.has(value));
    for (const value of added) {
      this.values.add(value);
      this.totalChars += value.length;
      this.mayBeNumber ||= /^[\d.e+-]+$/.test(value);
      this.overflowed ||=
        this.values.size > MAX_SECRETS || value.length > MAX_SECRET_CHARS || this.totalChars > MAX_TOTAL_CHARS;
    }
    if (this.overflowed || added.length === 0) return added;
    this.index = this.knownCutEnds = undefined;
    this.spellings = [...new Set([...this.spellings, ...added.flatMap(spellingsOf)])];
    this.longest = this.spellings.reduce((most, { length }) => Math.max(most, length), CUT_END_REACH);
    return added;
  }

  get hidesEverything(): boolean {
    return this.overflowed;
  }

  mask(text: string, marker = VALUE_MARKER): string {
    return cover(text, this.find(text), () => marker);
  }

  /** Masks before it clips: a secret cut in half would no longer match. Reads only what the clip can show. */
  clip(text: string, maxChars: number): string {
    const spans = this.find(text.slice(0, maxChars + this.longest + 1), 0, Math.min(maxChars, text.length));
    return cover(text.slice(0, maxChars), spans, () => VALUE_MARKER);
  }

  /** Keeps every line and column of a source. */
  blank(text: string): string {
    return cover(text, this.find(text), (secret) => secret.replace(/[^\r\n]/g, '*'));
  }

  /** The stretches of `text` to hide that start from `from` and before `until`, in order and apart from each other. */
  find(text: string, from = 0, until = text.length): Span[] {
    if (this.overflowed) return from < until ? [[from, until]] : [];
    if (this.spellings.length === 0) return [];
    const found: Span[] = [];
    const cutEnds = text.includes('...') || text.includes('…') ? this.cutEndsIn(text) : [];
    for (const span of cutEnds) if (span[0] >= from && span[0] < until) found.push(span);

    const { pattern, byStart } = (this.index ??= indexOf(this.spellings));
    pattern.lastIndex = from;
    for (let match; (match = pattern.exec(text)) && match.index < until; pattern.lastIndex = match.index + 1) {
      const at = match.index;
      const spelling = byStart.get(text.charAt(at))?.find((each) => occursAt(text, each, at));
      if (spelling) found.push([at, at + spelling.length]);
    }
    return merge(found);
  }

  /** Where the tail of `text` starts, `from` or later, that more text could turn into a secret or show to be none. */
  undecidedFrom(text: string, from: number): number {
    if (this.overflowed) return text.length;
    let undecided = text.length;
    for (const spelling of this.spellings) {
      // A short secret is undecided even when whole, since the next character may continue the word.
      const isShort = spelling.length < MIN_SUBSTRING_CHARS;
      const first = spelling.charAt(0);
      const earliest = Math.max(from, text.length - spelling.length + (isShort ? 0 : 1));
      for (let at = text.indexOf(first, earliest); at >= 0 && at < undecided; at = text.indexOf(first, at + 1)) {
        if (spelling.startsWith(text.slice(at)) && !(isShort && isWordy(text[at - 1]))) undecided = at;
      }
    }
    const offset = Math.max(0, text.length - 2 * CUT_END_REACH);
    for (const { 0: dots, index } of text.slice(offset).matchAll(/\.{3,}|\u2026|\.{1,2}$/g)) {
      const [start, end] = [offset + index, offset + index + dots.length];
      if (dots === '.' || dots === '..') {
        const head = this.cutEnds.headBefore(text, start);
        if (head > 0) undecided = Math.min(undecided, Math.max(from, start - head));
      } else if (end >= from && end < undecided && this.cutEnds.mayGrowIntoTail(text, end)) undecided = end;
    }
    return undecided;
  }

  private get cutEnds(): CutEnds {
    return (this.knownCutEnds ??= new CutEnds(this.spellings));
  }

  private *cutEndsIn(text: string): Generator<Span> {
    for (const { 0: ellipsis, index: start } of text.matchAll(/\.{3,}|\u2026/g)) {
      const end = start + ellipsis.length;
      const [head, tail] = [this.cutEnds.headBefore(text, start), this.cutEnds.tailAfter(text, end)];
      if (head > 0) yield [start - head, start];
      if (tail > 0) yield [end, end + tail];
    }
  }
}

/** Masks text that arrives in pieces, holding back only a tail that could begin a secret. */
export class MaskedStream {
  /** The last characters that left, which tell whether what follows starts a word or comes after an ellipsis. */
  private before = '';
  private held = '';
  /** How much of `held` belongs to a secret whose marker has already left; undefined when none reaches it. */
  private covered: number | undefined;

  constructor(private readonly secrets: Secrets) {}

  write(piece: string): string {
    const text = this.before + this.held + piece;
    return this.release(text, this.secrets.undecidedFrom(text, this.before.length));
  }

  end(): string {
    const text = this.before + this.held;
    return this.release(text, text.length);
  }

  private release(text: string, until: number): string {
    const start = this.before.length;
    this.held = text.slice(until);
    if (until === start) return '';
    const continued: Span[] = this.covered === undefined ? [] : [[start, start + this.covered]];
    const spans = merge([...continued, ...this.secrets.find(text, start, until)]);
    const shifted = spans.map(([from, to]): Span => [from - start, to - start]);
    const continues = this.covered !== undefined && !this.secrets.hidesEverything;
    const lastEnd = spans.at(-1)?.[1] ?? -1;
    this.covered = lastEnd >= until ? lastEnd - until : undefined;
    this.before = text.slice(Math.max(0, until - '...'.length), until);
    return cover(text.slice(start, until), shifted, (_, index) => (index === 0 && continues ? '' : OUTPUT_MARKER));
  }
}

/** One pass of `pattern` finds where any spelling may start, however many there are. */
interface Index {
  pattern: RegExp;
  /** The spellings by their first character, longest first. */
  byStart: Map<string, string[]>;
}

function indexOf(spellings: string[]): Index {
  const starts = new Set(spellings.map((each) => each.slice(0, INDEXED_CHARS).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')));
  const byStart = new Map<string, string[]>();
  for (const spelling of spellings.toSorted((a, b) => b.length - a.length)) {
    if (!byStart.get(spelling.charAt(0))?.push(spelling)) byStart.set(spelling.charAt(0), [spelling]);
  }
  return { pattern: new RegExp([...starts].join('|'), 'g'), byStart };
}

function occursAt(text: string, spelling: string, at: number): boolean {
  if (!text.startsWith(spelling, at)) return false;
  return spelling.length >= MIN_SUBSTRING_CHARS || !(isWordy(text[at - 1]) || isWordy(text[at + spelling.length]));
}

function cover(text: string, spans: Span[], replacement: (secret: string, index: number) => string): string {
  let result = '';
  let at = 0;
  for (const [index, [start, end]] of spans.entries()) {
    result += text.slice(at, start) + replacement(text.slice(start, end), index);
    at = end;
  }
  return result + text.slice(at);
}

function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

function isWordy(character: string | undefined): boolean {
  return character !== undefined && /[\p{L}\p{N}_]/u.test(character);
}
