import { getOrCreate } from '../../base/maps';
import { limits } from '../../base/limits';
import { KediError } from '../errors';
import type { Eventually } from '../eventually';
import type { DescriptionBudget } from '../protocol/budgets';
import { MAIN_LANE, type PythonChoice } from '../protocol/messages';
import { Activity, type Wait } from './activity';
import { dropException, Failures, type KernelFailure } from './failures';
import { Handles } from './handles';
import { drop } from './holds';
import { type KernelExit, KernelProcess } from './kernel-process';
import type { Operations } from './operations';
import { Readings } from './readings';
import { Releases } from './releases';
import type { PyObject, Value } from './values';

/** The kernel thread that answers while every lane is busy. It runs none of the program's code. */
export const INSPECTOR_THREAD = 0;

/** As in `kedi_kernel/releasing.py`. */
const NEXT_BATCH = 0;

/** The callback of the `kedi` package, as in `kedi/_worker.py`. */
export const API_CALLBACK = -1;

/** Something of the worker's that Python can call: a procedure, or the wait for a capture. */
export interface Callback {
  /** What it waits for, where the debugger can show that. */
  subject?: object;
  /** `thread` is the kernel thread that calls. It is negative for one that the program started itself. */
  call(thread: number, values: Value[]): Promise<Value>;
  /** Whether a call's result, or each item of a list, comes with a hold, which is dropped as Python takes it. */
  readonly handsOver?: boolean;
  /** Python has let go of it. */
  returned?(): void;
}

export interface BridgeHost {
  choosePython(): Promise<PythonChoice>;
  provideSandbox?(python: PythonChoice): Promise<void>;
  /** One that was started ahead of need, in the Python that `choosePython` will give. */
  earlyKernel?: KernelProcess;
  configuration(): Parameters<Operations['configure']>;
  /** Stands in for Python's standard input. Null is its end. */
  readInput?: () => Promise<string | null>;
  /** Python notes whether the program looks at `sys.argv`. */
  watchesArgv?: boolean;
  /** Python has failed with an error for the first time. */
  raised?(error: KediError): void;
  dotenv: Parameters<Operations['adaptDotenv']>[1];
  /** python-dotenv has read these. The program waits, so that it cannot print a secret before that is masked. */
  dotenvRead(variables: Record<string, Value>): Promise<void>;
  /** One of the user's `.py` files has been imported with this content, in base64. Python waits for the result. */
  imported?: (path: string, content: string) => Promise<unknown>;
  environmentChanged(name: string, value: string | null): void;
  /** Python ended while the program still ran. No request is answered after this. */
  died(exit: KernelExit): void;
}

interface Request {
  resolve(result: never): void;
  reject(error: Error): void;
}

type Incoming =
  | [thread: number, kind: 'return', result: unknown]
  | [thread: number, kind: 'raise', failure: KernelFailure]
  | [thread: number, kind: 'call', callback: number, values: Value[], starter: number]
  | [thread: number, kind: 'context', context: PyObject]
  | [thread: number, kind: 'redirected', isRedirected: boolean]
  | [thread: number, kind: 'wait', wait: Wait]
  | [thread: 0, kind: 'note', what: 'returned', callback: number]
  | [thread: 0, kind: 'note', what: 'environment', name: string, value: string | null]
  | [thread: 0, kind: 'note', what: 'thread', thread: number, name: string | null];

/**
 * The worker's side of CPython, which starts on first use. On each thread, requests and callbacks nest like calls: a
 * thread's owner asks again only after the answer, or from within a callback.
 */
export class Bridge {
  readonly activity = new Activity();
  readonly readings = new Readings();
  /** Whether `activity` hears when Python waits for another thread. Set it before the start. */
  reportsWaits = false;
  /** A thread of the program's own has begun, or with no name ended. */
  onProgramThread?: (thread: number, name: string | null) => void;
  private kernel?: KernelProcess;
  private starting?: Promise<void>;
  private chosen?: Promise<PythonChoice>;
  private sandboxProvided?: Promise<void>;
  private closing = false;
  private historyBudget?: DescriptionBudget;
  private tracing?: Parameters<Operations['trace']>;
  /** Pending until the kernel has them. */
  private tracingSent?: Promise<unknown>;
  private readonly requests = new Map<number, Request[]>();
  private readonly callbacks = new Map<number, Callback>([[NEXT_BATCH, { call: () => Promise.resolve(null) }]]);
  private callbackCount = 0;
  /** By thread: its context variables, once it has any. */
  private readonly contexts = new Map<number, PyObject | undefined>();
  /** The threads that, when they last spoke, found another stream in `sys.stdout`. */
  private readonly redirected = new Set<number>();
  private readonly handles = new Handles(this.readings);
  private readonly releases = new Releases(this.handles);
  private readonly failures = new Failures((error) => this.host.raised?.(error));

  constructor(private readonly host: BridgeHost) {}

  /** Undefined until Python is ready. */
  get pid(): number | undefined {
    return this.kernel?.pid;
  }

  /** The Python that runs the kernel, or will. */
  choice(): Promise<PythonChoice> {
    return (this.chosen ??= this.host.choosePython());
  }

  /** Its command, once it has Monty or is known to do without. */
  async pythonForSandbox(): Promise<string> {
    const python = await this.choice();
    await (this.sandboxProvided ??= this.host.provideSandbox?.(python));
    return python.command;
  }

  /** Whether output has to go through `sys.stdout` to arrive where the program's `print` does. */
  get isOutputRedirected(): boolean {
    return this.redirected.size > 0;
  }

  start(): Promise<void> {
    return (this.starting ??= this.activity.during(this.launch()));
  }

  ask<Name extends keyof Operations>(
    thread: number,
    name: Name,
    ...parameters: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    if (!this.kernel) return this.start().then(() => this.ask(thread, name, ...parameters));
    this.readings.expire();
    return this.request(thread, [thread, name, ...parameters]);
  }

  /**
   * Asks for a reading, once Python has started, and gives the version of `readings` for which it holds. If the request
   * may run the program's code, the caller first has those expire.
   */
  async read<Name extends 'items' | 'readVariables' | 'runAndRead'>(
    thread: number,
    name: Name,
    ...parameters: Parameters<Operations[Name]>
  ): Promise<[answer: ReturnType<Operations[Name]>, version: number]> {
    const version = this.activity.isIdle ? this.readings.version : NaN;
    return [await this.request(thread, [thread, name, ...parameters]), version];
  }

  /** Throws it as it would be after passing through Python, where it gets an exception object if it has none. */
  async raiseThrough(thread: number, error: unknown): Promise<never> {
    if (error instanceof KediError && error.exception) throw error;
    return this.ask(thread, 'raiseError', this.failures.toPython(error));
  }

  private request<Result>(thread: number, message: unknown[]): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.send(thread, message, true);
      this.activity.resumed(thread);
      getOrCreate(this.requests, thread, () => []).push({ resolve, reject });
    });
  }

  /** Whether a finalizer may be waiting for the next message, which has to come before the program's next Python. */
  get mayFinalize(): boolean {
    return this.handles.mayFinalize;
  }

  /** Releases on this thread, and now, what would otherwise go with the next message to any thread. */
  releaseOn(thread: number): Promise<unknown> | undefined {
    return this.handles.hasUnused ? this.ask(thread, 'release', []) : undefined;
  }

  /** For the debugger, whose objects must not outlast its look at them. */
  inspect<Result>(work: () => Eventually<Result>): Eventually<Result> {
    return this.releases.inspect(work);
  }

  /** Has the kernel copy objects as they pass, from its start or from now on. */
  keepHistory(budget: DescriptionBudget): void {
    this.historyBudget = budget;
    if (this.kernel) void this.ask(INSPECTOR_THREAD, 'keepHistory', budget);
  }

  /** Says what could stop Python, from its start or, once the result settles, from now on. */
  trace(...settings: Parameters<Operations['trace']>): Promise<unknown> | undefined {
    this.tracing = settings;
    return (this.tracingSent = this.kernel && this.ask(INSPECTOR_THREAD, 'trace', ...settings));
  }

  contextOf(thread: number): PyObject | undefined {
    return this.contexts.get(thread);
  }

  /** An idle thread goes on with a copy of these context variables. */
  enterContext(thread: number, context: PyObject | undefined): void {
    if (this.contexts.get(thread) === context) return;
    this.contexts.set(thread, context);
    // It gets no answer, so a finalizer could not call back from it.
    this.write(thread, JSON.stringify([thread, 'context', context ?? null]));
  }

  starterOf(thread: number): number {
    return this.activity.programThreads.get(thread) ?? MAIN_LANE;
  }

  /** Keeps `callback` until the Python object that is made for this number is gone. */
  addCallback(callback: Callback, number = ++this.callbackCount): number {
    this.callbacks.set(number, callback);
    return number;
  }

  callbackNumbered(number: number): Callback | undefined {
    return this.callbacks.get(number);
  }

  /** Lets Python end as a script does: it joins the program's threads, runs `atexit` and flushes open files. */
  async close(): Promise<KernelExit | undefined> {
    this.closing = true;
    this.send(MAIN_LANE, [MAIN_LANE, 'exit'], false);
    return this.kernel?.exited;
  }

  private async launch(): Promise<void> {
    // The supervisor tells the user of its choice, which an early kernel need not wait for.
    const chosen = this.choice();
    chosen.catch(() => undefined);
    const kernel = this.host.earlyKernel ?? new KernelProcess(await chosen);
    kernel.onLine = (line) => this.receive(JSON.parse(line) as Incoming);
    await kernel.ready;
    void kernel.exited.then((exit) => this.closing || this.host.died(exit));
    // No lane may ask before these are done, so they go past `ask`.
    const setUp = (...message: unknown[]): Promise<unknown> =>
      new Promise((resolve, reject) => {
        this.requests.set(MAIN_LANE, [{ resolve, reject }]);
        kernel.write('main', JSON.stringify([MAIN_LANE, ...message]));
      });
    await setUp('configure', ...this.host.configuration());
    await setUp('adaptDotenv', this.addCallback({ call: (_, read) => this.hearDotenv(read) }), this.host.dotenv);
    if (this.host.readInput) await setUp('relayInput', this.addCallback({ call: this.host.readInput }));
    if (this.host.watchesArgv) await setUp('watchArgv');
    const { imported } = this.host;
    if (imported) {
      const call: Callback['call'] = (_, files) =>
        Promise.all((files as unknown as [string, string][]).map((file) => imported(...file))).then(() => null);
      await setUp('watchImports', this.addCallback({ call }), limits.sourceBytes);
    }
    if (this.reportsWaits) await setUp('reportWaits');
    if (this.historyBudget) await setUp('keepHistory', this.historyBudget);
    for (let sent; this.tracing && sent !== this.tracing;) await setUp('trace', ...(sent = this.tracing));
    this.kernel = kernel;
  }

  private async hearDotenv([variables]: Value[]): Promise<null> {
    await this.host.dotenvRead(JSON.parse(variables as string) as Record<string, Value>);
    return null;
  }

  /** `handOver` drops the holds that go to Python with the message. */
  private send(thread: number, message: unknown, willAnswer: boolean, handOver?: () => void): void {
    const [line, named] = this.handles.encode(message);
    if (line.length > limits.pythonMessageBytes) {
      const limit = `${limits.pythonMessageBytes >> 20} MiB`;
      throw new KediError('ValueError', `this text is too large to hand to Python: the limit is ${limit}`);
    }
    handOver?.();
    // Releasing can run the program's finalizers, which the inspector's thread must not.
    const whole = thread === INSPECTOR_THREAD ? line : this.releases.addTo(line, thread);
    this.releases.sent(thread, named, willAnswer);
    this.write(thread, whole);
  }

  private write(thread: number, line: string): void {
    this.kernel?.write(thread === MAIN_LANE ? 'main' : 'side', line);
  }

  private receive(message: Incoming): void {
    this.handles.revive(message, message[0] === INSPECTOR_THREAD ? this.releases.inspectorObjects : undefined);
    if (message[1] === 'call' || message[1] === 'return' || message[1] === 'raise') this.releases.heardFrom(message[0]);
    if (message[1] === 'call') return void this.answerCall(message[0], message[2], message[3], message[4]);
    if (message[1] === 'context') return void this.contexts.set(message[0], message[2]);
    if (message[1] === 'redirected') return void this.redirected[message[2] ? 'add' : 'delete'](message[0]);
    if (message[1] === 'note') {
      if (message[2] === 'returned') this.takeBack(message[3]);
      else if (message[2] === 'thread') this.onProgramThread?.(message[3], message[4]);
      else this.host.environmentChanged(message[3], message[4]);
      return;
    }
    if (message[1] === 'wait') return this.activity.waited(message[0], message[2]);
    const [thread] = message;
    this.activity.paused(thread);
    const waiting = this.requests.get(thread);
    // Snapshots of several lanes queue up on the inspector's thread; on every other, requests nest.
    const request = thread === INSPECTOR_THREAD ? waiting?.shift() : waiting?.pop();
    if (thread < 0 && waiting?.length === 0) this.requests.delete(thread);
    if (message[1] === 'return') request?.resolve(message[2] as never);
    else request?.reject(this.failures.fromPython(message[2]));
  }

  private takeBack(number: number): void {
    this.callbacks.get(number)?.returned?.();
    this.callbacks.delete(number);
  }

  private async answerCall(thread: number, number: number, values: Value[], starter: number): Promise<void> {
    this.readings.expire();
    const { programThreads } = this.activity;
    const isOutermost = thread < 0 && !programThreads.has(thread);
    if (isOutermost) programThreads.set(thread, starter);
    this.activity.paused(thread);
    const callback = this.callbacks.get(number);
    // A thread of the program's own says nothing after its outermost call.
    const willAnswer = this.requests.has(thread);
    try {
      // The settings go by another channel, and the call may have changed what is to stop its caller.
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- `finally` does wait for a promise.
      const result = await callback?.call(thread, values).finally(() => this.tracingSent);
      this.readings.expire();
      this.send(
        thread,
        [thread, 'return', result],
        willAnswer,
        () => callback?.handsOver && [result].flat().forEach(drop),
      );
    } catch (error) {
      this.readings.expire();
      this.send(thread, [thread, 'raise', this.failures.toPython(error)], willAnswer, () => dropException(error));
    }
    if (isOutermost) for (const known of [programThreads, this.contexts, this.redirected]) known.delete(thread);
    if (this.requests.get(thread)?.length) this.activity.resumed(thread);
    else this.activity.onChange?.();
  }
}
