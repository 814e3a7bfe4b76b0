/** What a run has paid for its requests, and the limit on that. */
import { KediError } from '../errors';
import { type AttemptRecord, type CallRecord, costText } from '../protocol/calls';
import { Prices } from './prices';
import type { ModelRequest } from './request';

export class Spending {
  onPriced?: (record: CallRecord, attempt: AttemptRecord) => void;
  private spent = 0;
  private allowed: number;
  private readonly unpriced = new Set<string>();
  private prices: Promise<Prices> | undefined;
  /** While one request is held for the user, the others wait with it. */
  private held: Promise<void> | undefined;

  constructor(
    private readonly note: (text: string) => void,
    private readonly maxCost = Infinity,
  ) {
    this.allowed = maxCost;
  }

  add(dollars: number): void {
    this.spent += dollars;
  }

  async price(record: CallRecord, attempt: AttemptRecord, { settings }: ModelRequest): Promise<void> {
    const { model, usage, route, source, answer } = attempt;
    if (usage) attempt.cost = (await (this.prices ??= Prices.load())).of({ model, settings }, usage, route?.url);
    this.onPriced?.(record, attempt);
    if (source !== 'live') return;
    this.add(attempt.cost ?? 0);
    if (attempt.cost !== undefined || answer === undefined || this.maxCost === Infinity || this.unpriced.has(model))
      return;
    this.unpriced.add(model);
    this.note(`The price of a request to ${model} is not known, so maxCost does not count it.\n`);
  }

  /**
   * Comes before each live request. Past the limit it fails, unless `stop` holds the request for the user, who allows
   * as much again by going on.
   */
  async admit(stop: (reason: string) => Promise<void> | undefined): Promise<void> {
    while (this.spent > this.allowed) {
      const passed = `has cost ${costText(this.spent)}, which is over its maxCost of ${costText(this.maxCost)}`;
      this.held ??= stop(`The run ${passed}. Going on allows ${costText(this.maxCost)} more.`)?.finally(() => {
        this.allowed = this.spent + this.maxCost;
        this.held = undefined;
      });
      if (!this.held) throw new KediError('CostLimitExceeded', `the run ${passed}`);
      await this.held;
    }
  }
}
