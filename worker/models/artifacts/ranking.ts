/** The passages of a text that fit some words best, by BM25. */
import type { Characters } from './characters';
import { badInput } from './errors';
import { type Blank, type Excerpt, excerpt } from './reading';

const PASSAGE_CHARS = 1000;
const OVERLAP_CHARS = 200;
const MOST_TERMS = 64;
const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
/** Within an identifier, and between the characters of scripts that have no spaces. */
const PART_BOUNDARY = /_+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?=\p{Ideographic})|(?<=\p{Ideographic})/u;

export async function bestPassages(
  whole: Characters,
  query: string,
  bounds: { passages: number; chars: number },
  blank: Blank,
): Promise<{ matches: (Excerpt & { score: number })[]; searched: number }> {
  const [{ default: MiniSearch }, { stemmer }] = await Promise.all([import('minisearch'), import('stemmer')]);
  const known = new Map<string, string[]>();
  const termsOf = (word: string): string[] => {
    let terms = known.get(word);
    if (terms) return terms;
    const parts = new Set([word, ...word.split(PART_BOUNDARY)].filter(Boolean));
    terms = [...parts].map((part) => stemmer(part.normalize('NFKD').replace(/[\u0300-\u036f]/g, '')));
    known.set(word, terms);
    return terms;
  };
  const tokenize = (text: string): string[] => text.match(WORD) ?? [];
  const wanted = new Set(tokenize(query).flatMap(termsOf));
  if (wanted.size === 0 || wanted.size > MOST_TERMS)
    throw badInput(`query must have 1 to ${MOST_TERMS} distinct words`);

  // The index serves one query, so it needs no other terms.
  const processTerm = (word: string): string[] => termsOf(word).filter((term) => wanted.has(term));
  const index = new MiniSearch({ fields: ['text'], tokenize, processTerm });
  for (let id = 0; id === 0 || id + OVERLAP_CHARS < whole.length; id += PASSAGE_CHARS - OVERLAP_CHARS)
    index.add({ id, text: whole.slice(id, id + PASSAGE_CHARS) });

  const chosen: { id: number; score: number }[] = [];
  for (const { id, score } of index.search(query) as { id: number; score: number }[]) {
    if (chosen.length === Math.min(bounds.passages, bounds.chars)) break;
    if (chosen.every((other) => Math.abs(other.id - id) >= PASSAGE_CHARS)) chosen.push({ id, score });
  }
  const share = Math.min(PASSAGE_CHARS, Math.floor(bounds.chars / chosen.length));
  const matches = chosen.map(({ id, score }) => {
    // A passage that must be shortened keeps the part around its first match.
    const words = [...whole.slice(id, id + PASSAGE_CHARS).matchAll(WORD)];
    const first = words.find(([word]) => processTerm(word).length > 0)?.index ?? 0;
    const centred = whole.offsetOf(whole.indexOf(id) + first) - (share >> 2);
    const start = Math.max(id, Math.min(centred, id + PASSAGE_CHARS - share));
    return { ...excerpt(whole, start, start + share, blank), score: Number(score.toPrecision(4)) };
  });
  return { matches, searched: index.documentCount };
}
