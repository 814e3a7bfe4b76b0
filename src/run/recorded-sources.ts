import { basename } from 'node:path';
import { programOfPython } from '../../grammar/docstrings';
import { parse } from '../../grammar/parse';
import type { Program } from '../../grammar/tree';
import type { RecordedSource } from '../../worker/protocol/messages';
import { readSourceFile } from './source-file';

/** The trace's file that one of the user's stands for. */
export interface Counterpart {
  path: string;
  isSameAt(line: number): boolean;
}

const linesOf = (text: string): string[] => text.split(/\r?\n/);

/** In a trace, a star stands for each character of a secret. */
const isSameLine = (recorded = '', own = ''): boolean =>
  recorded === own ||
  (recorded.length === own.length && recorded.split('').every((unit, at) => unit === '*' || unit === own[at]));

/** The files of an opened trace, and the user's own copies of them. */
export class RecordedSources {
  private readonly sources: Map<string, RecordedSource & { program?: Program }>;
  /** By the path of each copy that has been matched. */
  private readonly originals = new Map<string, string>();

  constructor(sources: RecordedSource[]) {
    this.sources = new Map(sources.map((source) => [source.path, source]));
  }

  get paths(): string[] {
    return [...this.sources.keys()];
  }

  textOf(path: string): string | undefined {
    return this.sources.get(path)?.text;
  }

  /** It ran, so what the parser says of its blanked text does not count. */
  parsed(path: string): (RecordedSource & { program: Program }) | undefined {
    const source = this.sources.get(path);
    if (!source) return undefined;
    const { text, isPython } = source;
    return {
      ...source,
      program: (source.program ??= isPython ? programOfPython(text) : parse(text, basename(path)).program),
    };
  }

  /** The path that `counterpartOf` last gave for this one, or else itself. */
  originalOf(path: string): string {
    return this.originals.get(path) ?? path;
  }

  /** The file of that name that is most like it. Where the user has no such file, the name alone decides. */
  counterpartOf(path: string): Counterpart | undefined {
    if (this.sources.has(path)) return { path, isSameAt: () => true };
    const namesakes = [...this.sources.values()].filter((source) => basename(source.path) === basename(path));
    if (namesakes.length === 0) return undefined;
    const file = readSourceFile(path);
    const own = file.kind === 'text' ? linesOf(file.text) : undefined;
    const candidates = namesakes.map((source) => {
      const same = linesOf(source.text).map((line, at) => !own || isSameLine(line, own[at]));
      const likeness = own ? same.filter(Boolean).length : 0;
      return { path: source.path, likeness, isSameAt: (line: number): boolean => same[line - 1] !== false };
    });
    const best = candidates.reduce((one, other) => (other.likeness > one.likeness ? other : one));
    this.originals.set(path, best.path);
    return best;
  }
}
