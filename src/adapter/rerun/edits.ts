/** Carries a place across the edits that were saved since its run began. */
import { basename } from 'node:path';
import { diffArrays } from 'diff';
import type { MarkedPlace, ReturnPoint } from '../../../worker/protocol/returning';
import { readSourceFile } from '../../run/source-file';
import { definitionsAround, isCode, withUsers } from './definitions';

/** A diff takes time by the square of its edits. Past this many, a line is found by its text alone. */
const MAX_EDITS = 2000;

export interface MovedPlace {
  point: ReturnPoint;
  /** The procedures and functions that must run even as tools: they hold the place, or they or what they use were edited. */
  tools: string[];
  note?: string;
}

export function afterEdits({ texts, tools, ...point }: MarkedPlace): MovedPlace {
  const edits = new Map<string, Edit>();
  const saved: string[] = [];
  for (const [path, text] of Object.entries(texts)) {
    const file = readSourceFile(path);
    if (file.kind !== 'text') continue;
    saved.push(file.text);
    if (file.text !== text) edits.set(path, new Edit(text, file.text));
  }
  const edited = [...edits.values()].flatMap((edit) => edit.definitions());
  const steps = point.steps.map((step) => ({ ...step, ...edits.get(step.path)?.follow(step.line) }));
  const last = point.steps.at(-1);
  const isGone = last && !point.isStart && edits.get(last.path)?.follow(last.line).isGone;
  return {
    point: { ...point, steps, boundary: isGone ? undefined : point.boundary },
    tools: [...tools, ...withUsers(edited, saved)],
    note: isGone
      ? `The statement of ${basename(last.path)}:${last.line} is gone, so the next one takes its place.`
      : undefined,
  };
}

/** Lines count from 0 within it. */
export class Edit {
  private readonly before: string[];
  private readonly after: string[];
  /** Each line of the old text that the new one has too. */
  private readonly kept = new Map<number, number>();

  constructor(before: string, after: string) {
    [this.before, this.after] = [before, after].map((text) => text.split(/\r\n|\r|\n/)) as [string[], string[]];
    const trimmed = (lines: string[]): string[] => lines.map((line) => line.trim());
    let [from, to] = [0, 0];
    for (const part of diffArrays(trimmed(this.before), trimmed(this.after), { maxEditLength: MAX_EDITS }) ?? []) {
      if (!part.added && !part.removed) for (let at = 0; at < part.count; at++) this.kept.set(from + at, to + at);
      if (!part.added) from += part.count;
      if (!part.removed) to += part.count;
    }
  }

  /** Where a line, counted from 1, stands now: it stayed, was moved, was reworded, or else gave way to the next. */
  follow(line: number): { line: number; isGone?: true } {
    const { before, after, kept } = this;
    const same = kept.get(line - 1);
    if (same !== undefined) return { line: same + 1 };
    const text = before[line - 1]?.trim() ?? '';
    const added = this.added();
    const moved = added.find((at) => after[at]?.trim() === text);
    if (moved !== undefined) return { line: moved + 1 };

    const pairs = [...kept].filter(([from]) => isCode(before[from]));
    const [oldStart, start] = pairs.findLast(([from]) => from < line - 1) ?? [-1, -1];
    const [, end] = pairs.find(([from]) => from >= line) ?? [0, after.length];
    const removed = [...before.keys()].slice(oldStart + 1).filter((at) => !kept.has(at) && isCode(before[at]));
    const rivals = removed.filter((at) => at < (pairs.find(([from]) => from >= line)?.[0] ?? Infinity));
    // A new line stands for the old one that it resembles most.
    const score = (at: number): number => likeness(text, after[at]);
    const candidates = added
      .filter((at) => at > start && at < end && isCode(after[at]))
      .filter((at) => rivals.every((rival) => likeness(before[rival], after[at]) <= score(at)));
    const [best] = candidates.sort((a, b) => score(b) - score(a));
    return best === undefined ? { line: end + 1, isGone: true } : { line: best + 1 };
  }

  /** The names of the definitions in which a line was added or removed. */
  definitions(): string[] {
    const removed = [...this.before.keys()].filter((at) => !this.kept.has(at));
    return [...definitionsAround(this.before, removed), ...definitionsAround(this.after, this.added())];
  }

  private added(): number[] {
    const taken = new Set(this.kept.values());
    return [...this.after.keys()].filter((at) => !taken.has(at));
  }
}

/** The share of their words and signs that two lines have in common. */
function likeness(one = '', other = ''): number {
  const [a, b] = [one, other].map((line) => new Set(line.match(/[\p{L}\p{N}_]+|\S/gu))) as [Set<string>, Set<string>];
  return [...a].filter((word) => b.has(word)).length / (a.size + b.size || 1);
}
