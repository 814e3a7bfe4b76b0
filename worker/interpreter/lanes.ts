/** Lanes are the concurrent lines of a run: async tasks here, each with one thread in the kernel. */
import { MAIN_LANE } from '../protocol/messages';
import type { Operations } from '../python/operations';
import type { Run } from './run';
import type { Site } from './scope';
import type { Moment, Section } from './sharing/sections';
import { Slots } from './slots';
import type { Child } from './subagents/child';

const DEFAULT_WIDTH = 8;

export type LaneKind = 'kedi-llm' | 'kedi-map' | 'python-thread';

export class Lane {
  /** The kernel thread that runs its Python. */
  thread: number;
  /** Its latest statement. */
  site?: Site;
  /** The slots of which its job holds one. */
  slots?: Slots;
  /** The innermost one that it is in, or that its owner was in. */
  section: Section | undefined = undefined;
  /** When, and in which section, the model call that it runs was made. */
  madeAt?: Moment;
  /** The lane that waits for this one's map body, `process` block or Python thread. */
  owner?: Lane;
  /** How often it, or a lane that works for it, is waiting for another lane's work. */
  waits = 0;
  /** The model calls that it is in the middle of. Within one, further calls run on this lane, one at a time. */
  transactions = 0;
  /** The hooks that it is running. */
  hookDepth = 0;
  /** Aborts when its work is cancelled. It then stops nowhere, and ends at its next statement or request. */
  signal?: AbortSignal;
  /** The subagent for which it works. */
  child?: Child;

  constructor(
    readonly run: Run,
    readonly id: number,
    readonly name: string,
    readonly kind?: LaneKind,
  ) {
    this.thread = id;
  }

  python<Name extends keyof Operations>(
    name: Name,
    ...parameters: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    return this.run.python.ask(this.thread, name, ...parameters);
  }

  async transact(exchange: () => Promise<void>): Promise<void> {
    this.transactions++;
    try {
      await exchange();
    } finally {
      this.transactions--;
    }
  }

  /** Waits for another lane's work, which may need the slot that this one holds. */
  async wait<Result>(title: string, work: Promise<Result>): Promise<Result> {
    const ended = this.run.listener?.waitStarted(this, title);
    this.slots?.give();
    try {
      return await this.waitQuietly(work);
    } finally {
      ended?.();
      await this.slots?.take();
    }
  }

  async waitQuietly<Result>(work: Promise<Result>): Promise<Result> {
    const waiting = this.andOwners();
    for (const lane of waiting) lane.waits++;
    this.run.sections.resumeWaits();
    try {
      return await this.run.interrupts.during(this, work);
    } finally {
      for (const lane of waiting) lane.waits--;
    }
  }

  workFor(owner: Lane | undefined): void {
    this.owner = owner;
    this.section = owner?.section;
  }

  worksFor(other: Lane): boolean {
    return this === other || this.owner?.worksFor(other) === true;
  }

  private andOwners(): Lane[] {
    return [this, ...(this.owner?.andOwners() ?? [])];
  }
}

export class Lanes {
  readonly main: Lane;
  /** How many jobs run at once; 0 in sequential mode, where each runs at its statement. */
  readonly width: number;
  private readonly modelSlots: Slots;
  private readonly byThread = new Map<number, Lane>();
  private readonly pools = new Map<LaneKind, { idle: Lane[]; made: number }>();
  /** Kernel threads whose lanes have exited. */
  private readonly spareThreads: number[] = [];
  private count = MAIN_LANE;
  private readonly jobs = new Set<Promise<unknown>>();
  /** In the order in which the jobs were queued. */
  private readonly failures = new Map<number, unknown>();
  private jobCount = 0;
  private lanesApart = 0;

  constructor(
    private readonly run: Run,
    parallel: string | undefined,
  ) {
    this.width = parseWidth(parallel);
    this.modelSlots = new Slots(this.width);
    this.main = new Lane(run, MAIN_LANE, 'Kedi main');
    this.byThread.set(MAIN_LANE, this.main);
  }

  /** Whether a model call or a subagent is under way beside the lanes that started it. */
  get hasJobs(): boolean {
    return this.jobs.size + this.lanesApart > 0;
  }

  /** Queues a model call that starts once `inputs` have settled. The run does not end before it has. */
  queue<Result>(origin: Site, inputs: Promise<unknown>, work: (site: Site) => Promise<Result>): Promise<Result> {
    const order = this.jobCount++;
    const context = this.run.python.contextOf(origin.lane.thread);
    const madeAt = origin.lane.section?.now();
    const start = (site: Site): Promise<Result> => {
      site.lane.madeAt = madeAt;
      return work(site);
    };
    const job = inputs.then(() => this.spawn('kedi-llm', origin, this.modelSlots, start, context));
    const settled = job.catch((error: unknown) => void this.failures.set(order, error));
    this.jobs.add(settled);
    void settled.then(() => this.jobs.delete(settled));
    return job;
  }

  /** Runs `work` on a lane of its own, at the same place in the program, once one of the slots is free. */
  async spawn<Result>(
    kind: LaneKind,
    origin: Site,
    slots: Slots,
    work: (site: Site) => Promise<Result>,
    context = this.run.python.contextOf(origin.lane.thread),
  ): Promise<Result> {
    const { interrupts } = this.run;
    await slots.take();
    try {
      if (interrupts.halted) throw interrupts.halted;
      return await this.withLane(kind, async (lane) => {
        if (kind === 'kedi-map') lane.signal = interrupts.signalOfStage(origin);
        if (kind === 'kedi-llm') lane.slots = slots;
        else lane.workFor(origin.lane);
        this.run.python.enterContext(lane.thread, context);
        try {
          return await work({ ...origin, lane });
        } finally {
          this.run.listener?.jobEnded(lane, origin);
        }
      });
    } finally {
      slots.give();
    }
  }

  /** Runs `work` on a new lane, which exits when the work ends or, at once, when `signal` aborts. */
  async apart<Result>(
    name: string,
    origin: Site,
    signal: AbortSignal,
    work: (lane: Lane) => Promise<Result>,
  ): Promise<Result> {
    signal.throwIfAborted();
    const { listener } = this.run;
    const lane = new Lane(this.run, ++this.count, name);
    lane.signal = signal;
    lane.thread = this.spareThreads.pop() ?? lane.id;
    this.byThread.set(lane.thread, lane);
    this.run.python.enterContext(lane.thread, this.run.python.contextOf(origin.lane.thread));
    this.lanesApart++;
    listener?.laneStarted(lane);
    const exit = (): void => {
      listener?.jobEnded(lane, origin);
      listener?.laneExited(lane);
    };
    signal.addEventListener('abort', exit);
    try {
      return await work(lane);
    } finally {
      signal.removeEventListener('abort', exit);
      if (!signal.aborted) exit();
      this.lanesApart--;
      this.spareThreads.push(lane.thread);
    }
  }

  /** Runs `work` on the lane of a kernel thread. One that the program started gets a lane for that time. */
  onThread<Result>(thread: number, work: (lane: Lane) => Promise<Result>): Promise<Result> {
    const known = this.byThread.get(thread);
    if (known) return work(known);
    return this.withLane('python-thread', async (lane) => {
      this.byThread.set((lane.thread = thread), lane);
      lane.workFor(this.byThread.get(this.run.python.starterOf(thread)));
      try {
        return await work(lane);
      } finally {
        this.byThread.delete(thread);
      }
    });
  }

  withId(id: number): Lane | undefined {
    return [...this.byThread.values()].find((lane) => lane.id === id);
  }

  /** Waits for every queued job, and gives their errors in the order of their statements. */
  async finishJobs(): Promise<unknown[]> {
    do await this.run.interrupts.during(this.main, Promise.all(this.jobs));
    while (this.jobs.size > 0);
    return [...new Set([...this.failures].sort(([a], [b]) => a - b).map(([, error]) => error))];
  }

  /** Ends each lane at its next statement, except the main one and those of the program's own threads. */
  cancelJobs(reason: Error): void {
    for (const lane of this.byThread.values()) if (lane.thread > MAIN_LANE) lane.signal = AbortSignal.abort(reason);
  }

  /** Lanes are reused, so that a thousand calls show as a few threads. */
  private async withLane<Result>(kind: LaneKind, work: (lane: Lane) => Promise<Result>): Promise<Result> {
    const pool = this.pools.get(kind) ?? { idle: [], made: 0 };
    this.pools.set(kind, pool);
    let lane = pool.idle.pop();
    if (!lane) {
      lane = new Lane(this.run, ++this.count, `${kind}_${pool.made++}`, kind);
      this.byThread.set(lane.thread, lane);
      this.run.listener?.laneStarted(lane);
    }
    try {
      return await work(lane);
    } finally {
      lane.site = lane.madeAt = undefined;
      lane.workFor(undefined);
      pool.idle.push(lane);
    }
  }
}

function parseWidth(setting = ''): number {
  const word = setting.trim().toLowerCase();
  if (['', '1', 'true', 'yes', 'on'].includes(word)) return DEFAULT_WIDTH;
  if (['false', 'no', 'off'].includes(word)) return 0;
  if (/^\d+$/.test(word)) return Number(word);
  throw new Error('KEDI_PARALLEL must be true, false or the number of model calls to run at once.');
}
