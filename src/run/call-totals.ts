/** What model calls cost, summed and put into words. */
import {
  type AnswerSource,
  type AttemptRecord,
  type CallRecord,
  costText,
  counted,
  timeText,
  tokensText,
} from '../../worker/protocol/calls';
import type { CostRow } from '../../worker/protocol/costs';

type Place = Pick<CallRecord, 'path' | 'line'>;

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

  add({ usage, durationMs, cost, status = 200, errors }: AttemptRecord, sign: 1 | -1): void {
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

class Sums implements Record<AnswerSource, Sum> {
  readonly live = new Sum();
  readonly replayed = new Sum();

  get row(): CostRow {
    const { requests, cost, unpriced } = this.live;
    return { requests, cost, unpriced, reused: this.replayed.requests, saved: this.replayed.cost };
  }
}

export class CallTotals {
  private readonly states = { queued: 0, running: 0, done: 0, failed: 0, unfinished: 0 };
  private readonly all = new Sums();
  private readonly sampled = new Sums();
  private readonly lines = new Map<string, Place & { sums: Sums }>();
  private readonly models = new Map<string, Sums>();

  get rows(): {
    total: CostRow;
    samples: CostRow;
    byLine: (CostRow & Place)[];
    byModel: (CostRow & { model: string })[];
  } {
    return {
      total: this.all.row,
      samples: this.sampled.row,
      byLine: [...this.lines.values()].map(({ sums, ...place }) => ({ ...place, ...sums.row })).sort(dearestFirst),
      byModel: [...this.models].map(([model, { row }]) => ({ model, ...row })).sort(dearestFirst),
    };
  }

  replace(previous: CallRecord | undefined, call: CallRecord): void {
    if (previous) this.add(previous, -1);
    this.add(call, 1);
  }

  addSample(call: Place, attempt: AttemptRecord): void {
    this.addAttempt(call, attempt, 1);
    this.sampled.live.add(attempt, 1);
  }

  /** One line, or undefined for a run without calls. Replayed requests stand apart, since nobody paid for them. */
  describe(): string | undefined {
    const { queued, running, done, failed } = this.states;
    const unfinished = this.states.unfinished + queued + running;
    const total = unfinished + done + failed;
    if (total === 0) return undefined;
    const { requests: samples } = this.sampled.live;
    const others = [
      failed && `${failed} failed`,
      unfinished && `${unfinished} unfinished`,
      samples && counted(samples, 'sample'),
    ];
    const calls = [counted(total, 'model call'), ...others.filter(Boolean)].join(', ');
    const sources = (['live', 'replayed'] as const).filter((source) => this.all[source].requests > 0);
    const parts = sources.map((source) => {
      const sum = this.all[source];
      const { cost, unpriced } = sum;
      const measures = [
        sum.reports > 0 && tokensText(sum),
        source === 'live' && timeText(sum.timeMs),
        cost !== undefined && `${costText(cost)}${source === 'live' ? '' : ' saved'}`,
        cost !== undefined && unpriced > 0 && `${unpriced} without a price`,
      ];
      return [counted(sum.requests, `${source} request`), ...measures.filter(Boolean)].join(', ');
    });
    return `${calls}: ${parts.join('; ') || 'no request was answered'}.`;
  }

  private add(call: CallRecord, sign: 1 | -1): void {
    this.states[call.state] += sign;
    for (const attempt of call.attempts) this.addAttempt(call, attempt, sign);
  }

  private addAttempt({ path, line }: Place, attempt: AttemptRecord, sign: 1 | -1): void {
    const key = `${line} ${path}`;
    const ofLine = this.lines.get(key) ?? { path, line, sums: new Sums() };
    const ofModel = this.models.get(attempt.model) ?? new Sums();
    this.lines.set(key, ofLine);
    this.models.set(attempt.model, ofModel);
    for (const sums of [this.all, ofLine.sums, ofModel]) sums[attempt.source].add(attempt, sign);
  }
}

function dearestFirst(a: CostRow, b: CostRow): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || (b.saved ?? 0) - (a.saved ?? 0) || b.requests - a.requests;
}
