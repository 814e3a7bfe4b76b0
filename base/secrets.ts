/**
 * The one masker. Values, output, errors, sources and recordings all leave through it.
 *
 * Every spelling of a known secret and every credential's shape is found first, and spans that overlap or touch are
 * then covered as one, so no tail of a secret shows and a marker is never matched again.
 */
import { masked, type Masked } from './masked';
import { ANY_SHAPE, openShapeFrom, shapeContextFrom, shapesIn, type Span } from './credential-shapes';
import { CUT_END_REACH, CutEnds, pythonString, spellingsOf } from './secret-spellings';

export const VALUE_MARKER = masked`<redacted>`;
export const OUTPUT_MARKER = masked`[REDACTED]`;
export const TRUNCATED = masked`<truncated>`;

const MAX_SECRETS = 10_000;
const MAX_TOTAL_CHARS = 4 * 1024 * 1024;
/** This much of its start is enough to recognise a secret that a cut has shortened. */
const RECOGNISED_CHARS = 256;
/** A shorter secret is masked only as a whole word. */
const MIN_SUBSTRING_CHARS = 4;
/** A shorter end of a secret may be a common word. */
const MIN_REST_CHARS = 12;
const INDEXED_CHARS = 8;
/** Python is told this much of each secret's start. */
const SIGN_CHARS = 4;

export class Secrets {
  private readonly values = new Set<string>();
  private spellings: string[] = [];
  /** Both are made on first use. */
  private index?: Index;
  private knownCutEnds?: CutEnds;
  private totalChars = 0;
  /** Too much to track: all text is hidden instead. */
  private overflowed = false;
  /** Cut a text this far past a limit, and masking still recognises every secret that starts before the limit. */
  readonly cutMargin = RECOGNISED_CHARS;
  /** Whether a number's text could hold a secret. */
  mayBeNumber = false;
  onAdded?: () => void;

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
      this.overflowed ||= this.values.size > MAX_SECRETS || this.totalChars > MAX_TOTAL_CHARS;
    }
    if (added.length === 0) return added;
    if (!this.overflowed) {
      this.index = this.knownCutEnds = undefined;
      this.spellings = [...new Set([...this.spellings, ...added.flatMap(spellingsOf)])];
    }
    this.onAdded?.();
    return added;
  }

  /** `find` finds nothing in a text that has none of these `parts` and does not match `shape`. */
  get signs(): { parts: string[]; shape: string } {
    const starts = this.overflowed
      ? ['']
      : this.spellings.map((each) => [...each.slice(0, INDEXED_CHARS)].slice(0, SIGN_CHARS).join(''));
    return { parts: [...new Set(['...', '…', VALUE_MARKER, ...starts])], shape: ANY_SHAPE.source };
  }

  /** It only grows, and masking stays the same for as long as it does not. */
  get count(): number {
    return this.values.size;
  }

  /** The length of the longest spelling. */
  get longest(): number {
    return this.spellings.reduce((most, { length }) => Math.max(most, length), 0);
  }

  /** Whether `text` is the rest of a secret from some place within it, and long enough to tell. */
  isRest(text: string): boolean {
    return text.length >= MIN_REST_CHARS && this.spellings.some((each) => each.endsWith(text));
  }

  get hidesEverything(): boolean {
    return this.overflowed;
  }

  mask(text: string, marker = VALUE_MARKER): Masked {
    return cover(text, this.find(text), () => marker) as Masked;
  }

  /** Marks a cut, and escapes half a character, which some clients cannot read. */
  maskUpTo(text: string, maxChars: number): Masked {
    return withWholeCharacters(this.headOf(text, maxChars) + (text.length > maxChars ? TRUNCATED : ''));
  }

  /** The same text, and that text as Python shows a string. The mark of a cut follows the closing quote. */
  quoteUpTo(text: string, maxChars: number): { bare: Masked; quoted: Masked } {
    const head = this.headOf(text, maxChars);
    const mark = text.length > maxChars ? TRUNCATED : '';
    return { bare: withWholeCharacters(head + mark), quoted: (pythonString(head) + mark) as Masked };
  }

  private headOf(text: string, maxChars: number): string {
    return text.length > maxChars ? this.clip(text, maxChars).replace(/[\ud800-\udbff]$/, '') : this.mask(text);
  }

  /** Masks before it clips: a secret cut in half would no longer match. Reads only what the clip can show. */
  clip(text: string, maxChars: number): string {
    const spans = this.find(text.slice(0, maxChars + this.cutMargin + 1), 0, Math.min(maxChars, text.length));
    return cover(text.slice(0, maxChars), spans, () => VALUE_MARKER);
  }

  /** For a text that may have been cut before a secret was known: also hides the start of one that the cut has left. */
  maskStored(text: string): Masked {
    if (!text.endsWith(TRUNCATED)) return this.mask(text);
    const cut = text.length - TRUNCATED.length - Number(/['"]/.test(text.at(-TRUNCATED.length - 1) ?? ''));
    return (this.withoutLastStart(this.mask(text.slice(0, cut))) + text.slice(cut)) as Masked;
  }

  /** Hides the start of a secret with which a masked text ends. */
  withoutLastStart(text: string): string {
    const last = text.length - MIN_SUBSTRING_CHARS;
    for (let at = Math.max(0, text.length - RECOGNISED_CHARS); at <= last && this.spellings.length > 0; at++)
      if (this.spellings.some((each) => each[0] === text[at] && endsWithin(text, each, at)))
        return text.slice(0, at) + VALUE_MARKER;
    return text;
  }

  /** Keeps every line and column of a source. */
  blank(text: string): Masked {
    return cover(text, this.find(text), (secret) => secret.replace(/[^\r\n]/g, '*')) as Masked;
  }

  /** The stretches of `text` to hide that start from `from` and before `until`, in order and apart from each other. */
  find(text: string, from = 0, until = text.length): Span[] {
    const known = this.findKnown(text, from, until);
    const shapes = shapesIn(text);
    if (shapes.length === 0) return known;
    // A shape shows only after its first characters, which a stream may have sent already.
    const within = shapes.filter(([start, end]) => end > from && start < until);
    return merge([...known, ...within.map(([start, end]): Span => [Math.max(from, start), end])]);
  }

  /** As `find`, without the credentials that are known only by their shape. */
  findKnown(text: string, from = 0, until = text.length): Span[] {
    if (this.overflowed) return from < until ? [[from, until]] : [];
    if (this.spellings.length === 0) return [];
    const found: Span[] = [];
    const cutEnds = text.includes('...') || text.includes('…') ? this.cutEndsIn(text) : [];
    for (const span of cutEnds) if (span[0] >= from && span[0] < until) found.push(span);

    const { pattern, byStart } = (this.index ??= indexOf(this.spellings));
    // A long secret that repeats itself would be compared again at each of its periods.
    let last = { spelling: '', end: 0 };
    pattern.lastIndex = from;
    for (let match; (match = pattern.exec(text)) && match.index < until; pattern.lastIndex = match.index + 1) {
      const at = match.index;
      for (let size = INDEXED_CHARS; size > 0; size--) {
        const repeated = last.end - at > RECOGNISED_CHARS && last.spelling;
        const spelling = byStart
          .get(text.slice(at, at + size))
          ?.find((each) => each !== repeated && occursAt(text, each, at));
        if (!spelling) continue;
        const end = Math.min(at + spelling.length, text.length);
        found.push([at, end]);
        if (end > last.end) last = { spelling, end };
      }
    }
    return merge(found);
  }

  /** Where the tail of `text` starts, `from` or later, that more text could turn into a secret or show to be none. */
  undecidedFrom(text: string, from: number): number {
    if (this.overflowed) return text.length;
    let undecided = Math.max(from, openShapeFrom(text));
    for (const spelling of this.spellings) {
      // A short secret is undecided even when whole, since the next character may continue the word.
      const isShort = spelling.length < MIN_SUBSTRING_CHARS;
      const first = spelling.charAt(0);
      const earliest = Math.max(from, text.length - spelling.length + (isShort ? 0 : 1));
      for (let at = text.indexOf(first, earliest); at >= 0 && at < undecided; at = text.indexOf(first, at + 1)) {
        if (endsWithin(text, spelling, at) && !(isShort && isWordCharacter(text[at - 1]))) undecided = at;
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

/** As Python shows a string. The masker knows the texts whose escapes would spell a secret, so this reveals none. */
export const inQuotes = (text: Masked): Masked => pythonString(text) as Masked;

function withWholeCharacters(text: string): Masked {
  return (
    text.isWellFormed() ? text : text.replace(/\p{Cs}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`)
  ) as Masked;
}

/** Masks text that arrives in pieces, holding back only a tail that could begin a secret. */
export class MaskedStream {
  /** The last characters that left, which tell whether what follows starts a word, ends a cut or continues a shape. */
  private before = '';
  private held = '';
  /** How much of `held` belongs to a secret whose marker has already left; undefined when none reaches it. */
  private covered: number | undefined;

  constructor(private readonly secrets: Secrets) {}

  write(piece: string): Masked {
    const text = this.before + this.held + piece;
    return this.release(text, this.secrets.undecidedFrom(text, this.before.length));
  }

  end(): Masked {
    const text = this.before + this.held;
    return this.release(text, text.length);
  }

  private release(text: string, until: number): Masked {
    const start = this.before.length;
    this.held = text.slice(until);
    if (until === start) return masked``;
    const continued: Span[] = this.covered === undefined ? [] : [[start, start + this.covered]];
    const spans = merge([...continued, ...this.secrets.find(text, start, until)]);
    const shifted = spans.map(([from, to]): Span => [from - start, to - start]);
    const continues = this.covered !== undefined && !this.secrets.hidesEverything;
    const lastEnd = spans.at(-1)?.[1] ?? -1;
    this.covered = lastEnd >= until ? lastEnd - until : undefined;
    this.before = text.slice(shapeContextFrom(text.slice(0, until)), until);
    return cover(text.slice(start, until), shifted, (_, at) => (at === 0 && continues ? '' : OUTPUT_MARKER)) as Masked;
  }
}

/** One pass of `pattern` finds where any spelling may start, however many there are. */
interface Index {
  pattern: RegExp;
  /** The spellings by their first characters, longest first. */
  byStart: Map<string, string[]>;
}

function indexOf(spellings: string[]): Index {
  const byStart = new Map<string, string[]>();
  for (const spelling of spellings.toSorted((a, b) => b.length - a.length)) {
    const start = spelling.slice(0, INDEXED_CHARS);
    if (!byStart.get(start)?.push(spelling)) byStart.set(start, [spelling]);
  }
  const starts = [...byStart.keys()].map((start) => start.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return { pattern: new RegExp(starts.join('|'), 'g'), byStart };
}

function occursAt(text: string, spelling: string, at: number): boolean {
  if (!text.startsWith(spelling, at)) return text.length - at >= RECOGNISED_CHARS && endsWithin(text, spelling, at);
  return (
    spelling.length >= MIN_SUBSTRING_CHARS ||
    !(isWordCharacter(text[at - 1]) || isWordCharacter(text[at + spelling.length]))
  );
}

/** Whether the text from `at` to its end is a start of the spelling. Its last character rules most places out. */
function endsWithin(text: string, spelling: string, at: number): boolean {
  return spelling[text.length - 1 - at] === text.at(-1) && spelling.startsWith(text.slice(at));
}

export function cover(text: string, spans: Span[], replacement: (secret: string, index: number) => string): string {
  let result = '';
  let at = 0;
  for (const [index, [start, end]] of spans.entries()) {
    result += text.slice(at, start) + replacement(text.slice(start, end), index);
    at = end;
  }
  return result + text.slice(at);
}

/** In order and apart. It reuses what it is given. */
export function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

function isWordCharacter(character: string | undefined): boolean {
  return character !== undefined && /[\p{L}\p{N}_]/u.test(character);
}
