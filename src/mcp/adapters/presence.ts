/** Which adapters are installed, for the action `adapters` and for `doctor`. It installs nothing, and starts no adapter. */
import { findCommand } from '../../../base/installations';
import { messageOf } from '../../failures';
import type { PythonSettings } from '../../python/selection';
import { statOf } from '../../run/source-file';
import { debugpyPresence } from './debugpy';
import { locate } from './locate';
import type { Presence } from './row';
import { type Entry, readEntries } from './user-rows';

export async function presences(python: PythonSettings): Promise<Presence[]> {
  const ofRows = readEntries().then(
    (entries) => Promise.all(entries.map((entry) => presenceOf(entry).catch(asProblem))),
    (error: unknown) => [asProblem(error)],
  );
  const all = [await debugpyPresence(python), ...(await ofRows)];
  // An adapter that has several rows is told of once, by the row that a launch would take.
  const chosen = (id: string): Presence | undefined =>
    all.find((each) => each.id === id && each.isPresent) ?? all.find((each) => each.id === id);
  return all.filter((each) => each.id === undefined || each === chosen(each.id));
}

const asProblem = (error: unknown): Presence => ({ isPresent: false, line: messageOf(error) });

async function presenceOf(entry: Entry): Promise<Presence> {
  const rows = entry.rows();
  const id = rows[0]?.id;
  const found = await locate(rows);
  if ('missing' in found) return { id, isPresent: false, line: found.missing.join('\n') };
  const path = found.row.whereabouts || statOf(found.path)?.isFile() ? found.path : findCommand(found.path);
  if (!path) return { id, isPresent: false, line: `${id}: its command ${found.path} was not found` };
  const takes = [...entry.extensions, ...(entry.isNative ? ['native executables'] : [])].join(' ') || 'by "type" only';
  return { id, isPresent: true, line: `${id} (${takes}): ${path}` };
}
