/** Opens the sections of concurrent work, and takes each use of a variable through the section of its lane. */
import type * as tree from '../../../grammar/tree';
import type { Eventually } from '../../eventually';
import type { Loan } from '../../python/bridge';
import { drop, hold, using } from '../../python/holds';
import type { Value } from '../../python/values';
import { Capture } from '../captures';
import type { Lane } from '../lanes';
import type { Binding, Procedure, Site } from '../scope';
import { Section, type SectionKind } from './sections';
import { type Forecast, hasWrite, type Uses, usesOfFragment, usesOfProcedure, usesOfStatement } from './uses';

/** One of several runs that go on at once, on the lane of `site`. `shared` has the uses of them all. */
export function asBody<Result>(
  site: Site,
  forecast: Forecast,
  shared: Uses,
  work: () => Eventually<Result>,
): Promise<Result> {
  return inSection('body', site, forecast, shared, work);
}

/** A model call is beside whatever made it, so a procedure that it runs is a section of its own. */
export async function asTool<Result>(site: Site, procedure: Procedure, work: () => Promise<Result>): Promise<Result> {
  const { lane } = site;
  if (lane.transactions === 0 || lane.section?.kind === 'tool') return work();
  const all = await usesOfProcedure(site, procedure);
  return inSection('tool', site, { all, from: new Map() }, all, work);
}

/** Whether a statement that rebinds could meet another outside any section: a tool's, or a thread's. */
export function needsOwnSection({ section, kind, run }: Lane): boolean {
  if (kind === 'python-thread') return true;
  return run.sections.expectsTools && run.lanes.hasJobs && (!section || section.kind === 'statement');
}

export async function asStatement(site: Site, statement: tree.Statement, work: () => Eventually<void>): Promise<void> {
  const all = await usesOfStatement(site, statement);
  if (!hasWrite(all)) return work();
  return inSection('statement', site, { all, from: new Map() }, all, work);
}

async function inSection<Result>(
  kind: SectionKind,
  site: Site,
  forecast: Forecast,
  shared: Uses,
  work: () => Eventually<Result>,
): Promise<Result> {
  const { lane } = site;
  const outer = lane.section;
  const parent = kind === 'tool' ? undefined : outer?.kind === 'statement' ? outer.parent : outer;
  const section = (lane.section = new Section(kind, site, forecast, shared, parent));
  try {
    return await work();
  } finally {
    lane.section = outer;
    section.close();
  }
}

/** The variable's value, once it is this lane's turn to read it. */
export async function readInOrder(site: Site, name: string, binding: Binding): Promise<Binding['value']> {
  const { section } = site.lane;
  await section?.waitFor(site, name, binding, 'read');
  section?.noteUse(site, name, binding, 'read');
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
): Promise<Map<Binding, Loan>> {
  const deferred = new Map<Binding, Loan>();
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
    const call = (thread: number): Promise<Value> =>
      site.lane.run.lanes.onThread(thread, async (lane) => {
        const value = await read({ ...site, lane }, name, binding);
        return value instanceof Capture ? using(value, () => value.read(lane).then(hold)) : value;
      });
    deferred.set(binding, { call, handsOver: true, returned: binding.reserve() });
  }
  return deferred;
}
