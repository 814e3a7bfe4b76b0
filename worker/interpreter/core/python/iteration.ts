/** The items of a binder loop. */
import type { Python } from '../../../../grammar/tree';
import type { Eventually } from '../../../eventually';
import { using } from '../../../python/holds';
import type { RangeBounds } from '../../../python/operations';
import type { Value } from '../../../python/values';
import type { Site } from '../../state';
import { runFragment } from './fragments';

export interface LoopItems {
  /** Undefined at the end. */
  next(): Eventually<Value | undefined>;
  close?(): Promise<unknown>;
}

/** Each item is a trip to CPython, except those of an exact `range`. */
export async function itemsOf(site: Site, iterable: Python): Promise<LoopItems> {
  const { lane } = site;
  const iteration = (await runFragment(site, iterable, 'iteration')) as Value | RangeBounds;
  if (Array.isArray(iteration)) return counting(...iteration);
  return {
    next: async () => (await lane.python('next', iteration))[0],
    close: () => using(iteration, () => lane.python('close', iteration)),
  };
}

function counting(...[start, stop, step]: RangeBounds): LoopItems {
  let item = start - step;
  return { next: () => (((item += step) - stop) * step < 0 ? item : undefined) };
}
