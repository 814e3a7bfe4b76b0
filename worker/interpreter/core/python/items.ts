/** The items of a loop: counted here for an exact `range`, fetched in batches for a list or tuple, else one by one. */
import type { Python } from '../../../../grammar/tree';
import type { Eventually } from '../../../eventually';
import { drop, type RangeBounds, using, type Value } from '../../../python';
import type { Site } from '../../state';
import { runFragment } from './fragments';

const MAX_BATCH_ITEMS = 128;

export interface LoopItems {
  /** Undefined at the end. */
  next(): Eventually<Value | undefined>;
  close?(): Eventually<unknown>;
}

export async function itemsOf(site: Site, iterable: Python): Promise<LoopItems> {
  const iteration = (await runFragment(site, iterable, 'iteration')) as Value | RangeBounds;
  return Array.isArray(iteration) ? counting(...iteration) : new PythonItems(site, iteration);
}

function counting(...[start, stop, step]: RangeBounds): LoopItems {
  let item = start - step;
  return { next: () => (((item += step) - stop) * step < 0 ? item : undefined) };
}

/** What is left of a batch is given back as soon as Python could change the list. */
class PythonItems implements LoopItems {
  private isSequence = false;
  private position = 0;
  /** The next is the last. */
  private ahead: Value[] = [];
  /** The sequence ends after those. */
  private endsAhead = false;
  private isAtEnd = false;
  /** The position since which no Python has run, and for how many passes that lasted the time before. */
  private calm = { since: 0, lasted: 0 };
  /** Of the readings, at the last fetch. */
  private version = NaN;
  private demand = NaN;

  constructor(
    private readonly site: Site,
    private readonly iteration: Value,
  ) {}

  next(): Eventually<Value | undefined> {
    if (this.ahead.length === 0 && !this.endsAhead) return this.fetch();
    return this.give(this.ahead.pop());
  }

  close(): Eventually<unknown> {
    const { site, iteration } = this;
    this.giveBack();
    if (this.isSequence && this.isAtEnd) return drop(iteration);
    return using(iteration, () => site.lane.python('close', iteration));
  }

  private give(item: Value | undefined): Value | undefined {
    this.position++;
    this.isAtEnd = item === undefined;
    return item;
  }

  private async fetch(): Promise<Value | undefined> {
    const { lane, scope } = this.site;
    const { bridge } = lane;
    const { readings } = bridge;
    const { position } = this;
    const { path } = scope.activation.module.source;
    const mayRead = scope.modules.parseFragment !== undefined && position > 0;

    const count = this.batchSize(readings.version === this.version);
    if (!this.isSequence) readings.expire();
    const asked = [this.iteration, position, count, mayRead ? path : null, this.demand !== readings.demand] as const;
    const [[items, isSequence, isLast, reading], version] = await bridge.read(lane.thread, 'items', ...asked);
    this.isSequence = isSequence;
    this.version = reading ? version : NaN;
    this.demand = readings.demand;
    this.ahead = items.slice(1).reverse();
    if (version === readings.version && reading) {
      readings.add(path, items, reading);
      if (isSequence) readings.addListed(items, this.giveBack);
      this.endsAhead = isLast;
    } else this.giveBack();
    return this.give(items[0]);
  }

  /** Enough for a run without Python as long as the last one. Beyond that, each batch doubles the run. */
  private batchSize(isStillCalm: boolean): number {
    if (!isStillCalm) this.calm = { since: this.position, lasted: this.position - this.calm.since };
    const passes = this.position - this.calm.since;
    return Math.max(1, Math.min(MAX_BATCH_ITEMS, passes < this.calm.lasted ? this.calm.lasted - passes : passes));
  }

  private readonly giveBack = (): void => {
    this.endsAhead = false;
    this.ahead.splice(0).forEach(drop);
  };
}
