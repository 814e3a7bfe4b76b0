import type { Lane, Modules, Site } from '../../interpreter/state';
import type { EventId, StatementEvent } from '../../protocol/history/events';
import type { History } from '../../protocol/history/history';
import type { Movement, Stop } from '../../protocol/messages';
import type { Breakpoints } from '../breakpoints/breakpoints';
import { depthLimit } from '../stepping';
import { siteAt } from './past';

/** Where a movement within the history ends. */
export type PastStop = Pick<Stop, 'reason' | 'breakpointIds' | 'past'> & { site: Site };

/** Where a lane really stands. */
export interface Present {
  job: EventId;
  /** Its past is what came before this event. */
  end: EventId;
  depth: number;
}

/** A stopped lane's position in its history. Moving it runs nothing. */
export class HistoryCursor {
  /** The statement on show; undefined in the present. */
  private moment: StatementEvent | undefined;
  private statementsBack = 0;

  constructor(
    private readonly history: History,
    private readonly modules: Pick<Modules, 'get'>,
    private readonly breakpoints: Breakpoints,
    private readonly lane: Lane,
    private readonly present: Present,
  ) {}

  get isInPast(): boolean {
    return this.moment !== undefined;
  }

  get depth(): number {
    return this.moment?.scope.frame.depth ?? this.present.depth;
  }

  /** Stays at the earliest moment when nothing ends the movement before it. Undefined if there is no past at all. */
  async back(movement: Movement): Promise<PastStop | undefined> {
    const pastStop = await this.walk(-1, depthLimit(movement, this.depth));
    return pastStop ?? (this.moment && this.stopAt(this.moment, 'step'));
  }

  /** Undefined when the movement reaches the present. */
  async forward(movement: Movement): Promise<PastStop | undefined> {
    const pastStop = await this.walk(1, depthLimit(movement, this.depth));
    if (!pastStop) [this.moment, this.statementsBack] = [undefined, 0];
    return pastStop;
  }

  private async walk(direction: 1 | -1, maxDepth: number): Promise<PastStop | undefined> {
    for (const moment of this.statementsBeyond(this.moment?.id ?? this.present.end, direction)) {
      this.moment = moment;
      this.statementsBack -= direction;
      const { path, depth } = moment.scope.frame;
      const site = (): Site => siteAt(this.history, moment, this.lane, this.modules, true);
      const breakpointIds = await this.breakpoints.hitWithoutCounting(path, moment.line, site, true);
      if (breakpointIds) return { ...this.stopAt(moment, 'breakpoint'), breakpointIds };
      if (depth <= maxDepth) return this.stopAt(moment, 'step');
    }
    return undefined;
  }

  private stopAt(moment: StatementEvent, reason: Stop['reason']): PastStop {
    const isStart = this.statementsBeyond(moment.id, -1).next().done === true;
    const site = siteAt(this.history, moment, this.lane, this.modules);
    return { site, reason, past: { statementsBack: this.statementsBack, isStart } };
  }

  private *statementsBeyond(id: EventId, direction: 1 | -1): Generator<StatementEvent, void> {
    const { job, end } = this.present;
    for (const event of this.history.walk(id + direction, direction)) {
      if (event.id >= end || event.id < job) return;
      if (event.kind === 'statement' && event.lane === this.lane.id && event.job === job) yield event;
    }
  }
}
