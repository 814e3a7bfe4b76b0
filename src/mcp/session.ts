import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { limits } from '../../base/limits';
import { MAIN_LANE, type Movement } from '../../worker/protocol/messages';
import type { Destination } from '../../worker/protocol/moments';
import type { RecoverRequest } from '../../worker/protocol/recovery';
import { shortPath } from '../client/places';
import type { RestartArguments } from '../client/protocol';
import type { Stop, Target } from '../client/target';
import type { OutputListener, RequestedBreakpoints, StartedAdapter } from './adapter';
import { startAdapter } from './adapters/start';
import { Breakpoints } from './breakpoints';
import { Masking } from './masking';
import { OutputBuffer } from './output-buffer';
import type { Plan } from './plan';
import { runTasks } from './pre-launch';
import { type Member, Tree } from './tree';

/** One program under one adapter, with its child processes. It outlives the calls that wait on it. */
export class Session {
  readonly output = new OutputBuffer(limits.agentOutputChars);
  /** The position up to which replies have shown the output. */
  outputSeen = 0;
  /** The stops that replies have shown. The program never moves on from one that the agent has not seen. */
  readonly stopsSeen = new WeakSet<Stop>();
  readonly breakpoints = new Breakpoints(this);
  /** Masked lines for the next reply that waits, which no amount of output may push out. */
  readonly notes: string[] = [];
  isStarting = true;
  /** Why it could not start, or why its adapter is gone. */
  failure: Error | undefined;
  private readonly adapter: Promise<StartedAdapter>;
  private readonly ending = new AbortController();
  private link: { adapter: StartedAdapter; tree: Tree } | undefined;
  /** The launch, or the restart under way. */
  private started: Promise<unknown>;
  private tasksRun: Promise<string[]> | undefined;
  private halting: Promise<void> | undefined;
  /** Our adapter pauses each thread at its next statement. Once the agent has moved on, pauses that arrive late are skipped. */
  private skipsLatePauses = false;

  constructor(
    readonly id: string,
    readonly plan: Plan,
    wanted: RequestedBreakpoints,
  ) {
    // What comes before the adapter has named its secrets cannot be masked yet.
    const early: Parameters<OutputListener>[] = [];
    const onOutput: OutputListener = (...piece) => (this.link ? this.tree.write(...piece) : void early.push(piece));
    this.adapter = this.runTasks().then((known) =>
      startAdapter(plan.config, { onOutput, signal: this.ending.signal, known }),
    );
    this.started = this.start(wanted, early).finally(() => (this.isStarting = false));
    this.started.then(
      () => this.isSpent && void this.end(),
      (error: unknown) => {
        this.failure = error as Error;
        void this.end();
      },
    );
  }

  get tree(): Tree {
    if (this.link) return this.link.tree;
    throw this.failure ?? new Error(`Session ${this.id} is still starting; status waits for it.`);
  }

  /** The process in focus. */
  get target(): Target {
    return this.tree.focus.target;
  }

  get masking(): Masking {
    return this.link?.tree.focus.masking ?? new Masking();
  }

  /** None until the adapter has asked for a child. */
  get members(): Member[] {
    return this.link?.tree.hasBranched ? this.tree.all : [];
  }

  get adapterId(): string | undefined {
    return this.link?.adapter.id;
  }

  get testFile(): string | undefined {
    return this.link?.adapter.test?.file;
  }

  get isKedi(): boolean {
    return this.adapterId === 'kedi';
  }

  get isAttached(): boolean {
    return this.plan.config.request === 'attach';
  }

  get isOver(): boolean {
    return this.failure !== undefined || this.link?.tree.hasEnded === true;
  }

  /** The stop that actions refer to, for as long as its thread stands there. */
  get stop(): Stop | undefined {
    return this.failure ? undefined : this.link?.tree.focus.stop;
  }

  idOf({ number }: Member): string {
    return `${this.id}.${number}`;
  }

  /** Begins a call, which names one process by its number or leaves the choice to the session. */
  address(number: number | undefined): void {
    if (number === undefined) return this.link?.tree.address(undefined);
    const { all } = this.tree;
    const named = all.find((each) => each.number === number);
    if (named) return this.tree.address(named);
    const ids = all.map((each) => this.idOf(each)).join(', ');
    throw new Error(`${this.id}.${number} has ended or never was; there are ${ids}.`);
  }

  /** A path as replies show it. */
  shortPath(path: string): string {
    return shortPath(this.plan.base, path);
  }

  require(need: keyof Dap.Capabilities | 'kedi', what: string): void {
    if (need === 'kedi' ? this.isKedi : this.target.capabilities[need]) return;
    const why = need === 'kedi' ? '' : ` in this session (no ${need})`;
    throw new Error(`The ${this.adapterId} adapter does not support ${what}${why}.`);
  }

  /** Resolves once there is a stop or the program has ended. Any number of calls may wait, or give up waiting. */
  async halted(): Promise<void> {
    await this.started;
    while (!this.stop && !this.tree.hasEnded) {
      await (this.halting ??= this.takeNextStop().finally(() => (this.halting = undefined)));
    }
  }

  /** The stop to look at, which may have come while no call was waiting. */
  async currentStop(): Promise<Stop> {
    if (this.failure) throw this.failure;
    if (this.target.stopped.size > 0) await this.halted();
    if (this.stop) return this.stop;
    if (this.isOver)
      throw new Error('The program has ended; restart or launch it with a breakpoint to see its values.');
    throw new Error('The program is running; use pause, or status to wait for a stop.');
  }

  async framesOf(threadId: number | undefined): Promise<Dap.StackFrame[]> {
    // Our adapter keeps the main lane's last values.
    const kept = this.isKedi && this.isOver && !this.failure ? await this.target.framesOf(threadId ?? MAIN_LANE) : [];
    if (kept.length > 0) return kept;
    const stop = await this.currentStop();
    if (threadId === undefined || threadId === stop.threadId) return stop.frames;
    return (await this.target.client.request('stackTrace', { threadId })).stackFrames;
  }

  async frame({ threadId, frame = 0 }: { threadId?: number; frame?: number }): Promise<Dap.StackFrame> {
    const frames = await this.framesOf(threadId);
    const found = frames[frame];
    if (found) return found;
    throw new Error(`There is no frame ${frame}; the stack has ${frames.length}, numbered from 0.`);
  }

  move(threadId: number, movement: Movement): Promise<void> {
    this.skipsLatePauses ||= this.tree.focus.latestStop?.reason === 'pause';
    this.tree.beforeMove(movement);
    return this.leaveStop((target) => target.move(threadId, movement));
  }

  recover(threadId: number, request: RecoverRequest): Promise<void> {
    return this.leaveStop((target) => target.recover(threadId, request));
  }

  goTo(threadId: number, destination: Destination): Promise<void> {
    return this.leaveStop((target) => target.goTo(destination, threadId));
  }

  /** Pauses every thread unless one is stopped already, or else the thread or process named. */
  async pause(threadId: number | undefined): Promise<void> {
    const { target } = this;
    this.skipsLatePauses = false;
    if (this.tree.hasEnded) return;
    if (threadId === undefined) return target.stopped.size > 0 ? undefined : this.tree.pause();
    if (target.stopped.has(threadId)) return;
    await target.client.request('pause', { threadId });
  }

  restart(how: RestartArguments, stopOnEntry: boolean | undefined): Promise<void> {
    const { target } = this.tree.root;
    if (this.isStarting) throw new Error(`Session ${this.id} is still starting; status waits for it.`);
    if (this.isSpent) throw new Error('The program has ended; launch it again.');
    const config = this.link?.adapter.config;
    // Whoever has set breakpoints since the launch wants to reach them.
    const stopsOnEntry = stopOnEntry ?? (this.breakpoints.isAnySet ? false : config?.stopOnEntry);
    this.isStarting = true;
    const restarted = this.runTasks()
      .then(
        (known) => {
          this.link?.adapter.secrets?.add(known);
          this.tree.forgetChildren();
          return target.restart({ arguments: { ...config, stopOnEntry: stopsOnEntry }, ...how });
        },
        (error: unknown) => {
          this.notes.push('Nothing was restarted, since a task failed.');
          throw error;
        },
      )
      .finally(() => (this.isStarting = false));
    // The caller reports a failure, and the session stays.
    this.started = restarted.catch(() => undefined);
    return restarted;
  }

  /** Ends a launched program with all that it started, and lets an attached one go on. Never rejects. */
  async end(): Promise<void> {
    this.ending.abort();
    await Promise.allSettled([this.tasksRun, this.adapter.then((adapter) => adapter.end())]);
  }

  private runTasks(): Promise<string[]> {
    const note = (line: string): void => void this.notes.push(line);
    const write: OutputListener = (stream, text) => this.output.append(stream, text);
    return (this.tasksRun = runTasks(this.plan.tasks, this.plan.config, { note, write }, this.ending.signal));
  }

  /** Its program has ended, and its adapter cannot run it again. js-debug would agree to, and start nothing. */
  private get isSpent(): boolean {
    const { hasEnded, hasBranched, root } = this.tree;
    return hasEnded && !this.isKedi && (hasBranched || !root.target.capabilities.supportsRestartRequest);
  }

  private async start(wanted: RequestedBreakpoints, early: Parameters<OutputListener>[]): Promise<void> {
    const adapter = await this.adapter;
    const tree = new Tree(adapter, (stream, text) => this.output.append(stream, text));
    this.link = { adapter, tree };
    for (const piece of early.splice(0)) tree.write(...piece);
    void adapter.client.closed.then((reason) => {
      if (!tree.root.target.hasEnded) this.failure ??= reason;
    });
    tree.onChange(() => this.isSpent && !this.isStarting && void this.end());
    const { breakpoints = [], functions = [] } = adapter.test?.entry ?? {};
    await tree.start(() =>
      this.breakpoints.setFirst({
        filters: wanted.filters,
        breakpoints: [...breakpoints, ...(wanted.breakpoints ?? [])],
        functions: [...functions, ...(wanted.functions ?? [])],
      }),
    );
  }

  private async leaveStop(send: (target: Target) => Promise<unknown>): Promise<void> {
    const { focus } = this.tree;
    const left = focus.latestStop;
    await send(focus.target);
    // Stepping another thread back leaves this one stopped, but the wait is for the one that moved.
    if (focus.latestStop === left) focus.latestStop = undefined;
  }

  private async takeNextStop(): Promise<void> {
    const { tree } = this;
    if (!tree.focusOnStop()) return tree.changed();
    const { focus } = tree;
    const { target } = focus;
    const threadId = target.newlyStopped();
    if (focus.stop || threadId === undefined) return;
    const stop = await target.takeStop(threadId).catch((error: unknown) => {
      if (tree.all.includes(focus)) throw error;
    });
    // The thread may have ended while its stack was on the way.
    if (!stop || !target.standsAt(stop)) return;
    if (stop.reason === 'pause' && this.skipsLatePauses && this.isKedi) {
      // If the move is refused, as after an edit, the stop is shown.
      await target.move(stop.threadId, 'continue').catch(() => undefined);
      if (!target.standsAt(stop)) return;
    }
    focus.latestStop = stop;
  }
}
