/** Where the breakpoints would have stopped, found in the history. Nothing runs, and no hit is counted for the present. */
import { andThen, type Eventually } from '../../eventually';
import type { Site } from '../../interpreter/state';
import type { Breakpoint } from '../../protocol/breakpoints';
import type { HistoryEvent, ValueEvent } from '../../protocol/history/events';
import type { History } from '../../protocol/history/history';
import type { Stop } from '../../protocol/messages';
import type { Breakpoints } from '../breakpoints/breakpoints';
import { HitChecker, type HitHost } from '../breakpoints/hits';
import type { ModelScopes } from '../snapshots/model-scopes';
import { valueOfPast } from './past';

/** Where a movement within the history ends. */
export interface PastStop {
  event: HistoryEvent;
  cause: Pick<Stop, 'reason' | 'boundary' | 'breakpointIds' | 'call' | 'exception' | 'inTrace'>;
  /** What it shows beside the stack. */
  scopes?: ModelScopes;
}

export const plainStop = (event: HistoryEvent, reason: Stop['reason']): PastStop => ({
  event,
  cause: { reason, boundary: 'statement' },
});

/** A stop that takes place if one of these breakpoints holds. */
export interface Candidate extends PastStop {
  breakpoints: Breakpoint[];
  /** Tells the console of the stop. */
  announce?: () => Promise<void>;
}

export class PastBreakpoints {
  protected readonly checker: HitChecker;

  constructor(
    protected readonly history: History,
    protected readonly breakpoints: Breakpoints,
    host: HitHost,
    /** With the answers that were pending then, since a condition would have waited for them. */
    protected readonly siteAt: (event: HistoryEvent) => Site,
  ) {
    this.checker = new HitChecker(host);
  }

  /** Gives no promise for an event at which nothing could stop. */
  stopAt(event: HistoryEvent): Eventually<PastStop | undefined> {
    const candidate = this.candidateAt(event);
    if (!candidate) return undefined;
    const { scopes, cause } = candidate;
    const due = candidate.breakpoints.filter((each) => !each.logMessage && this.isDue(each, event));
    if (due.length === 0) return undefined;
    return andThen(this.checker.hitWithoutCounting(due, this.siteAt(event), true, scopes), async (breakpointIds) => {
      if (!breakpointIds) return undefined;
      await candidate.announce?.();
      if (cause.boundary !== 'statement' && cause.boundary !== 'assignment') return candidate;
      const reason = cause.boundary === 'statement' ? this.breakpoints.reasonFor(breakpointIds) : cause.reason;
      return { event, scopes, cause: { ...cause, reason, breakpointIds } };
    });
  }

  /** A live run's hits count from when the breakpoint was set, which says nothing of the past. */
  protected isDue(_breakpoint: Breakpoint, _event: HistoryEvent): boolean {
    return true;
  }

  protected candidateAt(event: HistoryEvent): Candidate | undefined {
    if (event.kind === 'value') return this.breakpoints.watches(event.name) ? this.atAssignment(event) : undefined;
    const breakpoints =
      event.kind === 'statement' && this.breakpoints.breakpointsAt(event.scope.frame.path, event.line);
    return breakpoints ? { event, breakpoints, cause: { reason: 'breakpoint', boundary: 'statement' } } : undefined;
  }

  private atAssignment(event: ValueEvent): Candidate | undefined {
    const { history } = this;
    const { id, how, name, scope } = event;
    // A parameter or a loop's variable is not yet in view, and stops no live run either.
    if ((how !== 'declared' && how !== 'assigned') || history.find(id, scope, name)?.event !== id) return undefined;
    const before = history.event(event.previous);
    const gone = event.previous < 0 ? undefined : { value: { kind: 'missing', type: 'object' } as const };
    const previous = before?.kind === 'value' ? before : gone;
    const found = this.breakpoints.assignmentAt(this.siteAt(event), name, previous && valueOfPast(previous));
    return found && { ...found, event, cause: { reason: 'data breakpoint', boundary: 'assignment' } };
  }
}
