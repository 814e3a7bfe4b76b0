/** The items of a loop: counted here for an exact `range`, fetched in batches for a list or tuple, else one by one. */
import type { Python } from '../../../../grammar/tree';
import type { Eventually } from '../../../eventually';
import {
  drop,
  type ItemsAnswer,
  type ItemsQuery,
  PyObject,
  type RangeBounds,
  using,
  type Value,
} from '../../../python';
import type { Lane, Site } from '../../state';
import { Forecast, type ForecastLoop } from './forecasts';
import { runFragment } from './fragments';

const MAX_BATCH_ITEMS = 128;

export interface LoopItems {
  /** Undefined at the end. */
  next(): Eventually<Value | undefined>;
  close?(): Eventually<unknown>;
}

export async function itemsOf(site: Site, iterable: Python): Promise<LoopItems> {
  const iteration = (await runFragment(site, iterable, 'iteration')) as PyObject | RangeBounds;
  return Array.isArray(iteration) ? counting(...iteration) : new PythonItems(site, iteration);
}

function counting(...[start, stop, step]: RangeBounds): LoopItems {
  let item = start - step;
  return { next: () => (((item += step) - stop) * step < 0 ? item : undefined) };
}

/** What is left of a batch is given back as soon as Python could change the list. */
class PythonItems implements LoopItems, ForecastLoop {
  private isSequence = false;
  private position = 0;
  /** The next is the last. */
  private ahead: Value[] = [];
  /** The sequence ends after those. */
  private endsAhead = false;
  /** Without a hold. Undefined at the end. */
  private latest: Value | undefined = null;
  private isClosed = false;
  private readonly weakly = new WeakRef(this);
  /** Is told if the items that a forecast brought are used. */
  private onUse: (() => void) | undefined = undefined;
  /** The position since which no Python has run, and for how many passes that lasted the time before. */
  private calm = { since: 0, lasted: 0 };
  /** Of the readings, at the last fetch. */
  private version = NaN;
  private demand = NaN;

  constructor(
    private readonly site: Site,
    private readonly iteration: PyObject,
  ) {}

  next(): Eventually<Value | undefined> {
    if (this.ahead.length === 0 && !this.endsAhead) return this.fetch();
    this.onUse?.();
    return this.give();
  }

  close(): Eventually<unknown> {
    const { site, iteration } = this;
    this.isClosed = true;
    this.giveBack();
    if (this.isSequence && this.latest === undefined) return drop(iteration);
    return using(iteration, () => site.lane.python('close', iteration));
  }

  queryAhead(lane: Lane): ItemsQuery | undefined {
    return this.isClosed || lane !== this.site.lane ? undefined : this.query(false);
  }

  takeAhead(answer: ItemsAnswer, used: () => void): void {
    this.onUse = used;
    this.take(answer, this.site.lane.bridge.readings.version);
  }

  private give(): Value | undefined {
    this.position++;
    return (this.latest = this.ahead.pop());
  }

  private async fetch(): Promise<Value | undefined> {
    const { lane, scope } = this.site;
    const { bridge } = lane;
    const isStillCalm = bridge.readings.version === this.version;
    const mayRead = scope.modules.parseFragment !== undefined && this.position > 0 && bridge.activity.isIdle;
    if (!this.isSequence) bridge.readings.expire();
    else if (mayRead && !isStillCalm) Forecast.latest?.items.note(this.weakly);
    const path = mayRead ? scope.activation.module.source.path : null;
    const isCurrent = this.take(...(await bridge.read(lane.thread, 'items', path, this.query(isStillCalm))));
    this.onUse = undefined;
    const item = this.give();
    if (!isCurrent) this.giveBack();
    return item;
  }

  private query(isStillCalm: boolean): ItemsQuery {
    const { iteration, position, latest } = this;
    const withContents = this.demand !== this.site.lane.bridge.readings.demand;
    const previous = latest instanceof PyObject ? latest.handle : null;
    return [iteration.handle, position, this.batchSize(isStillCalm), withContents, previous];
  }

  /** Gives whether the answer still holds. */
  private take([items, isSequence, isLast, keepsPrevious, reading]: ItemsAnswer, version: number): boolean {
    const { lane, scope } = this.site;
    const { readings } = lane.bridge;
    this.isSequence = isSequence;
    this.version = reading ? version : NaN;
    this.demand = readings.demand;
    this.ahead = items.toReversed();
    if (!reading || version !== readings.version) return false;
    readings.add(scope.activation.module.source.path, items, reading);
    if (isSequence) readings.addListed(keepsPrevious ? [...items, this.latest ?? null] : items, this.giveBack);
    this.endsAhead = isLast;
    return true;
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
