/** What the debugger must not show of an artifact. It is judged on the whole text, since a cut may fall after a name. */
import type { Span } from '../../../base/credential-shapes';
import { hiddenInJson } from '../../../base/printed-fields';
import { merge } from '../../../base/secrets';
import { type Sensitivity, sensitivityOf } from '../../../base/sensitivity';
import { type Finder, hiddenValues, valueFinder } from '../agent/hidden-parts';
import type { Characters } from './characters';
import { type Blank, type Excerpt, MARGIN } from './reading';
import type { Artifact } from './session';

/** In order and apart. `text` is the artifact's, its start, or the JSON at `pointer`, which has the names along it. */
export function hiddenIn({ inherited }: Artifact, text: string, pointer = ''): Span[] {
  const names = pointer.split('/').slice(1);
  const own = names.reduce<Sensitivity>((outer, name) => sensitivityOf(name.replace(/~[01]/g, '/'), outer), 'none');
  return merge([...hiddenInJson(text, own), ...(inherited?.(text) ?? [])]);
}

export const hiddenInWhole = (artifact: Artifact, { text }: Characters): Span[] =>
  (artifact.hidden ??= hiddenIn(artifact, text));

/** Finds an artifact's hidden values in what code has made of it. */
export function derivedFinder(artifact: Artifact, text: string): Finder {
  const own = valueFinder(new Set(hiddenValues(text)));
  const { inherited } = artifact;
  return (derived) => [...own(derived), ...(inherited?.(derived) ?? [])];
}

/** Finds what is `hidden` of `whole` in a tool's result, which has each of the `parts` as a JSON string. */
export function excerptFinder(whole: Characters, hidden: Span[], parts: Excerpt[], blank: Blank): Finder {
  const found = parts.map(({ content, offset }) => {
    const start = whole.indexOf(offset);
    const end = start + content.length;
    const overlaps = ([from, to]: Span): boolean => from < end && to > start;
    const spans = [...hidden.filter(overlaps), ...secretsAround(whole.text, start, end, blank).filter(overlaps)];
    // Positions in the JSON string, each counted on from the last.
    let [index, written] = [0, 1];
    const positionOf = (next: number): number => {
      written += JSON.stringify(content.slice(index, (index = Math.max(0, next - start)))).length - 2;
      return written;
    };
    const positions = merge(spans.map(([from, to]) => [from, to])).map(([from, to]): Span => {
      const isQuoted = to - from > 2 && whole.text[from] === '"' && whole.text[to - 1] === '"';
      return [positionOf(from + Number(isQuoted)), positionOf(to - Number(isQuoted))];
    });
    return { literal: JSON.stringify(content), positions };
  });
  return (result) =>
    found.flatMap(({ literal, positions }) => {
      const spans: Span[] = [];
      for (let at = result.indexOf(literal); at >= 0; at = result.indexOf(literal, at + 1))
        for (const [from, to] of positions) if (from < to) spans.push([at + from, at + to]);
      return spans;
    });
}

/** Some credentials are known only by what stands before them, such as `Bearer` or a private key's header. */
function secretsAround(text: string, start: number, end: number, blank: Blank): Span[] {
  const base = Math.max(0, start - MARGIN);
  const near = text.slice(base, end + MARGIN);
  return [...blank(near).matchAll(/\*+/g)]
    .filter(({ 0: stars, index }) => !near.startsWith(stars, index))
    .map(({ 0: stars, index }) => [base + index, base + index + stars.length]);
}
