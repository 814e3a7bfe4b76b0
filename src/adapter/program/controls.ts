import type { ChangeRequest, ChangeResult } from '../../../worker/protocol/changes';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import { isBackward, type Movement } from '../../../worker/protocol/movements';
import type { Row, RowQuery } from '../../../worker/protocol/snapshot';
import * as failures from '../../failures';
import type { Run } from '../../run/run';
import type { Session } from '../session';

/** The commands to the worker's inspector. What is set before the run starts is sent when it does. */
export class Controls {
  /** Someone is there to resume a stop. */
  isAttended = true;
  private pausesAtStart = false;

  constructor(private readonly session: Session) {}

  /** For a run that is about to start. */
  sendConfiguration(): void {
    for (const path of this.session.breakpoints.paths) this.sendBreakpoints(path);
    this.sendFilters();
    if (this.pausesAtStart) void this.inspector?.pause(MAIN_LANE);
  }

  sendBreakpoints(path: string): void {
    void this.inspector?.setBreakpoints(path, this.session.breakpoints.verifiedIn(path));
  }

  /** With the function and data breakpoints. */
  sendFilters(): void {
    const { filters, triggers } = this.session.breakpoints;
    void this.inspector?.setFilters(filters, triggers.verified);
  }

  /**
   * Every other stopped lane continues, since the step may need its answer, unless the lane moves `alone` or only
   * within its history. Says whether they did.
   */
  resume(lane: number, movement: Movement, alone: boolean): boolean {
    const { lanes, debuggee } = this.session;
    // The stop that shows a failed restart has no program behind it.
    if (debuggee.isIdle && lanes.stopped.includes(lane) && !isBackward(movement)) {
      void debuggee.terminate();
      return true;
    }
    this.requireProgram();
    const { isPast } = lanes.stopOf(lane);
    const runsNothing = isBackward(movement) || (isPast && movement !== 'continue');
    this.requireUnchangedSources();
    const movesAll = !alone && !runsNothing;
    const others = movesAll ? lanes.stopped.filter((other) => other !== lane) : [];
    void this.inspector?.resume(lane, movement, others);
    lanes.resumed([lane, ...others]);
    return movesAll;
  }

  /** Lets a stopped lane go on with nobody asking, so even if a source has changed. */
  release(lane: number): void {
    void this.inspector?.resume(lane, 'continue', []);
    this.session.lanes.resumed([lane]);
  }

  pause(lane: number): void {
    const { debuggee, lanes } = this.session;
    this.requireProgram();
    lanes.requireLane(lane);
    if (!debuggee.isDebugging) throw failures.notDebugging();
    if (!debuggee.isRunning) this.pausesAtStart = true;
    else if (!lanes.stopped.includes(lane)) void this.inspector?.pause(lane);
  }

  /** Drops a pause that was asked for before the start. */
  forgetPause(): void {
    this.pausesAtStart = false;
  }

  /** The whole text behind a row that was cut. Undefined once the worker is gone. */
  readText(lane: number, reference: number): Promise<string> | undefined {
    return this.inspector?.readText(lane, reference).catch(refuse);
  }

  /** Rows that a snapshot left out. Undefined once the worker is gone. */
  readRows(lane: number, reference: number, query: RowQuery): Promise<Row[]> | undefined {
    return this.inspector?.readRows(lane, reference, query).catch(refuse);
  }

  async setValue(lane: number, request: ChangeRequest): Promise<ChangeResult> {
    if (!this.inspector) throw failures.sessionEnded();
    return this.inspector.setValue(lane, request).catch((error: unknown) => {
      throw failures.cannotSet(this.session.secrets.mask(failures.messageOf(error)));
    });
  }

  /** Lines on the screen must be the lines that run. Some editors hide a failed step, so the console says it too. */
  requireUnchangedSources(): void {
    const path = this.session.sources.findChanged();
    if (path === undefined) return;
    const failure = failures.sourceChanged(path);
    this.session.announcer.say('console', failure.message);
    throw failure;
  }

  private get inspector(): Run['worker'] | undefined {
    return this.session.debuggee.inspector;
  }

  private requireProgram(): void {
    if (this.session.debuggee.isOver) throw failures.sessionEnded();
    if (this.session.debuggee.isIdle) throw failures.notLaunched();
  }
}

function refuse(error: unknown): never {
  throw failures.workerRefused(error);
}
