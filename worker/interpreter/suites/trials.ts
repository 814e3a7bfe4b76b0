/** What cases, datasets and metrics have in common: a frame of their own, and a failure that ends only them. */
import { asKediError, type KediError } from '../../errors';
import { reportOf } from '../failures';
import type { Run } from '../run';
import { Activation, Scope } from '../scope';

export type Verdict<Result> = { result: Result; error?: undefined } | { error: KediError };

export class Trials {
  /** The failures of model calls that an earlier trial has answered for. */
  private readonly charged = new Set<unknown>();

  constructor(
    readonly run: Run,
    private readonly top: Scope,
  ) {}

  /** A fresh frame that sees what the file defines. */
  frame(name: string, row = 0): Scope {
    const { activation, configuration } = this.top;
    return new Scope(this.top, new Activation(name, activation.module, activation, undefined), configuration, row);
  }

  /** Waits for the model calls that `work` queued. One that failed fails it, even if nothing read the answer. */
  async attempt<Result>(title: string, work: () => Promise<Result>): Promise<Verdict<Result>> {
    const { roster } = this.run;
    const [own] = await Promise.allSettled([work().then((result) => roster.requireAwaited().then(() => result))]);
    await roster.dismiss();
    const calls = (await this.run.lanes.finishJobs()).filter((failure) => !this.charged.has(failure));
    for (const failure of calls) this.charged.add(failure);
    if (own.status === 'fulfilled' && calls.length === 0) return { result: own.value };
    const failures = [...new Set<unknown>(own.status === 'rejected' ? [own.reason, ...calls] : calls)];
    for (const failure of failures) this.run.host.writeError(`${title} failed:\n${reportOf(asKediError(failure))}\n`);
    return { error: asKediError(failures[0]) };
  }
}

/** An error in a report's words. An assertion's own message needs no class before it. */
export function summaryOf({ type, message }: KediError): string {
  if (!message) return type;
  return type === 'AssertionError' ? message : `${type}: ${message}`;
}
