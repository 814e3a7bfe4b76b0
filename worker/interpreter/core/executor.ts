/** Every statement passes through the executor, which tells the listener of it and gives its error a place. */
import { setImmediate } from 'node:timers/promises';
import type * as tree from '../../../grammar/tree';
import type { Eventually } from '../../eventually';
import type { Value } from '../../python';
import type { FailedStatement, Lane, Scope, Site, Suspension } from '../state';
import { raiseAt, remedyAt } from './failures';
import type { Lanes } from './lanes/lanes';

/** A lane that never waits lets the event loop run this often, so that `pause` and the other lanes get through. */
const STATEMENTS_PER_YIELD = 4096;

/** A return on its way out of the blocks around it. */
export type Outcome = { value: Value } | undefined;

type Handler<Node> = (site: Site, statement: Node, executor: Executor) => Eventually<Outcome | void>;

/** What runs each kind of statement, and what decides a condition that is a claim. */
export type Handlers = { [Kind in tree.Statement['kind']]: Handler<tree.Statement & { kind: Kind }> } & {
  claim(site: Site, claim: tree.Text): Promise<boolean>;
};

export class Executor {
  statementCount = 0;

  constructor(
    readonly lanes: Lanes,
    readonly handlers: Handlers,
  ) {}

  /** Makes no promise until a statement has to wait, since a loop's pass is often over sooner than one could be made. */
  block(lane: Lane, scope: Scope, statements: tree.Statement[]): Eventually<Outcome> {
    for (let at = 0; at < statements.length; at++) {
      const outcome = this.statement(lane, scope, statements[at] as tree.Statement);
      if (outcome instanceof Promise) return this.finishBlock(outcome, lane, scope, statements.slice(at + 1));
      if (outcome) return outcome;
    }
    return undefined;
  }

  private async finishBlock(
    pending: Promise<Outcome | void>,
    lane: Lane,
    scope: Scope,
    rest: tree.Statement[],
  ): Promise<Outcome> {
    let outcome = await pending;
    for (const statement of rest) outcome ??= await this.statement(lane, scope, statement);
    return outcome ?? undefined;
  }

  private statement(lane: Lane, scope: Scope, statement: tree.Statement): Eventually<Outcome | void> {
    const site: Site = (lane.site = { lane, scope, at: statement, note: undefined });
    lane.section?.reach(site, statement);
    const mustYield = ++this.statementCount % STATEMENTS_PER_YIELD === 0;
    const stop = mustYield ? yieldToEventLoop(site, statement) : announce(site, statement);
    return stop ? this.runAfter(stop, site, statement) : this.run(site, statement);
  }

  private async runAfter(stop: Promise<void>, site: Site, statement: tree.Statement): Promise<Outcome | void> {
    await stop;
    return this.run(site, statement);
  }

  private run(site: Site, statement: tree.Statement): Eventually<Outcome | void> {
    site.lane.signal?.throwIfAborted();
    const handler = this.handlers[statement.kind] as Handler<tree.Statement>;
    try {
      const { interrupts, main } = this.lanes;
      const outcome =
        interrupts.isPending && site.lane === main
          ? interrupts.raisePending().then(() => handler(site, statement, this))
          : handler(site, statement, this);
      return outcome instanceof Promise
        ? outcome.catch((error: unknown) => this.fail(site, statement, error))
        : outcome;
    } catch (error) {
      return this.fail(site, statement, error);
    }
  }

  private async fail(site: Site, statement: tree.Statement, error: unknown): Promise<Outcome | void> {
    if (this.lanes.interrupts.isInterrupt(error)) return raiseAt(site, error);
    const remedy = await remedyAt<FailedStatement>(site, error, { kind: 'statement', statement });
    if (remedy.action === 'retry') return this.run(site, statement);
    try {
      return await remedy.instead?.();
    } catch (again) {
      return this.fail(site, statement, again);
    }
  }
}

async function yieldToEventLoop(site: Site, statement: tree.Statement): Promise<void> {
  await setImmediate();
  // A native library's thread, which Python does not count, may have called the program.
  site.lane.bridge.readings.expire();
  await announce(site, statement);
}

function announce(site: Site, { kind }: tree.Statement): Suspension {
  // An import's own stop came when it was loaded.
  if (kind === 'import' || site.scope.activation.module.source.isLibrary) return undefined;
  return site.lane.listener?.statement(site);
}
