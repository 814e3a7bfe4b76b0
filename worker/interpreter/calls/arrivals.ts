/**
 * Lets stored answers arrive in the order in which they first did. Each is held until the run can do nothing more
 * without an answer, and then the earliest of those that have been asked for goes. So all that one answer sets off is
 * over before the next comes, and nothing waits for a call that is never made, or for a lane that is stopped.
 */
import type { Arrival } from '../../models/recording/matching';
import { addressOf } from '../address';
import type { Run } from '../run';

interface Held extends Arrival {
  release(): void;
}

export class Arrivals {
  private readonly held = new Set<Held>();
  /** Work that is neither a statement nor Python, and needs no answer. */
  private chores = 0;
  private isLooking = false;

  constructor(private readonly run: Run) {}

  /** Where the main lane is, if it is running Python. */
  mainPlace(): string | undefined {
    const { main } = this.run.lanes;
    return main.site && this.run.python.activity.isRunning(main.thread) ? addressOf(main.site) : undefined;
  }

  wait({ order, during }: Arrival, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    const { activity } = this.run.python;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        signal?.removeEventListener('abort', leave);
        this.held.delete(held);
        if (signal?.aborted) reject(signal.reason as Error);
        else resolve();
      };
      const held: Held = { order, during, release: leave };
      signal?.addEventListener('abort', leave);
      this.held.add(held);
      activity.onChange ??= () => this.look();
      activity.forgetSleeps();
      this.look();
    });
  }

  /** No stored answer arrives until `work` is done. */
  async after<Result>(work: Promise<Result>): Promise<Result> {
    this.chores++;
    try {
      return await work;
    } finally {
      this.chores--;
      this.look();
    }
  }

  /** A lane that is running statements runs some in each round of the event loop, so two rounds without any are rest. */
  private look(): void {
    if (this.isLooking || this.held.size === 0) return;
    this.isLooking = true;
    setImmediate(() => {
      const { statementCount } = this.run;
      setImmediate(() => {
        this.isLooking = false;
        if (this.run.statementCount !== statementCount) this.look();
        else if (this.isAtRest()) this.releaseEarliest();
      });
    });
  }

  /** The main lane's Python is not waited for where an answer first arrived in the middle of it. */
  private isAtRest(): boolean {
    const { python, lanes } = this.run;
    const busy = python.activity.busyThreads();
    if (this.chores > 0 || busy.some((thread) => thread !== lanes.main.thread)) return false;
    if (busy.length === 0) return true;
    const places = [...this.held].flatMap(({ during }) => during ?? []);
    return places.length > 0 && places.includes(this.mainPlace() ?? '');
  }

  private releaseEarliest(): void {
    let earliest: Held | undefined;
    for (const held of this.held) if (!earliest || held.order < earliest.order) earliest = held;
    earliest?.release();
    this.run.python.activity.forgetSleeps();
    this.look();
  }
}
