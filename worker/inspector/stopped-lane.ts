import type { Secrets } from '../../base/secrets';
import type { Site } from '../interpreter/state/lane';
import type { Stop } from '../protocol/messages';
import { isBackward, type Movement } from '../protocol/movements';
import { maskedText } from '../protocol/shown-text';
import type { Row, RowQuery, Snapshot } from '../protocol/snapshot';
import { INSPECTOR_THREAD } from '../python/bridge';
import type { Breakpoints } from './breakpoints/breakpoints';
import { budgets } from './budgets';
import { type Arrival, Journey } from './history/journey';
import type { HistoryLog } from './history/log';
import type { Reporter } from './reporter';
import type { ModelScopes } from './snapshots/model-scopes';
import type { RowMaker } from './snapshots/rows';
import { type SnapshotOptions, type TakenSnapshot, takeSnapshot } from './snapshots/snapshot';
import { readRows } from './snapshots/unread';
import { depthLimit } from './stepping';

export type Cause = Omit<Stop, 'lane' | 'snapshot'>;

export interface StopHost extends Pick<Reporter, 'report' | 'say'> {
  readonly secrets: Secrets;
  readonly history: HistoryLog;
  readonly breakpoints: Breakpoints;
}

/** A lane while it is held: what it shows, in the present or the past, until a movement lets it go on. */
export class StoppedLane {
  /** Set while the user has the lane, and not while a view is being made. */
  move: ((movement: Movement) => void) | undefined;
  /** Of the view on show. A change takes it again, and the client still holds rows of the earlier takes. */
  private makers: RowMaker[] = [];
  private readonly journey: Journey;
  private shown?: { options: SnapshotOptions; taken: TakenSnapshot };
  /** Changes take turns, and the lane moves only when they are over. */
  private changing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: StopHost,
    readonly site: Site,
    readonly cause: Cause,
    /** What the view of the present shows beside the stack. */
    private readonly present: Pick<SnapshotOptions, 'modelScopes' | 'previousLocals' | 'returned'>,
  ) {
    this.journey = new Journey(
      host.history,
      host.breakpoints,
      site,
      cause.boundary === 'statement' && !site.scope.activation.isPython,
    );
  }

  /** Of the view on show. Before the first view, those of the lane's previous stop. */
  get locals(): Row[] | undefined {
    return this.shown?.taken.locals ?? this.present.previousLocals;
  }

  /** Resolves when the lane may run again, with the depth of the deepest statement that should stop it. */
  async hold(): Promise<number> {
    const { journey, site, cause } = this;
    for (let view: Cause & { site: Site } = { ...cause, site }; ;) {
      const movement = await this.show(view);
      await this.changing;
      const maxDepth = depthLimit(movement, journey.depth);
      const goesBack = isBackward(movement);
      if (!goesBack && !journey.isInPast) return maxDepth;

      const wasInPast = journey.isInPast;
      const arrival = await (goesBack ? journey.back(movement) : journey.forward(movement));
      if (goesBack) this.explain(arrival, wasInPast);
      if (arrival) view = { ...arrival, boundary: 'statement' };
      // Only a plain statement is passed on the way back: an error or a model's boundary is seen again.
      else if (goesBack || cause.boundary !== 'statement') view = { ...cause, site };
      else {
        const { path } = site.scope.activation.module.source;
        const breakpointIds = await this.host.breakpoints.heldAt(path, site.at.line, () => site);
        if (!breakpointIds && journey.depth > maxDepth) return maxDepth;
        view = { site, boundary: 'statement', reason: breakpointIds ? 'breakpoint' : 'step', breakpointIds };
      }
    }
  }

  /** Runs `apply` on the view of the present, and then takes that view again. */
  change<Outcome>(
    apply: (taken: TakenSnapshot) => Promise<Outcome>,
    modelScopes: () => ModelScopes,
  ): Promise<Outcome & { snapshot: Snapshot }> {
    const changed = this.changing.then(async () => {
      const { shown, present } = this;
      if (!shown || this.journey.isInPast) throw new Error('The past is read-only.');
      const outcome = await apply(shown.taken);
      present.modelScopes = { ...present.modelScopes, ...modelScopes() };
      const options = { ...shown.options, modelScopes: present.modelScopes, texts: shown.taken.maker.texts };
      shown.taken = await takeSnapshot(this.site, this.host.secrets, options);
      this.makers.push(shown.taken.maker);
      return { ...outcome, snapshot: shown.taken.snapshot };
    });
    this.changing = changed.catch(() => undefined);
    return changed;
  }

  readRows(reference: number, query: RowQuery): Promise<Row[]> {
    const python = this.site.lane.bridge;
    return readRows({ python, secrets: this.host.secrets, makers: this.makers }, reference, query);
  }

  async readText(reference: number): Promise<string> {
    const whole = this.shown?.taken.maker.texts[reference - 1] ?? '';
    const python = this.site.lane.bridge;
    const text = typeof whole === 'string' ? whole : await python.ask(INSPECTOR_THREAD, 'textForm', whole);
    return maskedText(this.host.secrets, text, budgets.wholeTextChars);
  }

  private async show({ site, ...cause }: Cause & { site: Site }): Promise<Movement> {
    const { past } = cause;
    const options = { ...(past ? { modelScopes: {}, past } : this.present), previousLocals: this.locals };
    this.shown = { options, taken: await takeSnapshot(site, this.host.secrets, options) };
    const { snapshot, maker } = this.shown.taken;
    this.makers = [maker];
    // A cancelled subagent leaves no stopped lane behind.
    if (site.lane.signal?.aborted) return 'continue';
    return new Promise((resolve) => {
      this.move = (movement) => {
        this.move = undefined;
        resolve(movement);
      };
      this.host.report({ kind: 'stopped', stop: { ...cause, lane: site.lane.id, snapshot } });
    });
  }

  private explain(arrival: Arrival | undefined, wasInPast: boolean): void {
    const { host } = this;
    if (!host.history.isOn) return host.say('There is no past to show, because "history" is false in the launch.');
    if (arrival && !wasInPast) host.say('Showing the past, which is read-only. Step forward or continue to return.');
    if (arrival?.past?.isStart === false) return;
    const isWhole = host.history.first === 0;
    host.say(`This is the start of the lane's history${isWhole ? '' : '; earlier statements are no longer kept'}.`);
  }
}
