import { basename } from 'node:path';
import type { Secrets } from '../../base/secrets';
import type { KediError } from '../errors';
import { tracebackOf } from '../interpreter/core/failures';
import type { Run, RunListener } from '../interpreter/run';
import type { Binding } from '../interpreter/state/binding';
import type { Lane, Site, Suspension } from '../interpreter/state/lane';
import type { Activation, Scope } from '../interpreter/state/scope';
import type { Tool, ToolArguments } from '../models/agent/tool';
import type { ModelCall } from '../models/call';
import type { ToolCallRecord } from '../protocol/calls';
import type { ChangeRequest, ChangeResult } from '../protocol/changes';
import { MAIN_LANE, type ModelBoundary, type WorkerEvent } from '../protocol/messages';
import type { Movement } from '../protocol/movements';
import { maskedText } from '../protocol/shown-text';
import type { Row, Snapshot } from '../protocol/snapshot';
import type { Value } from '../python/values';
import { Breakpoints } from './breakpoints/breakpoints';
import { budgets } from './budgets';
import { type CallStopHost, CallStops } from './call-stops';
import { applyChange } from './changes/changes';
import { HistoryLog } from './history/log';
import { PythonTracer } from './python/tracer';
import { failedSite, readPythonVariables } from './python/variables';
import { Reporter } from './reporter';
import { descriptionBudget } from './snapshots/describing';
import type { ModelScopes } from './snapshots/model-scopes';
import { takeSnapshot } from './snapshots/snapshot';
import { Stepping } from './stepping';
import { type Cause, type StopHost, StoppedLane } from './stopped-lane';

interface LaneState {
  readonly stepping: Stepping;
  stop?: StoppedLane;
  previousLocals?: Row[];
}

/** Listens to the interpreter, decides when a lane stops, and holds it until the supervisor resumes it. */
export class Inspector extends Reporter implements RunListener, StopHost, CallStopHost {
  /** By lane id. */
  private readonly states: (LaneState | undefined)[] = [];
  private readonly calls = new CallStops(this);
  readonly breakpoints: Breakpoints;
  readonly history: HistoryLog;
  private readonly tracer: PythonTracer;

  constructor(
    private readonly run: Run,
    readonly secrets: Secrets,
    report: (event: WorkerEvent) => void,
  ) {
    super(report);
    if (run.request.debug?.stopOnEntry) this.stateOf(MAIN_LANE).stepping.stopAtNext('entry');
    this.breakpoints = new Breakpoints(run, this, ({ lane }) => this.calls.scopesOf(lane.id));
    this.history = new HistoryLog(run.request.debug?.history === true, () => descriptionBudget(secrets.longest).chars);
    this.tracer = new PythonTracer(run, this);
    this.breakpoints.onChange = (path) => this.tracer.breakpointsChanged(path);
    if (this.history.isOn) run.python.keepHistory(descriptionBudget(secrets.longest));
  }

  resume(lane: number, movement: Movement, others: number[]): void {
    this.stateOf(lane).stop?.move?.(movement);
    for (const other of others) this.stateOf(other).stop?.move?.('continue');
  }

  pause(lane: number): void {
    const state = this.stateOf(lane);
    if (state.stop?.move) return;
    state.stepping.stopAtNext('pause');
    this.tracer.pause(lane);
  }

  isPausing(lane: number): boolean {
    return this.stateOf(lane).stepping.goal?.reason === 'pause';
  }

  /** The lane that a request about a stop is for. */
  stopped(lane: number): StoppedLane {
    const { stop } = this.stateOf(lane);
    if (!stop?.move) throw new Error('That value is gone, because its lane has moved on.');
    return stop;
  }

  setValue(lane: number, request: ChangeRequest): Promise<ChangeResult> {
    const stop = this.stopped(lane);
    const place = { site: stop.site, boundary: stop.cause.boundary, call: this.calls.callOf(lane) };
    return stop.change(
      (taken) => applyChange({ ...taken, ...place, history: this.history }, request),
      () => this.calls.scopesOf(lane),
    );
  }

  async lastSnapshot(): Promise<Snapshot | undefined> {
    this.breakpoints.noteUnknownProcedures();
    const { site } = this.run.lanes.main;
    const modelScopes = this.calls.scopesOf(MAIN_LANE);
    return site && (await takeSnapshot(site, this.secrets, { modelScopes, isLast: true })).snapshot;
  }

  statement(site: Site): Suspension {
    this.history.statement(site);
    return this.beforeLine(site);
  }

  interrupted(site: Site): Suspension {
    return this.isPausing(site.lane.id) ? this.arrive(site, undefined) : undefined;
  }

  /** Of Kedi or of Python. */
  beforeLine(site: Site): Suspension {
    const hit = this.breakpoints.hitAt(site);
    return hit instanceof Promise ? hit.then((ids) => this.arrive(site, ids)) : this.arrive(site, hit);
  }

  private arrive(site: Site, breakpointIds: number[] | undefined): Suspension {
    const { stepping } = this.stateOf(site.lane.id);
    if (!stepping.goal && !breakpointIds) return undefined;
    if (this.breakpoints.onlyObserves(site.lane)) {
      if (breakpointIds) this.notePassed(site);
      return undefined;
    }
    const reason = breakpointIds
      ? this.breakpoints.reasonFor(breakpointIds)
      : stepping.reasonAt(site, this.run.loader.isBeforeEntry);
    return reason && this.stop(site, { reason, boundary: 'statement', breakpointIds });
  }

  declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined): void {
    this.history.declared(scope, name, binding, replaced);
  }

  changed(site: Site, binding: Binding): void {
    this.history.changed(binding, site.at.line);
  }

  returned(lane: Lane, activation: Activation, value: Value): void {
    this.stateOf(lane.id).stepping.returns?.returned(activation, value);
  }

  stored(site: Site, name: string, previous: Binding['value'] | undefined): Suspension {
    if (!this.breakpoints.watches(name) || this.stateOf(site.lane.id).stop) return undefined;
    return this.breakpoints.hitOnAssignment(site, name, previous).then((hit) => {
      if (!hit) return undefined;
      if (this.breakpoints.onlyObserves(site.lane)) return this.notePassed(site);
      const { breakpointIds, scopes } = hit;
      return this.stop(site, { reason: 'data breakpoint', boundary: 'assignment', breakpointIds }, scopes);
    });
  }

  fragmentStarted(): void {
    this.history.fragmentStarted();
  }

  exception(site: Site, error: KediError, isFromPython: boolean): Suspension {
    if (!this.breakpoints.filters.includes('exceptions')) return undefined;
    const mask = (text: string): string => maskedText(this.secrets, text, budgets.modelStringChars);
    const { type, message, call } = error;
    const exception = { type: mask(type), message: mask(message), traceback: mask(tracebackOf(error)), call };
    const stopAt = (place: Site): Suspension =>
      this.stop(place, { reason: 'exception', boundary: 'exception', exception });
    return isFromPython
      ? (this.run.python.inspect(() => failedSite(site, error).then(stopAt)) as Suspension)
      : stopAt(site);
  }

  modelBoundary(site: Site, boundary: ModelBoundary, call: ModelCall): Suspension {
    return this.calls.atBoundary(site, boundary, call);
  }

  toolCall(site: Site, call: ToolCallRecord, tool?: Tool, given?: ToolArguments): Suspension {
    return this.calls.beforeTool(site, call, tool, given);
  }

  override laneExited(lane: Lane): void {
    this.stateOf(lane.id).stop?.move?.('continue');
    this.states[lane.id] = undefined;
    this.calls.forget(lane.id);
    super.laneExited(lane);
  }

  jobEnded(lane: Lane, origin: Site): void {
    const parent = this.stateOf(origin.lane.id);
    this.history.endStrand(lane);
    this.stateOf(lane.id).stepping.handOver(parent.stop ? undefined : parent.stepping);
  }

  /** Holds the lane until the user lets it go on. `ownScopes` are shown at this stop alone. */
  async stop(site: Site, cause: Cause, ownScopes?: ModelScopes): Promise<void> {
    const state = this.stateOf(site.lane.id);
    const { stepping, previousLocals } = state;
    const modelScopes = { ...ownScopes, ...this.calls.scopesOf(site.lane.id) };
    const returned = stepping.returns?.shownAt(site);
    const stop = (state.stop = new StoppedLane(this, site, cause, { modelScopes, previousLocals, returned }));
    stepping.goal = undefined;
    this.run.calls.clock.hold();
    try {
      const maxDepth = await this.run.python.inspect(() => readPythonVariables(site).then(() => stop.hold()));
      stepping.leave(site, maxDepth);
      await this.tracer.resume(site, stepping.goal);
    } finally {
      state.stop = undefined;
      state.previousLocals = stop.locals;
      this.run.calls.clock.release();
    }
  }

  private notePassed({ scope, at }: Site): void {
    const place = `${basename(scope.activation.module.source.path)}:${at.line}`;
    this.run.calls.note(
      `The breakpoint at ${place} was passed inside a model call; turn on the filter tool_call ("Inside tool calls") to stop there.`,
    );
  }

  private stateOf(lane: number): LaneState {
    return (this.states[lane] ??= { stepping: new Stepping() });
  }
}
