import type { Secrets } from '../../base/secrets';
import type { Site } from '../interpreter/state';
import { type Evaluation, type ExpressionQuery, PENDING } from '../protocol/evaluation';
import type { HistoryEvent } from '../protocol/history/events';
import { isBackward, type Movement, type Stop } from '../protocol/messages';
import type { Destination } from '../protocol/moments';
import type { RowMaker } from '../protocol/rows';
import type { Row, Snapshot } from '../protocol/snapshot';
import type { PyObject } from '../python';
import type { Breakpoints } from './breakpoints/breakpoints';
import { HistoryCursor } from './history/cursor';
import type { HistoryLog } from './history/log';
import { siteAt } from './history/past';
import { PastBreakpoints, type PastStop } from './history/past-breakpoints';
import { pythonScopesOf, readPythonVariables } from './python-frames';
import type { Reporter } from './reporter';
import type { ModelScopes } from './snapshots/model-scopes';
import type { SnapshotOptions, TakenSnapshot } from './snapshots/snapshot';
import { depthLimit } from './stepping';
import { VALUE_GONE, View } from './view';

export { VALUE_GONE };

const NO_HISTORY = 'There is no past to show, because "history" is false in the launch.';

/** A movement, or where to go: to an event, or with none to the present. */
type Move = Movement | { to: HistoryEvent | undefined };

export type StopCause = Omit<Stop, 'lane' | 'snapshot'>;

export interface StopHost extends Pick<Reporter, 'report' | 'say'> {
  readonly secrets: Secrets;
  readonly history: HistoryLog;
  readonly breakpoints: Breakpoints;
}

/** A lane while it is held: what it shows, in the present or the past, until a movement lets it go on. */
export class StoppedLane {
  /** Set while the lane waits for the user, and not while a view is being made. */
  move: ((move: Move) => void) | undefined;
  private readonly cursor: HistoryCursor;
  private shown?: View;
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
    const { reader } = history;
    const breakpoints = new PastBreakpoints(reader, host.breakpoints, host, (event) => this.siteAt(event, true));
    this.cursor = new HistoryCursor(reader, breakpoints, {
      lane: site.lane.id,
      job: history.jobOf(site.lane),
      // At a statement's own stop, its event is the present. At any other, that statement has begun, and is past.
      end: (isBeforeStatement ? history.momentOf(site) : undefined) ?? reader.end,
      depth: site.scope.activation.depth,
      assigning: cause.boundary === 'assignment' ? history.momentOf(site) : undefined,
    });
  }

  get view(): View {
    if (!this.shown) throw new Error(VALUE_GONE);
    return this.shown;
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
    for (let next: StopCause | PastStop = cause; ;) {
      const movement = await this.show(next);
      this.view.close();
      await this.changing;
      const { isInPast: wasInPast, isElsewhere } = cursor;
      if (typeof movement !== 'string') {
        next =
          cursor.goTo(movement.to) ??
          (cause.boundary === 'statement' ? { reason: 'goto', boundary: 'statement' } : cause);
        if (cursor.isInPast && !wasInPast) this.explain(wasInPast);
        continue;
      }
      const maxDepth = depthLimit(movement, cursor.depth);
      const goesBack = isBackward(movement);
      if (!goesBack && !wasInPast) return maxDepth;

      const pastStop = await (goesBack ? cursor.back(movement) : cursor.forward(movement));
      if (goesBack) this.explain(wasInPast);
      if (pastStop) next = pastStop;
      // Only a plain statement is passed on the way back: an error or a model's boundary is seen again.
      else if (goesBack || isElsewhere || cause.boundary !== 'statement') next = cause;
      else {
        const { path } = site.scope.activation.module.source;
        const breakpointIds = await this.host.breakpoints.hitWithoutCounting(path, site.at.line, () => site, false);
        if (!breakpointIds && cursor.depth > maxDepth) return maxDepth;
        next = { boundary: 'statement', reason: breakpointIds ? 'breakpoint' : 'step', breakpointIds };
      }
    }
  }

  /** Throws if it cannot go there. */
  find(destination: Destination): HistoryEvent | undefined {
    if (!this.host.history.isOn) throw new Error(NO_HISTORY);
    return this.cursor.find(destination);
  }

  /** If other lanes have pushed the moment out of the history since it was found, the present shows. */
  goTo(destination: Destination): void {
    let to: HistoryEvent | undefined;
    try {
      to = this.find(destination);
    } catch (error) {
      this.host.say((error as Error).message);
    }
    this.move?.({ to });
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
        maker: shown.maker,
        modelScopes: present.modelScopes,
        signal,
      }).finally(() => shown.closeTables());
      present.modelScopes = { ...present.modelScopes, ...modelScopes() };
      await shown.takeAgain(present.modelScopes);
      return { ...outcome, snapshot: shown.taken.snapshot };
    });
    this.changing = changed.catch(() => undefined);
    return changed;
  }

  /** The lane moves only when this is over, so that the value is one of this stop. */
  evaluate(query: ExpressionQuery): Promise<Evaluation> {
    const evaluation = this.view.evaluate(query);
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

  private siteAt(event: HistoryEvent, withAnswers = false): Site {
    return siteAt(this.host.history.reader, event, this.site.lane, this.site.scope.modules, withAnswers);
  }

  private async show(next: StopCause | PastStop): Promise<Move> {
    const { site, locals: previousLocals } = this;
    const { secrets } = this.host;
    const past = this.cursor.position;
    const cause = 'event' in next ? { ...next.cause, past } : next;
    this.settledCalls.clear();
    this.shown = await ('event' in next
      ? View.of(
          this.siteAt(next.event),
          secrets,
          { modelScopes: next.scopes ?? {}, past, previousLocals },
          next.event.id,
        )
      : View.of(site, secrets, { ...this.present, previousLocals }));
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
      const isAwaited = !shown.isPast && shown.taken.snapshot.rows.some((rows) => rows.some(awaits));
      calls.clear();
      if (!isAwaited) return;
      await shown.takeAgain(this.present.modelScopes);
      if (this.move) this.host.report({ kind: 'settled', lane: this.site.lane.id, snapshot: shown.taken.snapshot });
    };
    // If Python has died, the end of the run says so.
    this.changing = this.changing.then(refresh).catch(() => undefined);
  }

  private explain(wasInPast: boolean): void {
    const { host } = this;
    const past = this.cursor.position;
    if (!host.history.isOn) return host.say(NO_HISTORY);
    if (past && !wasInPast) host.say('Showing the past, which is read-only. Step forward or continue to return.');
    if (past?.isStart === false) return;
    const isWhole = host.history.reader.first === 0;
    host.say(`This is the start of the lane's history${isWhole ? '' : '; earlier statements are no longer kept'}.`);
  }
}
