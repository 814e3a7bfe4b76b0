/** Files, lines and procedures, as the user reads and types them. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { existsSync } from 'node:fs';
import { basename, dirname, normalize, resolve, sep } from 'node:path';
import { proceduresOf } from '../../grammar/definitions';
import type { Procedure } from '../../grammar/tree';
import { loadedPaths, type Place, placeOf, shortPath, splitLines } from '../client/places';
import type { Target } from '../client/target';
import { asTextLine } from '../client/plain-text';
import { isPythonFile, isTraceFile } from '../launch/paths';

export const NAME = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;
const FILE_AND_LINE = /^(?:(.+):)?([1-9]\d{0,8})$/;

export const fileText = (path: string): string => asTextLine(shortPath(process.cwd(), path));

export const placeText = ({ path, line }: Place): string => `${fileText(path)}:${line}`;

/** The whole of a file, or nothing if the program has not loaded it. */
export async function linesOf({ client }: Target, path: string): Promise<string[]> {
  const source = await client.tryRequest('source', { source: { path }, sourceReference: 0 });
  return source ? splitLines(source.content) : [];
}

/** Those of the Kedi files and docstrings loaded so far. */
export async function procedures(target: Target): Promise<(Procedure & Place)[]> {
  const { parse } = await import('../../grammar/parse');
  const { programOfPython } = await import('../../grammar/docstrings');
  const inFile = async (path: string): Promise<(Procedure & Place)[]> => {
    const text = (await linesOf(target, path)).join('\n');
    const program = isPythonFile(path) ? programOfPython(text) : parse(text, basename(path)).program;
    return proceduresOf(program).map((procedure) => ({ ...procedure, path }));
  };
  return (await Promise.all((await loadedPaths(target.client)).map(inFile))).flat();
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
  const onDisk = [resolve(file), resolve(dirname(here ?? '.'), file)].find((each) => existsSync(each));
  // A trace's own text goes before the user's copy, which may have changed since.
  const isInTrace = here?.split(sep).slice(0, -1).some(isTraceFile);
  const loaded = onDisk && !isInTrace ? [] : await loadedPaths(target.client);
  const path = loaded.find((each) => each.endsWith(sep + normalize(file))) ?? onDisk;
  return { path: path ?? resolve(file), line: Number(digits) };
}
