/** What model calls cost, summed and put into words. */
import { type AnswerSource, type CallRecord, counted, timeText, tokensText } from '../../worker/protocol/calls';

const NO_COST = { requests: 0, reports: 0, input_tokens: 0, output_tokens: 0, timeMs: 0 };

export class CallTotals {
  private readonly states = { queued: 0, running: 0, done: 0, failed: 0, unfinished: 0 };
  private readonly costs: Record<AnswerSource, typeof NO_COST> = { live: { ...NO_COST }, replayed: { ...NO_COST } };

  replace(previous: CallRecord | undefined, call: CallRecord): void {
    if (previous) this.add(previous, -1);
    this.add(call, 1);
  }

  /** One line, or undefined for a run without calls. Replayed requests stand apart, since nobody paid for them. */
  describe(): string | undefined {
    const { queued, running, done, failed } = this.states;
    const unfinished = this.states.unfinished + queued + running;
    const total = unfinished + done + failed;
    if (total === 0) return undefined;
    const troubles = [failed && `${failed} failed`, unfinished && `${unfinished} unfinished`];
    const calls = [counted(total, 'model call'), ...troubles.filter(Boolean)].join(', ');
    const costs = Object.entries(this.costs).filter(([, { requests }]) => requests > 0);
    const parts = costs.map(([source, cost]) => {
      const measures = [cost.reports > 0 && tokensText(cost), source === 'live' && timeText(cost.timeMs)];
      return [counted(cost.requests, `${source} request`), ...measures.filter(Boolean)].join(', ');
    });
    return `${calls}: ${parts.join('; ') || 'no request was answered'}.`;
  }

  private add({ state, attempts }: CallRecord, sign: 1 | -1): void {
    this.states[state] += sign;
    for (const { source, usage, durationMs } of attempts) {
      const cost = this.costs[source];
      cost.requests += sign;
      cost.timeMs += sign * durationMs;
      if (usage?.input_tokens !== undefined || usage?.output_tokens !== undefined) cost.reports += sign;
      cost.input_tokens += sign * (usage?.input_tokens ?? 0);
      cost.output_tokens += sign * (usage?.output_tokens ?? 0);
    }
  }
}
