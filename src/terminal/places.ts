/** Files, lines and procedures, as the user reads and types them. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, normalize, relative, resolve, sep } from 'node:path';
import { parse } from '../../grammar/parse';
import { proceduresOf } from '../../grammar/procedure-lines';
import type { Procedure } from '../../grammar/tree';
import type { Target } from '../client/target';
import { asTextLine } from './text';

export interface Place {
  path: string;
  line: number;
}

export const NAME = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;
const FILE_AND_LINE = /^(?:(.+):)?([1-9]\d{0,8})$/;

/** A path below the working directory is made relative. */
export function fileText(path: string): string {
  const nearby = relative(process.cwd(), path);
  return asTextLine(nearby.startsWith(`..${sep}`) || isAbsolute(nearby) ? path : nearby);
}

export const placeText = ({ path, line }: Place): string => `${fileText(path)}:${line}`;

export function placeOf({ source, line }: Pick<Dap.StackFrame, 'source' | 'line'>): Place {
  return { path: source?.path ?? source?.name ?? '?', line };
}

export async function loadedPaths(target: Target): Promise<string[]> {
  return (await target.client.request('loadedSources')).sources.flatMap(({ path }) => path ?? []);
}

/** The whole of a loaded file. */
export async function linesOf(target: Target, path: string): Promise<string[]> {
  return (await target.linesAround({ source: { path }, line: 1 }, Infinity)).map(({ text }) => text);
}

/** Those of the Kedi files loaded so far. */
export async function procedures(target: Target): Promise<(Procedure & Place)[]> {
  const inFile = async (path: string): Promise<(Procedure & Place)[]> => {
    const { program } = parse((await linesOf(target, path)).join('\n'), basename(path));
    return proceduresOf(program).map((procedure) => ({ ...procedure, path }));
  };
  return (await Promise.all((await loadedPaths(target)).map(inFile))).flat();
}

/** Undefined for the top level, a model call or Python. */
export async function procedureOf(target: Target, frame: Dap.StackFrame): Promise<Procedure | undefined> {
  const { path, line } = placeOf(frame);
  return (await procedures(target)).findLast(
    (each) => each.path === path && each.name === frame.name && each.line <= line,
  );
}

/** Reads `[FILE:]LINE`. A file is sought from the working directory, beside `here`, and then among the loaded ones. */
export async function readPlace(target: Target, text: string, here: string | undefined): Promise<Place | undefined> {
  const [, file = here, digits] = FILE_AND_LINE.exec(text) ?? [];
  if (!file || !digits) return undefined;
  const path =
    [resolve(file), resolve(dirname(here ?? '.'), file)].find((each) => existsSync(each)) ??
    (await loadedPaths(target)).find((each) => each.endsWith(sep + normalize(file)));
  return { path: path ?? resolve(file), line: Number(digits) };
}
