import type { EventId, HistoryEvent } from '../../protocol/history/events';
import type { History } from '../../protocol/history/history';
import type { Movement, Stop } from '../../protocol/messages';
import { type Destination, MOMENT_GONE } from '../../protocol/moments';
import { depthLimit } from '../stepping';
import { type PastBreakpoints, type PastStop, plainStop } from './past-breakpoints';

/** Where a lane really stands. */
export interface Present {
  lane: number;
  job: EventId;
  /** Its past is what came before this event. */
  end: EventId;
  depth: number;
  /** At a data breakpoint: the statement whose assignment is the present. */
  assigning?: EventId;
}

/** A stopped lane's position in the history: in its own past, or wherever it was sent. Moving it runs nothing. */
export class HistoryCursor {
  /** The event on show; undefined in the present. */
  private moment: HistoryEvent | undefined;
  /** The statements of its job from there on. */
  private statementsAhead = 0;

  constructor(
    private readonly history: History,
    private readonly breakpoints: PastBreakpoints,
    private readonly present: Present,
  ) {}

  get isInPast(): boolean {
    return this.moment !== undefined;
  }

  /** It shows another job than the lane's own. */
  get isElsewhere(): boolean {
    const { moment, present } = this;
    return moment !== undefined && (moment.lane !== present.lane || moment.job !== present.job);
  }

  get depth(): number {
    return this.moment?.scope.frame.depth ?? this.present.depth;
  }

  get position(): Stop['past'] {
    const { moment } = this;
    if (!moment) return undefined;
    const statementsBack = this.statementsAhead + Number(moment.kind !== 'statement');
    for (const { kind } of this.eventsBeyond(moment.id, -1))
      if (kind === 'statement') return { statementsBack, isStart: false };
    return { statementsBack, isStart: true };
  }

  /** Stays at the earliest statement when nothing ends the movement before it. Undefined if there is no past at all. */
  async back(movement: Movement): Promise<PastStop | undefined> {
    const pastStop = await this.walk(-1, depthLimit(movement, this.depth));
    return pastStop ?? (this.moment && plainStop(this.moment, 'step'));
  }

  /** Undefined when the movement reaches the present. */
  async forward(movement: Movement): Promise<PastStop | undefined> {
    return (await this.walk(1, depthLimit(movement, this.depth))) ?? this.goTo(undefined);
  }

  /** Undefined for the present. Throws if the history does not hold it. */
  find({ moment, edge }: Destination): HistoryEvent | undefined {
    const { history, present } = this;
    if (edge === 'end') return undefined;
    let event = moment === undefined ? undefined : history.event(moment);
    if (edge) for (event of history.walk(0, 1)) if (event.kind === 'statement') break;
    if (!event) throw new Error(MOMENT_GONE);
    return event.id === present.end && event.lane === present.lane && event.kind === 'statement' ? undefined : event;
  }

  goTo(event: HistoryEvent | undefined): PastStop | undefined {
    this.moment = event;
    this.statementsAhead = 0;
    if (!event) return undefined;
    for (const { kind } of this.eventsBeyond(event.id - 1, 1)) this.statementsAhead += Number(kind === 'statement');
    return plainStop(event, 'goto');
  }

  private async walk(direction: 1 | -1, maxDepth: number): Promise<PastStop | undefined> {
    for (const event of this.eventsBeyond(this.moment?.id ?? this.present.end, direction)) {
      const isStatement = event.kind === 'statement';
      if (isStatement) this.moveTo(event, direction);
      else if (event.statement === this.present.assigning) continue;
      const found = this.breakpoints.stopAt(event);
      const stop = found instanceof Promise ? await found : found;
      if (stop && !isStatement) this.moveTo(event, direction);
      if (stop) return stop;
      if (isStatement && event.scope.frame.depth <= maxDepth) return plainStop(event, 'step');
    }
    return undefined;
  }

  /** No statement of the job lies between. */
  private moveTo(event: HistoryEvent, direction: 1 | -1): void {
    if ((direction > 0 ? this.moment : event)?.kind === 'statement') this.statementsAhead -= direction;
    this.moment = event;
  }

  /** Those of the job on show. */
  private *eventsBeyond(id: EventId, direction: 1 | -1): Generator<HistoryEvent, void> {
    const { lane, job } = this.moment ?? this.present;
    const end = this.isElsewhere ? this.history.end : this.present.end;
    for (const event of this.history.walk(direction > 0 ? id + 1 : Math.min(id, end) - 1, direction)) {
      if (event.id >= end || (direction < 0 && event.id < job)) return;
      if (event.lane === lane && event.job === job) yield event;
    }
  }
}
