/** Counts the jobs that fail in the same way, so that one of them stands for all in stops and reports. */
import { getOrCreate, memoized } from '../../../base/maps';
import type { KediError } from '../../errors';
import { MAIN_LANE } from '../../protocol/messages';
import { type Activation, type Place, type Site, stackOf } from '../state';

export interface Repeats {
  count: number;
  /** Pending while the listener holds the one that stands for all. */
  first?: Promise<void>;
}

/** What differs from item to item in a message: quoted text, and words with a digit but for an HTTP status. */
const PARTICULARS = /'[^']*'|"[^"]*"|(?<!HTTP )\b[A-Za-z_]*\d\w*/g;
const COMPARED_CHARS = 500;

/** By the outermost frame, so that each test case and dataset row counts its own. */
const tallyOf = memoized<Activation, Map<string, Repeats>>(() => new Map());
const repeatsByError = new WeakMap<KediError, Repeats>();

/** Counts an error among its like. `place` is where it was raised. Undefined if it is no job's. */
export function countFailure(site: Site, place: string, error: KediError): Repeats | undefined {
  const { lane } = site;
  const stack = stackOf(site);
  // In sequential mode the main lane runs every body of a map stage, whichever fail.
  const isInPass = (): boolean => stack.some(({ scope }) => scope.chain().some(({ pass }) => pass > 0));
  if (lane.id === MAIN_LANE && !error.commonCause && (lane.isParallel || !isInPass())) return undefined;

  const root = (stack.at(-1) as Place).scope.activation;
  const gist = error.message.slice(0, COMPARED_CHARS).split('\n', 1).join().replace(PARTICULARS, '');
  const way = error.commonCause ?? `${place} ${error.type} ${gist}`;
  const repeats = getOrCreate(tallyOf(root), way, () => ({ count: 0 }));
  repeats.count++;
  repeatsByError.set(error, repeats);
  return repeats;
}

/** The first error of each way of failing. */
export function distinct(errors: KediError[]): KediError[] {
  const seen = new Set<Repeats | KediError>();
  return errors.filter((error) => seen.size < seen.add(repeatsByError.get(error) ?? error).size);
}

/** How many others failed as this one did. */
export function repeatsOf(error: KediError): number {
  return (repeatsByError.get(error)?.count ?? 1) - 1;
}
