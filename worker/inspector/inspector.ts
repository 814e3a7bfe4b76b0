import { basename } from 'node:path';
import type { Secrets } from '../../base/secrets';
import type { KediError } from '../errors';
import { andThen } from '../eventually';
import { reportOf } from '../interpreter/failures';
import type { Lane } from '../interpreter/lanes';
import type { Hold, Listener } from '../interpreter/listener';
import type { Run } from '../interpreter/run';
import type { Activation, Binding, Scope, Site } from '../interpreter/scope';
import type { Tool, ToolArguments } from '../models/agent/tool';
import type { Json } from '../models/request';
import type { ModelCall } from '../models/call';
import type { CallRecord, ToolCallRecord } from '../protocol/calls';
import type { ChangeRequest, ChangeResult } from '../protocol/changes';
import { MAIN_LANE, type ModelBoundary, type Movement, type WorkerEvent } from '../protocol/messages';
import { maskedText } from '../protocol/shown-text';
import type { Row, Snapshot } from '../protocol/snapshot';
import type { Value } from '../python/values';
import { Breakpoints } from './breakpoints/breakpoints';
import { budgets } from './budgets';
import { applyChange } from './changes/changes';
import { ReturnWatch } from './changes/returns';
import { descriptionBudget } from './describing';
import { HistoryLog } from './history/log';
import { type ModelScopes, modelScopes } from './model-scopes';
import { PythonTracer } from './python/tracer';
import { failedSite, readPythonVariables } from './python/variables';
import { takeSnapshot } from './snapshots';
import { type Cause, type StopHost, StoppedLane } from './stopped-lane';
import { toolSite } from './tool-site';

interface LaneState {
  /** The lane stops at its next statement that is no deeper than this. */
  goal?: { reason: 'entry' | 'step' | 'pause'; maxDepth: number };
  stop?: StoppedLane;
  /** Its latest model call, whose scopes stay in view until the next. */
  latest?: { call: ModelCall; boundary: ModelBoundary };
  previousLocals?: Row[];
  /** While it steps. */
  returns?: ReturnWatch;
}

/** Listens to the interpreter, decides when a lane stops, and holds it until the supervisor resumes it. */
export class Inspector implements Listener, StopHost {
  /** By lane id. */
  private readonly states: LaneState[] = [];
  readonly breakpoints: Breakpoints;
  readonly history: HistoryLog;
  private readonly tracer: PythonTracer;
  private waitCount = 0;

  constructor(
    private readonly run: Run,
    readonly secrets: Secrets,
    readonly report: (event: WorkerEvent) => void,
  ) {
    if (run.request.debug?.stopOnEntry) this.stateOf(MAIN_LANE).goal = { reason: 'entry', maxDepth: Infinity };
    this.breakpoints = new Breakpoints(run, this, ({ lane }) => this.modelScopesOf(lane.id));
    this.history = new HistoryLog(run.request.debug?.history === true, () => descriptionBudget(secrets.longest).chars);
    this.tracer = new PythonTracer(run, this);
    this.breakpoints.onChange = (path) => this.tracer.breakpointsChanged(path);
    this.secretsChanged();
  }

  /** The history's copies of long texts must reach past the longest secret. */
  secretsChanged(): void {
    if (this.history.isOn) this.run.python.keepHistory(descriptionBudget(this.secrets.longest));
  }

  resume(lane: number, movement: Movement, others: number[]): void {
    this.stateOf(lane).stop?.move?.(movement);
    for (const other of others) this.stateOf(other).stop?.move?.('continue');
  }

  pause(lane: number): void {
    const state = this.stateOf(lane);
    if (state.stop?.move) return;
    state.goal = { reason: 'pause', maxDepth: Infinity };
    this.tracer.pause(lane);
  }

  say(text: string): void {
    this.report({ kind: 'output', category: 'console', text: `${text}\n` });
  }

  /** The lane that a request about a stop is for. */
  stopped(lane: number): StoppedLane {
    const { stop } = this.stateOf(lane);
    if (!stop?.move) throw new Error('That value is gone, because its lane has moved on.');
    return stop;
  }

  setValue(lane: number, request: ChangeRequest): Promise<ChangeResult> {
    const stop = this.stopped(lane);
    const place = { site: stop.site, boundary: stop.cause.boundary, call: this.stateOf(lane).latest?.call };
    return stop.change(
      (taken) => applyChange({ ...taken, ...place, history: this.history }, request),
      () => this.modelScopesOf(lane),
    );
  }

  async lastSnapshot(): Promise<Snapshot | undefined> {
    this.breakpoints.noteUnknownProcedures();
    const { site } = this.run.lanes.main;
    const modelScopes = this.modelScopesOf(MAIN_LANE);
    return site && (await takeSnapshot(site, this.secrets, { modelScopes, isLast: true })).snapshot;
  }

  statement(site: Site): Hold {
    this.history.statement(site);
    return this.beforeLine(site);
  }

  interrupted(site: Site): Hold {
    return this.stateOf(site.lane.id).goal?.reason === 'pause' ? this.arrive(site, undefined) : undefined;
  }

  /** Of Kedi or of Python. */
  beforeLine(site: Site): Hold {
    const hit = this.breakpoints.hitAt(site);
    return hit instanceof Promise ? hit.then((ids) => this.arrive(site, ids)) : this.arrive(site, hit);
  }

  private arrive(site: Site, breakpointIds: number[] | undefined): Hold {
    const { goal } = this.stateOf(site.lane.id);
    if (!goal && !breakpointIds) return undefined;
    const { activation } = site.scope;
    if (this.breakpoints.onlyObserves(site.lane)) {
      if (breakpointIds) this.notePassed(site);
      return undefined;
    }
    if (breakpointIds) {
      const reason = this.breakpoints.reasonFor(breakpointIds);
      return this.stop(site, { reason, boundary: 'statement', breakpointIds });
    }
    if (goal?.reason === 'entry' && this.run.isBeforeEntry) return undefined;
    if (!goal || activation.depth > goal.maxDepth) return undefined;
    return this.stop(site, { reason: goal.reason, boundary: 'statement' });
  }

  declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined): void {
    this.history.declared(scope, name, binding, replaced);
  }

  changed(site: Site, binding: Binding): void {
    this.history.changed(binding, site.at.line);
  }

  returned(lane: Lane, activation: Activation, value: Value): void {
    this.stateOf(lane.id).returns?.returned(activation, value);
  }

  stored(site: Site, name: string, previous: Binding['value'] | undefined): Hold {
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

  exception(site: Site, error: KediError, isFromPython: boolean): Hold {
    if (!this.breakpoints.filters.includes('exceptions')) return undefined;
    const mask = (text: string): string => maskedText(this.secrets, text, budgets.modelStringChars);
    const exception = { type: mask(error.type), message: mask(error.message), report: mask(reportOf(error)) };
    const stopAt = (place: Site): Hold => this.stop(place, { reason: 'exception', boundary: 'exception', exception });
    return isFromPython ? failedSite(site, error).then(stopAt) : stopAt(site);
  }

  modelBoundary(site: Site, boundary: ModelBoundary, call: ModelCall): Hold {
    const state = this.stateOf(site.lane.id);
    // A rejected answer's own call is still under way; any other that is must be an outer one.
    if (this.breakpoints.onlyObserves(site.lane, Number(boundary === 'model_rejected'))) return undefined;
    state.latest = { call, boundary };
    return andThen(this.breakpoints.passes(boundary, site), (passes) => {
      const place = { boundary, call: call.record.id };
      if (passes) return this.stop(site, { reason: 'breakpoint', ...place });
      return state.goal?.reason === 'pause' ? this.stop(site, { reason: 'pause', ...place }) : undefined;
    }) as Hold;
  }

  toolCall(site: Site, call: ToolCallRecord, tool?: Tool, given?: ToolArguments): Hold {
    if (!this.breakpoints.filters.includes('tool_call')) return undefined;
    const scopes = { tool_call: { name: call.name, arguments: call.arguments as Json, risk: tool?.risk, id: call.id } };
    const frame = toolSite(site, call.name, tool, given);
    return andThen(this.breakpoints.passes('tool_call', frame, scopes), (passes) =>
      passes ? this.stop(frame, { reason: 'breakpoint', boundary: 'tool_call' }, scopes) : undefined,
    ) as Hold;
  }

  callChanged(call: CallRecord): void {
    this.report({ kind: 'call', call });
  }

  laneStarted({ id, name }: Lane): void {
    this.report({ kind: 'laneStarted', lane: id, name });
  }

  laneExited({ id }: Lane): void {
    this.stateOf(id).stop?.move?.('continue');
    this.states[id] = {};
    this.report({ kind: 'laneExited', lane: id });
  }

  /** A step that outlives its job goes on in the lane that queued the job, instead of letting the program run away. */
  jobEnded(lane: Lane, origin: Site): void {
    const state = this.stateOf(lane.id);
    const parent = this.stateOf(origin.lane.id);
    this.history.endStrand(lane);
    if (state.goal?.reason === 'step' && !parent.stop) parent.goal ??= { reason: 'step', maxDepth: Infinity };
    if (state.goal?.reason === 'step') state.goal = undefined;
  }

  waitStarted(_lane: Lane, title: string): () => void {
    const id = ++this.waitCount;
    this.report({ kind: 'waitStarted', id, title });
    return () => this.report({ kind: 'waitEnded', id });
  }

  private notePassed({ scope, at }: Site): void {
    const place = `${basename(scope.activation.module.source.path)}:${at.line}`;
    this.run.note(
      `The breakpoint at ${place} was passed inside a model call; turn on "Inside tool calls" to stop there.`,
    );
  }

  private modelScopesOf(lane: number): ModelScopes {
    const { latest } = this.stateOf(lane);
    return latest ? modelScopes(latest.call, latest.boundary) : {};
  }

  private async stop(site: Site, cause: Cause, ownScopes?: ModelScopes): Promise<void> {
    const state = this.stateOf(site.lane.id);
    const modelScopes = { ...ownScopes, ...this.modelScopesOf(site.lane.id) };
    const stop = (state.stop = new StoppedLane(this, site, cause, modelScopes, state.previousLocals));
    state.goal = undefined;
    stop.returned = state.returns?.shownAt(site);
    this.run.clock.hold();
    try {
      await readPythonVariables(site);
      const maxDepth = await stop.hold();
      state.returns = maxDepth >= 0 ? new ReturnWatch(site) : undefined;
      if (maxDepth >= 0) state.goal = { reason: 'step', maxDepth };
      await this.tracer.resume(site, this.stateOf(site.lane.id).goal);
    } finally {
      Object.assign(state, { stop: undefined, previousLocals: stop.locals });
      this.run.clock.release();
    }
  }

  private stateOf(lane: number): LaneState {
    return (this.states[lane] ??= {});
  }
}
