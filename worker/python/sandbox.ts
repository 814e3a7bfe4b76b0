/**
 * Runs a model's code in Pydantic's Monty. `lib/serve_sandbox.py` drives it from a process of its own, so that a snippet
 * holds no thread of the kernel and can be ended at any point. Each line of JSON sent to it gets one in reply.
 */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { installCommand } from '../../base/python-packages';
import { unlessAborted } from '../../base/waiting';
import { KediError } from '../errors';

export interface SandboxOptions {
  /** How long one snippet may compute. Its waits for functions do not count. */
  seconds: number;
  printBytes: number;
  /** Declarations of the functions. With them, a snippet's types are checked before it starts. */
  stubs?: string;
  /** In Monty's words. */
  limits?: { max_memory?: number; max_recursion_depth?: number };
}

export interface SandboxHost {
  /** The command of the program's Python, which must have Monty. */
  python(): Promise<string>;
  /** Stands around each wait for Monty. The signal cancels the wait. */
  wait<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result>;
}

/** Takes its keyword arguments, and the list of the others, as JSON. An `error` is raised in the code as a `RuntimeError`. */
export type SandboxFunction = (given: string, positional: string) => Promise<{ json: string } | { error: string }>;

export interface Snippet {
  code: string;
  /** Async in the code. Calls that it awaits together start together, in order, and it goes on when all have ended. */
  functions?: Record<string, SandboxFunction>;
  /** The functions are called without `await`, and may take positional arguments. */
  areSync?: boolean;
  /** Variables, each as JSON. */
  inputs?: Record<string, string>;
  /** Hears all that the code has printed so far, whenever it waits or ends. */
  printed?(output: string): void;
}

/** `result` is the last expression as JSON. With `isLost` the code met a limit or a crash, and its variables are gone. */
export type Ending = { output: string } & ({ result: string } | { error: string; line?: number; isLost?: boolean });

type Reply = Ending | { output: string; calls: { name: string; arguments: string; positional: string }[] };

/** Variables last from one snippet to the next. It runs one at a time. */
export class Sandbox {
  private server?: Server;

  constructor(
    private readonly host: SandboxHost,
    private readonly options: SandboxOptions,
  ) {}

  /** `run` does this too. Call it sooner to learn that Monty is missing before a request is paid for. */
  async start(): Promise<Server> {
    if (this.server) return this.server;
    const python = await this.host.wait((signal) => unlessAborted(this.host.python(), signal));
    const server = (this.server = new Server(python));
    try {
      const { missing } = await this.ask<{ missing?: { python: string; hasPip: boolean } }>(server, this.options);
      if (!missing) return server;
      const command = installCommand(missing.python, missing.hasPip, 'pydantic_monty');
      const problem = "a model's code runs in Pydantic's Monty, version 1.2 or newer, which this Python lacks";
      throw new KediError('ModuleNotInstalledError', `${problem}. Install it with: ${command}`);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Rejects if it is cancelled or a function rejects. The code cannot catch that, and its variables are gone. */
  async run(snippet: Snippet): Promise<Ending> {
    const { code, functions = {}, areSync = false, inputs = {} } = snippet;
    const server = await this.start();
    try {
      for (let message: object = { code, functions: Object.keys(functions), areSync, inputs }; ;) {
        const reply = await this.ask<Reply>(server, message);
        snippet.printed?.(reply.output);
        if (!('calls' in reply)) {
          if ('error' in reply && reply.isLost) this.close();
          return reply;
        }
        const calls = reply.calls.map(async (call) =>
          (functions[call.name] as SandboxFunction)(call.arguments, call.positional),
        );
        await Promise.allSettled(calls);
        message = { settled: await Promise.all(calls) };
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Ends its processes. A later snippet starts others, with no variables. */
  close(): void {
    this.server?.close();
    this.server = undefined;
  }

  private ask<Answer>(server: Server, message: object): Promise<Answer> {
    return this.host.wait((signal) => unlessAborted(server.ask<Answer>(message), signal));
  }
}

class Server {
  private readonly child;
  private readonly lines: AsyncIterator<string, undefined>;
  private readonly ended: Promise<unknown>;
  private complaint = '';

  constructor(python: string) {
    const child = spawn(python, [join(import.meta.dirname, 'python', 'serve_sandbox.py')], { windowsHide: true });
    this.child = child;
    this.lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    this.ended = new Promise((resolve) => child.on('close', resolve));
    child.on('error', (error) => (this.complaint = error.message));
    child.stderr.on('data', (data) => (this.complaint += String(data)));
    // A broken pipe means that it is gone, which the end of its output reports.
    child.stdin.on('error', () => undefined);
  }

  async ask<Answer>(message: object): Promise<Answer> {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
    const { value } = await this.lines.next();
    if (value !== undefined) return JSON.parse(value) as Answer;
    await this.ended;
    const reason = this.complaint.trim().split('\n').at(-1);
    throw new KediError('KediExecutionError', `the sandbox ended unexpectedly${reason ? `: ${reason}` : ''}`);
  }

  close(): void {
    this.child.stdin.end();
  }
}
