/**
 * Gives a run the answers that it records or reuses one at a time, so that the order in which they arrived is also the
 * order of what they set off, in this run and in a replay.
 *
 * A live answer waits only for the quick work that is under way, which Python would not overlap anyway. So does a stored
 * one whose turn has come, if no more lanes are at work than when it first arrived: they may be waiting for it. Any other
 * is held until the run can do nothing more without one, and then the earliest that has been asked for goes. So nothing
 * waits for a call that is never made, or for a lane that is stopped.
 */
import { setImmediate } from 'node:timers/promises';
import type { Arrival, Moment } from '../../../models/recording/matching';
import { type Bridge, INSPECTOR_THREAD } from '../../../python';
import type { Executor } from '../../core/executor';
import { addressOf } from './address';

/** Answers that wait only for quick work go on when the run has not come to rest within this many checks, or statements. */
const MAX_WAIT = { checks: 1000, statements: 2000 };

interface Held extends Arrival {
  release(): void;
}

export class Arrivals {
  private readonly stored = new Set<Held>();
  /** In the order of their arrival. */
  private readonly live: ((moment: Moment) => void)[] = [];
  /** The `order` of each stored answer that has gone. */
  private readonly given = new Set<number>();
  /** Work that is neither a statement nor Python, and needs no answer. */
  private readonly otherWork = { quick: 0, slow: 0 };
  private isChecking = false;

  constructor(private readonly executor: Executor) {}

  private get activity(): Bridge['activity'] {
    return this.executor.lanes.bridge.activity;
  }

  /** Resolves when a stored answer is due. */
  waitFor({ order, address, during, busy }: Arrival, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const release = (): void => {
        signal?.removeEventListener('abort', release);
        this.stored.delete(held);
        this.given.add(order);
        if (signal?.aborted) reject(signal.reason as Error);
        else resolve();
      };
      const held: Held = { order, address, during, busy, release };
      signal?.addEventListener('abort', release);
      this.stored.add(held);
      this.activity.forgetSleeps();
      void this.check();
    });
  }

  /** Resolves when a live answer may go on. */
  arrive(): Promise<Moment> {
    return new Promise((resolve) => {
      this.live.push(resolve);
      void this.check();
    });
  }

  /** No stored answer arrives until `work` is done, nor a live one if the work is quick. */
  async after<Result>(work: Promise<Result>, pace: 'quick' | 'slow' = 'quick'): Promise<Result> {
    this.otherWork[pace]++;
    try {
      return await work;
    } finally {
      this.otherWork[pace]--;
      void this.check();
    }
  }

  /** Releases answers for as long as it can. Whatever ends the work that it finds calls it again. */
  private async check(): Promise<void> {
    if (this.isChecking || this.stored.size + this.live.length === 0) return;
    const { executor, live, activity } = this;
    activity.onChange ??= () => void this.check();
    this.isChecking = true;
    for (let checks = 0, since = executor.statementCount; this.stored.size + live.length > 0;) {
      const isStill = await this.isStill(live.length > 0 || this.allowance() > 0);
      if (this.otherWork.quick > 0) break;
      const allowance = this.allowance();
      const isQuiet = isStill && !activity.hasQuickWork();
      if ((isStill && this.isStoredDue()) || (isQuiet && this.busyCount() <= allowance && allowance > 0))
        this.releaseEarliest();
      else if (live.length === 0 && (isQuiet || allowance === 0)) {
        if (isStill) break;
      } else if (isQuiet) live.shift()?.(this.moment(this.busyCount()));
      else if (++checks < MAX_WAIT.checks && executor.statementCount - since < MAX_WAIT.statements) continue;
      else {
        if (allowance > 0) this.releaseEarliest();
        // A lane that runs statements is at work too.
        for (const release of live.splice(0)) release(this.moment(this.busyCount() || 1));
      }
      [checks, since] = [0, executor.statementCount];
    }
    this.isChecking = false;
  }

  /** Whether no lane is running statements, and no thread of the program's own is on its way to or from a call. */
  private async isStill(tellsQuickFromSlow: boolean): Promise<boolean> {
    const { activity } = this;
    const { lanes, statementCount } = this.executor;
    let calling: number | undefined;
    if (activity.hasProgramThreadCalled || (tellsQuickFromSlow && activity.hasQuickWork())) {
      const [slow, count] = await lanes.bridge.ask(INSPECTOR_THREAD, 'survey');
      for (const thread of slow) activity.slow.add(thread);
      calling = count;
    }
    // A lane that never waits still runs statements in each round of the event loop.
    await setImmediate();
    await setImmediate();
    const { size } = activity.programThreads;
    return this.executor.statementCount === statementCount && (calling ?? size) === size;
  }

  /** The main lane's Python is not waited for where an answer first arrived in the middle of it. */
  private isStoredDue(): boolean {
    const { lanes } = this.executor;
    const busy = this.activity.busyThreads();
    if (this.stored.size === 0 || this.otherWork.slow > 0 || busy.some((thread) => thread !== lanes.main.thread))
      return false;
    if (busy.length === 0) return true;
    const places = [...this.stored].flatMap(({ during }) => during ?? []);
    return places.length > 0 && places.includes(this.mainPlace() ?? '');
  }

  /** Where the main lane is, if it is running Python. */
  private mainPlace(): string | undefined {
    const { main } = this.executor.lanes;
    return main.site && this.activity.isRunning(main.thread) ? addressOf(main.site) : undefined;
  }

  private moment(busy: number): Moment {
    return { during: this.mainPlace(), busy: busy || undefined };
  }

  private busyCount(): number {
    const threads = this.activity.runningThreads();
    return threads.filter((thread) => thread !== INSPECTOR_THREAD).length + this.otherWork.slow;
  }

  /** How many lanes may be at work when the earliest stored answer goes. */
  private allowance(): number {
    const earliest = this.earliest();
    if (!earliest) return 0;
    // The first release kept no moment, so any lane may have been waiting for this answer.
    if (earliest.address === undefined) return Infinity;
    return earliest.order === 0 || this.given.has(earliest.order - 1) ? (earliest.busy ?? 0) : 0;
  }

  private earliest(): Held | undefined {
    let earliest: Held | undefined;
    for (const held of this.stored) if (!earliest || held.order < earliest.order) earliest = held;
    return earliest;
  }

  private releaseEarliest(): void {
    this.earliest()?.release();
    this.activity.forgetSleeps();
  }
}
