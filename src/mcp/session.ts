import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { limits } from '../../base/limits';
import { MAIN_LANE, type Movement } from '../../worker/protocol/messages';
import type { Destination } from '../../worker/protocol/moments';
import type { RecoverRequest } from '../../worker/protocol/recovery';
import { shortPath } from '../client/places';
import type { RestartArguments } from '../client/protocol';
import { type Stop, Target } from '../client/target';
import type { OutputListener, OutputStream, StartedAdapter } from './adapter';
import { startAdapter } from './adapters/start';
import { Breakpoints, type RequestedBreakpoints } from './breakpoints';
import { Masking } from './masking';
import { OutputBuffer } from './output-buffer';
import type { Plan } from './plan';

/** One program under one adapter. It outlives the calls that wait on it. */
export class Session {
  readonly output = new OutputBuffer(limits.agentOutputChars);
  /** The position up to which replies have shown the output. */
  outputSeen = 0;
  /** The latest stop that a reply has shown. The program never moves on from one that the agent has not seen. */
  stopSeen: Stop | undefined;
  readonly breakpoints = new Breakpoints(this);
  masking = new Masking();
  isStarting = true;
  /** Why it could not start, or why its adapter is gone. */
  failure: Error | undefined;
  private readonly adapter: Promise<StartedAdapter>;
  private readonly ending = new AbortController();
  private link: { adapter: StartedAdapter; target: Target } | undefined;
  /** The launch, or the restart under way. */
  private started: Promise<unknown>;
  private halting: Promise<void> | undefined;
  private latestStop: Stop | undefined;
  /** Our adapter pauses each thread at its next statement. Once the agent has moved on, pauses that arrive late are skipped. */
  private skipsLatePauses = false;

  constructor(
    readonly id: string,
    readonly plan: Plan,
    wanted: RequestedBreakpoints,
  ) {
    // What comes before the adapter has named its secrets cannot be masked yet.
    const early: Parameters<OutputListener>[] = [];
    const onOutput: OutputListener = (...piece) => (this.link ? this.addOutput(...piece) : void early.push(piece));
    this.adapter = startAdapter(plan.config, onOutput, this.ending.signal);
    this.started = this.start(wanted, early).finally(() => (this.isStarting = false));
    this.started.catch((error: unknown) => {
      this.failure = error as Error;
      void this.end();
    });
  }

  get target(): Target {
    if (this.link) return this.link.target;
    throw this.failure ?? new Error(`Session ${this.id} is still starting; status waits for it.`);
  }

  get adapterId(): string | undefined {
    return this.link?.adapter.id;
  }

  get isKedi(): boolean {
    return this.adapterId === 'kedi';
  }

  get isAttached(): boolean {
    return this.plan.config.request === 'attach';
  }

  get isOver(): boolean {
    return this.failure !== undefined || this.link?.target.hasEnded === true;
  }

  /** The stop that actions refer to, for as long as its thread stands there. */
  get stop(): Stop | undefined {
    const stop = this.latestStop;
    return stop && !this.failure && this.target.standsAt(stop) ? stop : undefined;
  }

  /** A path as replies show it. */
  shortPath(path: string): string {
    return shortPath(this.plan.base, path);
  }

  require(capability: keyof Dap.Capabilities, what: string): void {
    if (this.target.capabilities[capability]) return;
    throw new Error(`The ${this.adapterId} adapter does not support ${what} in this session (no ${capability}).`);
  }

  /** Resolves once there is a stop or the program has ended. Any number of calls may wait, or give up waiting. */
  async halted(): Promise<void> {
    await this.started;
    while (!this.stop && !this.target.hasEnded) {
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

  async move(threadId: number, movement: Movement): Promise<void> {
    const left = this.latestStop;
    this.skipsLatePauses ||= left?.reason === 'pause';
    await this.target.move(threadId, movement);
    // Stepping another thread back leaves this one stopped, but the wait is for the one that moved.
    if (this.latestStop === left) this.latestStop = undefined;
  }

  async recover(threadId: number, request: RecoverRequest): Promise<void> {
    const left = this.latestStop;
    await this.target.recover(threadId, request);
    if (this.latestStop === left) this.latestStop = undefined;
  }

  async goTo(threadId: number, destination: Destination): Promise<void> {
    const left = this.latestStop;
    await this.target.goTo(destination, threadId);
    if (this.latestStop === left) this.latestStop = undefined;
  }

  /** Pauses every thread unless one is stopped already, or else the one named. */
  async pause(threadId: number | undefined): Promise<void> {
    const { target } = this;
    this.skipsLatePauses = false;
    if (target.hasEnded) return;
    if (threadId === undefined) return target.stopped.size > 0 ? undefined : target.pause();
    if (target.stopped.has(threadId)) return;
    await target.client.request('pause', { threadId });
  }

  restart(how: RestartArguments, stopOnEntry: boolean | undefined): Promise<void> {
    const { target } = this;
    if (this.isStarting) throw new Error(`Session ${this.id} is still starting; status waits for it.`);
    const config = this.link?.adapter.config;
    // Whoever has set breakpoints since the launch wants to reach them.
    const stopsOnEntry = stopOnEntry ?? (this.breakpoints.isAnySet ? false : config?.stopOnEntry);
    this.isStarting = true;
    const restarted = target
      .restart({ arguments: { ...config, stopOnEntry: stopsOnEntry }, ...how })
      .finally(() => (this.isStarting = false));
    // The caller reports a failure, and the session stays.
    this.started = restarted.catch(() => undefined);
    return restarted;
  }

  /** Ends a launched program with all that it started, and lets an attached one go on. Never rejects. */
  async end(): Promise<void> {
    this.ending.abort();
    await this.adapter.then((adapter) => adapter.end()).catch(() => undefined);
  }

  private async start(wanted: RequestedBreakpoints, early: Parameters<OutputListener>[]): Promise<void> {
    const adapter = await this.adapter;
    const { client } = adapter;
    const target = new Target(client);
    this.link = { adapter, target };
    this.masking = new Masking(adapter.secrets);
    for (const piece of early.splice(0)) this.addOutput(...piece);

    client.on('output', ({ category, output }) => {
      if (category !== 'telemetry')
        this.addOutput(category === 'stdout' || category === 'stderr' ? category : 'console', output);
    });
    const flush = (): void => this.masking.flush((stream, text) => this.output.append(stream, text));
    client.on('terminated', flush);
    void client.closed.then((reason) => {
      flush();
      if (!target.hasEnded) this.failure ??= reason;
    });

    await target.start(adapter.config, () => this.breakpoints.setFirst(wanted), {
      adapterID: adapter.id,
      supportsRunInTerminalRequest: true,
    });
  }

  private addOutput(stream: OutputStream, text: string): void {
    this.output.append(stream, this.masking.output(stream, text));
  }

  private async takeNextStop(): Promise<void> {
    const { target } = this;
    const halt = await target.nextStop();
    if (halt.kind === 'ended') return;
    const { stop } = halt;
    if (stop.reason === 'pause' && this.skipsLatePauses && this.isKedi) {
      // If the move is refused, as after an edit, the stop is shown.
      await target.move(stop.threadId, 'continue').catch(() => undefined);
      if (!target.standsAt(stop)) return;
    }
    this.latestStop = stop;
  }
}
