import { limits } from '../../base/limits';
import { MaskedStream, type Secrets } from '../../base/secrets';
import { parseDefinition } from '../../grammar/docstrings';
import { simpleFragment } from '../../grammar/simple-fragment';
import { type Channel, openChannel } from '../../worker/protocol/channel';
import type { KeptValues } from '../../worker/protocol/evaluation';
import type {
  ApprovalRequest,
  PythonChoice,
  RunRequest,
  SupervisorApi,
  WorkerApi,
} from '../../worker/protocol/messages';
import type { Snapshot } from '../../worker/protocol/snapshot';
import type { LastHistory } from '../../worker/protocol/trace/messages';
import { type Failure, sessionEnded, workerDied, workerNotReady, workerRefused } from '../failures';
import { type ProgramEvent, STREAMS, Timeline, type TimelineListener } from './timeline';
import type { WorkerProcess } from './worker-process';

/** How long a program that is told to stop has for its own clean-up. */
const GRACE_MS = 500;
/** How long children that shared the program's signal may go on with their own clean-up after its end. */
const CHILDREN_GRACE_MS = 2000;

export type RunEvent = Exclude<ProgramEvent, { kind: 'ended' | 'input' }>;

export interface RunHost extends Pick<SupervisorApi, 'loadSource' | 'parseText'> {
  /** `signal` aborts when the run ends. By the time this settles, no process that it started is left. */
  choosePython(signal: AbortSignal): Promise<PythonChoice>;
  /** Its `signal` and its processes are as those of `choosePython`. */
  provideSandbox(python: PythonChoice, signal: AbortSignal): Promise<void>;
  /** The next input, or a person's answer about `approval`. Null when there is none. */
  readInput(approval?: ApprovalRequest): Promise<string | null>;
  secrets: Secrets;
  output: TimelineListener['output'];
  event(event: RunEvent): void;
}

export interface Ending {
  exitCode: number;
  /** The main lane's last, when the program ran to its end under the debugger. */
  snapshot?: Snapshot;
  kept?: KeptValues;
  /** Present when the worker saw the program to its end. */
  history?: LastHistory;
  /** Why the run broke off, when neither the program nor the user ended it. */
  failure?: Failure;
}

/** One run of a program in a worker, from `prepare` to the end of its process tree. It knows nothing of DAP. */
export class Run {
  readonly worker: Channel<WorkerApi, SupervisorApi>;
  /** Resolves after the last output, when no process is left. */
  readonly ended: Promise<Ending>;
  /** While `prepare` is under way. */
  isPreparing = false;
  private readonly nonce = Math.random().toString(36).slice(2).padEnd(12, '0');
  readonly timeline: Timeline;
  private ending: Ending | undefined;
  private resolveEnded!: (ending: Ending) => void;
  private readonly over = new AbortController();
  private choosingPython: Promise<PythonChoice> | undefined;
  private providingSandbox: Promise<void> | undefined;
  private readyTimer: NodeJS.Timeout | undefined;
  private readonly slowReaders = new Set<'client' | 'direct'>();
  private areChildrenSignalled = false;

  constructor(
    private readonly process: WorkerProcess,
    private readonly host: RunHost,
  ) {
    this.ended = new Promise((resolve) => (this.resolveEnded = resolve));
    this.timeline = new Timeline(this.nonce, host.secrets, {
      output: host.output,
      bytes: (stream, bytes) => process.directOutput?.write(stream, bytes),
      event: (event) => this.onEvent(event),
    });
    process.directOutput?.open(
      () => new MaskedStream(host.secrets),
      (isHeld) => this.holdOutput(isHeld, 'direct'),
    );
    process.passSignal = (signal, toChildren) => this.passSignal(signal, toChildren);
    this.worker = openChannel<WorkerApi, SupervisorApi>(process.child, {
      loadSource: host.loadSource,
      parseText: host.parseText,
      parseDefinition: (fileText, definition) => Promise.resolve(parseDefinition(fileText, definition)),
      parseFragment: (source, isStatement) => Promise.resolve(simpleFragment(source, isStatement) ?? null),
      choosePython: () => this.choosePython(),
      provideSandbox: (python) => (this.providingSandbox = host.provideSandbox(python, this.over.signal)),
      // What the worker says about being stopped is not the program's failure.
      report: (event) => void (this.ending || this.timeline.report(event)),
      reportAll: (events) => events.forEach((event) => this.ending || this.timeline.report(event)),
    });
    for (const stream of STREAMS)
      process.child[stream]?.on('data', (chunk: Buffer) => this.timeline.write(stream, chunk));
    void process.exited.then((how) => this.finish({ exitCode: 1, failure: workerDied(how) }));
  }

  /** Undefined while the program has needed none. */
  get python(): Promise<PythonChoice> | undefined {
    return this.choosingPython;
  }

  /** From this moment the worker takes no more calls. */
  get isOver(): boolean {
    return this.ending !== undefined;
  }

  /** When this rejects, the run has ended. */
  async prepare(request: Omit<RunRequest, 'nonce' | 'terminal'>, hasTerminal: boolean): Promise<void> {
    const terminal = hasTerminal ? { relaysInput: !this.process.sharesInput } : undefined;
    // Beside direct output, only a trace or a debugger that attaches reads the events.
    this.timeline.makesText = !this.process.directOutput || request.debug !== undefined || request.trace !== undefined;
    this.isPreparing = true;
    this.startReadyTimer();
    try {
      await this.worker.prepare({ ...request, terminal, nonce: this.nonce });
    } catch (error) {
      this.finish({ exitCode: 1, failure: workerRefused(error) });
    }
    this.isPreparing = false;
    clearTimeout(this.readyTimer);
    if (this.ending) throw (await this.ended).failure ?? sessionEnded();
  }

  /** Ends the program from outside, which is not a failure of it. */
  stop(exitCode = 0): void {
    this.finish({ exitCode }, GRACE_MS);
  }

  /** While its output is held, a program that writes blocks, so a slow client costs time and not memory. */
  holdOutput(hold: boolean, reader: 'client' | 'direct' = 'client'): void {
    this.slowReaders[hold ? 'add' : 'delete'](reader);
    const isHeld = this.slowReaders.size > 0 && !this.ending;
    for (const stream of STREAMS) this.process.child[stream]?.[isHeld ? 'pause' : 'resume']();
  }

  private async passSignal(signal: NodeJS.Signals, toChildren: boolean): Promise<boolean> {
    if (this.ending) return false;
    this.areChildrenSignalled = toChildren;
    // The call fails if the run ends first, which then has an exit code of its own.
    return this.worker.signal(signal, toChildren).catch(() => true);
  }

  private async finishInOrder(ending: Ending): Promise<void> {
    if (this.areChildrenSignalled) await this.process.waitForDescendants(CHILDREN_GRACE_MS);
    this.finish(ending);
  }

  private onEvent(event: ProgramEvent): void {
    if (this.ending) return;
    if (event.kind === 'ended')
      void this.finishInOrder({
        exitCode: event.exitCode,
        snapshot: event.snapshot,
        kept: event.kept,
        history: event.history,
      });
    else if (event.kind === 'input') void this.supplyInput(event.approval);
    else this.host.event(event);
  }

  private async supplyInput(approval?: ApprovalRequest): Promise<void> {
    const text = await this.host.readInput(approval);
    if (!this.ending) void this.worker.supplyInput(text);
  }

  /** Setting up a Python may take minutes, and does not count against the worker. */
  private async choosePython(): Promise<PythonChoice> {
    clearTimeout(this.readyTimer);
    try {
      return await (this.choosingPython = this.host.choosePython(this.over.signal));
    } finally {
      if (this.isPreparing) this.startReadyTimer();
    }
  }

  private startReadyTimer(): void {
    this.readyTimer = setTimeout(() => this.finish({ exitCode: 1, failure: workerNotReady() }), limits.workerReadyMs);
  }

  /** The first ending wins. */
  private finish(ending: Ending, graceMs = 0): void {
    if (this.ending) return;
    this.ending = ending;
    this.over.abort();
    this.holdOutput(false);
    void this.worker.$rejectPendingCalls(({ reject }) => reject(ending.failure ?? sessionEnded()));
    void Promise.allSettled([this.process.end(graceMs), this.choosingPython, this.providingSandbox]).then(() => {
      this.timeline.end();
      this.process.directOutput?.end();
      this.resolveEnded(ending);
    });
  }
}
