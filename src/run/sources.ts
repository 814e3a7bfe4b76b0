import { basename } from 'node:path';
import { limits } from '../../base/limits';
import type { Masked } from '../../base/masked';
import type { Secrets } from '../../base/secrets';
import { formatDiagnostics } from '../../grammar/diagnostics';
import { programOfPython } from '../../grammar/docstrings';
import { parse } from '../../grammar/parse';
import type { Diagnostic, Program } from '../../grammar/tree';
import type { LoadResult, ParsedText, RecordedSource } from '../../worker/protocol/messages';
import { isPythonFile } from '../launch/paths';
import { RecordedSources } from './recorded-sources';
import { pythonContent, readSourceFile, realPath, stampOf, statOf } from './source-file';

interface ValidSource {
  kind: 'valid';
  text: string;
  program: Program;
  isPython?: boolean;
  size: { bytes: number; tokens: number };
  /** The last stamp under which the file was seen to hold `text`. */
  stamp: string | undefined;
}

export type Source = ValidSource | { kind: 'missing' } | { kind: 'invalid'; text?: string; diagnostics: Diagnostic[] };

/** The files of a run, by real path. Each is frozen when first loaded, and that text is what runs and is shown. */
export class Sources {
  /** Those of an opened trace, which has no others. */
  recorded: RecordedSources | undefined;
  private readonly frozen = new Map<string, ValidSource>();
  /** Files that were only looked at, for their breakpoints. Loading one unchanged does not parse it again. */
  private readonly seen = new Map<string, ValidSource>();
  /** The programs that Python holds as text, under paths that no file has. */
  private readonly inMemory = new Map<string, ValidSource>();
  /** How many of those have asked for each path. */
  private readonly namesakes = new Map<string, number>();

  constructor(
    private readonly secrets: Secrets,
    /** With no path, any file may now count otherwise. */
    private readonly onFrozen: (path?: string) => void,
  ) {}

  /** Of the run's files, in the order in which it loaded them. */
  get paths(): string[] {
    return this.recorded?.paths ?? [...this.frozen.keys()];
  }

  /** What the run has loaded, from files or from memory. Not masked. */
  get inUse(): [path: string, source: { text: string; isPython?: boolean }][] {
    return [...this.frozen, ...this.inMemory];
  }

  isFrozen(path: string): boolean {
    return this.frozen.has(path) || this.recorded?.textOf(path) !== undefined;
  }

  isInMemory(path: string): boolean {
    return this.inMemory.has(path);
  }

  /** The frozen source, or else what the file holds now. */
  peek(path: string): Source {
    const recorded = this.recorded?.parsed(path);
    if (recorded) return { ...recorded, kind: 'valid', size: { bytes: 0, tokens: 0 }, stamp: undefined };
    return this.frozen.get(path) ?? this.inMemory.get(path) ?? this.read(path);
  }

  /** `content` is what a `.py` file held when Python imported it. */
  load(anyPath: string, content?: Buffer): LoadResult {
    const path = realPath(anyPath);
    if (this.isInMemory(path)) return { kind: 'missing' };
    const isNew = !this.isFrozen(path);
    const found = isNew && content ? this.read(path, pythonContent(content)) : this.peek(path);
    const source = (isNew && found.kind === 'valid' && !found.isPython ? this.excessWith(found) : undefined) ?? found;
    if (source.kind === 'missing') return source;
    if (source.kind === 'invalid') {
      const { text = '', diagnostics } = source;
      return { kind: 'invalid', diagnostics, report: formatDiagnostics(path, this.secrets.blank(text), diagnostics) };
    }
    this.frozen.set(path, source);
    if (isNew) this.onFrozen(path);
    const { text, program, isPython } = source;
    return { kind: 'loaded', source: { path, text, program, isPython } };
  }

  /** Unless the file at `anyPath` holds the text now, it is kept in memory, as `name`, `name (2)` and so on. */
  parseText(text: string, anyPath: string): ParsedText & { path: string } {
    const wanted = realPath(anyPath);
    const { program, diagnostics, tokenCount } = parse(text, basename(wanted));
    const file = readSourceFile(wanted);
    if (diagnostics.length > 0 || (file.kind === 'text' && isSameText(file.text, text)))
      return { program, diagnostics, path: wanted };
    const count = (this.namesakes.get(wanted) ?? Number(file.kind !== 'missing')) + 1;
    const path = count > 1 ? `${wanted} (${count})` : wanted;
    const size = { bytes: Buffer.byteLength(text), tokens: tokenCount };
    this.namesakes.set(wanted, count);
    this.inMemory.set(path, { kind: 'valid', text, program, size, stamp: undefined });
    return { program, diagnostics, path };
  }

  adoptRecorded(sources: RecordedSource[]): void {
    this.recorded = new RecordedSources(sources);
    this.onFrozen();
  }

  /** With every line and column in place. Undefined for a file that the run has not loaded. */
  textOf(path: string): Masked | undefined {
    const text = (this.frozen.get(path) ?? this.inMemory.get(path))?.text ?? this.recorded?.textOf(path);
    return text === undefined ? text : this.secrets.blank(text);
  }

  /**
   * A frozen file that no longer holds its text. This runs before every step, and mostly costs one `stat` a file. An
   * application imports hundreds of `.py` files and may write some itself, so with `inView` only those listed count.
   */
  findChanged(inView?: Set<string>): string | undefined {
    for (const [path, source] of this.frozen) {
      if (source.isPython && inView?.has(path) === false) continue;
      const stats = statOf(path);
      if (stats && source.stamp !== undefined && source.stamp === stampOf(stats)) continue;
      const now = readSourceFile(path);
      if (now.kind !== 'text' || !isSameText(now.text, source.text)) return path;
      source.stamp = now.stamp;
    }
    return undefined;
  }

  /** Lets the next run load its files afresh. */
  unfreeze(): void {
    this.recorded = undefined;
    for (const each of [this.frozen, this.inMemory, this.namesakes]) each.clear();
  }

  /** The limits are Kedi's. Python loads its own files whatever we say. */
  private excessWith(source: ValidSource): Source | undefined {
    return excessOf([...this.frozen.values(), source].filter(({ isPython }) => !isPython));
  }

  private read(path: string, file = readSourceFile(path)): Source {
    if (file.kind === 'missing') return file;
    if (file.kind === 'unreadable') return refusal(file.message, file.hint);
    const { text, stamp } = file;
    const known = this.seen.get(path);
    if (known?.text === text) return known;
    const isPython = isPythonFile(path) || undefined;
    const { program, diagnostics, tokenCount } = isPython
      ? { program: programOfPython(text), diagnostics: [], tokenCount: 0 }
      : parse(text, basename(path));
    if (diagnostics.length > 0) return { kind: 'invalid', text, diagnostics };
    const size = { bytes: Buffer.byteLength(text), tokens: tokenCount };
    const source: ValidSource = { kind: 'valid', text, program, isPython, size, stamp };
    this.seen.set(path, source);
    return source;
  }
}

function isSameText(a: string, b: string): boolean {
  return a === b || a.replaceAll('\r\n', '\n') === b.replaceAll('\r\n', '\n');
}

function refusal(message: string, hint: string): Source {
  return { kind: 'invalid', diagnostics: [{ line: 1, column: 1, message, hint }] };
}

/** The refusal of a program whose files are together past a limit. */
function excessOf(files: ValidSource[]): Source | undefined {
  const total = (unit: keyof ValidSource['size']): number => files.reduce((sum, { size }) => sum + size[unit], 0);
  const past = (limit: string, hint = 'Import less, or read its data from other files.'): Source =>
    refusal(`The program loads more than the limit of ${limit}.`, hint);
  if (files.length > limits.sourceFiles) return past(`${limits.sourceFiles} files`, 'Merge some of its modules.');
  if (total('bytes') > limits.programBytes) return past(`${limits.programBytes / 2 ** 20} MiB`);
  return total('tokens') > limits.programTokens ? past(`${limits.programTokens} tokens`) : undefined;
}
