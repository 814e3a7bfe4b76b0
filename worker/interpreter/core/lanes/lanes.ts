/** Makes, reuses and ends the lanes of a run. */
import { getOrCreate } from '../../../../base/maps';
import { MAIN_LANE } from '../../../protocol/messages';
import type { Bridge } from '../../../python';
import {
  type Entry,
  Lane,
  type LaneHost,
  type LaneKind,
  type Listener,
  type ProcedureCalls,
  Semaphore,
  type Site,
} from '../../state';
import { Interrupts } from './interrupts';
import { Sections } from './sections';

const DEFAULT_WIDTH = 8;

export class Lanes implements LaneHost {
  listener?: Listener;
  readonly interrupts: Interrupts;
  readonly sections: Sections;
  readonly main: Lane;
  /** How many jobs run at once; 0 in sequential mode, where each runs at its statement. */
  readonly width: number;
  /** By width, which a call from Python may choose for itself. */
  private readonly modelSlots = new Map<number, Semaphore>();
  private readonly byThread = new Map<number, Lane>();
  private readonly pools = new Map<LaneKind, { idle: Lane[]; made: number }>();
  /** Kernel threads whose lanes have exited. */
  private readonly spareThreads: number[] = [];
  private count = MAIN_LANE;
  private readonly jobs = new Set<Promise<unknown>>();
  /** In the order in which the jobs were queued. */
  private readonly failures = new Map<number, unknown>();
  private jobCount = 0;
  private namedLaneCount = 0;

  constructor(
    readonly bridge: Bridge,
    readonly procedures: ProcedureCalls,
    parallel: string | undefined,
    warn: (text: string) => void,
  ) {
    this.width = parseWidth(parallel);
    this.main = new Lane(this, MAIN_LANE, 'Kedi main');
    this.byThread.set(MAIN_LANE, this.main);
    bridge.onProgramThread = (thread, name) => (name === null ? this.endThread(thread) : this.addThread(thread, name));
    this.interrupts = new Interrupts(this, warn);
    this.sections = new Sections(this.interrupts, warn);
  }

  wait<Result>(lane: Lane, work: Promise<Result>): Promise<Result> {
    this.sections.resumeWaits();
    return this.interrupts.during(lane, work);
  }

  /** Whether a model call or a subagent is under way beside the lanes that started it. */
  get hasJobs(): boolean {
    return this.jobs.size + this.namedLaneCount > 0;
  }

  /** Queues a model call that starts once `inputs` have settled. The run does not end before it has. */
  queue<Result>(origin: Site, inputs: Promise<unknown>, work: (site: Site) => Promise<Result>): Promise<Result> {
    const order = this.jobCount++;
    const context = this.bridge.contextOf(origin.lane.thread);
    const madeAt = origin.lane.section?.now();
    const start = (site: Site): Promise<Result> => {
      site.lane.madeAt = madeAt;
      return work(site);
    };
    const slots = getOrCreate(this.modelSlots, origin.lane.width, (width) => new Semaphore(width));
    const { entry } = origin.scope.activation;
    const job = inputs.then(() => this.spawn('kedi-llm', origin, slots, start, context));
    const settled = job.catch((error: unknown) => void (entry?.failures ?? this.failures).set(order, error));
    for (const jobs of entry ? [this.jobs, entry.jobs] : [this.jobs]) {
      jobs.add(settled);
      void settled.then(() => jobs.delete(settled));
    }
    return job;
  }

  /** Runs `work` on a lane of its own, at the same place in the program, once one of the slots is free. */
  async spawn<Result>(
    kind: LaneKind,
    origin: Site,
    slots: Semaphore,
    work: (site: Site) => Promise<Result>,
    context = this.bridge.contextOf(origin.lane.thread),
  ): Promise<Result> {
    const { interrupts } = this;
    await slots.take();
    try {
      if (interrupts.halted) throw interrupts.halted;
      return await this.withLane(kind, async (lane) => {
        if (kind === 'kedi-map') lane.signal = interrupts.signalOfStage(origin);
        if (kind === 'kedi-llm') Object.assign(lane, { slots, signal: origin.scope.activation.entry?.signal });
        else lane.workFor(origin.lane);
        this.bridge.enterContext(lane.thread, context);
        try {
          return await work({ ...origin, lane });
        } finally {
          this.listener?.jobEnded(lane, origin);
        }
      });
    } finally {
      slots.give();
    }
  }

  /** Runs `work` on a new lane, which exits when the work ends or, at once, when `signal` aborts. */
  async runNamed<Result>(
    name: string,
    origin: Site,
    signal: AbortSignal,
    work: (lane: Lane) => Promise<Result>,
  ): Promise<Result> {
    signal.throwIfAborted();
    const { listener } = this;
    const lane = new Lane(this, ++this.count, name);
    lane.signal = signal;
    lane.aside = origin.lane.aside;
    lane.thread = this.spareThreads.pop() ?? lane.id;
    this.byThread.set(lane.thread, lane);
    this.bridge.enterContext(lane.thread, this.bridge.contextOf(origin.lane.thread));
    this.namedLaneCount++;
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
      this.namedLaneCount--;
      this.spareThreads.push(lane.thread);
    }
  }

  /** Runs `work` on the lane of a kernel thread. One that the program started works for its starter meanwhile. */
  onThread<Result>(thread: number, work: (lane: Lane) => Promise<Result>): Promise<Result> {
    const lane = this.byThread.get(thread) as Lane;
    if (thread > 0 || lane.owner) return work(lane);
    const starter = this.byThread.get(this.bridge.starterOf(thread));
    lane.workFor(starter && !starter.worksFor(lane) ? starter : this.main);
    return work(lane).finally(() => {
      lane.site = lane.madeAt = undefined;
      lane.workFor(undefined);
      this.listener?.threadReturned(lane);
    });
  }

  ofThread(thread: number): Lane | undefined {
    return this.byThread.get(thread);
  }

  get programThreads(): Lane[] {
    return [...this.byThread.values()].filter(({ thread }) => thread < 0);
  }

  withId(id: number): Lane | undefined {
    return [...this.byThread.values()].find((lane) => lane.id === id);
  }

  /** Waits for every queued job, and gives their errors in the order of their statements. */
  async finishJobs(): Promise<unknown[]> {
    do await this.interrupts.during(this.main, Promise.all(this.jobs));
    while (this.jobs.size > 0);
    return inOrder(this.failures);
  }

  /** The same for one call from Python, on its lane. */
  async finishJobsOf({ jobs, failures }: Entry, lane: Lane): Promise<unknown[]> {
    while (jobs.size > 0) await lane.wait('Waiting for model calls', Promise.all(jobs));
    return inOrder(failures);
  }

  /** Ends each lane at its next statement, except the main one and those of the program's own threads. */
  cancelJobs(reason: Error): void {
    for (const lane of this.byThread.values()) if (lane.thread > MAIN_LANE) lane.signal = AbortSignal.abort(reason);
  }

  private addThread(thread: number, name: string): void {
    const lane = new Lane(this, ++this.count, name, 'python-thread');
    this.byThread.set((lane.thread = thread), lane);
    this.listener?.laneStarted(lane);
  }

  private endThread(thread: number): void {
    this.listener?.laneExited(this.byThread.get(thread) as Lane);
    this.byThread.delete(thread);
  }

  /** Lanes are reused, so that a thousand calls show as a few threads. */
  private async withLane<Result>(kind: LaneKind, work: (lane: Lane) => Promise<Result>): Promise<Result> {
    const pool = this.pools.get(kind) ?? { idle: [], made: 0 };
    this.pools.set(kind, pool);
    let lane = pool.idle.pop();
    if (!lane) {
      lane = new Lane(this, ++this.count, `${kind}_${pool.made++}`, kind);
      this.byThread.set(lane.thread, lane);
      this.listener?.laneStarted(lane);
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

function inOrder(failures: Map<number, unknown>): unknown[] {
  return [...new Set([...failures].sort(([a], [b]) => a - b).map(([, error]) => error))];
}

function parseWidth(setting = ''): number {
  const word = setting.trim().toLowerCase();
  if (['', '1', 'true', 'yes', 'on'].includes(word)) return DEFAULT_WIDTH;
  if (['false', 'no', 'off'].includes(word)) return 0;
  if (/^-?\d+$/.test(word)) return Math.max(Number(word), 0);
  throw new Error('KEDI_PARALLEL must be true, false or the number of model calls to run at once.');
}
