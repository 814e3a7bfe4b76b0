import { equal } from 'node:assert/strict';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { AsyncQueue, DapClient } from '../src/client/client';
import { initialize, launch } from '../src/client/launch';
import type { EventOf, LaunchArguments } from '../src/client/protocol';
import type { Movement } from '../worker/protocol/messages';
import { timeEach } from './comparison';
import type { Contender, Link } from './contenders';
import { processTree } from './processes';
import { markedLine, type Program, withProgram } from './programs';

const REST_MS = 2;

/** What an editor has read at a stop. */
interface Stop {
  threadId: number;
  reason: string;
  frame: Dap.StackFrame;
  localsReference: number;
  locals: Dap.Variable[];
}

type BreakpointOptions = Omit<Dap.SourceBreakpoint, 'line'>;

/** One debug session, doing what an editor does. Whatever moves the program also reads the next stop's Locals. */
export class Session {
  readonly client: DapClient;
  private readonly halts: AsyncQueue<EventOf<'stopped' | 'terminated'>>;
  private stoppedAt = 0;
  private latest: Stop | undefined;

  private constructor(
    private readonly contender: Contender,
    readonly path: string,
    private readonly link: Link,
    /** From just before the adapter was spawned or connected to. */
    readonly startedAt: number,
  ) {
    this.client = link.client;
    this.halts = this.client.collect('stopped', 'terminated');
    this.client.on('stopped', () => (this.stoppedAt = performance.now()));
  }

  /** Spawns the adapter for `work`. */
  static use<Result>(
    contender: Contender,
    program: Program,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    return withProgram(program, contender.extension, (path) => {
      const startedAt = performance.now();
      return new Session(contender, path, contender.startAdapter(), startedAt).closeAfter(work);
    });
  }

  /** Gives a trace to `work` at the stop where it opens. */
  static openTrace<Result>(
    contender: Contender,
    path: string,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const startedAt = performance.now();
    return new Session(contender, path, contender.startAdapter(), startedAt).closeAfter(async (session) => {
      await initialize(session.client);
      await launch(session.client, { program: path });
      await session.readStop();
      return work(session);
    });
  }

  /** Joins the program that waits on `port`, and gives it to `work` at its breakpoint. */
  static attach<Result>(
    contender: Contender,
    path: string,
    port: number,
    work: (session: Session) => Result,
  ): Promise<Result> {
    const startedAt = performance.now();
    const { link, fields } = contender.connect(port);
    return new Session(contender, path, link, startedAt).closeAfter(async (session) => {
      await session.begin({ request: 'attach', ...fields });
      return work(session);
    });
  }

  get stop(): Stop {
    if (!this.latest) throw new Error(`${this.path} has not stopped yet.`);
    return this.latest;
  }

  get elapsed(): number {
    return performance.now() - this.startedAt;
  }

  /** The adapter and all that it has started. Empty except on Linux. */
  get pids(): number[] {
    const pid = this.link.process?.pid;
    return process.platform === 'linux' && pid !== undefined ? processTree(pid) : [];
  }

  /** Launches, and runs to the line marked `breakpoint`. */
  runToBreakpoint(): Promise<void> {
    return this.begin({ ...this.contender.launchFields, program: this.path, stopOnEntry: false });
  }

  /** Replaces the line breakpoints. Each is given by its line's mark. */
  async setBreakpoints(byMark: Record<string, BreakpointOptions>): Promise<void> {
    const breakpoints = Object.entries(byMark).map(([mark, options]) => ({
      line: markedLine(this.path, mark),
      ...options,
    }));
    await this.client.request('setBreakpoints', { source: { path: this.path }, breakpoints });
  }

  async move(movement: Movement): Promise<void> {
    await this.client.request(movement, { threadId: this.stop.threadId });
    await this.readStop();
  }

  /** From `continue` to the `stopped` event, with these line breakpoints. Reading the stop is a step's cost. */
  async timeContinue(breakpoints: Record<string, BreakpointOptions>): Promise<number> {
    await this.setBreakpoints(breakpoints);
    const start = performance.now();
    await this.move('continue');
    return this.stoppedAt - start;
  }

  timeSteps(count: number, movement: Movement = 'next'): Promise<number[]> {
    return timeEach(count, () => this.move(movement));
  }

  local(name: string): Dap.Variable {
    const found = this.stop.locals.find((variable) => variable.name === name);
    if (!found) throw new Error(`Locals has no ${name} at ${this.path}:${this.stop.frame.line}.`);
    return found;
  }

  /** A time counts only if the debugger showed the right thing. */
  expectLocal(name: string, expected: string | number): void {
    equal(this.local(name).value, String(expected));
  }

  /** Makes the client rest after each read from now on. */
  readSlowly(): void {
    const stdout = this.link.process?.stdout;
    stdout?.on('data', () => {
      stdout.pause();
      setTimeout(() => stdout.resume(), REST_MS);
    });
  }

  /** Waits for a stop, then reads its stack, its scopes and the variables in Locals. */
  async readStop(): Promise<void> {
    const { event, body } = await this.halts.take();
    if (event !== 'stopped' || body.threadId === undefined) throw new Error(`${this.path} ended without a stop.`);
    const { threadId, reason } = body;
    const [frame] = (await this.client.request('stackTrace', { threadId })).stackFrames;
    if (!frame) throw new Error(`${this.path} stopped without a frame.`);
    const { scopes } = await this.client.request('scopes', { frameId: frame.id });
    const localsReference = scopes.find(({ name }) => name === 'Locals')?.variablesReference ?? 0;
    const { variables } = await this.client.request('variables', { variablesReference: localsReference });
    this.latest = { threadId, reason, frame, localsReference, locals: variables };
  }

  private async begin(fields: LaunchArguments): Promise<void> {
    await initialize(this.client, { adapterID: this.contender.adapterID });
    await launch(this.client, fields, () => this.setBreakpoints({ breakpoint: {} }));
    await this.readStop();
  }

  private async closeAfter<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      return await work(this);
    } finally {
      await this.client.send('disconnect', { terminateDebuggee: true }).catch(() => undefined);
      await this.link.close();
    }
  }
}
