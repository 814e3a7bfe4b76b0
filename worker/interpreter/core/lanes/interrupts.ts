/**
 * What a signal does to a run. Python runs the handlers, on the main lane's thread (`kedi_kernel/signals.py`). What one
 * raises while that lane is not in Python is fetched at its next statement, or in the middle of its wait.
 */
import { once } from 'node:events';
import { memoized } from '../../../../base/maps';
import { asKediError, KediError } from '../../../errors';
import type { Callback, Value } from '../../../python';
import type { Lane, Site } from '../../state';

/** As a shell reports a Python that did not catch `KeyboardInterrupt`. */
export const INTERRUPTED_EXIT_CODE = 130;
/** A wait for other lanes' Python that lasts this long is explained. */
const SLOW_UNWINDING_MS = 1000;

export class Interrupts implements Callback {
  /** SIGINT, SIGTERM or SIGHUP has come. */
  wasSignalled = false;
  /** Python may hold an exception for the main lane. */
  isPending = false;
  private wakeMain?: () => void;
  /** From a signal until the program is seen to carry on, no request is sent. */
  private undecided?: { decided: Promise<void>; decide: () => void };
  private isAbandoned = false;
  /** Set once an interrupt has gone uncaught. No job starts after that. */
  halted?: KediError;
  private readonly requests = new Set<AbortController>();
  private readonly stageAt = memoized<Site, AbortController>(() => new AbortController());

  constructor(
    private readonly lanes: { main: Lane; cancelJobs(reason: Error): void },
    private readonly warn: (text: string) => void,
  ) {}

  /** The kernel's news of a handler. */
  call(_: number, [news]: Value[]): Promise<Value> {
    if (news === 'pending') this.checkSoon();
    else this.release();
    return Promise.resolve(null);
  }

  /** A signal has been sent to Python. If it came as the main thread began to wait, only the check wakes that. */
  signalled(): void {
    this.wasSignalled = true;
    this.holdRequests();
    this.checkSoon();
  }

  /** No Python is left to decide, and the process is about to be ended. */
  abandon(): void {
    this.isAbandoned = true;
    this.holdRequests();
  }

  private checkSoon(): void {
    this.isPending = true;
    this.wakeMain?.();
  }

  private holdRequests(): void {
    let decide!: () => void;
    this.undecided ??= { decided: new Promise((resolve) => (decide = resolve)), decide };
  }

  /** Throws what a handler has raised, unless Python has met it meanwhile. For the main lane only. */
  async raisePending(): Promise<void> {
    this.isPending = false;
    await this.lanes.main.python('raisePending');
  }

  /** Waits for `work`, which must not use the lane's Python. An interrupt ends the wait, and a map stage with it. */
  async during<Result>(lane: Lane, work: Promise<Result>): Promise<Result> {
    if (lane !== this.lanes.main) {
      // One of the program's threads, or a handler, which may be what the main lane is waiting for.
      if (lane.thread < 0) this.release();
      return work;
    }
    const { site } = lane;
    const outer = this.wakeMain;
    const wait = { isOver: false };
    const end = (): void => void (wait.isOver = true);
    const over = work.then(end, end);
    try {
      do {
        while (this.isPending) await this.raisePending();
        this.release();
        await Promise.race([over, new Promise<void>((resolve) => (this.wakeMain = resolve))]);
      } while (!wait.isOver);
      if (this.isPending) await this.raisePending();
    } catch (error) {
      if (site) this.stageAt(site).abort(interruption());
      throw error;
    } finally {
      this.wakeMain = outer;
    }
    return work;
  }

  /** Aborts when the map stage at `site` is interrupted. */
  signalOfStage(site: Site): AbortSignal | undefined {
    return site.lane === this.lanes.main ? this.stageAt(site).signal : site.lane.signal;
  }

  /** Makes a model request for a lane, unless an interrupt forbids it. One that is under way is then given up. */
  async request<Result>(
    lane: Lane,
    signal: AbortSignal | undefined,
    send: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const stopper = new AbortController();
    const cancel = (): void => stopper.abort(signal?.reason);
    const start = async (): Promise<Result> => {
      if (signal?.aborted) cancel();
      while (this.undecided && !stopper.signal.aborted)
        await Promise.race([this.undecided.decided, once(stopper.signal, 'abort')]);
      if (this.halted) throw this.halted;
      stopper.signal.throwIfAborted();
      return send(stopper.signal);
    };
    signal?.addEventListener('abort', cancel);
    this.requests.add(stopper);
    try {
      return await this.during(lane, start());
    } catch (error) {
      stopper.abort(error);
      throw error;
    } finally {
      this.requests.delete(stopper);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** Whether an error asks for the end. No further case, row or body of a map stage then runs. */
  isInterrupt(thrown: unknown): boolean {
    const error = asKediError(thrown);
    return error.isAny(['KeyboardInterrupt']) || (this.wasSignalled && error.exitCode !== undefined);
  }

  /** After an uncaught interrupt: ends all other lanes, and waits for the `finally` and `with` of their Python. */
  async halt(): Promise<void> {
    const { lanes } = this;
    this.halted = interruption();
    for (const request of this.requests) request.abort(this.halted);
    this.release();
    lanes.cancelJobs(this.halted);
    const explain = (): void => this.warn('Waiting for Python on other lanes; a second signal ends it now.\n');
    const timer = setTimeout(explain, SLOW_UNWINDING_MS);
    await lanes.main.python('interruptLanes').catch(() => 'A handler raised again, which ends the wait.');
    clearTimeout(timer);
  }

  private release(): void {
    if (this.isAbandoned) return;
    this.undecided?.decide();
    this.undecided = undefined;
  }
}

function interruption(): KediError {
  const error = new KediError('KeyboardInterrupt', '');
  error.classes = ['KeyboardInterrupt', 'BaseException'];
  return error;
}
