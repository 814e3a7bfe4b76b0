/** Files and lines, as front ends show them. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { isAbsolute, relative, sep } from 'node:path';
import type { DapClient } from './client';

export interface Place {
  path: string;
  line: number;
}

export interface SourceLine {
  line: number;
  text: string;
}

export const pathOf = (source: Dap.Source | undefined): string => source?.path ?? source?.name ?? '?';

export function placeOf({ source, line }: Pick<Dap.StackFrame, 'source' | 'line'>): Place {
  return { path: pathOf(source), line };
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** A path below `base` is made relative. */
export function shortPath(base: string, path: string): string {
  return isAbsolute(path) && isInside(base, path) ? relative(base, path) || '.' : path;
}

export async function loadedPaths(client: DapClient): Promise<string[]> {
  return (await client.request('loadedSources')).sources.map(pathOf);
}

export const splitLines = (text: string): string[] => text.replace(/^\uFEFF|\r?\n$/g, '').split(/\r?\n/);

/** Those of the lines `first` to `last` that the file has. */
export function linesBetween(lines: string[], first: number, last: number): SourceLine[] {
  const from = Math.max(1, first);
  return lines.slice(from - 1, last).map((text, index) => ({ line: from + index, text }));
}
