/** Which row a launch goes to. */
import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { messageOf } from '../../failures';
import { statOf } from '../../run/source-file';
import { type Choice, extensionOf } from '../adapter';
import { type Installed, locate } from './locate';
import { type Entry, readEntries, userRowsPath } from './user-rows';

/** The first bytes of ELF, of Mach-O (64-bit, 32-bit and universal), and of PE. */
const NATIVE_START = /^(7f454c46|c[ef]faedfe|cafebabe0000|4d5a)/;
const COMPILED_SOURCES = ['.c', '.cc', '.cpp', '.cxx', '.rs', '.zig', '.swift', '.cs'];

/** With neither a type nor a program, the choice is of a native debugger. */
export async function chooseRow(choice: Choice): Promise<Installed> {
  const entries = await readEntries();
  const fitting = await entriesFor(choice, entries);
  if (fitting.length === 0) throw new Error(noRowFor(choice, entries));
  const missing = new Set<string>();
  for (const entry of fitting) {
    const found = await locate(entry.rows());
    if ('row' in found) return found;
    for (const line of found.missing) missing.add(line);
  }
  const elsewhere = `If it is installed elsewhere, add {"id": ..., "path": ...} to the list in ${userRowsPath()}.`;
  throw new Error(['No debug adapter for this launch is installed.', ...missing, elsewhere].join('\n'));
}

async function entriesFor({ type, program }: Choice, entries: Entry[]): Promise<Entry[]> {
  if (type !== undefined) return entries.filter(({ names }) => names.includes(type));
  const extension = extensionOf(program ?? '');
  const byExtension = entries.filter(({ extensions }) =>
    extensions.some((each) => typeof each === 'string' && each.toLowerCase() === extension),
  );
  if (byExtension.length > 0) return byExtension;
  return program === undefined || (await isNativeExecutable(program)) ? entries.filter((each) => each.isNative) : [];
}

async function isNativeExecutable(path: string): Promise<boolean> {
  if (!statOf(path)?.isFile()) return false;
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(6)).finally(() => file.close());
  return NATIVE_START.test(buffer.toString('hex', 0, bytesRead));
}

function noRowFor({ type, program = '' }: Choice, entries: Entry[]): string {
  const extension = type === undefined ? extensionOf(program) : undefined;
  if (extension && COMPILED_SOURCES.includes(extension)) {
    return `${basename(program)} is source code. Build it with debug information, and give what was built as "program".`;
  }
  const ids = new Set(['kedi', 'debugpy']);
  // A bad row may be the very one that was meant.
  const problems: string[] = [];
  for (const entry of entries) {
    try {
      for (const { id } of entry.rows()) ids.add(id);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  const wanted = type === undefined ? `is for ${basename(program)}` : `has the id "${type}"`;
  const absent = type === undefined && !statOf(program) ? ', which does not exist' : '';
  const advice = `Give "type" as one of ${[...ids].join(', ')}, or add a row to ${userRowsPath()}.`;
  const entryHint = extension === '' ? ' The name of a launch.json entry goes in "configuration".' : '';
  return [`No debug adapter ${wanted}${absent}. ${advice}${entryHint}`, ...problems].join('\n');
}
