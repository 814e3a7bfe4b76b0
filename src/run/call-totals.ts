/** What model calls cost, summed and put into words. */
import { getOrCreate } from '../../base/maps';
import {
  type AttemptRecord,
  type CallRecord,
  costText,
  counted,
  timeText,
  tokensText,
} from '../../worker/protocol/calls';
import { CostSums, dearestFirst } from '../../worker/protocol/cost-sums';
import type { CostRow } from '../../worker/protocol/costs';

type Place = Pick<CallRecord, 'path' | 'line'>;

export class CallTotals {
  private readonly states = { queued: 0, running: 0, done: 0, failed: 0, unfinished: 0 };
  private readonly all = new CostSums();
  private readonly sampled = new CostSums();
  private readonly lines = new Map<string, Place & { sums: CostSums }>();
  private readonly models = new Map<string, CostSums>();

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
    this.sampled.add(attempt, 1);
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
    const ofLine = getOrCreate(this.lines, `${line} ${path}`, () => ({ path, line, sums: new CostSums() }));
    const ofModel = getOrCreate(this.models, attempt.model, () => new CostSums());
    for (const sums of [this.all, ofLine.sums, ofModel]) sums.add(attempt, sign);
  }
}
