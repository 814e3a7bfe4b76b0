/** Bounded views of an artifact's text: a page, a part of its JSON, and the places of a literal. */
import { isRecord, parseJson } from '../../../base/json';
import type { Characters } from './characters';
import { badInput } from './errors';

/** Gives the text with a star for each character of a secret. */
export type Blank = (text: string) => string;

export type Excerpt = { content: string; offset: number; end_offset: number };

/** A secret is looked for this far on both sides of a cut. */
export const MARGIN = 8192;

/**
 * The part between two offsets. A piece of a secret could not be masked in the debugger or in a recording, so a cut
 * within one moves inwards, or outwards if nothing else would be left.
 */
export function excerpt(whole: Characters, from: number, to: number, blank: Blank): Excerpt {
  const { text } = whole;
  const secretAround = (offset: number): [number, number] => {
    const cut = whole.indexOf(Math.min(Math.max(offset, 0), whole.length));
    const base = Math.max(0, cut - MARGIN);
    const near = text.slice(base, cut + MARGIN);
    const blanked = blank(near);
    const isHidden = (at: number): boolean => blanked[at] === '*' && blanked !== near;
    let [start, end] = [cut - base, cut - base];
    if (!isHidden(start - 1) || !isHidden(end)) return [cut, cut];
    while (isHidden(start - 1)) start--;
    while (isHidden(end)) end++;
    return blanked.slice(start, end) === near.slice(start, end) ? [cut, cut] : [base + start, base + end];
  };
  const [[before, start], [end, after]] = [secretAround(from), secretAround(to)];
  const [first, last] = start < end ? [start, end] : [before, after];
  return { content: text.slice(first, last), offset: whole.offsetOf(first), end_offset: whole.offsetOf(last) };
}

export interface Page extends Excerpt {
  /** In the direction of reading. Null on the last page. */
  next: number | null;
}

export function pageOf(whole: Characters, offset: number, fromEnd: boolean, chars: number, blank: Blank): Page {
  const start = fromEnd ? whole.length - offset - chars : offset;
  const part = excerpt(whole, start, start + chars, blank);
  const next = fromEnd ? whole.length - part.offset : part.end_offset;
  return { ...part, next: next < whole.length ? next : null };
}

export interface Matches {
  matches: (Excerpt & { match_offset: number })[];
  /** No match was left out. */
  complete: boolean;
}

export function matchesOf(
  whole: Characters,
  pattern: string,
  bounds: { matches: number; context: number; chars: number },
  blank: Blank,
): Matches {
  const matches: Matches['matches'] = [];
  const { text } = whole;
  let room = bounds.chars;
  for (let at = text.indexOf(pattern); at >= 0; at = text.indexOf(pattern, at + pattern.length)) {
    const [start, end] = [whole.offsetOf(at), whole.offsetOf(at + pattern.length)];
    if (matches.length === bounds.matches || room < end - start) return { matches, complete: false };
    const context = Math.min(bounds.context, (room - (end - start)) >> 1);
    const part = excerpt(whole, start - context, end + context, blank);
    matches.push({ match_offset: start, ...part });
    room -= part.end_offset - part.offset;
  }
  return { matches, complete: true };
}

/** The JSON of what a pointer (RFC 6901) names, with its numbers as they were written. */
export async function jsonAt(text: string, pointer: string): Promise<string> {
  if (!/^(?:$|\/)/.test(pointer) || /~(?![01])/.test(pointer))
    throw badInput('path must be a JSON Pointer, such as /items/0');
  let plain = parseJson(text);
  if (plain === undefined) throw badInput('path needs an artifact that is JSON');
  const { parseLosslessly, stringifyExactly } = await import('../exact-json');
  // Only the plain data tells a number from an object.
  let exact = parseLosslessly(text);
  for (const token of pointer.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    const canHold = Array.isArray(plain) ? /^\d+$/.test(key) : isRecord(plain);
    if (!canHold || !Object.hasOwn(plain as object, key)) throw badInput(`there is nothing at the path ${pointer}`);
    [plain, exact] = [plain, exact].map((each) => (each as Record<string, unknown>)[key]);
  }
  return stringifyExactly(exact);
}
