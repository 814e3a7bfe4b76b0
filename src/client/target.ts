import { EventEmitter, once } from 'node:events';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { isBackward, type Movement } from '../../worker/protocol/messages';
import type { Destination, GoToBody } from '../../worker/protocol/moments';
import type { RecoverRequest } from '../../worker/protocol/recovery';
import { Breakpoints } from './breakpoints';
import type { DapClient } from './client';
import { initialize, launch } from './launch';
import type { BodyOf, LaunchArguments, RestartArguments } from './protocol';

export interface Stop extends BodyOf<'stopped'> {
  threadId: number;
  /** Innermost first. Empty where the adapter has no stack, as Delve on entry. */
  frames: Dap.StackFrame[];
}

/** An adapter need not give an exit code, and gives none when it detaches. */
export type StopOrEnd = { kind: 'stopped'; stop: Stop } | { kind: 'ended'; exitCode?: number };

/** Where an adapter departs from the usual course of a session. */
export interface Quirks {
  /** It runs the program on `launch`, so breakpoints must be set before. */
  runsOnLaunch?: true;
  /** It acts on `configurationDone`, and never answers. */
  leavesConfigurationOpen?: true;
  /** The reasons of stops from which it goes on by itself. */
  passingStops?: string[];
  /** The description of the "exception" by which it stops a program on entry, or pauses it. */
  haltSignal?: string;
  /** Filters that are on until the user chooses, besides its own defaults. */
  defaultFilters?: string[];
}

const stopsOnEntry = (config: LaunchArguments = {}): boolean =>
  config.stopOnEntry === true && config.request !== 'attach';

/**
 * A program under any debug adapter, with what a front end has to remember about it. It prints nothing.
 *
 * Stops are taken one at a time. Where the adapter can move threads singly, a thread whose stop has not been taken is
 * never moved, so no breakpoint goes unseen.
 */
export class Target {
  capabilities: Dap.Capabilities = {};
  /** The threads that are stopped now, in the order in which they stopped. */
  readonly stopped = new Map<number, BodyOf<'stopped'>>();
  readonly breakpoints: Breakpoints;
  hasEnded = false;
  exitCode: number | undefined;
  /** The stops that were taken, by their events. */
  private readonly taken = new WeakMap<BodyOf<'stopped'>, Stop>();
  private readonly changes = new EventEmitter();
  private closedBy: Error | undefined;
  private restarts = 0;
  private quirks: Quirks = {};
  private isEntryDue = false;

  constructor(readonly client: DapClient) {
    this.breakpoints = new Breakpoints(client);
    client.on('capabilities', ({ capabilities }) => Object.assign(this.capabilities, capabilities));
    client.on('stopped', (given) => {
      if (this.quirks.passingStops?.includes(given.reason)) return;
      const body = this.withTrueReason(given);
      this.isEntryDue = false;
      if (body.threadId === undefined) void this.noteStopOfFirstThread(body);
      else this.noteStop(body.threadId, body);
    });
    client.on('thread', ({ reason, threadId }) => reason === 'exited' && this.stopped.delete(threadId));
    client.on('kediRestarted', () => {
      this.restarts++;
      this.stopped.clear();
    });
    client.on('exited', ({ exitCode }) => (this.exitCode = exitCode));
    client.on('terminated', () => this.noteEnd());
    void client.closed.then((reason) => {
      this.closedBy = reason;
      this.changes.emit('change');
    });
  }

  /** Those that the adapter offers. */
  get filters(): Dap.ExceptionBreakpointsFilter[] {
    return this.capabilities.exceptionBreakpointFilters ?? [];
  }

  /** The filters that the adapter wants on until the user chooses. */
  get defaultFilters(): string[] {
    const { defaultFilters = [] } = this.quirks;
    return this.filters.flatMap((each) => (each.default || defaultFilters.includes(each.filter) ? [each.filter] : []));
  }

  /** Launches, or attaches when `config.request` says so. `configure` runs when breakpoints and filters are due. */
  async start(
    config: LaunchArguments,
    configure: () => Promise<unknown>,
    initializeArguments?: Partial<Dap.InitializeRequestArguments>,
    quirks: Quirks = {},
  ): Promise<void> {
    this.quirks = quirks;
    this.isEntryDue = stopsOnEntry(config);
    this.capabilities = await initialize(this.client, initializeArguments);
    if (quirks.runsOnLaunch) await configure();
    await launch(this.client, config, quirks.runsOnLaunch ? undefined : configure, !quirks.leavesConfigurationOpen);
  }

  /** The old run ends first, so after a restart that fails, as on a syntax error, there is none until the next. */
  restart(args?: RestartArguments): Promise<void> {
    const { kediReturnHere, kediFresh = [], kediKeep = [] } = args ?? {};
    this.isEntryDue = stopsOnEntry(args?.arguments);
    const isChecked = kediReturnHere === true || kediFresh.length + kediKeep.length > 0;
    return this.runAgain(() => this.client.request('restart', args), isChecked);
  }

  /** Other adapters restart a frame within their run, and send a stop as ours does. */
  restartFrame(frameId: number): Promise<void> {
    return this.runAgain(() => this.client.request('restartFrame', { frameId }), true);
  }

  /**
   * The oldest stop that has not been taken, of any thread or of `only` that one, or the end. When `signal` aborts this
   * rejects, and loses nothing.
   */
  async nextStop(signal?: AbortSignal, only?: number): Promise<StopOrEnd> {
    for (;;) {
      const threadId = this.newlyStopped(only);
      if (threadId !== undefined) {
        const stop = await this.takeStop(threadId);
        // The thread may have ended while its stack was on the way.
        if (this.standsAt(stop)) return { kind: 'stopped', stop };
      } else if (this.hasEnded) return { kind: 'ended', exitCode: this.exitCode };
      else if (this.closedBy) throw this.closedBy;
      else await once(this.changes, 'change', { signal });
    }
  }

  /** The thread of the oldest stop that has not been taken. */
  newlyStopped(only?: number): number | undefined {
    return [...this.stopped].find(([id, body]) => id === (only ?? id) && !this.taken.has(body))?.[0];
  }

  /** At each stop, at the end, and when the adapter is gone. */
  onChange(listener: () => void): void {
    this.changes.on('change', listener);
  }

  async takeStop(threadId: number): Promise<Stop> {
    const body = this.stopped.get(threadId);
    if (!body) throw new Error(`Thread ${threadId} is not stopped.`);
    const stop: Stop = { ...body, threadId, frames: [] };
    this.taken.set(body, stop);
    stop.frames = await this.framesOf(threadId);
    return stop;
  }

  /** Whether its thread is still there. */
  standsAt(stop: Stop): boolean {
    const body = this.stopped.get(stop.threadId);
    return body !== undefined && this.taken.get(body) === stop;
  }

  /** None where the adapter will not give a stack. */
  async framesOf(threadId: number): Promise<Dap.StackFrame[]> {
    return (await this.client.tryRequest('stackTrace', { threadId }))?.stackFrames ?? [];
  }

  /** Going forward also continues the other threads whose stops have been taken, since this one may need them. */
  async move(threadId: number, movement: Movement): Promise<void> {
    // gdb stops all threads with one, and would leave the rest standing for good.
    const stopsAll = [...this.stopped.values()].some((body) => body.allThreadsStopped && !body.kediIsTrace);
    const singleThread = this.capabilities.supportsSingleThreadExecutionRequests === true && !stopsAll;
    const others = [...this.stopped].filter(([id, body]) => id !== threadId && this.taken.has(body));
    await this.resume(threadId, movement, singleThread);
    if (!singleThread || isBackward(movement)) return;
    await Promise.all(others.map(([id]) => this.resume(id, 'continue', true)));
  }

  /** As `continue`, but another thread's error is not let go: its stop can be taken again. */
  async recover(threadId: number, request: RecoverRequest): Promise<void> {
    const others = [...this.stopped].filter(([id, body]) => id !== threadId && this.taken.has(body));
    await this.leave(threadId, true, () => this.client.request('kediRecover', { ...request, threadId }));
    for (const [id, body] of others) {
      if (body.reason === 'exception') this.taken.delete(body);
      else await this.resume(id, 'continue', true);
    }
  }

  /** Shows another moment of the run, and runs nothing. Gives the thread that will stop there. */
  async goTo(destination: Destination, threadId: number): Promise<number> {
    const singleThread = this.capabilities.supportsSingleThreadExecutionRequests === true;
    const send = (): Promise<GoToBody> => this.client.request('kediGoTo', { ...destination, threadId });
    return (await this.leave(threadId, singleThread, send)).threadId;
  }

  /** Pauses every thread. One may end meanwhile, so this fails only if all are refused. */
  async pause(): Promise<void> {
    const { threads } = await this.client.request('threads');
    const outcomes = await Promise.allSettled(threads.map(({ id }) => this.client.request('pause', { threadId: id })));
    const refusals = outcomes.filter((outcome) => outcome.status === 'rejected');
    if (refusals[0] && refusals.length === threads.length && !this.hasEnded) throw refusals[0].reason;
  }

  async scopes({ id }: Pick<Dap.StackFrame, 'id'>): Promise<Dap.Scope[]> {
    return (await this.client.request('scopes', { frameId: id })).scopes;
  }

  /** A request that `isChecked` may be refused while the old run is still there. */
  private async runAgain(send: () => Promise<unknown>, isChecked: boolean): Promise<void> {
    const { exitCode, hasEnded, restarts } = this;
    const stops = [...this.stopped];
    // Before the request, since the new run's first events may come with its response.
    this.hasEnded = false;
    this.exitCode = undefined;
    this.stopped.clear();
    await send().catch((error: unknown) => {
      this.exitCode = exitCode;
      if (hasEnded || !isChecked || this.restarts > restarts) this.noteEnd();
      else for (const [id, body] of stops) this.stopped.set(id, body);
      throw error;
    });
  }

  private withTrueReason(body: BodyOf<'stopped'>): BodyOf<'stopped'> {
    if (body.description === undefined || body.description !== this.quirks.haltSignal) return body;
    return { ...body, reason: this.isEntryDue ? 'entry' : 'pause', description: undefined };
  }

  private noteStop(threadId: number, body: BodyOf<'stopped'>): void {
    this.stopped.set(threadId, body);
    this.changes.emit('change');
  }

  /** DAP lets a stop name no thread, as when the whole process has stopped. */
  private async noteStopOfFirstThread(body: BodyOf<'stopped'>): Promise<void> {
    const [first] = (await this.client.request('threads').catch(() => undefined))?.threads ?? [];
    if (first && !this.hasEnded) this.noteStop(first.id, body);
  }

  private noteEnd(): void {
    this.hasEnded = true;
    this.stopped.clear();
    this.changes.emit('change');
  }

  private resume(threadId: number, movement: Movement, singleThread: boolean): Promise<unknown> {
    return this.leave(threadId, singleThread, () => this.client.request(movement, { threadId, singleThread }));
  }

  /** Forgets the stops before asking, since the next one may come with the response. */
  private leave<Body>(threadId: number, singleThread: boolean, send: () => Promise<Body>): Promise<Body> {
    const left = [...this.stopped].filter(([id]) => id === threadId || !singleThread);
    for (const [id] of left) this.stopped.delete(id);
    return send().catch((error: unknown) => {
      if (!this.hasEnded) for (const [id, body] of left) this.stopped.set(id, body);
      throw error;
    });
  }
}
