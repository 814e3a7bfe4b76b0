/** Explains a request that a recording lacks by the one that is most like it. */
import { structuredPatch } from 'diff';
import type { Json } from '../request';
import type { Fields } from './format';
import { PLACEHOLDER } from './placeholders';

const MAX_DIFF_LINES = 60;
const MAX_LINE_CHARS = 400;
/** A diff takes time by the square of its edits. */
const MAX_EDITS = 2000;

/** The candidate that shares the most words with `request`, for its size. */
export function nearestTo<Candidate extends { request: Fields }>(
  request: Fields,
  candidates: Candidate[],
): Candidate | undefined {
  const wordsOf = (fields: Fields): Set<string> =>
    new Set(
      outline(fields)
        .join(' ')
        .replace(PLACEHOLDER, ' ')
        .split(/[^\p{L}\p{N}]+/u),
    );
  const wanted = wordsOf(request);
  let best: { candidate: Candidate; likeness: number } | undefined;
  for (const candidate of candidates) {
    const words = wordsOf(candidate.request);
    const shared = [...words].filter((word) => wanted.has(word)).length;
    const likeness = shared / (words.size + wanted.size - shared);
    if (!best || likeness > best.likeness) best = { candidate, likeness };
  }
  return best?.candidate;
}

export function diffOf(recorded: Fields, asked: Fields): string {
  const [before, after] = [outline(recorded), outline(asked)];
  const textOf = (lines: string[]): string => `${lines.join('\n')}\n`;
  const patch = structuredPatch('', '', textOf(before), textOf(after), '', '', {
    context: 2,
    maxEditLength: MAX_EDITS,
  });
  if (!patch) return `They differ in more than ${MAX_EDITS} lines.`;
  const lines = patch.hunks.flatMap((hunk) => ['@@', ...hunk.lines]);
  const shown = lines.slice(0, MAX_DIFF_LINES);
  const rest = lines.length > shown.length ? [`... and ${lines.length - shown.length} more lines`] : [];
  return ['--- recorded', '+++ asked', ...shown.map((line) => clipped(line, shown)), ...rest].join('\n');
}

/** Keeps the part of a long line where it leaves the most similar line on the other side. */
function clipped(line: string, lines: string[]): string {
  if (line.length <= MAX_LINE_CHARS) return line;
  const sign = line.charAt(0);
  const others = lines.filter((other) => other.charAt(0) + sign === '+-' || other.charAt(0) + sign === '-+');
  const agreed = others.map((other) => {
    let at = 1;
    while (at < line.length && line[at] === other[at]) at++;
    return at;
  });
  const start = Math.max(1, Math.max(...agreed) - MAX_LINE_CHARS / 2);
  const end = start + MAX_LINE_CHARS;
  return `${sign}${start > 1 ? '...' : ''}${line.slice(start, end)}${end < line.length ? '...' : ''}`;
}

/** A line for each value, under its path. A text of several lines keeps them, so that one edit shows as one line. */
function outline(value: Json | undefined, path = ''): string[] {
  if (typeof value === 'string' && value.includes('\n')) {
    return [`${path}:`, ...value.split('\n').map((line) => `  ${line.replaceAll('\r', '\\r')}`)];
  }
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) {
    return [`${path}: ${JSON.stringify(value)}`];
  }
  if (Array.isArray(value)) return value.flatMap((each, index) => outline(each, `${path}[${index}]`));
  const names = Object.keys(value).sort();
  return names.flatMap((name) => outline(value[name], path ? `${path}.${name}` : name));
}
