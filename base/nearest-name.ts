import { closest, distance } from 'fastest-levenshtein';

/** A longer word is unlikely to be a typo, and a distance costs the product of the two lengths. */
const MAX_WORD_CHARS = 60;

/** The known name of which `word` is probably a misspelling, whatever its case. Undefined if `word` itself is known. */
export function nearestName(word: string, known: readonly string[]): string | undefined {
  if (word.length > MAX_WORD_CHARS || known.length === 0 || known.includes(word)) return undefined;
  const typed = word.toLowerCase();
  const lowered = known.map((name) => name.toLowerCase());
  const candidate = closest(typed, lowered);
  const isNear = distance(typed, candidate) <= Math.max(2, typed.length / 3);
  return isNear ? known[lowered.indexOf(candidate)] : undefined;
}
