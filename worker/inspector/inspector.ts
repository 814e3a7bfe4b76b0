import type { Secrets } from '../../base/secrets';
import type { KediError } from '../errors';
import { andThen } from '../eventually';
import { tracebackOf } from '../interpreter/core/failures';
import type { Run } from '../interpreter/run';
import {
  type Activation,
  type Binding,
  Capture,
  type Failed,
  isRoot,
  type Lane,
  type Scope,
  type Site,
  type Suspension,
} from '../interpreter/state';
import type { Tool, ToolArguments } from '../models/agent/tool';
import type { ModelCall } from '../models/call';
import type { CallRecord, ToolCallRecord } from '../protocol/calls';
import {
  type ChangeRequest,
  type ChangeResult,
  MAIN_LANE,
  type ModelBoundary,
  type Movement,
  type WorkerEvent,
} from '../protocol/messages';
import type { Provenance, ProvenanceQuery } from '../protocol/provenance';
import type { RecoverRequest } from '../protocol/recovery';
import type { MarkedPlace } from '../protocol/returning';
import { RowMaker } from '../protocol/rows';
import type { Snapshot } from '../protocol/snapshot';
import type { PythonRaise, Value } from '../python';
import { Breakpoints } from './breakpoints/breakpoints';
import { namesChanged } from './changes/changed-names';
import { applyChange } from './changes/changes';
import { KeptChanges } from './changes/kept-changes';
import { exceptionCause, exceptionScopes, noRecovery, tracebackAt } from './exceptions';
import { LaneStates } from './lane-states';
import { readPythonVariables } from './python-frames';
import { PythonTracer, type TracerHost } from './python-tracer';
import { Recorder } from './recorder';
import { CallCounts } from './returning/call-counts';
import { markPlace } from './returning/marking';
import { WayBack } from './returning/way-back';
import { type ModelScopes, toolSite } from './snapshots/model-scopes';
import { takeSnapshot } from './snapshots/snapshot';
import { StepHandover } from './step-handover';
import { type StopCause, type StopHost, StoppedLane, VALUE_GONE } from './stopped-lane';
import type { KeptValues } from '../protocol/evaluation';
import { callIds } from './breakpoints/answers';
import { keptOf } from './evaluation/after-run';
import { type ToolFilter, toolFilters, toolScopes } from './tool-stops';

/** Listens to the interpreter, decides when a lane stops, and holds it until the supervisor resumes it. */
export class Inspector extends Recorder implements StopHost, TracerHost {
  private readonly states = new LaneStates();
  readonly breakpoints: Breakpoints;
  private readonly tracer: PythonTracer;
  private readonly handover: StepHandover;
  private readonly keptChanges: KeptChanges;
  private readonly counts = new CallCounts();
  /** Set until the run has returned to where the last one stood, or has stopped elsewhere. */
  private wayBack: WayBack | undefined;
  private hasRunOnOtherLanes = false;

  constructor(run: Run, secrets: Secrets, report: (event: WorkerEvent) => void) {
    super(run, secrets, report);
    const { returnTo, reusedAnswers, debug } = run.request;
    const stopsOnEntry = debug?.stopOnEntry && !returnTo;
    this.keptChanges = new KeptChanges(reusedAnswers, (answer) => report({ kind: 'answer', answer }));
    this.wayBack = returnTo && new WayBack(returnTo, this.counts, secrets);
    if (stopsOnEntry) this.states.of(MAIN_LANE).stepping.stopAtNext('entry');
    this.breakpoints = new Breakpoints(run.modules, this, ({ lane }) => this.states.callScopesOf(lane.id));
    this.breakpoints.reportLines(this.wayBack?.pythonLines);
    this.tracer = new PythonTracer(run.python, run.lanes, this, run.request.debug?.justMyCode);
    this.handover = new StepHandover(this.states, run.lanes, this.tracer);
    this.tracer.noteSource(run.request.source);
    run.modules.onAdded = ({ source }) => this.tracer.noteSource(source);
    if (run.request.main && stopsOnEntry) this.tracer.stopAtNextLine(MAIN_LANE);
  }

  get isReturning(): boolean {
    return this.wayBack !== undefined;
  }

  /** Pending until Python knows the breakpoints, which reach it on another thread than the program's. */
  get breakpointsInstalled(): Suspension {
    return this.tracer.sending;
  }

  async provenance(lane: number, query: ProvenanceQuery): Promise<Provenance> {
    const { history, reads, secrets } = this;
    if (!reads) throw new Error('This needs the history, and "history" is false in the launch.');
    const { provenanceIn } = await import('./provenance/queries');
    const { site, moment } = this.stopped(lane).view;
    return provenanceIn({ history: history.reader, calls: reads.calls.records, secrets, site, moment }, query);
  }

  resume(lane: number, movement: Movement, others: number[]): void {
    const { stop } = this.states.of(lane);
    if (movement === 'continue' && stop?.cause.reason === 'pause') this.cancelThreadPauses();
    stop?.move?.(movement);
    for (const other of others) this.states.of(other).stop?.move?.('continue');
  }

  pause(lane: number): void {
    const state = this.states.of(lane);
    if (state.stop?.move) return;
    // A lane that has been told to move may still be running a line.
    state.stop?.cancelChanges();
    state.stepping.stopAtNext('pause');
    this.tracer.pause(lane);
  }

  markPlace(lane: number, frame: number | undefined): Promise<MarkedPlace> {
    const { counts, history, secrets } = this;
    const isInOrder = lane === MAIN_LANE || !this.hasRunOnOtherLanes;
    return markPlace(this.stopped(lane), frame, { counts, secrets, isInOrder, history: history.reader });
  }

  /** The lane that a request about a stop is for. */
  stopped(lane: number): StoppedLane {
    const { stop } = this.states.of(lane);
    if (!stop?.move) throw new Error(VALUE_GONE);
    return stop;
  }

  async change(lane: number, request: ChangeRequest): Promise<ChangeResult> {
    const stop = this.stopped(lane);
    const place = { site: stop.site, boundary: stop.cause.boundary, call: this.states.of(lane).latestCall?.call };
    const result = await stop.change(
      (view) => applyChange({ ...view, ...place, secrets: this.secrets }, request),
      () => this.states.callScopesOf(lane),
    );
    for (const name of namesChanged(stop.site, request, result)) this.states.of(lane).failed?.changed.add(name);
    if (place.call) this.keptChanges.note(place.call.record);
    // The supervisor can wait for this event, which follows what the line has printed.
    if ('line' in request) this.report({ kind: 'output', category: 'console', text: '' });
    return result;
  }

  async prepareRecovery(lane: number, request: RecoverRequest): Promise<void> {
    const stop = this.stopped(lane);
    const { failed } = this.states.of(lane);
    if (!failed) throw new Error(noRecovery(stop.cause, request));
    await stop.change(
      async ({ modelScopes, signal }) => {
        const { giveRemedy } = await import('./changes/recovery');
        const { site, failure, changed } = failed;
        const around = { modelScopes, secrets: this.secrets };
        await site.lane.runAside(signal, () => giveRemedy(site, failure, request, changed, around));
        return {};
      },
      () => ({}),
    );
  }

  cancelChanges(lane: number): void {
    this.states.of(lane).stop?.cancelChanges();
  }

  /** Says what is left to say at the end of the run, and gives the main lane's last values. */
  async finish(): Promise<{ snapshot: Snapshot; kept: Omit<KeptValues, 'secrets'> } | undefined> {
    await this.breakpoints.finishLogs();
    if (this.wayBack) this.say(this.wayBack.describeMiss());
    this.breakpoints.noteUnknownProcedures();
    const { site } = this.run.lanes.main;
    const options = { modelScopes: this.states.callScopesOf(MAIN_LANE) };
    if (!site || isRoot(site)) return undefined;
    const { snapshot, descriptions } = await takeSnapshot(site, new RowMaker(this.secrets, false), options);
    return { snapshot, kept: keptOf(snapshot, descriptions) };
  }

  override statement(site: Site): Suspension {
    if (site.lane.isAside) return undefined;
    void super.statement(site);
    this.counts.hear(site);
    this.hasRunOnOtherLanes ||= site.lane.id !== MAIN_LANE;
    if (site.lane.kind === 'python-thread') this.handover.threadReached(site);
    return this.beforeLine(site);
  }

  override callChanged(record: CallRecord): void {
    this.keptChanges.note(record);
    super.callChanged(record);
  }

  override threadReturned(lane: Lane): void {
    this.handover.threadReturned(lane);
  }

  interrupted(site: Site): Suspension {
    return this.states.isPausing(site.lane.id) ? this.stopIfDue(site, undefined) : undefined;
  }

  /** Of Kedi or of Python. */
  beforeLine(site: Site): Suspension {
    const hit = this.breakpoints.hitAt(site);
    if (this.wayBack) return andThen(hit, (ids) => this.followWayBack(site, ids)) as Suspension;
    return hit instanceof Promise ? hit.then((ids) => this.stopIfDue(site, ids)) : this.stopIfDue(site, hit);
  }

  mayStep(lane: Lane): boolean {
    return !this.breakpoints.skipsStops(lane) || this.states.of(lane.id).stepping.beganWithinCall;
  }

  private followWayBack(site: Site, breakpointIds: number[] | undefined): Suspension {
    const { wayBack } = this;
    return andThen(wayBack?.progressAt(site), (progress) => {
      if (!progress || !this.wayBack) return this.stopIfDue(site, this.wayBack ? undefined : breakpointIds);
      const note = progress === 'missed' ? this.wayBack.describeMiss() : this.wayBack.describeDoubt();
      if (note) this.say(note);
      return this.stop(site, { reason: 'restart', boundary: 'statement' });
    }) as Suspension;
  }

  private stopIfDue(site: Site, breakpointIds: number[] | undefined): Suspension {
    const { stepping } = this.states.of(site.lane.id);
    if (!stepping.goal && !breakpointIds) return undefined;
    if (!breakpointIds && !this.mayStep(site.lane)) return undefined;
    const reason = breakpointIds
      ? this.breakpoints.reasonFor(breakpointIds)
      : stepping.reasonAt(site, this.run.loader.isBeforeEntry);
    return reason && this.stop(site, { reason, boundary: 'statement', breakpointIds });
  }

  override declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined): void {
    super.declared(scope, name, binding, replaced);
    const { peek: capture } = binding;
    if (!(capture instanceof Capture) || capture.state !== 'pending') return;
    const settled = (): void => this.states.stops.forEach((stop) => stop.noteSettled(capture.callId));
    capture.filled.then(settled, settled);
  }

  override returned(lane: Lane, activation: Activation, value: Value): void {
    super.returned(lane, activation, value);
    if (!lane.isAside) this.states.of(lane.id).stepping.returns?.returned(activation, value);
  }

  override stored(site: Site, name: string, previous: Binding['value'] | undefined): Suspension {
    if (!this.breakpoints.watches(name) || site.lane.isAside) return undefined;
    return this.breakpoints.hitOnAssignment(site, name, previous).then((hit) => {
      if (!hit) return undefined;
      const { breakpointIds, scopes } = hit;
      return this.stop(site, { reason: 'data breakpoint', boundary: 'assignment', breakpointIds }, scopes);
    });
  }

  protected override stopForError(error: KediError, failed?: Failed): ((place: Site) => Suspension) | undefined {
    if (!this.breakpoints.filters.includes('exceptions')) return undefined;
    const cause = exceptionCause(error, tracebackOf(error), this.secrets, failed?.failure);
    // An error that Python has not seen has no object, and at most some fields.
    const scopes = exceptionScopes(error.exception ?? error.attributes);
    return (place) => {
      const state = this.states.of(place.lane.id);
      state.failed = failed && { ...failed, changed: new Set() };
      return this.stop(place, cause, scopes).finally(() => (state.failed = undefined));
    };
  }

  async raised(site: Site, raise: PythonRaise): Promise<void> {
    const scopes = exceptionScopes(raise.exception);
    await readPythonVariables(site);
    if (raise.isUncaught) await this.logError(site, raise, tracebackAt(site));
    if (this.wayBack && !raise.isUncaught) return;
    if (!(await this.breakpoints.passes(raise.isUncaught ? 'exceptions' : 'raised', site, scopes))) return;
    await this.stop(site, exceptionCause(raise, tracebackAt(site), this.secrets), scopes);
  }

  override modelBoundary(site: Site, boundary: ModelBoundary, call: ModelCall): Suspension {
    void super.modelBoundary(site, boundary, call);
    callIds.set(site.scope.activation, call.record.id);
    if (site.lane.isAside) return undefined;
    const applying = this.keptChanges.apply(site, call, boundary);
    if (!applying) return this.stopAtBoundary(site, boundary, call);
    return applying.then(() => {
      this.callChanged(call.record);
      return this.stopAtBoundary(site, boundary, call);
    });
  }

  private stopAtBoundary(site: Site, boundary: ModelBoundary, call: ModelCall): Suspension {
    // A rejected answer's own call is still under way; any other that is must be an outer one.
    if (this.breakpoints.skipsStops(site.lane, Number(boundary === 'model_rejected'))) return undefined;
    this.states.of(site.lane.id).latestCall = { call, boundary };
    if (this.wayBack?.isAtBoundary(site, boundary))
      return this.stop(site, { reason: 'restart', boundary, call: call.record.id });
    return andThen(this.breakpoints.passes(boundary, site), (passes) => {
      if (!passes && !this.states.isPausing(site.lane.id)) return undefined;
      return this.stop(site, { reason: passes ? 'breakpoint' : 'pause', boundary, call: call.record.id });
    }) as Suspension;
  }

  costPassed(site: Site, reason: string): Suspension {
    if (site.lane.isAside) return undefined;
    this.say(reason);
    return this.stop(site, { reason: 'pause', boundary: 'statement' });
  }

  override toolCall(site: Site, call: ToolCallRecord, tool?: Tool, given?: ToolArguments): Suspension {
    const filters = toolFilters(call, this.breakpoints.filters);
    if (site.lane.isAside || filters.length === 0) return undefined;
    const scopes = toolScopes(call, tool?.risk);
    const frame = toolSite(site, call.name, tool, given);
    const stopFor = ([filter, ...others]: ToolFilter[]): Suspension =>
      filter &&
      (andThen(this.breakpoints.passes(filter, frame, scopes), (passes) =>
        passes ? this.stop(frame, { reason: 'breakpoint', boundary: filter }, scopes) : stopFor(others),
      ) as Suspension);
    return stopFor(filters);
  }

  override laneExited(lane: Lane): void {
    this.states.of(lane.id).stop?.move?.('continue');
    this.states.forget(lane.id);
    this.tracer.forget(lane.thread);
    super.laneExited(lane);
  }

  override jobEnded(lane: Lane, origin: Site): void {
    super.jobEnded(lane, origin);
    this.handover.jobEnded(lane, origin);
  }

  /** A client pauses all lanes at once, and a library's thread or an idle one may never get to a line of the user's. */
  private cancelThreadPauses(): void {
    for (const { id, thread } of this.run.lanes.programThreads) {
      if (!this.states.isPausing(id) || this.states.of(id).stop) continue;
      this.states.of(id).stepping.goal = undefined;
      this.tracer.forget(thread);
    }
  }

  /** Holds the lane until the user lets it go on. `ownScopes` are shown at this stop alone. */
  private async stop(site: Site, cause: StopCause, ownScopes?: ModelScopes): Promise<void> {
    if (this.wayBack) {
      if (cause.reason.endsWith('breakpoint')) return;
      if (cause.reason === 'exception') this.say(this.wayBack.describeMiss(site));
      this.wayBack = undefined;
      this.breakpoints.reportLines(undefined);
    }
    const state = this.states.of(site.lane.id);
    const { stepping, previousLocals } = state;
    const scopes = { ...ownScopes, ...this.states.callScopesOf(site.lane.id) };
    const returned = stepping.returns?.shownAt(site);
    const stop = (state.stop = new StoppedLane(this, site, cause, { modelScopes: scopes, previousLocals, returned }));
    stepping.goal = undefined;
    this.run.calls.clock.hold();
    try {
      const maxDepth = await this.run.python.inspect(() => stop.hold());
      stepping.leave(site, maxDepth);
      await this.tracer.resume(site, stepping.goal);
    } finally {
      state.stop = undefined;
      state.previousLocals = stop.locals;
      this.run.calls.clock.release();
    }
  }
}
