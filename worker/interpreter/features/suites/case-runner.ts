/** What cases, datasets and metrics have in common: a frame of their own, and a failure that ends only them. */
import type { Position } from '../../../../grammar/tree';
import { asKediError, type KediError } from '../../../errors';
import { type CallRecord, counted, totalCost } from '../../../protocol/calls';
import type { SuiteResult } from '../../../protocol/suites';
import { dropException } from '../../../python';
import type { Executor } from '../../core/executor';
import { framesOf, reportOf } from '../../core/failures';
import { endInvocation } from '../../core/lifetimes';
import { distinct, repeatsOf } from '../../core/repeats';
import { Activation, Scope, type Site } from '../../state';
import type { TaskRegistry } from '../subagents/task-registry';
import { explainAssert, summaryOf } from './shown-values';

/** `measured` is what a result says of any attempt. */
export type Verdict<Result> = ({ result: Result; error?: undefined } | { error: KediError }) & {
  measured: Pick<SuiteResult, 'outcome' | 'durationMs' | 'cost' | 'failedLine' | 'texts'>;
};

/** What suites need of their run. */
export interface SuiteContext {
  readonly executor: Executor;
  readonly registry: TaskRegistry;
  readonly isDebugged: boolean;
  write(text: string): void;
  writeError(text: string): void;
  reportResult(result: SuiteResult): void;
}

export class CaseRunner {
  /** A request was refused for `maxCost`, so the scores are not those of the program. */
  isOverBudget = false;
  /** The failures of model calls that an earlier case has answered for. */
  private readonly charged = new Set<unknown>();
  /** For each common cause that has been reported, the failures that it has led to in later cases. */
  private readonly unreported = new Map<string, { type: string; count: number }>();

  constructor(
    readonly context: SuiteContext,
    private readonly top: Scope,
  ) {}

  /** A place in a fresh frame that sees what the file defines. */
  frame(name: string, at: Position, row = 0, lane = this.context.executor.lanes.main): Site {
    const { activation, configuration } = this.top;
    const own = new Activation(name, activation.module, activation, undefined);
    return { lane, at, scope: new Scope(this.top, own, configuration, row) };
  }

  /**
   * Runs `work` in the frame of `site`, which then ends, and waits for the model calls that it queued. One that failed
   * fails it, even if nothing read the answer. A frame that runs beside others has an `Entry`, which tells its calls apart.
   */
  async attempt<Result>(title: string, site: Site, work: () => Promise<Result>): Promise<Verdict<Result>> {
    const { registry, executor } = this.context;
    const { lanes } = executor;
    const { lane, scope } = site;
    const { entry } = scope.activation;
    const records: CallRecord[] = (scope.activation.calls = []);
    const began = performance.now();
    const finished = work().then((result) => registry.requireAwaited(entry, lane).then(() => result));
    const [own] = await Promise.allSettled([finished]);
    if (own.status === 'rejected' && lanes.interrupts.isInterrupt(own.reason)) throw own.reason;
    await registry.dismiss(entry);
    endInvocation(scope);
    const failedCalls = await (entry ? lanes.finishJobsOf(entry, lane) : lanes.finishJobs());
    const calls = failedCalls.filter((failure) => !this.charged.has(failure));
    for (const failure of calls) this.charged.add(failure);
    const spent = { durationMs: performance.now() - began, cost: totalCost(records.flatMap((each) => each.attempts)) };
    if (own.status === 'fulfilled' && calls.length === 0)
      return { result: own.value, measured: { ...spent, outcome: 'passed', texts: {} } };

    const failures = [...new Set<unknown>(own.status === 'rejected' ? [own.reason, ...calls] : calls)];
    const error = asKediError(failures[0]);
    await explainAssert(site, error);
    for (const each of distinct(failures.map(asKediError))) this.report(title, each);
    const { path } = scope.activation.module.source;
    const failedLine = framesOf(error).findLast((frame) => frame.path === path)?.line;
    const traceback = reportOf(error);
    failures.forEach(dropException);
    const outcome = error.type === 'AssertionError' ? 'failed' : 'error';
    return { error, measured: { ...spent, outcome, failedLine, texts: { message: summaryOf(error), traceback } } };
  }

  /** After the last case. */
  reportCounts(): void {
    for (const { type, count } of this.unreported.values())
      if (count > 0) this.context.writeError(`${counted(count, 'more job')} failed with the same ${type}.\n`);
  }

  private report(title: string, error: KediError): void {
    const { type } = error;
    const isOverBudget = type === 'CostLimitExceeded';
    this.isOverBudget ||= isOverBudget;
    const commonCause = isOverBudget ? type : error.commonCause;
    const earlier = commonCause === undefined ? undefined : this.unreported.get(commonCause);
    if (earlier) return void (earlier.count += 1 + repeatsOf(error));
    if (commonCause !== undefined) this.unreported.set(commonCause, { type, count: 0 });
    this.context.writeError(`${title} failed:\n${reportOf(error)}\n`);
  }
}
