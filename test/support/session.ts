import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { expect, onTestFinished } from 'vitest';
import { type AsyncQueue, type DapClient, RequestFailed } from '../../src/client/client';
import { initialize, launch } from '../../src/client/launch';
import type { BodyOf, EventName, EventOf } from '../../src/client/protocol';
import type { Movement } from '../../worker/protocol/messages';
import { schemaViolation } from './dap-schema';
import { ENTRY, type Environment, type Files, Project } from './project';
import { spawnAdapter, type SpawnedAdapter } from './spawn';
import { type Outcome, Stop } from './stop';

const DISCONNECT_MS = 5000;

export interface AdapterOptions {
  /** Added to the adapter's own environment, which the program inherits. */
  inheritedEnv?: Environment;
}

/** Every other field goes into the `launch` request. `program` is `main.kedi`, and `stopOnEntry` false, unless given. */
export interface LaunchOptions {
  /** Lines of `main.kedi`, or lines by file. */
  breakpoints?: number[] | Record<string, number[]>;
  /** Left out, the adapter's defaults hold. */
  filters?: string[];
  /** Fields of the `initialize` request. */
  initialize?: Partial<Dap.InitializeRequestArguments>;
  [launchField: string]: unknown;
}

const briefly = (message: object): string => JSON.stringify(message).slice(0, 300);

/**
 * The built adapter, in a process of its own, over a temporary project. Nothing is sent until the test asks. When the
 * test ends the adapter is ended too, and the test fails if any message broke the protocol's schema.
 */
export class Session {
  readonly project: Project;
  readonly adapter: SpawnedAdapter;
  readonly client: DapClient;
  /** Gives the body; rejects with the adapter's message. */
  readonly request: DapClient['request'];
  /** Takes anything, and gives the whole response, failed or not. */
  readonly send: DapClient['send'];
  /** Every message from the adapter, in order. */
  readonly log: (Dap.Response | Dap.Event)[] = [];
  adapterStderr = '';
  private readonly halts: AsyncQueue<EventOf<'stopped' | 'terminated'>>;

  constructor(files: Files | Project = {}, { inheritedEnv }: AdapterOptions = {}) {
    this.project = files instanceof Project ? files : new Project(files);
    this.adapter = spawnAdapter(process.execPath, [ENTRY, '--stdio'], {
      cwd: this.project.dir,
      env: this.project.environment(inheritedEnv),
    });
    this.adapter.process.stderr.setEncoding('utf8').on('data', (text) => (this.adapterStderr += text));
    this.client = this.adapter.client;
    this.request = this.client.request.bind(this.client);
    this.send = this.client.send.bind(this.client);
    this.client.onMessage((message) => this.log.push(message as Dap.Response | Dap.Event));
    this.halts = this.client.collect('stopped', 'terminated');
    onTestFinished(async ({ task }) => {
      // A time-out does not say what the test was waiting for.
      if (task.result?.state === 'fail')
        console.error(['The last messages:', ...this.log.slice(-8).map(briefly), this.adapterStderr].join('\n'));
      await this.close();
      expect(this.log.flatMap((message) => schemaViolation(message) ?? [])).toEqual([]);
    });
  }

  initialize(fields?: Partial<Dap.InitializeRequestArguments>): Promise<Dap.Capabilities> {
    return initialize(this.client, fields);
  }

  /** From `initialize` to `configurationDone`. Rejects with the adapter's message if the launch fails. */
  async launch({ breakpoints = {}, filters, initialize, ...fields }: LaunchOptions = {}): Promise<this> {
    await this.initialize(initialize);
    const byFile = Array.isArray(breakpoints) ? { 'main.kedi': breakpoints } : breakpoints;
    await launch(this.client, { program: this.project.path(), stopOnEntry: false, ...fields }, async () => {
      for (const [file, lines] of Object.entries(byFile)) await this.setBreakpoints(lines, file);
      if (filters) await this.request('setExceptionBreakpoints', { filters });
    });
    return this;
  }

  /** As `launch`, but a refusal is given as the outcome of a failed run. */
  async launchOrRefusal(options: LaunchOptions): Promise<Outcome | undefined> {
    try {
      await this.launch(options);
      return undefined;
    } catch (error) {
      if (!(error instanceof RequestFailed)) this.failWithContext(String(error));
      return { exitCode: 1, stdout: this.output(), stderr: this.output('stderr') + error.message };
    }
  }

  async setBreakpoints(lines: (number | Dap.SourceBreakpoint)[], file = 'main.kedi'): Promise<Dap.Breakpoint[]> {
    const breakpoints = lines.map((line) => (typeof line === 'number' ? { line } : line));
    const source = { path: this.project.path(file) };
    return (await this.request('setBreakpoints', { source, breakpoints })).breakpoints;
  }

  /** The next stop that the test has not seen yet, or undefined when the run ends first. */
  async stoppedOrEnded(): Promise<Stop | undefined> {
    const halt = await this.halts.take().catch((error) => this.failWithContext(error.message));
    if (halt.event === 'terminated') return undefined;
    const { stackFrames } = await this.request('stackTrace', { threadId: halt.body.threadId! });
    return new Stop(this, halt.body, stackFrames);
  }

  async stopped(): Promise<Stop> {
    return (await this.stoppedOrEnded()) ?? this.failWithContext('The run ended without a stop.');
  }

  /** Waits for the end of the run. A stop on the way is an error. */
  async finished(): Promise<Outcome> {
    const stop = await this.stoppedOrEnded();
    if (stop) this.failWithContext(`Unexpected ${stop.reason} stop at ${stop.stack.join(' < ')}.`);
    return this.outcome;
  }

  /** Answers every stop with `movement` until the run ends, and gives those stops. */
  async walk(movement: Movement): Promise<Stop[]> {
    const stops: Stop[] = [];
    for (let stop; (stop = await this.stoppedOrEnded());) {
      stops.push(stop);
      await stop.resume(movement);
    }
    return stops;
  }

  async children({ variablesReference }: { variablesReference: number }): Promise<Dap.Variable[]> {
    return (await this.request('variables', { variablesReference })).variables;
  }

  /** Every row under these, at any depth. */
  async descendants(parents: { variablesReference: number }[]): Promise<Dap.Variable[]> {
    const rows: Dap.Variable[] = [];
    for (const parent of parents.filter(({ variablesReference }) => variablesReference)) {
      const children = await this.children(parent);
      rows.push(...children, ...(await this.descendants(children)));
    }
    return rows;
  }

  /** The bodies of the events of this name so far. */
  events<E extends EventName>(name: E): BodyOf<E>[] {
    return this.log.filter((message) => (message as Dap.Event).event === name).map(({ body }) => body);
  }

  /** The first event of this name that `matches`, whether it has come already or is still to come. */
  async event<E extends EventName>(name: E, matches: (body: BodyOf<E>) => boolean = () => true): Promise<BodyOf<E>> {
    const coming = this.client.collect(name);
    for (const body of this.events(name)) if (matches(body)) return body;
    for (;;) {
      const { body } = await coming.take().catch((error) => this.failWithContext(error.message));
      if (matches(body as BodyOf<E>)) return body as BodyOf<E>;
    }
  }

  /** The output so far. */
  output(category: 'stdout' | 'stderr' | 'console' = 'stdout'): string {
    return this.events('output')
      .filter((body) => (body.category ?? 'console') === category)
      .map((body) => body.output)
      .join('');
  }

  /** Waits until the output holds `text`. */
  async printed(text: string, category: 'stdout' | 'stderr' | 'console' = 'stdout'): Promise<void> {
    await this.event('output', () => this.output(category).includes(text));
  }

  get outcome(): Outcome {
    return { exitCode: this.events('exited')[0]?.exitCode, stdout: this.output(), stderr: this.output('stderr') };
  }

  /** Disconnects, and gives the adapter's exit code. */
  async close(): Promise<number | null> {
    const timer = setTimeout(() => this.adapter.process.kill('SIGKILL'), DISCONNECT_MS);
    await this.send('disconnect').catch(() => 'It has ended already.');
    this.adapter.process.stdin.end();
    return this.adapter.exited.finally(() => clearTimeout(timer));
  }

  private failWithContext(problem: string): never {
    throw new Error([problem, this.output('stderr'), this.output('console'), this.adapterStderr].join('\n').trim());
  }
}

/** A launched session. */
export function debug(files: Files | Project, options: LaunchOptions & AdapterOptions = {}): Promise<Session> {
  const { inheritedEnv, ...launchOptions } = options;
  return new Session(files, { inheritedEnv }).launch(launchOptions);
}

/** A launched session at its first stop. */
export async function debugToStop(files: Files | Project, options: LaunchOptions & AdapterOptions) {
  const session = await debug(files, options);
  return { session, stop: await session.stopped() };
}

/** A plain run to the end. A refused launch, as for a syntax error, reads as exit code 1 with the message on stderr. */
export async function run(files: Files | Project, options: LaunchOptions & AdapterOptions = {}): Promise<Outcome> {
  const { inheritedEnv, ...launchOptions } = options;
  const session = new Session(files, { inheritedEnv });
  const refusal = await session.launchOrRefusal({ noDebug: true, ...launchOptions });
  const outcome = refusal ?? (await session.finished());
  await session.close();
  return outcome;
}
