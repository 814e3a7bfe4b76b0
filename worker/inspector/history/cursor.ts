import type { Site } from '../../interpreter/state';
import type { Movement, Stop } from '../../protocol/messages';
import type { Breakpoints } from '../breakpoints/breakpoints';
import { depthLimit } from '../stepping';
import type { HistoryLog, Moment } from './log';
import { siteAt } from './past';

/** Where a movement within the history ends. */
export type PastStop = Pick<Stop, 'reason' | 'breakpointIds' | 'past'> & { site: Site };

/** A stopped lane's position in its history. Moving it runs nothing. */
export class HistoryCursor {
  /** The moment on show; undefined in the present. */
  private moment: Moment | undefined;
  private statementsBack = 0;
  /** Kept, since other lanes may push a moment out of the log while it is on show, and its values with it. */
  private rebuilt: { moment: Moment; site: Site } | undefined;
  private readonly job: number;
  /** The present comes before the moment of this number. */
  readonly end: number;

  /** At a statement's own stop, its moment is the present. At any other, that statement has begun, and is past. */
  constructor(
    private readonly log: HistoryLog,
    private readonly breakpoints: Breakpoints,
    private readonly present: Site,
    isBeforeStatement: boolean,
  ) {
    this.job = log.jobOf(present.lane);
    this.end = isBeforeStatement ? (this.neighbour(log.next, -1, log.next)?.number ?? 0) : log.next;
  }

  get isInPast(): boolean {
    return this.moment !== undefined;
  }

  get depth(): number {
    return this.moment?.pastScope.frame.depth ?? this.present.scope.activation.depth;
  }

  /** Stays at the earliest moment when nothing ends the movement before it. Undefined if there is no past at all. */
  async back(movement: Movement): Promise<PastStop | undefined> {
    const pastStop = await this.walk(-1, depthLimit(movement, this.depth));
    return pastStop ?? (this.moment && this.stopAt(this.moment, 'step', true));
  }

  /** Undefined when the movement reaches the present. */
  async forward(movement: Movement): Promise<PastStop | undefined> {
    const pastStop = await this.walk(1, depthLimit(movement, this.depth));
    if (!pastStop) [this.moment, this.statementsBack] = [undefined, 0];
    return pastStop;
  }

  private async walk(direction: 1 | -1, maxDepth: number): Promise<PastStop | undefined> {
    for (let moment; (moment = this.neighbour(this.moment?.number ?? this.end, direction, this.end));) {
      this.moment = moment;
      this.statementsBack -= direction;
      const here = moment;
      const { path } = moment.pastScope.frame.module.source;
      const site = (): Site => siteAt(here, this.log.versions, this.present.lane, true);
      const breakpointIds = await this.breakpoints.hitWithoutCounting(path, moment.at.line, site, true);
      if (breakpointIds) return { ...this.stopAt(moment, 'breakpoint'), breakpointIds };
      if (moment.pastScope.frame.depth <= maxDepth) return this.stopAt(moment, 'step');
    }
    return undefined;
  }

  private stopAt(moment: Moment, reason: Stop['reason'], isBlocked = false): PastStop {
    const isStart = isBlocked || !this.neighbour(moment.number, -1, this.end);
    return { site: this.siteOf(moment), reason, past: { statementsBack: this.statementsBack, isStart } };
  }

  private siteOf(moment: Moment): Site {
    if (this.rebuilt?.moment !== moment)
      this.rebuilt = { moment, site: siteAt(moment, this.log.versions, this.present.lane) };
    return this.rebuilt.site;
  }

  private neighbour(number: number, direction: 1 | -1, end: number): Moment | undefined {
    const from = direction > 0 ? Math.max(number + 1, this.log.first) : number - 1;
    for (let at = from, moment; at < end && (moment = this.log.moment(at)); at += direction) {
      if (moment.job === this.job) return moment;
    }
    return undefined;
  }
}
