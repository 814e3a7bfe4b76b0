import type { Masked } from '../../../base/masked';
import type { Picture } from '../../../worker/protocol/contents';
import {
  type ChangeRequest,
  type ChangeResult,
  isBackward,
  MAIN_LANE,
  type Movement,
} from '../../../worker/protocol/messages';
import type { Destination } from '../../../worker/protocol/moments';
import type { Provenance, ProvenanceQuery } from '../../../worker/protocol/provenance';
import type { RecoverRequest } from '../../../worker/protocol/recovery';
import type { TableBody, TableQuery } from '../../../worker/protocol/tables';
import * as failures from '../../failures';
import type { Breakpoints } from '../breakpoints/breakpoints';
import { DEFAULT_FILTERS } from '../capabilities';
import type { Lanes } from '../stops/lanes';
import { UnreadRows } from '../stops/paging';
import type { Debuggee } from './debuggee';
import type { Loader } from './loader';
import type { Evaluation, ExpressionQuery } from '../../../worker/protocol/evaluation';

/** The commands to the worker's inspector. What is set before the run starts is sent when it does. */
export class Controls {
  constructor(
    private readonly debuggee: Debuggee,
    private readonly lanes: Lanes,
    private readonly breakpoints: Breakpoints,
    private readonly loader: Loader,
  ) {}

  /** For a run that is about to start. */
  sendConfiguration(): void {
    for (const path of this.breakpoints.paths) this.sendBreakpoints(path);
    this.sendFilters();
    if (this.debuggee.pausesAtStart) void this.debuggee.inspector?.pause(MAIN_LANE);
    this.lanes.started();
  }

  sendBreakpoints(file: string): void {
    const path = this.breakpoints.inRun(file);
    void this.debuggee.inspector?.setBreakpoints(path, this.breakpoints.verifiedIn(path));
  }

  /** With the function and data breakpoints. */
  sendFilters(): void {
    const { filters, verified } = this.breakpoints.triggers;
    void this.debuggee.inspector?.setFilters(filters, verified);
  }

  /**
   * Every other stopped lane continues, since the step may need its answer, unless the lane moves `alone` or only
   * within its history. Says whether they did.
   */
  resume(lane: number, movement: Movement, alone: boolean): boolean {
    const { lanes, debuggee } = this;
    // The stop that shows a failed restart has no program behind it.
    if (debuggee.isIdle && lanes.stopped.includes(lane) && !isBackward(movement)) {
      void debuggee.terminate();
      return true;
    }
    this.requireProgram();
    if (debuggee.isTrace) {
      this.leaveTraceStop(lane);
      void debuggee.inspector?.resume(lane, movement, []);
      return true;
    }
    const isPast = lanes.stopOf(lane).stop?.past !== undefined;
    const runsNothing = isBackward(movement) || (isPast && movement !== 'continue');
    this.requireUnchangedSources(lane);
    const movesAll = !alone && !runsNothing;
    const others = movesAll ? lanes.stopped.filter((other) => other !== lane) : [];
    void this.debuggee.inspector?.resume(lane, movement, others);
    lanes.resumed([lane, ...others]);
    return movesAll;
  }

  /** The lane goes on alone, since others may be stopped at errors of their own. */
  async recover(lane: number, request: RecoverRequest): Promise<void> {
    const { lanes, debuggee } = this;
    this.requireProgram();
    const view = lanes.stopOf(lane);
    if (!debuggee.inspector) throw failures.sessionEnded();
    if (!debuggee.isTrace) this.requireUnchangedSources(lane);
    await debuggee.inspector.prepareRecovery(lane, request).catch(refuse);
    // The client may have moved it meanwhile.
    if (lanes.stopped.includes(lane) && lanes.stopOf(lane) === view) this.resume(lane, 'continue', true);
  }

  /** Gives the lane that will stop there. */
  async goTo(lane: number, destination: Destination): Promise<number> {
    const { lanes, debuggee } = this;
    this.requireProgram();
    if (!debuggee.isTrace) lanes.stopOf(lane);
    if (!debuggee.inspector) throw failures.nothingStopped();
    const showing = await debuggee.inspector.laneFor(lane, destination).catch(refuse);
    // The client may have moved meanwhile.
    if (debuggee.isTrace) this.leaveTraceStop(lane);
    else lanes.resumed([lanes.stopOf(lane).lane]);
    void debuggee.inspector?.goTo(lane, destination);
    return showing;
  }

  /** In a trace every lane stands still, but the others' stacks are found only when they are asked for. */
  whenStanding<Result>(lane: number, read: () => Result): Result | Promise<Result> {
    const { lanes, debuggee } = this;
    const shown = debuggee.isTrace ? lanes.stopped.at(-1) : undefined;
    if (shown === undefined || lanes.stopped.includes(lane) || !debuggee.inspector) return read();
    lanes.requireLane(lane);
    const view = lanes.stopOf(shown);
    return debuggee.inspector.look(lane).then((stop) => {
      if (lanes.stopped.includes(shown) && lanes.stopOf(shown) === view) lanes.standsBeside(stop);
      return read();
    }, refuse);
  }

  /** A client that attaches starts with the default filters, as any client does. */
  attach(): void {
    this.breakpoints.triggers.filters = DEFAULT_FILTERS;
    this.debuggee.isAttended = true;
    this.sendFilters();
  }

  /** Clears all that could stop the program, and continues its lanes even if a source has changed. */
  detach(): void {
    this.breakpoints.clear();
    this.debuggee.isAttended = this.debuggee.pausesAtStart = false;
    this.sendFilters();
    for (const lane of this.lanes.running) this.cancelChanges(lane);
    for (const lane of this.lanes.stopped) void this.debuggee.inspector?.resume(lane, 'continue', []);
    this.lanes.resumed(this.lanes.stopped);
  }

  pause(lane: number): void {
    const { debuggee, lanes } = this;
    this.requireProgram();
    lanes.requireLane(lane);
    if (!debuggee.isDebugging) throw failures.notDebugging();
    if (!debuggee.isRunning) debuggee.pausesAtStart = true;
    else if (!lanes.stopped.includes(lane)) void this.debuggee.inspector?.pause(lane);
  }

  get allowsLines(): boolean {
    return this.debuggee.allowsLines;
  }

  /** At a stop, or on what the run has left. */
  evaluate(lane: number, query: ExpressionQuery): Promise<Evaluation> {
    const evaluation = this.debuggee.inspector?.evaluate(lane, query) ?? this.debuggee.afterRun?.evaluate(query);
    if (!evaluation) throw failures.cannotEvaluate('no program is running');
    return evaluation.catch(refuse);
  }

  /** The whole text behind a row that was cut. Undefined once the worker is gone. */
  readText(lane: number, reference: number): Promise<Masked> | undefined {
    return this.debuggee.inspector?.readText(lane, reference).catch(refuse);
  }

  async readPicture(lane: number, reference: number): Promise<Picture> {
    if (!this.debuggee.inspector) throw failures.sessionEnded();
    return this.debuggee.inspector.readPicture(lane, reference).catch(refuse);
  }

  /**
   * Tries `attempt` again after reading the rows that it lacked. Gives no promise when the snapshot suffices, so that
   * such requests are still answered in order.
   */
  whenRead<Result>(lane: number, attempt: () => Result | Promise<Result>): Result | Promise<Result> {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof UnreadRows)) throw error;
      return error
        .fetch(
          (reference, query) =>
            this.debuggee.inspector?.readRows(lane, reference, query).catch(refuse) ?? Promise.reject(error),
        )
        .then(() => this.whenRead(lane, attempt));
    }
  }

  readTable(lane: number, frame: number, expression: string, query: TableQuery): Promise<TableBody> {
    const { inspector, isOver } = this.debuggee;
    if (!inspector || isOver) throw failures.tableGone();
    return inspector.readTable(lane, frame, expression, query).catch(refuse);
  }

  provenance(lane: number, query: ProvenanceQuery): Promise<Provenance> {
    const { inspector, afterRun, tracing } = this.debuggee;
    const found = inspector?.provenance(lane, query) ?? (tracing && afterRun?.provenance(tracing.keptHistory, query));
    if (!found) throw failures.originsGone();
    return found.catch(refuse);
  }

  /** Resolves after what the change has printed has been sent. */
  async change(lane: number, request: ChangeRequest): Promise<ChangeResult> {
    if (!this.debuggee.inspector) throw failures.sessionEnded();
    const result = await this.debuggee.inspector.change(lane, request).catch((error: unknown) => {
      throw failures.cannotSet(failures.messageOf(error));
    });
    await this.debuggee.caughtUp();
    return result;
  }

  cancelChanges(lane: number): void {
    void this.debuggee.inspector?.cancelChanges(lane);
  }

  private requireUnchangedSources(lane: number): void {
    const onStack = this.lanes.stopOf(lane).frames.map(({ path }) => path);
    this.loader.requireUnchangedSources(new Set([...onStack, ...this.breakpoints.paths]));
  }

  private leaveTraceStop(lane: number): void {
    const { lanes } = this;
    lanes.requireLane(lane);
    if (lanes.stopped.length === 0) throw failures.laneNotStopped(lane);
    lanes.resumed(lanes.stopped);
  }

  private requireProgram(): void {
    if (this.debuggee.isOver) throw failures.sessionEnded();
    if (this.debuggee.isIdle) throw failures.notLaunched();
  }
}

function refuse(error: unknown): never {
  throw failures.workerRefused(error);
}
