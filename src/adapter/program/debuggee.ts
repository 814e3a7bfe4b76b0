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
  private state: State = 'idle';
  private run: Run | undefined;
  /** Of the last launch, for a restart that brings none. */
  private fields: LaunchFields | undefined;
  /** Aborts the latest launch or restart, wherever it waits. */
  private launching = new AbortController();
  private isConfigured = false;

  constructor(
    private readonly session: Session,
    private earlyWorker?: WorkerProcess,
  ) {}

  get isIdle(): boolean {
    return this.state === 'idle';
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
    await this.prepare(fields, false, this.beginLaunching());
  }

  /**
   * Ends the run, with no `exited` or `terminated`, and launches again from the files and `.env` as they are now. If
   * that fails the session stays open, for another restart.
   */
  async restart(fields = this.fields, reusesAnswers = false): Promise<void> {
    if (!fields) throw failures.notLaunched();
    if (this.state === 'launching') throw failures.alreadyLaunched();
    if (this.state === 'ending') throw failures.sessionEnded();
    const { announcer, lanes, calls, sources, controls } = this.session;
    const hadEnded = this.state === 'ended';
    const signal = this.beginLaunching();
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
    await this.prepare(fields, reusesAnswers, signal);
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
    if (this.state !== 'ready' || !this.isConfigured || !this.run || this.run.isOver) return;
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

  private beginLaunching(): AbortSignal {
    this.state = 'launching';
    this.launching = new AbortController();
    return this.launching.signal;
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
