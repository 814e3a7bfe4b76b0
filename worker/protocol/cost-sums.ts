/** Adds up requests, for the adapter and for the pages that outlast it. */
import type { AnswerSource, AttemptRecord } from './calls';
import type { CostRow } from './costs';

export type CostedAttempt = Pick<AttemptRecord, 'source' | 'durationMs' | 'status' | 'errors' | 'usage' | 'cost'>;

class Sum {
  requests = 0;
  reports = 0;
  input_tokens = 0;
  output_tokens = 0;
  timeMs = 0;
  priced = 0;
  /** Answered, but at no known price. */
  unpriced = 0;
  private dollars = 0;

  get cost(): number | undefined {
    // Taking an amount back leaves a rounding error.
    return this.priced > 0 ? Math.abs(Number(this.dollars.toFixed(12))) : undefined;
  }

  add({ usage, durationMs, cost, status = 200, errors }: CostedAttempt, sign: 1 | -1): void {
    this.requests += sign;
    this.timeMs += sign * durationMs;
    if (usage?.input_tokens !== undefined || usage?.output_tokens !== undefined) this.reports += sign;
    this.input_tokens += sign * (usage?.input_tokens ?? 0);
    this.output_tokens += sign * (usage?.output_tokens ?? 0);
    this.dollars += sign * (cost ?? 0);
    if (cost !== undefined) this.priced += sign;
    else if (usage || (status < 300 && !errors)) this.unpriced += sign;
  }
}

export class CostSums implements Record<AnswerSource, Sum> {
  readonly live = new Sum();
  readonly replayed = new Sum();

  get row(): CostRow {
    const { requests, cost, unpriced } = this.live;
    return { requests, cost, unpriced, reused: this.replayed.requests, saved: this.replayed.cost };
  }

  /** A `sign` of -1 takes the attempt back. */
  add(attempt: CostedAttempt, sign: 1 | -1 = 1): void {
    this[attempt.source].add(attempt, sign);
  }
}

export function dearestFirst(a: CostRow, b: CostRow): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || (b.saved ?? 0) - (a.saved ?? 0) || b.requests - a.requests;
}
