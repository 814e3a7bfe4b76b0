import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { limits } from '../../../base/limits';
import { statOf, textOf } from '../../run/source-file';

const NOT_THE_PROJECTS = /^(\.|(node_modules|__pycache__|vendor|dist)$)/;
/** A virtual environment, a conda one, and a build folder such as cargo's. */
const MARKS_OF_TOOLS = ['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG'];

/** The project's own files under a folder, in order. Links are not followed. */
export async function filesUnder(root: string, signal: AbortSignal): Promise<string[]> {
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    signal.throwIfAborted();
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    if (folder !== root && entries.some(({ name }) => MARKS_OF_TOOLS.includes(name))) continue;
    for (const entry of entries) {
      if (entry.isFile()) files.push(join(folder, entry.name));
      else if (entry.isDirectory() && !NOT_THE_PROJECTS.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  return files.sort();
}

/** Empty for a file that is too large to be written by hand. */
export const sourceOf = (file: string): string =>
  (statOf(file)?.size ?? 0) > limits.sourceBytes ? '' : (textOf(file) ?? '');

/** The files of that name in the folders that hold `path`, nearest first. */
export function above(path: string, name: string): string[] {
  const folder = dirname(path);
  if (folder === path) return [];
  const file = join(folder, name);
  return [...(statOf(file) ? [file] : []), ...above(folder, name)];
}
