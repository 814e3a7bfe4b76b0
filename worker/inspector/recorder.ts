import type { Secrets } from '../../base/secrets';
import type { KediError } from '../errors';
import { tracebackOf } from '../interpreter/core/failures';
import { openPythonFile } from '../interpreter/features/modules/python-files';
import { programOptions } from '../interpreter/program';
import type { Run, RunListener } from '../interpreter/run';
import {
  type Activation,
  type Binding,
  type Failed,
  isRoot,
  type Lane,
  type Place,
  type Scope,
  type Site,
  type Suspension,
} from '../interpreter/state';
import { recordedParts, type RequestParts } from '../models/sampling/last-request';
import { budgets, descriptionBudget, fullCopyBudget } from '../protocol/budgets';
import type { CallRecord } from '../protocol/calls';
import type { EventId } from '../protocol/history/events';
import type { WorkerEvent } from '../protocol/messages';
import type { PythonPlace, Value } from '../python';
import { logVariables } from './history/endings';
import { HistoryLog } from './history/log';
import { failedSite, type FileOpener } from './python-frames';
import { Origins } from './provenance/origins';
import { Reporter } from './reporter';

/** The part of a listener that keeps the history. It is all that a plain run with a trace has. */
export class Recorder extends Reporter implements RunListener, FileOpener {
  readonly history: HistoryLog;
  /** Absent if the history is off. */
  readonly reads: Origins | undefined;
  private errorCount = 0;

  constructor(
    protected readonly run: Run,
    readonly secrets: Secrets,
    report: (event: WorkerEvent) => void,
  ) {
    super(report);
    const { debug, trace } = run.request;
    this.history = new HistoryLog(debug?.history === true || Boolean(trace), secrets);
    this.reads = this.history.isOn ? new Origins(this.history, new Map(programOptions(run.request.args))) : undefined;
    if (this.history.isOn) run.python.keepHistory(descriptionBudget(secrets.cutMargin));
  }

  statement(site: Site): Suspension {
    if (!site.lane.isAside) this.history.statement(site);
    return undefined;
  }

  declared(scope: Scope, name: string, binding: Binding, replaced: Binding | undefined): void {
    this.reads?.declared(scope, name, binding, replaced);
  }

  changed(site: Site, binding: Binding, isInPlace = false): void {
    this.reads?.changed(site, binding, isInPlace);
  }

  returned(lane: Lane, activation: Activation, value: Value): void {
    this.reads?.returned(lane, activation, value);
  }

  fragmentStarted(): void {
    this.history.fragmentStarted();
  }

  jobEnded(lane: Lane, _origin: Site): void {
    this.history.endJob(lane);
  }

  callMade(place: Place, record: CallRecord): void {
    this.reads?.callMade(place, record);
  }

  callAsking(record: CallRecord, parts: RequestParts): void {
    record.request = recordedParts(parts);
    // A call's first request is mostly whole in its record.
    if (this.run.request.debug && (record.attempts.length > 0 || record.request?.omits.length))
      this.report({ kind: 'request', call: record.id, rest: JSON.stringify(parts) });
  }

  override callChanged(record: CallRecord): void {
    this.reads?.calls.changed(record);
    super.callChanged(record);
  }

  exception(site: Site, error: KediError, isFromPython: boolean, failed?: Failed): Suspension {
    const stop = this.stopForError(error, failed);
    if (!stop && !this.history.isOn) return undefined;
    const reach = async (place: Site): Promise<void> => {
      await this.logError(place, error, tracebackOf(error));
      // At the root, no code of the user's had a part in it.
      if (!isRoot(place)) await stop?.(place);
    };
    if (!isFromPython) return reach(site);
    return this.run.python.inspect(() =>
      failedSite(site, error.exception, this, error.syntax).then(reach),
    ) as Suspension;
  }

  /** Marks the main lane's last place, with its last values. */
  async logEnd(): Promise<EventId | undefined> {
    const { site } = this.run.lanes.main;
    if (!site || !this.history.isOn) return undefined;
    await this.logVariables(site, true);
    return this.history.mark(site, 'end', null);
  }

  openFiles(places: PythonPlace[]): Promise<unknown> {
    const unknown = new Set(places.map(({ path }) => path).filter((path) => !this.run.modules.get(path)));
    return Promise.all([...unknown].map((path) => openPythonFile(this.run.loader, path)));
  }

  stored(..._: Parameters<RunListener['stored']>): Suspension {
    return undefined;
  }

  modelBoundary(...[site, , call]: Parameters<RunListener['modelBoundary']>): Suspension {
    this.reads?.calls.started(site.scope.activation, call.record);
    return undefined;
  }

  toolCall(..._: Parameters<RunListener['toolCall']>): Suspension {
    return undefined;
  }

  threadReturned(_lane: Lane): void {
    // Only a step has a use for it.
  }

  /** What holds the lane at the place of this error, if anything does. */
  protected stopForError(_error: KediError, _failed?: Failed): ((place: Site) => Suspension) | undefined {
    return undefined;
  }

  protected async logError(
    site: Site,
    { type, message, call }: Pick<KediError, 'type' | 'message' | 'call'>,
    traceback: string,
  ): Promise<void> {
    if (!this.history.isOn) return;
    await this.logVariables(site, ++this.errorCount <= budgets.fullyCopiedErrors);
    const moment = this.history.mark(site, 'error', { type, message, call });
    this.report({
      kind: 'entry',
      entry: { kind: 'error', moment, lane: site.lane.id, type, message, traceback, call },
    });
  }

  /** A live stop reads the objects themselves, so only a trace is worth full copies. */
  private logVariables(site: Site, isFull: boolean): Promise<void> {
    const budget = isFull && this.run.request.trace ? fullCopyBudget(this.secrets.cutMargin) : undefined;
    return logVariables(this.history, site, budget);
  }
}
