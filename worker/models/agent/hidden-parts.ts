/**
 * A tool may send a value without the name that hides it: a page of an artifact, or what a snippet took from a field.
 * Only the tool can tell where such a value stands, so it is covered before the text is kept for showing.
 */
import type { Span } from '../../../base/credential-shapes';
import { parseJson } from '../../../base/json';
import { hiddenInJson } from '../../../base/printed-fields';
import { spellingsOf } from '../../../base/secret-spellings';
import { cover, merge, VALUE_MARKER } from '../../../base/secrets';

/** Gives the parts of a text that must not show, in any order. */
export type Finder = (text: string) => Span[];

/** By the digest of a text that a model was sent, which comes up again in later requests. */
const covered = new Map<string, Span[]>();

// Not imported above, where every launch would wait for it.
const digestOf = (text: string): string =>
  process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('base64');

/** The text without what `find` finds, as `asCovered` gives it from now on. */
export function coverSent(text: string, find: Finder): string {
  const spans = merge(find(text));
  if (spans.length > 0) covered.set(digestOf(text), spans);
  return cover(text, spans, () => VALUE_MARKER);
}

export function asCovered(text: string): string {
  return covered.size === 0 ? text : cover(text, covered.get(digestOf(text)) ?? [], () => VALUE_MARKER);
}

/** A string or a bare word, with the colon that makes a string a name. */
const LEAF = /"[^]*?(?:(?<!\\)(?:\\\\)*"|$)(\s*:)?|[^\s,:"[\]{}]+/g;

/** The texts and numbers within the hidden parts of some JSON. */
export function hiddenValues(text: string): string[] {
  return hiddenInJson(text).flatMap((span) => {
    const part = text.slice(...span);
    // It may be JSON within a string.
    const json = /^[[{\s]*\\/.test(part) ? part.replace(/\\(["\\])/g, '$1') : part;
    return [...json.matchAll(LEAF)].flatMap(([leaf, colon]) => {
      if (colon || /^(?:null|true|false|"")$/.test(leaf)) return [];
      return leaf.startsWith('"') ? ((parseJson(leaf) as string | undefined) ?? leaf) : leaf;
    });
  });
}

/** A piece of a value is recognised from this length. A shorter value is recognised as a whole word. */
const PIECE_CHARS = 6;
const BETWEEN_WORDS = /[\s"'\\,:=()[\]{}]/;
const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

/** Finds values and pieces of them. It takes the whole word, since the rest of a known secret could not be masked. */
export function valueFinder(values: Iterable<string>): Finder {
  return (text) => {
    const spellings = [...values].flatMap(spellingsOf);
    if (spellings.length === 0) return [];
    const short = new Set(spellings.filter(({ length }) => length < PIECE_CHARS));
    const isShared = new Map<string, boolean>();
    const pieceOf = (whole: string, at: number): string => whole.slice(at, at + PIECE_CHARS);
    for (let at = 0; at + PIECE_CHARS <= text.length; at++) isShared.set(pieceOf(text, at), false);
    for (const each of spellings) {
      for (let at = 0; at + PIECE_CHARS <= each.length; at++)
        if (isShared.has(pieceOf(each, at))) isShared.set(pieceOf(each, at), true);
    }
    const lengthAt = (at: number): number => {
      if (isShared.get(pieceOf(text, at))) return PIECE_CHARS;
      const followsWord = WORD_CHARACTER.test(text.charAt(at - 1)) && text[at - 2] !== '\\';
      if (short.size === 0 || followsWord) return 0;
      let length = PIECE_CHARS - 1;
      while (length > 0 && (!short.has(text.slice(at, at + length)) || WORD_CHARACTER.test(text.charAt(at + length))))
        length--;
      return length;
    };
    const spans: Span[] = [];
    for (let at = 0, reached = 0; at < text.length; at++) {
      const length = lengthAt(at);
      if (length === 0 || at + length <= reached) continue;
      let [start, end] = [at, Math.min(at + length, text.length)];
      while (start > reached && !BETWEEN_WORDS.test(text.charAt(start - 1))) start--;
      while (end < text.length && !BETWEEN_WORDS.test(text.charAt(end))) end++;
      spans.push([start, (reached = end)]);
    }
    return spans;
  };
}
