/** Which of the kernel's threads are at work, and will come to an end of it without any other's help. */

/** A thread that sleeps this often, while no answer is asked for or given, is polling for something. */
const POLLING_SLEEPS = 10;

/** No thread has this number. */
const STARTER = Infinity;

/** What a thread says of itself, once `reportWaits` has been asked. */
export type Wait = 'blocked' | 'unblocked' | 'sleep';

export class Activity {
  /** Called when a thread starts or ceases to work. */
  onChange?: () => void;
  /** By thread: its requests that are unanswered, less its callbacks that are. */
  private readonly open = new Map<number, number>();
  private readonly blocked = new Set<number>();
  private readonly sleeps = new Map<number, number>();
  /** By thread of the program's own, while it is in a call to us: the thread that it works for. */
  readonly programThreads = new Map<number, number>();
  /** Those that a survey has found in the program's code, until we next hear from them. */
  readonly slow = new Set<number>();
  hasProgramThreadCalled = false;

  /** The thread has been sent a request, or the result of its callback. */
  resumed(thread: number): void {
    this.slow.delete(thread);
    this.open.set(thread, (this.open.get(thread) ?? 0) + 1);
    this.onChange?.();
  }

  /** The thread has answered, or called back. */
  paused(thread: number): void {
    const open = this.open.get(thread);
    this.slow.delete(thread);
    this.hasProgramThreadCalled ||= thread < 0;
    if (open && open > 1) this.open.set(thread, open - 1);
    else this.open.delete(thread);
    this.onChange?.();
  }

  /** The kernel's start is work too, and so is a sandbox's. */
  during<Result>(work: Promise<Result>): Promise<Result> {
    this.resumed(STARTER);
    return work.finally(() => this.paused(STARTER));
  }

  waited(thread: number, wait: Wait): void {
    if (wait === 'sleep') this.sleeps.set(thread, (this.sleeps.get(thread) ?? 0) + 1);
    else if (wait === 'blocked') this.blocked.add(thread);
    else this.blocked.delete(thread);
    this.onChange?.();
  }

  /** A thread that is still polling stays known for it. */
  forgetSleeps(): void {
    for (const [thread, count] of this.sleeps)
      if (count < POLLING_SLEEPS || !this.isRunning(thread)) this.sleeps.delete(thread);
  }

  hasQuickWork(): boolean {
    return this.busyThreads().some((thread) => !this.slow.has(thread));
  }

  /** Those that wait for another are among them. */
  runningThreads(): number[] {
    return [...this.open.keys()];
  }

  get isIdle(): boolean {
    return this.open.size === 0;
  }

  isRunning(thread: number): boolean {
    return this.open.has(thread);
  }

  /** While the program's own threads call us, any lane may be waiting for them, in ways that we cannot see. */
  busyThreads(): number[] {
    const waits = (thread: number): boolean =>
      this.blocked.has(thread) ||
      (this.sleeps.get(thread) ?? 0) >= POLLING_SLEEPS ||
      (thread > 0 && this.programThreads.size > 0);
    return this.runningThreads().filter((thread) => !waits(thread));
  }
}
