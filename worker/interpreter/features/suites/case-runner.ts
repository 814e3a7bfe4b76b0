/** What cases, datasets and metrics have in common: a frame of their own, and a failure that ends only them. */
import { asKediError, type KediError } from '../../../errors';
import { counted } from '../../../protocol/calls';
import { dropException } from '../../../python';
import type { Executor } from '../../core/executor';
import { reportOf } from '../../core/failures';
import { endInvocation } from '../../core/lifetimes';
import { distinct, repeatsOf } from '../../core/repeats';
import { Activation, Scope } from '../../state';
import type { TaskRegistry } from '../subagents/task-registry';

export type Verdict<Result> = { result: Result; error?: undefined } | { error: KediError };

/** What suites need of their run. */
export interface SuiteContext {
  readonly executor: Executor;
  readonly registry: TaskRegistry;
  write(text: string): void;
  writeError(text: string): void;
}

export class CaseRunner {
  /** The failures of model calls that an earlier case has answered for. */
  private readonly charged = new Set<unknown>();
  /** For each common cause that has been reported, the failures that it has led to in later cases. */
  private readonly unreported = new Map<string, { type: string; count: number }>();

  constructor(
    readonly context: SuiteContext,
    private readonly top: Scope,
  ) {}

  /** A fresh frame that sees what the file defines. */
  frame(name: string, row = 0): Scope {
    const { activation, configuration } = this.top;
    return new Scope(this.top, new Activation(name, activation.module, activation, undefined), configuration, row);
  }

  /**
   * Runs `work` in `frame`, which then ends, and waits for the model calls that it queued. One that failed fails it,
   * even if nothing read the answer.
   */
  async attempt<Result>(title: string, frame: Scope, work: () => Promise<Result>): Promise<Verdict<Result>> {
    const { registry, executor } = this.context;
    const [own] = await Promise.allSettled([work().then((result) => registry.requireAwaited().then(() => result))]);
    if (own.status === 'rejected' && executor.lanes.interrupts.isInterrupt(own.reason)) throw own.reason;
    await registry.dismiss();
    endInvocation(frame);
    const calls = (await executor.lanes.finishJobs()).filter((failure) => !this.charged.has(failure));
    for (const failure of calls) this.charged.add(failure);
    if (own.status === 'fulfilled' && calls.length === 0) return { result: own.value };
    const failures = [...new Set<unknown>(own.status === 'rejected' ? [own.reason, ...calls] : calls)];
    for (const error of distinct(failures.map(asKediError))) this.report(title, error);
    failures.forEach(dropException);
    return { error: asKediError(failures[0]) };
  }

  /** After the last case. */
  reportCounts(): void {
    for (const { type, count } of this.unreported.values())
      if (count > 0) this.context.writeError(`${counted(count, 'more job')} failed with the same ${type}.\n`);
  }

  private report(title: string, error: KediError): void {
    const { commonCause, type } = error;
    const earlier = commonCause === undefined ? undefined : this.unreported.get(commonCause);
    if (earlier) return void (earlier.count += 1 + repeatsOf(error));
    if (commonCause !== undefined) this.unreported.set(commonCause, { type, count: 0 });
    this.context.writeError(`${title} failed:\n${reportOf(error)}\n`);
  }
}

/** An error in a report's words. An assertion's own message needs no class before it. */
export function summaryOf({ type, message }: KediError): string {
  if (!message) return type;
  return type === 'AssertionError' ? message : `${type}: ${message}`;
}
