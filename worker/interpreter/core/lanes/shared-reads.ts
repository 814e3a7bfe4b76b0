/** Takes each read of a variable through the section of its lane. */
import type * as tree from '../../../../grammar/tree';
import { type Callback, drop, hold, using } from '../../../python';
import { type Binding, Capture, type Section, type Site } from '../../state';
import { usesOfFragment } from './uses';

/** The variable's value, once it is this lane's turn to read it. */
export async function readInOrder(site: Site, name: string, binding: Binding): Promise<Binding['value']> {
  const { section } = site.lane;
  await section?.waitFor(site, name, binding, 'read');
  section?.noteUse(site, name, binding, 'read');
  return readNow(site, name, binding);
}

export function readNow(site: Site, name: string, binding: Binding): Binding['value'] {
  site.lane.listener?.reads?.variable(site, name, binding);
  return binding.value;
}

/** Notes the reads, and gives true, unless one of these variables has to be taken in order. */
export function readFreely(site: Site, section: Section, names: string[]): boolean {
  let isFree = true;
  for (const name of names) {
    const binding = site.scope.find(name);
    if (binding && section.orders(binding)) isFree = false;
    else if (binding) section.noteUse(site, name, binding, 'read');
  }
  return isFree;
}

/**
 * Readies the shared variables among `names` for a fragment. Most are left for Python to ask for when it reaches them,
 * so that the slow work before that overlaps. With `atOnce` it is given all that it reads.
 */
export async function deferReads(
  site: Site,
  section: Section,
  python: tree.Python,
  names: string[],
  atOnce: boolean,
): Promise<Map<Binding, Callback>> {
  const deferred = new Map<Binding, Callback>();
  const { all, early, underLock, keepsLock } = await usesOfFragment(site, python);
  // An earlier section may want the lock, so this one must not wait for its turn while it holds it.
  for (const [binding, access] of keepsLock ? section.usesAhead() : underLock)
    await section.waitFor(site, undefined, binding, access);
  const read = async (reader: Site, name: string, binding: Binding): Promise<Binding['value']> => {
    // Later sections would wait for these answers too, and their tools may rebind the variable. A failure is for the
    // fragment to raise, if it reads that one.
    for (const { peek: value } of all.keys())
      if (value instanceof Capture)
        await value.read(reader.lane).catch((error: unknown) => {
          if (value.state !== 'failed') throw error;
        });
    return readInOrder(reader, name, binding);
  };
  for (const name of names) {
    const binding = site.scope.find(name);
    if (!binding || !section.orders(binding)) continue;
    if ((atOnce ? all : early).has(binding)) {
      drop(await read(site, name, binding));
      continue;
    }
    const call = site.lane.callback(async (lane) => {
      const value = await read({ ...site, lane }, name, binding);
      return value instanceof Capture ? using(value, () => value.read(lane).then(hold)) : value;
    });
    deferred.set(binding, { call, handsOver: true, returned: binding.reserve() });
  }
  return deferred;
}
