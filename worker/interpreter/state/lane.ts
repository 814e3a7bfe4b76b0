/** Lanes are the concurrent lines of a run: async tasks here, each with one thread in the kernel. */
import type * as tree from '../../../grammar/tree';
import { unlessAborted } from '../../../base/waiting';
import type { KediError } from '../../errors';
import type { Bridge, Callback, Operations, PyObject, Value } from '../../python';
import type { Binding } from './binding';
import type { Failure } from './failure';
import type { Activation, Place, Procedure, Scope } from './scope';
import type { Semaphore } from './semaphore';

/** A listener holds the lane for as long as the promise that it gives is pending. */
export type Suspension = Promise<void> | undefined;

/** What the interpreter tells whoever watches it. A procedure shows as the depth of its statements' sites. */
export interface Listener {
  /** Present if it follows where values come from. */
  readonly reads?: ReadListener;
  /** Before the statement runs. */
  statement(site: Site): Suspension;
  /** The variable has a new value. With `isInPlace`, a fragment has only used its object, whose `copy` is new. */
  changed(site: Site, binding: Binding, isInPlace?: boolean): void;
  /** The invocation has ended with this result, which has been checked. */
  returned(lane: Lane, activation: Activation, value: Value): void;
  /** A statement, or Python's write-back, has given the variable a value. `previous` is absent if it is new. */
  stored(site: Site, name: string, previous: Binding['value'] | undefined): Suspension;
  /** Any object may change from here on. */
  fragmentStarted(): void;
  /** Once for each error, at the innermost statement. `isFromPython` if its traceback is of that statement's Python. */
  exception(site: Site, error: KediError, isFromPython: boolean, failed?: Failed): Suspension;
  laneStarted(lane: Lane): void;
  /** It may be held at the time, if it was cancelled. */
  laneExited(lane: Lane): void;
  /** The job that `origin` queued is over, and its lane is free for another. */
  jobEnded(lane: Lane, origin: Site): void;
  /** A thread of the program's own has the result of its outermost call. */
  threadReturned(lane: Lane): void;
  /** Gives what to call when the wait is over. */
  waitStarted(lane: Lane, title: string): () => void;
}

/** What a statement takes in, from which its results are computed. */
export interface ReadListener {
  /** A substitution has read the variable, or a fragment that had to wait for its turn. */
  variable(site: Site, name: string, binding: Binding): void;
  /** It has been given its variables. */
  fragmentStarted(site: Site, python: tree.Python): void;
  /** It has its value, and has written back what it rebound. */
  fragmentEnded(site: Site): void;
  /** What is read from here on goes into the next argument of a call in text. */
  argumentStarted(site: Site): void;
  /** The procedure is called with the last `count` of those. */
  calling(site: Site, count: number): void;
  /** A condition has been decided, or a loop has its next item. `block` is about to run, if anything is. */
  branched(site: Site, block: Scope | undefined, holds: boolean): void;
  /** A return statement has its value. */
  returning(site: Site): void;
  /** An import is about to declare a variable, for this one of its module if that has one. */
  importing(site: Site, exported: Binding | undefined): void;
  /** A directive has given the calls that follow other instructions. */
  instructed(site: Site, instructions: string): void;
}

/** A statement that a lane is running. */
export interface Site extends Place {
  readonly lane: Lane;
}

/** What can be retried or skipped, and where. Its error may come from deeper down, as from a call's tool. */
export interface Failed {
  site: Site;
  failure: Failure;
}

/** How an expression, which lies below the executor, has a procedure run. */
export interface ProcedureCalls {
  /** Takes over the caller's holds on the arguments. */
  call(caller: Site, procedure: Procedure, values: Value[]): Promise<Value>;
  /** The procedure as Python sees it, with a hold. `python` asks on the calling lane. */
  functionOf(python: Lane['python'], procedure: Procedure): Promise<PyObject>;
}

export interface LaneHost {
  readonly bridge: Bridge;
  readonly listener?: Listener;
  readonly procedures: ProcedureCalls;
  readonly width: number;
  wait<Result>(lane: Lane, work: Promise<Result>): Promise<Result>;
  onThread<Result>(thread: number, work: (lane: Lane) => Promise<Result>): Promise<Result>;
}

export type LaneKind = 'kedi-llm' | 'kedi-map' | 'python-thread';

export class Lane {
  /** The kernel thread that runs its Python. */
  thread: number;
  /** Its latest statement. */
  site?: Site;
  /** The slots of which its job holds one. */
  slots?: Semaphore;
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
  /** Set while it runs code that is no part of the program's course. It aborts when that is cancelled. */
  aside: AbortSignal | undefined = undefined;

  constructor(
    private readonly host: LaneHost,
    readonly id: number,
    readonly name: string,
    readonly kind?: LaneKind,
  ) {
    this.thread = id;
  }

  get bridge(): Bridge {
    return this.host.bridge;
  }

  get listener(): Listener | undefined {
    return this.host.listener;
  }

  get procedures(): ProcedureCalls {
    return this.host.procedures;
  }

  /** How many jobs it may have running at once. */
  get width(): number {
    return this.site?.scope.activation.entry?.width ?? this.host.width;
  }

  /** Whether the run has other lanes for its model calls and map stages. */
  get isParallel(): boolean {
    return this.width > 0 && !this.isAside;
  }

  get isAside(): boolean {
    return this.aside !== undefined || this.owner?.isAside === true;
  }

  /**
   * Runs `work` while the lane is held. It runs one thing at a time and takes no turn among the other lanes, which may
   * be held too.
   */
  async runAside<Result>(cancelled: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const { site, section, slots, signal } = this;
    const aside = signal ? AbortSignal.any([signal, cancelled]) : cancelled;
    this.section = this.slots = undefined;
    this.signal = this.aside = aside;
    try {
      return await work();
    } finally {
      Object.assign(this, { site, section, slots, aside: undefined });
      if (this.signal === aside) this.signal = signal;
    }
  }

  /** Whether its model calls and map bodies go to other lanes. Within a model call they run here, one at a time. */
  get startsJobs(): boolean {
    return this.isParallel && this.transactions === 0;
  }

  /** Something for Python to call. It runs on the lane of whichever thread does. */
  callback(work: (caller: Lane, values: Value[]) => Promise<Value>): Callback['call'] {
    return (thread, values) => this.host.onThread(thread, (caller) => work(caller, values));
  }

  python<Name extends keyof Operations>(
    name: Name,
    ...parameters: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    return this.bridge.ask(this.thread, name, ...parameters);
  }

  /** Waits for another lane's work, which may need the slot that this one holds. */
  async wait<Result>(title: string, work: Promise<Result>): Promise<Result> {
    const ended = this.listener?.waitStarted(this, title);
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
    try {
      return await this.host.wait(this, unlessAborted(work, this.aside));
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

export type Access = 'read' | 'write';
/** A variable that is both read and rebound has `write`. */
export type Uses = Map<Binding, Access>;

/** A `body` is one run of a map's body or a `process` block. A `tool` is a procedure that a model call runs. */
export type SectionKind = 'body' | 'tool' | 'statement';

/** A point in a section's work, by the number of reads that it had made. */
export interface Moment {
  section: Section;
  readCount: number;
}

/** Work that must take effect as if it ran alone. `core/lanes/sections.ts` has the rules. */
export interface Section {
  readonly kind: SectionKind;
  readonly parent: Section | undefined;
  /** Whether it takes any variable in order. */
  readonly ordersAny: boolean;
  /** Its lane is about to run this statement. */
  reach(site: Site, statement: tree.Statement): void;
  now(): Moment;
  /** Whether using the variable takes a place in the order. */
  orders(binding: Binding): boolean;
  /** What it, and those that wait for it, may still use. */
  usesAhead(): Uses;
  /** Pending until the variable may be used in this way. `noteUse` must follow. A wait for a lock has no name. */
  waitFor(site: Site, name: string | undefined, binding: Binding, access: Access): Promise<void> | undefined;
  /** Throws if the use cannot be part of any one-at-a-time order. */
  noteUse(site: Site, name: string, binding: Binding, access: Access): void;
}
