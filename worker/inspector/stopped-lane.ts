import type { Masked } from '../../base/masked';
import type { Secrets } from '../../base/secrets';
import { type Site, stackOf } from '../interpreter/state';
import { budgets } from '../protocol/budgets';
import type { Picture } from '../protocol/contents';
import { isBackward, type Movement, type Stop } from '../protocol/messages';
import { RowMaker } from '../protocol/rows';
import type { Row, RowQuery, Snapshot } from '../protocol/snapshot';
import type { TableBody, TableQuery } from '../protocol/tables';
import { INSPECTOR_THREAD, type PyObject } from '../python';
import type { Breakpoints } from './breakpoints/breakpoints';
import { HistoryCursor, type PastStop } from './history/cursor';
import type { HistoryLog } from './history/log';
import { pythonScopesOf, readPythonVariables } from './python-frames';
import type { Reporter } from './reporter';
import { Describer } from './snapshots/describing';
import type { ModelScopes } from './snapshots/model-scopes';
import { readPicture } from './snapshots/pictures';
import { type SnapshotOptions, type TakenSnapshot, takeSnapshot } from './snapshots/snapshot';
import { depthLimit } from './stepping';
import type { Tables } from './tables/tables';
import { type Evaluation, type ExpressionQuery, PENDING } from '../protocol/evaluation';
import { evaluateAt } from './evaluation/evaluate';
import { evaluationOf } from './evaluation/results';

export const VALUE_GONE = 'That value is gone, because its lane has moved on.';

export type StopCause = Omit<Stop, 'lane' | 'snapshot'>;

export interface StopHost extends Pick<Reporter, 'report' | 'say'> {
  readonly secrets: Secrets;
  readonly history: HistoryLog;
  readonly breakpoints: Breakpoints;
}

/** A lane while it is held: what it shows, in the present or the past, until a movement lets it go on. */
export class StoppedLane {
  /** Set while the lane waits for the user, and not while a view is being made. */
  move: ((movement: Movement) => void) | undefined;
  private maker: RowMaker<PyObject>;
  private readonly cursor: HistoryCursor;
  private tables?: Tables;
  private shown?: { site: Site; options: SnapshotOptions; taken: TakenSnapshot };
  /** Changes run one at a time, and the lane moves only when they are over. */
  private changing: Promise<unknown> = Promise.resolve();
  private cancelling: AbortController | undefined;
  /** The calls whose captures have been settled since the view was taken. */
  private readonly settledCalls = new Set<number>();

  constructor(
    private readonly host: StopHost,
    readonly site: Site,
    readonly cause: StopCause,
    /** What the view of the present shows beside the stack. */
    private readonly present: Pick<SnapshotOptions, 'modelScopes' | 'previousLocals' | 'returned'>,
  ) {
    const isBeforeStatement = cause.boundary === 'statement';
    // A line of Python joins the history only by a stop, since it would cost a trip to hear of each.
    if (isBeforeStatement && site.scope.activation.isPython) host.history.statement(site);
    const { history } = host;
    this.cursor = new HistoryCursor(history.reader, site.scope.modules, host.breakpoints, site.lane, {
      job: history.jobOf(site.lane),
      // At a statement's own stop, its event is the present. At any other, that statement has begun, and is past.
      end: (isBeforeStatement ? history.momentOf(site) : undefined) ?? history.reader.end,
      depth: site.scope.activation.depth,
    });
    this.maker = new RowMaker(host.secrets);
  }

  /** Of the view on show. Before the first view, those of the lane's previous stop. */
  get locals(): Row[] | undefined {
    return this.shown?.taken.locals ?? this.present.previousLocals;
  }

  /** Resolves when the lane may run again, with the depth of the deepest statement that should stop it. */
  async hold(): Promise<number> {
    const { cursor, site, cause } = this;
    await readPythonVariables(site);
    for (const scope of pythonScopesOf(site))
      for (const name of scope.variables.keys())
        this.host.history.seen(site, scope, name, cause.boundary === 'statement');
    for (let view: StopCause & { site: Site } = { ...cause, site }; ;) {
      const movement = await this.show(view);
      this.closeTables();
      await this.changing;
      const maxDepth = depthLimit(movement, cursor.depth);
      const goesBack = isBackward(movement);
      if (!goesBack && !cursor.isInPast) return maxDepth;

      const wasInPast = cursor.isInPast;
      const pastStop = await (goesBack ? cursor.back(movement) : cursor.forward(movement));
      if (goesBack) this.explain(pastStop, wasInPast);
      if (pastStop) view = { ...pastStop, boundary: 'statement' };
      // Only a plain statement is passed on the way back: an error or a model's boundary is seen again.
      else if (goesBack || cause.boundary !== 'statement') view = { ...cause, site };
      else {
        const { path } = site.scope.activation.module.source;
        const breakpointIds = await this.host.breakpoints.hitWithoutCounting(path, site.at.line, () => site, false);
        if (!breakpointIds && cursor.depth > maxDepth) return maxDepth;
        view = { site, boundary: 'statement', reason: breakpointIds ? 'breakpoint' : 'step', breakpointIds };
      }
    }
  }

  /** Runs `apply` on the view of the present, and then takes that view again. */
  change<Outcome>(
    apply: (
      view: TakenSnapshot & { maker: RowMaker<PyObject>; modelScopes: ModelScopes; signal: AbortSignal },
    ) => Promise<Outcome>,
    modelScopes: () => ModelScopes,
  ): Promise<Outcome & { snapshot: Snapshot }> {
    const { signal } = (this.cancelling ??= new AbortController());
    const changed = this.changing.then(async () => {
      const { shown, present } = this;
      if (!shown || this.cursor.isInPast) throw new Error('The past is read-only.');
      const outcome = await apply({
        ...shown.taken,
        maker: this.maker,
        modelScopes: present.modelScopes,
        signal,
      }).finally(() => this.closeTables());
      present.modelScopes = { ...present.modelScopes, ...modelScopes() };
      shown.taken = await takeSnapshot(this.site, this.maker, { ...shown.options, modelScopes: present.modelScopes });
      return { ...outcome, snapshot: shown.taken.snapshot };
    });
    this.changing = changed.catch(() => undefined);
    return changed;
  }

  /** The lane moves only when this is over, so that the value is one of this stop. */
  evaluate({ source, frame, isTopLevel, data }: ExpressionQuery): Promise<Evaluation> {
    const { shown, maker } = this;
    const place = shown && stackOf(shown.site)[frame];
    if (!place) throw new Error(VALUE_GONE);
    const { lane } = this.site;
    const scope = isTopLevel ? (place.scope.chain().at(-1) ?? place.scope) : place.scope;
    const isPast = shown.options.past !== undefined;
    const modelScopes = { ...(frame === 0 && !isPast && this.present.modelScopes), data } as ModelScopes;
    const evaluation = evaluateAt({ lane, scope, at: place.at }, source, {
      secrets: maker.secrets,
      modelScopes,
      isPast,
    }).then((outcome) => evaluationOf(outcome, lane.bridge, maker));
    this.changing = Promise.allSettled([this.changing, evaluation]).then(() => undefined);
    return evaluation;
  }

  /** A capture of this call is no longer pending. */
  noteSettled(callId: number): void {
    if (this.settledCalls.add(callId).size === 1) this.showSettled();
  }

  cancelChanges(): void {
    this.cancelling?.abort(new Error('The line was cancelled.'));
    this.cancelling = undefined;
  }

  /** What the snapshot left out can be read for as long as the lane stays here. */
  async readRows(reference: number, query: RowQuery): Promise<Row[]> {
    const { maker } = this;
    const cut = maker.cuts.get(reference);
    if (!cut) throw new Error(VALUE_GONE);
    const describer = new Describer(this.site.lane.bridge, maker.secrets.cutMargin);
    const children = await describer.describeChildren(cut.container, query);
    await describer.complete();
    return maker.pageOf(cut, children);
  }

  async readTable(frame: number, expression: string, query: TableQuery): Promise<TableBody> {
    const { Tables } = await import('./tables/tables');
    if (!this.shown || !this.move) throw new Error(VALUE_GONE);
    const { site, options } = this.shown;
    this.tables ??= new Tables(site, this.host.secrets, options.modelScopes, options.past !== undefined);
    return this.tables.read(frame, expression, query);
  }

  /** Before the values can change. */
  private closeTables(): void {
    this.tables?.close();
    this.tables = undefined;
  }

  async readText(reference: number): Promise<Masked> {
    const whole = this.maker.texts[reference - 1] ?? '';
    const python = this.site.lane.bridge;
    const text = typeof whole === 'string' ? whole : await python.ask(INSPECTOR_THREAD, 'textForm', whole);
    return this.host.secrets.maskUpTo(text, budgets.wholeTextChars);
  }

  async readPicture(reference: number): Promise<Picture> {
    const bytes = this.maker.pictures[reference - 1];
    if (!bytes) throw new Error(VALUE_GONE);
    return readPicture(this.site.lane.bridge, bytes, this.host.secrets);
  }

  private async show({ site, ...cause }: StopCause & { site: Site }): Promise<Movement> {
    const { past } = cause;
    const options = { ...(past ? { modelScopes: {}, past } : this.present), previousLocals: this.locals };
    this.maker = new RowMaker(this.host.secrets);
    this.settledCalls.clear();
    this.shown = { site, options, taken: await takeSnapshot(site, this.maker, options) };
    const { snapshot } = this.shown.taken;
    // A cancelled subagent must not stay stopped.
    if (site.lane.signal?.aborted) return 'continue';
    return new Promise((resolve) => {
      this.move = (movement) => {
        this.move = undefined;
        resolve(movement);
      };
      this.host.report({ kind: 'stopped', stop: { ...cause, lane: site.lane.id, snapshot } });
      if (this.settledCalls.size > 0) this.showSettled();
    });
  }

  /** One new snapshot serves all the answers that come while the previous one is taken. */
  private showSettled(): void {
    const { settledCalls: calls } = this;
    const awaits = ({ value, call, children }: Row): boolean =>
      value === PENDING ? calls.has(call ?? 0) : children?.some(awaits) === true;
    const refresh = async (): Promise<void> => {
      const { shown, move } = this;
      if (!shown || !move) return;
      const isAwaited = !shown.options.past && shown.taken.snapshot.rows.some((rows) => rows.some(awaits));
      calls.clear();
      if (!isAwaited) return;
      shown.taken = await takeSnapshot(this.site, this.maker, {
        ...shown.options,
        modelScopes: this.present.modelScopes,
      });
      if (this.move) this.host.report({ kind: 'settled', lane: this.site.lane.id, snapshot: shown.taken.snapshot });
    };
    // If Python has died, the end of the run says so.
    this.changing = this.changing.then(refresh).catch(() => undefined);
  }

  private explain(pastStop: PastStop | undefined, wasInPast: boolean): void {
    const { host } = this;
    if (!host.history.isOn) return host.say('There is no past to show, because "history" is false in the launch.');
    if (pastStop && !wasInPast) host.say('Showing the past, which is read-only. Step forward or continue to return.');
    if (pastStop?.past?.isStart === false) return;
    const isWhole = host.history.reader.first === 0;
    host.say(`This is the start of the lane's history${isWhole ? '' : '; earlier statements are no longer kept'}.`);
  }
}
