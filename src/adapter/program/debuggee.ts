import * as failures from '../../failures';
import { type LaunchPlan, planLaunch } from '../../launch/plan';
import type { LaunchFields } from '../../launch/schema';
import { type Ending, Run } from '../../run/run';
import { WorkerProcess } from '../../run/worker-process';
import type { Session } from '../session';
import { startPythonEarly } from './early-python';
import { loadProgram, loadSource } from './loading';
import { choosePythonAloud } from './python-report';
import { unlessAborted } from './unless-aborted';

/**
 * A launch goes from `idle` through `launching` to `ready`, or back to `idle` if it fails. The run starts once the
 * client has configured it too. `terminate` leads from any state through `ending` to `ended`.
 */
type State = 'idle' | 'launching' | 'ready' | 'running' | 'ending' | 'ended';

/** The life of a session's program: launch, restart and end. */
export class Debuggee {
  /** False after a launch with `noDebug`. */
  isDebugging = true;
  /** Of the last launch that got so far. */
  mainFile: string | undefined;
  private state: State = 'idle';
  private run: Run | undefined;
  /** Of the last launch, for a restart that brings none. */
  private fields: LaunchFields | undefined;
  /** Aborts the latest launch or restart, wherever it waits. */
  private launching = new AbortController();
  /** Resolves when that is over, however it went. */
  private launched: Promise<unknown> | undefined;
  private waitingRestarts = 0;
  private isConfigured = false;

  constructor(
    private readonly session: Session,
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

  /** The worker, while it runs a program that can stop. */
  get inspector(): Run['worker'] | undefined {
    return this.isRunning && this.isDebugging && !this.isOver ? this.run?.worker : undefined;
  }

  async launch(fields: LaunchFields): Promise<void> {
    if (!this.isIdle) throw this.isOver && !this.run ? failures.sessionEnded() : failures.alreadyLaunched();
    await this.whileLaunching((signal) => this.prepare(fields, false, signal));
  }

  /**
   * Ends the run, with no `exited` or `terminated`, and launches again from the files and `.env` as they are now. If
   * that fails the session stays open, for another restart. One that comes during a launch takes over before that
   * program starts.
   */
  async restart(fields = this.fields, reusesAnswers = false): Promise<void> {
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
      await this.dropRun(hadEnded, signal);
      await this.prepare(fields, reusesAnswers, signal);
    });
  }

  /** For a session that attaches. Should it launch after all, it starts another worker. */
  dismissEarlyWorker(): void {
    void this.earlyWorker?.end();
  }

  finishConfiguration(): void {
    if (this.state === 'launching' || this.state === 'ready') this.session.controls.requireUnchangedSources();
    this.isConfigured = true;
  }

  startIfReady(): void {
    if (this.state !== 'ready' || this.isLaunching || !this.isConfigured || !this.run || this.run.isOver) return;
    this.state = 'running';
    this.session.controls.sendConfiguration();
    void this.run.worker.start();
    this.session.lanes.started();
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
    await this.session.terminal.closed;
  }

  private whileLaunching(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.state = 'launching';
    this.launching = new AbortController();
    const done = work(this.launching.signal);
    this.launched = done.catch(() => undefined);
    return done;
  }

  private async dropRun(hadEnded: boolean, signal: AbortSignal): Promise<void> {
    const { announcer, lanes, calls, sources, controls } = this.session;
    this.earlyWorker ??= new WorkerProcess();
    this.run?.stop();
    await this.run?.ended;
    signal.throwIfAborted();
    this.run = undefined;
    if (!hadEnded) announcer.runEnded();
    lanes.reopen();
    calls.clear();
    sources.thaw();
    controls.forgetPause();
  }

  private async prepare(fields: LaunchFields, reusesAnswers: boolean, signal: AbortSignal): Promise<void> {
    const { session } = this;
    this.fields = fields;
    let run: Run | undefined;
    try {
      // Planning may wait for a `.env` that is a pipe, and the end of the session must not wait with it.
      const plan = await unlessAborted(planLaunch(fields, session.secrets), signal);
      run = this.createRun(plan);
      startPythonEarly(run, plan);
      const program = loadProgram(session, plan, fields, reusesAnswers);
      const hasTerminal = await session.terminal.open(fields.console, program.cwd, signal);
      signal.throwIfAborted();
      this.run = run;
      this.mainFile = program.source.path;
      this.isDebugging = program.debug !== undefined;
      await run.prepare(program, hasTerminal);
      signal.throwIfAborted();
      this.state = 'ready';
      // A run that a restart has stopped ends in silence.
      void run.ended.then((ending) => this.run === run && this.state !== 'launching' && this.end(ending));
    } catch (error) {
      run?.stop();
      await run?.ended;
      this.run = undefined;
      session.sources.thaw();
      if (!signal.aborted) this.state = 'idle';
      throw error;
    }
  }

  private createRun(plan: LaunchPlan): Run {
    const { session } = this;
    const worker = this.earlyWorker?.isAlive ? this.earlyWorker : new WorkerProcess();
    this.earlyWorker = undefined;
    return new Run(worker, {
      secrets: session.secrets,
      loadSource: (path) => Promise.resolve(loadSource(session, path)),
      choosePython: (signal) => choosePythonAloud(plan, session, signal),
      readInput: (approval) => session.terminal.read(approval),
      output: (category, text) =>
        worker.directOutput && category !== 'console'
          ? session.clients.except(session.owner).output(category, text)
          : session.announcer.output(category, text),
      event: (event) => session.announcer.announce(event),
    });
  }

  private end(ending?: Ending): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    this.session.announcer.terminated(ending);
  }
}
