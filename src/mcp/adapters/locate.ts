/** Finds an adapter that is installed. Nothing is ever downloaded. */
import { dirname, join } from 'node:path';
import { COMMAND_SUFFIXES, extensionFolders, findCommand } from '../../../base/installations';
import { limits } from '../../../base/limits';
import { runGuarded } from '../../python/guarded-command';
import { statOf } from '../../run/source-file';
import type { Row, Whereabouts } from './row';

export interface Installed {
  row: Row;
  path: string;
  folder: string;
}

/** The first of `rows` that is installed, or else one line for each adapter: what is amiss, and the cure. */
export async function locate(rows: Row[]): Promise<Installed | { missing: string[] }> {
  const missing = new Map<string, string>();
  for (const row of rows) {
    const { whereabouts, id, command } = row;
    if (!whereabouts) return { row, path: command[0] ?? '', folder: '' };
    const { given, oldest, install } = whereabouts;
    const found = search(whereabouts);
    if (!found) {
      missing.set(id, given ? `${id}: not found at ${given}` : `${id}: not found. To install: ${install}`);
      continue;
    }
    if (oldest === undefined || (await majorVersionOf(found.path)) >= oldest) return { row, ...found };
    missing.set(id, `${id}: ${found.path} is not version ${oldest} or later. To install: ${install}`);
  }
  return { missing: [...missing.values()] };
}

function search({ given, commands = [], extension, file }: Whereabouts): Omit<Installed, 'row'> | undefined {
  const path = given === undefined ? commands.map(findCommand).find(Boolean) : statOf(given)?.isFile() && given;
  if (path) return { path, folder: join(dirname(path), ...(file ?? '').split('/').slice(1).fill('..')) };
  if (file === undefined) return undefined;
  const folders = given === undefined ? (extension === undefined ? [] : extensionFolders(extension)) : [given];
  return folders
    .flatMap((folder) => COMMAND_SUFFIXES.map((suffix) => ({ path: join(folder, file + suffix), folder })))
    .find((each) => statOf(each.path)?.isFile());
}

/** NaN if it does not say. A distribution's own version may come first, in brackets. */
async function majorVersionOf(path: string): Promise<number> {
  const options = { cwd: '.', env: process.env, signal: AbortSignal.timeout(limits.adapterDialMs) };
  const { stdout } = await runGuarded([path, '--version'], options).catch(() => ({ stdout: '' }));
  return Number(/(\d+)\.\d/.exec(stdout.replace(/\(.*?\)/g, ''))?.[1]);
}
