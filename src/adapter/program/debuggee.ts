import type { Secrets } from '../../../base/secrets';
import { unlessAborted } from '../../../base/waiting';
import type { PythonChoice } from '../../../worker/protocol/messages';
import * as failures from '../../failures';
import { type LaunchPlan, planLaunch } from '../../launch/plan';
import type { LaunchFields } from '../../launch/schema';
import { AfterRun } from '../../run/after-run';
import { type Ending, Run, type RunEvent } from '../../run/run';
import { WorkerProcess } from '../../run/worker-process';
import type { Reuse } from '../rerun/reruns';
import type { Reporter } from './reporter';
import type { Loader } from './loader';
import { chooseAndReportPython, provideAndReportSandbox, startPythonEarly } from './python';
import type { Terminal } from './terminal';
import type { Tracing } from './tracing';

interface Parts {
  loader: Loader;
  terminal: Terminal;
  reporter: Reporter;
  secrets: Secrets;
  newTracing: () => Tracing;
  /** Called just before a run's first statement, when its inspector takes commands. */
  onStart: () => void;
}

/**
 * A launch goes from `idle` through `launching` to `ready`, or back to `idle` if it fails. The run starts once the
 * client has configured it too. `terminate` leads from any state through `ending` to `ended`.
 */
type State = 'idle' | 'launching' | 'ready' | 'running' | 'ending' | 'ended';

/** The life of a session's program: launch, restart and end. */
export class Debuggee {
  /** False after a launch with `noDebug`. */
  isDebugging = true;
  /** The program is a trace, in which nothing runs. */
  isTrace = false;
  /** False while no client could resume a stop. */
  isAttended = true;
  /** A pause was asked for before the start. */
  pausesAtStart = false;
  /** Of the last launch that got so far. */
  mainFile: string | undefined;
  /** Set while the last run is over and its values can still be looked at. */
  afterRun: AfterRun | undefined;
  /** Of the last run. */
  tracing: Tracing | undefined;
  private state: State = 'idle';
  private run: Run | undefined;
  /** Of the last launch, for a restart that brings none. */
  fields: LaunchFields | undefined;
  /** Aborts the latest launch or restart, wherever it waits. */
  private launching = new AbortController();
  /** Resolves when that is over, however it went. */
  private launched: Promise<unknown> | undefined;
  private waitingRestarts = 0;
  private isConfigured = false;

  constructor(
    private readonly parts: Parts,
    private earlyWorker?: WorkerProcess,
  ) {}

  get isIdle(): boolean {
    return this.state === 'idle';
  }

  get isLaunching(): boolean {
    return this.state === 'launching' || this.waitingRestarts > 0;
  }

  get isRunning(): boolean {
    return this.state === 'running';
  }

  get isOver(): boolean {
    return this.state === 'ending' || this.state === 'ended' || this.run?.isOver === true;
  }

  get usesRecording(): boolean {
    return Boolean(this.fields?.record ?? this.fields?.replay);
  }

  get allowsLines(): boolean {
    return this.fields?.execute !== false;
  }

  /** Resolves when all that the worker has reported so far has been passed on. */
  async caughtUp(): Promise<void> {
    await this.run?.timeline.caughtUp();
  }

  /** The worker, while it runs a program that can stop. */
  get inspector(): Run['worker'] | undefined {
    return this.isRunning && this.isDebugging && !this.isOver ? this.run?.worker : undefined;
  }

  async launch(fields: LaunchFields, reuse?: Reuse): Promise<void> {
    if (!this.isIdle) throw this.isOver && !this.run ? failures.sessionEnded() : failures.alreadyLaunched();
    await this.whileLaunching((signal) => this.prepare(fields, reuse, signal));
  }

  /**
   * Ends the run, with no `exited` or `terminated`, and launches again from the files and `.env` as they are now. If
   * that fails the session stays open, for another restart. One that comes during a launch takes over before that
   * program starts.
   */
  async restart(fields = this.fields, reuse?: Reuse): Promise<void> {
    if (!fields) throw failures.notLaunched();
    while (this.state === 'launching') {
      const { signal } = this.launching;
      this.waitingRestarts++;
      await this.launched;
      this.waitingRestarts--;
      signal.throwIfAborted();
    }
    if (this.state === 'ending') throw failures.sessionEnded();
    const hadEnded = this.state === 'ended';
    await this.whileLaunching(async (signal) => {
      // Before the first launch there is no old run to announce as gone.
      if (this.fields) await this.dropRun(hadEnded, signal);
      await this.prepare(fields, reuse, signal);
    });
  }

  /** For a session that attaches. Should it launch after all, it starts another worker. */
  endEarlyWorker(): void {
    void this.earlyWorker?.end();
  }

  finishConfiguration(): void {
    if (this.state === 'launching' || this.state === 'ready') this.parts.loader.requireUnchangedSources();
    this.isConfigured = true;
  }

  startIfReady(): void {
    if (this.state !== 'ready' || this.isLaunching || !this.isConfigured || !this.run || this.run.isOver) return;
    this.state = 'running';
    this.parts.onStart();
    void this.run.worker.start();
  }

  holdOutput(hold: boolean): void {
    this.run?.holdOutput(hold);
  }

  /** Resolves when no process is left and `terminated` has been sent. It may be called in any state, and again. */
  async terminate(exitCode?: number): Promise<void> {
    if (this.state !== 'ended') this.state = 'ending';
    this.launching.abort(failures.sessionEnded());
    // A program whose launch fails has never started, so it has no exit to announce.
    const isLaunched = !this.run?.isPreparing;
    this.run?.stop(exitCode);
    const [ending] = await Promise.all([this.run?.ended, this.earlyWorker?.end()]);
    if (this.state === 'ending') this.end(isLaunched ? ending : undefined);
    await this.parts.terminal.closed;
  }

  private whileLaunching(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.state = 'launching';
    this.launching = new AbortController();
    const done = work(this.launching.signal);
    this.launched = done.catch(() => undefined);
    return done;
  }

  private async dropRun(hadEnded: boolean, signal: AbortSignal): Promise<void> {
    const { reporter, loader } = this.parts;
    this.earlyWorker ??= new WorkerProcess();
    this.run?.stop();
    await this.run?.ended;
    signal.throwIfAborted();
    this.run = this.afterRun = undefined;
    if (!hadEnded) reporter.runEnded();
    reporter.reset();
    loader.sources.unfreeze();
    this.pausesAtStart = false;
  }

  private async prepare(fields: LaunchFields, reuse: Reuse | undefined, signal: AbortSignal): Promise<void> {
    const { loader, terminal, secrets } = this.parts;
    this.fields = fields;
    let run: Run | undefined;
    try {
      // Planning may wait for a `.env` that is a pipe, and the end of the session must not wait with it.
      const plan = await unlessAborted(planLaunch(fields, secrets), signal);
      run = this.createRun(plan);
      startPythonEarly(run, plan);
      const program = loader.loadProgram(plan, fields, reuse);
      const hasTerminal = await terminal.open(
        plan.opensTrace ? 'internalConsole' : fields.console,
        program.cwd,
        plan,
        signal,
      );
      signal.throwIfAborted();
      this.run = run;
      this.mainFile = program.source.path;
      this.isDebugging = program.debug !== undefined;
      await run.prepare(program, hasTerminal);
      signal.throwIfAborted();
      await this.tracing?.begin(program, run);
      signal.throwIfAborted();
      this.state = 'ready';
      if (this.isTrace !== Boolean(plan.opensTrace)) this.parts.reporter.capabilities((this.isTrace = !this.isTrace));
      void run.ended.then(({ kept }) => {
        const choose = (): Promise<PythonChoice> => chooseAndReportPython(plan, this.parts, signal);
        if (kept && this.run === run)
          this.afterRun = new AfterRun(kept, { cwd: plan.cwd, env: plan.env }, () => run?.python ?? choose());
      });
      // A run that a restart has stopped ends with no events.
      void run.ended.then((ending) => this.run === run && this.state !== 'launching' && this.end(ending));
    } catch (error) {
      run?.stop();
      await run?.ended;
      this.run = undefined;
      loader.sources.unfreeze();
      if (!signal.aborted) this.state = 'idle';
      throw error;
    }
  }

  private createRun(plan: LaunchPlan): Run {
    const { loader, terminal, reporter, secrets } = this.parts;
    const worker = this.earlyWorker?.isAlive ? this.earlyWorker : new WorkerProcess();
    this.earlyWorker = undefined;
    this.tracing = plan.opensTrace ? undefined : this.parts.newTracing();
    return new Run(worker, {
      secrets,
      parseText: (text, path) => Promise.resolve(loader.parseText(text, path)),
      loadSource: (path, content) =>
        Promise.resolve(
          loader.loadSource(path, typeof content === 'string' ? Buffer.from(content, 'base64') : undefined),
        ),
      choosePython: (signal) => chooseAndReportPython(plan, this.parts, signal),
      provideSandbox: (python, signal) => provideAndReportSandbox(plan, python, this.parts, signal),
      readInput: (approval) => {
        reporter.releaseOutput(false);
        return terminal.read(approval);
      },
      output: (category, text, origin) => {
        this.tracing?.output(category, text, origin);
        reporter.programOutput(category, text, worker.directOutput !== undefined, origin);
      },
      event: (event) => this.onEvent(event),
    });
  }

  private onEvent(event: RunEvent): void {
    this.tracing?.hear(event);
    if (event.kind === 'recordedSources') return this.parts.loader.adoptRecorded(event.sources);
    // A step or a pause may still be on its way when an attached client leaves.
    if (event.kind === 'stopped' && !this.isAttended) void this.inspector?.resume(event.stop.lane, 'continue', []);
    else this.parts.reporter.report(event);
  }

  private end(ending?: Ending): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    this.parts.reporter.terminated(ending);
  }
}
