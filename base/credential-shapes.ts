/** Finds text that is a credential by its shape, wherever it came from. */
import { providerKeysIn } from './credential-rules';
import { couldBeCredential, looksRandom } from './credential-values';
import { sensitivityOf, STEM } from './sensitivity';

export type Span = [start: number, end: number];

/** No shape is shorter. */
const MIN_CHARS = 12;
/** A stream holds back no more than this for one word or one block. */
const MAX_HELD_CHARS = 16_384;
/** How far before a credential the words that announce it may start. */
const LEAD_CHARS = 128;

/** One search clears most short texts. */
export const ANY_SHAPE = /[\w.+/-]{20}|[=:] ?\S{8}|:\/\/|Bearer |Authorization: |-BEGIN /;

/** A key is a long word with a short prefix. Only those go to the rule set. */
const LONG_WORD_CHARS = 20;
const IN_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.+/=-]/.test(String.fromCharCode(code))));
const MAY_BE_PREFIXED = /[_.-]|eyJ|AIza|ya29|A[KS]IA/;
const PREFIXED = /(?<![A-Za-z\d])(?:[A-Za-z]{2,10}[_.-][\w.+/-]{16}|eyJ|AIza|ya29|r8_|A[KS]IA)/;
/** Most long words are names or paths in lower case with short parts, which a UUID also has, or a package's hash. */
const ORDINARY_WORD = /^(?:[a-z\d]{1,12}(?![a-z\d])|[_./=-]){1,256}$|^sha\d+-/;
/** Prefixes of keys that the rules lack, or know at one length only. What follows must be long and random. */
const OTHER_PREFIXES = String.raw`AIza|ya29\.|hv[sbr]\.|(?:sk|glpat|xai|pplx|nvapi|tvly|tskey)-|pypi-AgE|hooks\.slack\.com/services/\w+/\w+/|(?:[sr]k_live|[sr]k_test|whsec|gsk|hf|r8|ntn|dckr_pat|glsa|figd)_`;
const OTHER_KEY = new RegExp(String.raw`(?<![A-Za-z\d])(?:${OTHER_PREFIXES})([\w-]{20,})`, 'g');
const JWT_OR_AWS_KEY =
  /(?<![A-Za-z\d])(?:eyJ[\w-]{8,1024}(?:\.{1,2}[\w-]{8,}){1,4}|A[KS]IA[A-Z2-7]{16}(?![A-Za-z\d]))/g;
/** The start of a key at the end of a stream, which is held until the word is whole. */
const OPEN_KEY = new RegExp(
  String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]))(?:${OTHER_PREFIXES}|eyJ|A[KS]IA|SG\.|(?:xox[a-z]|xapp)-|(?:gh[pousr]|github_pat|npm|lin_api|shp[a-z]{2}|ops)_)[\w.+/=-]*$`,
);

/** Each has the credential as its last group. At the end of a stream, each also matches one that has only begun. */
const URL_PASSWORD = /:\/\/([^\s/:@"'<>]{0,128}):(?!\d{1,5}[?,])([^\s/@"'<>]*)(?:@|$)/g;
const URL_TOKEN = /:\/\/([\w-]+)(?::[\w-]*)?(?:@|$)/g;
const BEARER = /(?:Bearer|Authorization: (?:Basic|Token)) ([\w.+/=~-]*)/g;
const VALUE_CHAR = String.raw`[\w.+/%~!@#$^*-]`;
/** After `name=`, and after `"name": "` as JSON, a repr, YAML or a header has it. */
const ASSIGNED = new RegExp(
  String.raw`[=:](?= ?["']?(?:${VALUE_CHAR}{8}|${VALUE_CHAR}*$))(?<=([\w-]{2,64})["']? ?[=:])(?<=${STEM}[\w-]{0,24}["']? ?[=:]) ?["']?(${VALUE_CHAR}*=*)`,
  'gi',
);
const PLACEHOLDER = /^(?:[$%{*[].*|pass(?:word|wd)?|pwd?|secret|x+|\.+|\u2026|x-oauth-basic)$/i;

const KEY_BLOCK = /-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
const BLOCK_PART = /\\+[nrt]|-----(?:END|BEGIN)|([A-Za-z\d+/]+=*)/g;
const FULL_LINE_CHARS = 40;
/** Between two lines of a key there may be a log's prefix, quotes or the block's own headers. */
const MAX_GAP_CHARS = 160;

/** Each stop shows mostly the texts that the last one did, so short ones that held nothing are remembered. */
const cleared = new Set<string>();
const MAX_CLEARED = 8192;
const MAX_CLEARED_CHARS = 512;

/** In no order, and they may overlap. */
export function shapesIn(text: string): Span[] {
  const isShort = text.length <= MAX_CLEARED_CHARS;
  if (text.length < MIN_CHARS || (isShort && (cleared.has(text) || !ANY_SHAPE.test(text)))) return [];
  const spans = search(text);
  if (cleared.size >= MAX_CLEARED) cleared.clear();
  if (isShort && spans.length === 0) cleared.add(text);
  return spans;
}

function search(text: string): Span[] {
  const spans = keysIn(text);
  const add = (pattern: RegExp, isCredential: (match: RegExpExecArray) => boolean): void => {
    for (const match of matches(pattern, text)) if (isCredential(match)) spans.push(lastGroupOf(match));
  };
  if (text.includes('@') && text.includes('://')) {
    add(
      URL_PASSWORD,
      ([all, user, word = '']) => all.endsWith('@') && ![user, ''].includes(word) && !PLACEHOLDER.test(word),
    );
    add(URL_TOKEN, ([all, user = '']) => all.endsWith('@') && user.length >= MIN_CHARS && looksRandom(user));
  }
  if (text.includes('Bearer ') || text.includes('Authorization: '))
    add(BEARER, ([, word = '']) => couldBeCredential(word));
  // In code, what follows `password=` is an expression, so only a random word counts.
  if (text.includes('=') || text.includes(':'))
    add(ASSIGNED, ([, name = '', word = '']) => announces(name) && looksRandom(word));
  if (!text.includes('-BEGIN ')) return spans;
  for (const header of matches(KEY_BLOCK, text)) for (const line of readBlock(text, header).lines) spans.push(line);
  return spans;
}

/** Where the tail of `text` starts that more text could make a credential of, or else its length. */
export function openShapeFrom(text: string): number {
  if (openBlockIn(text) !== undefined) return text.length - tailLength(text, /[\w+/=\\]/);
  const wordStart = text.length - tailLength(text, /[^\s"'<>]/);
  if (wordStart === text.length || text.length - wordStart >= MAX_HELD_CHARS) return text.length;
  const offset = Math.max(0, wordStart - LEAD_CHARS);
  const tail = text.slice(offset);
  const last = (pattern: RegExp, counts: (match: RegExpExecArray) => boolean = () => true): number => {
    const match = matches(pattern, tail).at(-1);
    return match && match.index + match[0].length === tail.length && counts(match)
      ? lastGroupOf(match)[0]
      : tail.length;
  };
  const starts = [
    wordStart - offset + (OPEN_KEY.exec(text.slice(wordStart))?.index ?? text.length - wordStart),
    last(URL_PASSWORD, ([, , word = '']) => !/^\d{1,5}$/.test(word)),
    last(URL_TOKEN, ([, user = '']) => /[A-Z]|[a-z]\d|\d[a-z]/.test(user)),
    last(BEARER),
    last(ASSIGNED, ([, name = '']) => announces(name)),
  ];
  return offset + Math.min(...starts);
}

/** Where the text starts that a stream must remember, to recognise a shape that goes on after `text`. */
export function shapeContextFrom(text: string): number {
  return Math.max(0, Math.min(openBlockIn(text) ?? text.length, text.length - LEAD_CHARS));
}

const announces = (name: string): boolean => ['strong', 'likely'].includes(sensitivityOf(name));

function keysIn(text: string): Span[] {
  const words: { word: string; start: number }[] = [];
  for (const [index, end] of longWordsIn(text)) {
    const whole = text.slice(index, end);
    // In a repr or in JSON, the letter of `\n` touches the word.
    const skipped = text[index - 1] === '\\' && /^[nrt]/.test(whole) ? 1 : 0;
    const word = whole.slice(skipped);
    if (MAY_BE_PREFIXED.test(word) && !ORDINARY_WORD.test(word) && PREFIXED.test(word))
      words.push({ word, start: index + skipped });
  }
  if (words.length === 0) return [];
  const joined = words.map(({ word }) => word).join('\n');
  const others = [
    ...matches(OTHER_KEY, joined).filter(([, body = '']) => looksRandom(body)),
    ...matches(JWT_OR_AWS_KEY, joined),
  ];
  const found = [
    ...(mayHoldKey(joined) ? providerKeysIn(joined) : []),
    ...others.map(({ 0: key, index }): Span => [index, index + key.length]),
  ];
  let [at, offset] = [0, 0];
  return found
    .sort((a, b) => a[0] - b[0])
    .map(([start, end]): Span => {
      let entry = words[at] as (typeof words)[number];
      for (; start > offset + entry.word.length; entry = words[++at] as typeof entry) offset += entry.word.length + 1;
      return [entry.start + start - offset, entry.start + Math.min(end - offset, entry.word.length)];
    });
}

/** Reads back from where a long word would end, and so skips most of a text. A pattern would try every character. */
function longWordsIn(text: string): Span[] {
  const isInWord = (at: number): boolean => {
    const code = text.charCodeAt(at);
    return code < IN_WORD.length && IN_WORD[code] === 1;
  };
  const words: Span[] = [];
  for (let start = 0; start + LONG_WORD_CHARS <= text.length;) {
    let at = start + LONG_WORD_CHARS - 1;
    while (at >= start && isInWord(at)) at--;
    if (at < start) {
      for (at = start + LONG_WORD_CHARS; at < text.length && isInWord(at);) at++;
      words.push([start, at]);
    }
    start = at + 1;
  }
  return words;
}

/** Spares most programs the loading of the rules. */
const mayHoldKey = (words: string): boolean =>
  /[A-Za-z\d]{20}/.test(words) || (words.match(/[A-Za-z\d]{13,}/g)?.some(looksRandom) ?? false);

/** The lines of the private key after a header, and whether more of them may follow the text. */
function readBlock(text: string, header: RegExpExecArray): { lines: Span[]; isOpen: boolean } {
  const lines: Span[] = [];
  let end = header.index + header[0].length;
  let gap: number | undefined;
  BLOCK_PART.lastIndex = end;
  for (let part; (part = BLOCK_PART.exec(text)) && part.index - end <= MAX_GAP_CHARS;) {
    if (part[0].startsWith('-')) return { lines, isOpen: false };
    // The last line is short, and stands where the next full one would.
    if (!part[1] || (part[1].length < FULL_LINE_CHARS && part.index - end !== gap)) continue;
    gap = part.index - end;
    end = BLOCK_PART.lastIndex;
    lines.push([part.index, end]);
  }
  return { lines, isOpen: text.length - tailLength(text, /[\w+/=]/) - end <= MAX_GAP_CHARS };
}

function openBlockIn(text: string): number | undefined {
  const offset = Math.max(0, text.length - MAX_HELD_CHARS);
  const tail = text.slice(offset);
  const header = tail.includes('-BEGIN ') && matches(KEY_BLOCK, tail).at(-1);
  return header && readBlock(tail, header).isOpen ? offset + header.index : undefined;
}

function tailLength(text: string, character: RegExp): number {
  let length = 0;
  while (length < MAX_HELD_CHARS && character.test(text.charAt(text.length - 1 - length))) length++;
  return length;
}

function lastGroupOf(match: RegExpExecArray): Span {
  const group = match.at(-1) ?? '';
  const start = match.index + match[0].lastIndexOf(group);
  return [start, start + group.length];
}

/** Unlike `matchAll`, this does not copy the pattern, which is most of the cost on a short text. */
function matches(pattern: RegExp, text: string): RegExpExecArray[] {
  const found = [];
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) found.push(match);
  return found;
}
