import { diffArrays } from 'diff';

const linesOf = (text: string): string[] => text.split(/\r?\n/).map((line) => line.trim());

/** Where a line of `before` stands in `after`, counting from 0. One that was rewritten is found by its neighbours. */
export function movedLine(before: string, after: string, line: number): number {
  const changes = diffArrays(linesOf(before), linesOf(after));
  let [old, now] = [0, 0];
  for (const [at, { added, removed, count }] of changes.entries()) {
    if (!added && line < old + count) {
      const next = changes[at + 1];
      const room = removed ? (next?.added ? next.count : 1) : count;
      return now + Math.min(line - old, room - 1);
    }
    if (!added) old += count;
    if (!removed) now += count;
  }
  return line;
}
