import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { initialize, launch } from '../src/client/launch';
import type { Mailbox } from '../src/client/mailbox';
import type { EventOf, Movement } from '../src/client/protocol';
import { spawnAdapter, type SpawnedAdapter } from '../src/client/spawn';
import type { Contender } from './contenders';
import { peakMemory } from './memory';

const PROGRAMS = join(import.meta.dirname, 'programs');
/** Ends the line of a program that gets the breakpoint. */
const BREAKPOINT_MARK = '# breakpoint';
const REST_MS = 2;

export interface Shown {
  threadId: number;
  locals: Dap.Variable[];
}

/** One debug session, doing what an editor does. */
export class Session {
  readonly spawnedAt = performance.now();
  private readonly adapter: SpawnedAdapter;
  private readonly halts: Mailbox<EventOf<'stopped' | 'terminated'>>;

  private constructor(
    private readonly contender: Contender,
    private readonly path: string,
  ) {
    this.adapter = spawnAdapter(contender.command, contender.args);
    this.adapter.process.stderr.pipe(process.stderr);
    this.halts = this.adapter.client.collect('stopped', 'terminated');
  }

  /**
   * Spawns the adapter for `work`, and waits until it has exited so that it cannot slow the next sample. `program` is a
   * name under `programs/`, or the lines of a generated one.
   */
  static async use<Result>(
    contender: Contender,
    program: string | string[],
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const scratch = mkdtempSync(join(tmpdir(), 'kedi-bench-'));
    const path = (typeof program === 'string' ? join(PROGRAMS, program) : join(scratch, 'main')) + contender.extension;
    if (typeof program !== 'string') writeFileSync(path, program.join('\n'));
    const session = new Session(contender, path);
    try {
      return await work(session);
    } finally {
      await session.close();
      rmSync(scratch, { recursive: true });
    }
  }

  async runToBreakpoint(): Promise<Shown> {
    const { client } = this.adapter;
    await initialize(client, { adapterID: this.contender.adapterID });
    await launch(client, { ...this.contender.launchFields, program: this.path, stopOnEntry: false }, () =>
      this.setBreakpoint(BREAKPOINT_MARK),
    );
    return this.showStop();
  }

  /** Runs on to the first line that ends in `mark`. */
  async timeToLast(from: Shown, mark = '# last', condition?: string): Promise<{ time: number; shown: Shown }> {
    await this.setBreakpoint(mark, condition);
    const start = performance.now();
    const shown = await this.step(from, 'continue');
    return { time: performance.now() - start, shown };
  }

  async step({ threadId }: Shown, movement: Movement = 'next'): Promise<Shown> {
    await this.adapter.client.request(movement, { threadId });
    return this.showStop();
  }

  async timeSteps(from: Shown, count: number, movement?: Movement): Promise<{ times: number[]; shown: Shown }> {
    const times: number[] = [];
    let shown = from;
    while (times.length < count) {
      const start = performance.now();
      shown = await this.step(shown, movement);
      times.push(performance.now() - start);
    }
    return { times, shown };
  }

  /** From now on the client rests after each read. The result counts the characters that the program has printed. */
  readSlowly(): () => number {
    const {
      client,
      process: { stdout },
    } = this.adapter;
    stdout.on('data', () => {
      stdout.pause();
      setTimeout(() => stdout.resume(), REST_MS);
    });
    let count = 0;
    client.on('output', ({ category, output }) => (count += category === 'stdout' ? output.length : 0));
    return () => count;
  }

  /** Of the adapter, its worker and Python together, in MiB. */
  get peakMemory(): number {
    return peakMemory(this.adapter.process.pid as number);
  }

  private setBreakpoint(mark: string, condition?: string): Promise<unknown> {
    const line =
      readFileSync(this.path, 'utf8')
        .split('\n')
        .findIndex((text) => text.endsWith(mark)) + 1;
    return this.adapter.client.request('setBreakpoints', {
      source: { path: this.path },
      breakpoints: [{ line, condition }],
    });
  }

  /** Waits for a stop, then reads its stack, its scopes and the variables in Locals. */
  private async showStop(): Promise<Shown> {
    const { client } = this.adapter;
    const { event, body } = await this.halts.take();
    if (event !== 'stopped' || body.threadId === undefined) throw new Error(`${this.path} ended without a stop.`);
    const { threadId } = body;
    const [top] = (await client.request('stackTrace', { threadId })).stackFrames;
    const { scopes } = await client.request('scopes', { frameId: top?.id ?? 0 });
    const variablesReference = scopes.find(({ name }) => name === 'Locals')?.variablesReference ?? 0;
    return { threadId, locals: (await client.request('variables', { variablesReference })).variables };
  }

  private async close(): Promise<void> {
    await this.adapter.client.send('disconnect', { terminateDebuggee: true }).catch(() => undefined);
    this.adapter.process.stdin.end();
    await this.adapter.exited;
  }
}

/** A time counts only if the debugger showed the right thing. */
export function expectLocal({ locals }: Shown, name: string, expected: string): void {
  const found = locals.find((variable) => variable.name === name)?.value;
  if (found !== expected) throw new Error(`Locals shows ${name} = ${found}, not ${expected}.`);
}
