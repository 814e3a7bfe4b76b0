import type { DebugProtocol } from '@vscode/debugprotocol';
import { OUTPUT_MARKER, type Secrets } from '../../../base/secrets';
import type { KeptAnswer } from '../../../worker/protocol/calls';
import type { ChangeRequest, ChangeResult } from '../../../worker/protocol/changes';
import {
  type ApprovalRequest,
  type LoadResult,
  MAIN_LANE,
  type Movement,
  type SourceFile,
} from '../../../worker/protocol/messages';
import type { Row, RowQuery } from '../../../worker/protocol/snapshot';
import * as failures from '../../failures';
import { procedureCall } from '../../launch/call';
import { type LaunchPlan, planLaunch } from '../../launch/plan';
import type { LaunchFields } from '../../launch/schema';
import { requireSuites } from '../../launch/suites';
import { type Ending, type LaneEvent, Run } from '../../run/run';
import type { Sources } from '../../run/sources';
import { WorkerProcess } from '../../run/worker-process';
import type { Breakpoints } from '../breakpoints/breakpoints';
import type { CallFeed } from '../calls/feed';
import type { Clients } from '../clients';
import { sendDiagnostics } from '../diagnostics';
import type { Dialect } from '../dialect';
import type { Lanes } from '../stops/lanes';
import { Progress } from './progress';
import { choosePythonAloud } from './python-report';
import type { Terminal } from './terminal';

interface SessionParts {
  clients: Clients;
  dialect: Dialect;
  secrets: Secrets;
  /** Those of `secrets` that no launch names. The worker needs them too, since it masks before it cuts. */
  givenSecrets: string[];
  sources: Sources;
  breakpoints: Breakpoints;
  calls: CallFeed;
  lanes: Lanes;
  terminal: Terminal;
}

/** The program as the client sees it: takes it from launch to `terminated`, and turns its events into DAP's. */
export class Debuggee {
  /** The client asked for syntax errors as `kediDiagnostics` events too. */
  sendsDiagnostics = false;
  /** A failed launch goes back to `idle`. The run starts when it is `ready` and the client has configured it. */
  private state: 'idle' | 'launching' | 'ready' | 'running' | 'ended' = 'idle';
  private run: Run | undefined;
  /** Of the last launch, for a restart that brings none. */
  private fields: LaunchFields | undefined;
  private cancelPlanning: (() => void) | undefined;
  /** `terminate` has overtaken the launch. */
  private isEnding = false;
  private isConfigured = false;
  private isDebugging = true;
  private pausesAtStart = false;
  /** Someone is there to resume a stop. */
  private isAttended = true;
  private terminalClosed: Promise<void> | undefined;
  private readonly progress: Progress;

  constructor(
    private readonly session: SessionParts,
    private earlyWorker?: WorkerProcess,
  ) {
    this.progress = new Progress(session.clients, session.dialect);
  }

  get isIdle(): boolean {
    return this.state === 'idle';
  }

  async launch(fields: LaunchFields, reusesAnswers = false): Promise<void> {
    if (this.state !== 'idle')
      throw this.run || this.state === 'launching' ? failures.alreadyLaunched() : failures.sessionEnded();
    this.state = 'launching';
    this.fields = fields;
    this.isEnding = false;
    let run: Run;
    try {
      // Planning may wait for a `.env` that is a pipe, and the end of the session must not wait with it.
      const plan = await new Promise<LaunchPlan>((resolve, reject) => {
        this.cancelPlanning = () => reject(failures.sessionEnded());
        planLaunch(fields, this.session.secrets).then(resolve, reject);
      });
      const source = this.loadProgram(plan);
      requireSuites(plan.suites, source);
      const call = procedureCall(fields.call, source);
      const reusedAnswers = reusesAnswers ? this.answersToReuse(plan) : undefined;
      const hasTerminal = await this.session.terminal.open(fields, plan.cwd);
      if (this.isEnding) throw failures.sessionEnded();
      run = this.run = this.createRun(plan);
      this.isDebugging = plan.debug !== undefined;
      const secrets = [...plan.secrets, ...this.session.givenSecrets];
      await run.prepare({ ...plan, secrets, source, call, reusedAnswers }, hasTerminal);
    } catch (error) {
      this.run = undefined;
      this.session.sources.thaw();
      if (this.state === 'launching') this.state = 'idle';
      throw error;
    }
    this.state = 'ready';
    void run.ended.then((ending) => this.run === run && this.state !== 'launching' && this.announceEnd(ending));
  }

  /**
   * Ends the run, with no `exited` or `terminated`, and launches again from the files and `.env` as they are now. If
   * that fails the session stays open, for another restart.
   */
  async restart(fields = this.fields, reusesAnswers = false): Promise<void> {
    if (!fields) throw failures.notLaunched();
    if (this.state === 'launching') throw failures.alreadyLaunched();
    const hadEnded = this.state === 'ended';
    this.state = 'launching';
    this.earlyWorker ??= new WorkerProcess();
    this.run?.stop();
    await this.run?.ended;
    if (this.state !== 'launching') throw failures.sessionEnded();
    if (!hadEnded) this.announceLeftovers();
    const { lanes, calls, sources } = this.session;
    lanes.reopen();
    calls.clear();
    sources.thaw();
    Object.assign(this, { state: 'idle', run: undefined, pausesAtStart: false });
    await this.launch(fields, reusesAnswers);
  }

  finishConfiguration(): void {
    if (this.state === 'launching' || this.state === 'ready') this.requireUnchangedSources();
    this.isConfigured = true;
  }

  startIfReady(): void {
    if (this.state !== 'ready' || !this.isConfigured || !this.run || this.run.isOver) return;
    this.state = 'running';
    for (const path of this.session.breakpoints.paths) this.sendBreakpoints(path);
    this.sendFilters();
    if (this.pausesAtStart) void this.inspector?.pause(MAIN_LANE);
    void this.run.worker.start();
    this.session.lanes.started();
  }

  sendBreakpoints(path: string): void {
    void this.inspector?.setBreakpoints(path, this.session.breakpoints.verifiedIn(path));
  }

  sendFilters(): void {
    void this.inspector?.setFilters(this.session.breakpoints.filters, this.session.breakpoints.triggers.verified);
  }

  /**
   * Every other stopped lane continues, since the step may need its answer, unless the lane moves `alone` or only
   * within its history. Says whether they did.
   */
  resume(lane: number, movement: Movement, alone: boolean): boolean {
    const { lanes } = this.session;
    this.requireProgram();
    const { isPast } = lanes.stopOf(lane);
    const runsNothing =
      movement === 'stepBack' || movement === 'reverseContinue' || (isPast && movement !== 'continue');
    this.requireUnchangedSources();
    const movesAll = !alone && !runsNothing;
    const others = movesAll ? lanes.stopped.filter((other) => other !== lane) : [];
    void this.inspector?.resume(lane, movement, others);
    lanes.resumed([lane, ...others]);
    return movesAll;
  }

  pause(lane: number): void {
    this.requireProgram();
    this.session.lanes.requireLane(lane);
    if (!this.isDebugging) throw failures.notDebugging();
    if (this.state !== 'running') this.pausesAtStart = true;
    else if (!this.session.lanes.stopped.includes(lane)) void this.inspector?.pause(lane);
  }

  /** While nobody attends, each stop is let go at once: a step or a pause may still be on its way. */
  setAttended(isAttended: boolean): void {
    const { lanes } = this.session;
    this.isAttended = isAttended;
    this.sendFilters();
    if (isAttended) return;
    this.pausesAtStart = false;
    this.progress.endAll();
    for (const lane of lanes.stopped) void this.inspector?.resume(lane, 'continue', []);
    lanes.resumed(lanes.stopped);
  }

  /** The whole text behind a row that was cut. Undefined once the worker is gone. */
  readText(lane: number, reference: number): Promise<string> | undefined {
    return this.inspector?.readText(lane, reference).catch((error: unknown) => {
      throw failures.workerRefused(error);
    });
  }

  async setValue(lane: number, request: ChangeRequest): Promise<ChangeResult> {
    if (!this.inspector) throw failures.sessionEnded();
    return this.inspector.setValue(lane, request).catch((error: unknown) => {
      throw failures.cannotSet(this.session.secrets.mask((error as Error).message));
    });
  }

  /** Rows that a snapshot left out. Undefined once the worker is gone. */
  readRows(lane: number, reference: number, query: RowQuery): Promise<Row[]> | undefined {
    return this.inspector?.readRows(lane, reference, query).catch((error: unknown) => {
      throw failures.workerRefused(error);
    });
  }

  holdOutput(hold: boolean): void {
    this.run?.holdOutput(hold);
  }

  /** Resolves when no process is left and `terminated` has been sent. It may be called in any state, and again. */
  async terminate(exitCode?: number): Promise<void> {
    this.isEnding = true;
    this.cancelPlanning?.();
    this.run?.stop(exitCode);
    // A restart that waits for the old run must not start another.
    if (this.state === 'launching' && this.run?.isOver) this.state = 'ready';
    const [ending] = await Promise.all([this.run?.ended, this.earlyWorker?.end()]);
    this.announceEnd(ending);
    await this.terminalClosed;
  }

  /** The worker, while it runs a program that can stop. */
  private get inspector(): Run['worker'] | undefined {
    return this.state === 'running' && this.isDebugging && !this.run?.isOver ? this.run?.worker : undefined;
  }

  private loadProgram({ program, cwd }: LaunchPlan): SourceFile {
    const { dialect } = this.session;
    dialect.directory = cwd;
    dialect.pathIn(cwd);
    const result = this.loadSource(dialect.pathIn(program));
    if (result.kind === 'loaded') return result.source;
    if (result.kind === 'missing') throw failures.programNotFound(program);
    this.say('stderr', result.report);
    throw failures.invalidProgram(program, result.diagnostics);
  }

  private answersToReuse({ recording, debug }: LaunchPlan): KeptAnswer[] | undefined {
    const { answers } = this.session.calls;
    if (recording) return undefined;
    if (!debug) throw failures.noAnswersKept();
    this.say('console', answers.describe());
    return answers.all;
  }

  private loadSource(path: string): LoadResult {
    const result = this.session.sources.load(path);
    if (result.kind === 'invalid' && this.sendsDiagnostics) sendDiagnostics(this.session, path, result.diagnostics);
    return result;
  }

  private createRun(plan: LaunchPlan): Run {
    const worker = this.earlyWorker?.isAlive ? this.earlyWorker : new WorkerProcess();
    this.earlyWorker = undefined;
    return new Run(worker, {
      secrets: this.session.secrets,
      loadSource: (path) => Promise.resolve(this.loadSource(path)),
      choosePython: (signal) => choosePythonAloud(plan, this.session, this.progress, signal),
      output: (category, text) => this.output(category, text),
      event: (event) => this.announce(event),
    });
  }

  private requireProgram(): void {
    if (this.state === 'ended' || this.run?.isOver) throw failures.sessionEnded();
    if (this.state === 'idle') throw failures.notLaunched();
  }

  /** Lines on the screen must be the lines that run. Some editors hide a failed step, so the console says it too. */
  private requireUnchangedSources(): void {
    const path = this.session.sources.findChanged();
    if (path === undefined) return;
    const failure = failures.sourceChanged(path);
    this.say('console', failure.message);
    throw failure;
  }

  private announce(event: LaneEvent): void {
    const { lanes, secrets } = this.session;
    switch (event.kind) {
      case 'laneStarted':
        return lanes.started(event.lane, secrets.mask(event.name));
      case 'laneExited':
        return lanes.exited(event.lane);
      case 'waitStarted':
        return this.progress.start(`wait-${event.id}`, secrets.mask(event.title));
      case 'waitEnded':
        return this.progress.end(`wait-${event.id}`);
      case 'call':
        return this.session.calls.update(event.call);
      case 'answer':
        return this.session.calls.answers.keep(event.answer);
      case 'input':
        return void this.supplyInput(event.approval);
      case 'stopped':
        if (!this.isAttended) return void this.inspector?.resume(event.stop.lane, 'continue', []);
        this.session.calls.noteStop(event.stop);
        return lanes.stop(event.stop);
      default:
        return event satisfies never;
    }
  }

  private async supplyInput(approval?: ApprovalRequest): Promise<void> {
    const { run } = this;
    const text = await this.session.terminal.read(approval);
    if (!run?.isOver) void run?.worker.supplyInput(text);
  }

  /** With no `ending`, nothing was launched, and so nothing has exited. */
  private announceEnd(ending?: Ending): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    const { clients } = this.session;
    if (ending?.failure) this.say('stderr', ending.failure.message);
    this.announceLeftovers(ending?.snapshot);
    this.terminalClosed = this.session.terminal.close(ending?.exitCode);
    if (ending) clients.event<DebugProtocol.ExitedEvent>('exited', { exitCode: ending.exitCode });
    clients.event('terminated');
  }

  private announceLeftovers(last?: Ending['snapshot']): void {
    const totals = this.session.calls.log.totals.describe();
    if (totals) this.say('console', totals);
    this.progress.endAll();
    this.session.lanes.end(last);
  }

  /** Whole lines of the supervisor's own. */
  private say(category: 'console' | 'stderr', text: string): void {
    this.output(category, `${this.session.secrets.mask(text.trimEnd(), OUTPUT_MARKER)}\n`);
  }

  private output(category: 'stdout' | 'stderr' | 'console', masked: string): void {
    if (category !== 'console' && this.session.terminal.write(category, masked)) return;
    this.session.clients.event<DebugProtocol.OutputEvent>('output', { category, output: masked });
  }
}
