/** Branches, loops and the map stage. */
import { limits } from '../../../base/limits';
import { blocksOf } from '../../../grammar/stoppable-lines';
import type * as tree from '../../../grammar/tree';
import { KediError } from '../../errors';
import { andThen, type Eventually } from '../../eventually';
import { drop, dropException, typeName, type Value } from '../../python';
import { Capture, type Scope, Semaphore, type Site } from '../state';
import type { Executor, Outcome } from './executor';
import { futureUsesOf } from './lanes/uses';
import { endScope, inScope } from './lifetimes';
import { runFragment } from './python/fragments';
import { itemsOf } from './python/items';
import { declare, refuseReserved } from './variables';

export function executeIf(
  site: Site,
  { condition, body, otherwise }: tree.If,
  executor: Executor,
): Eventually<Outcome> {
  return andThen(decide(site, condition, executor), (decision) => {
    const chosen = decision ? body : otherwise;
    const block = chosen && site.scope.block();
    site.lane.listener?.reads?.branched(site, block, decision);
    return chosen && block && inScope(block, (scope) => executor.block(site.lane, scope, chosen));
  });
}

export async function executeWhile(site: Site, { condition, body }: tree.While, executor: Executor): Promise<Outcome> {
  for (let passes = 0; await decide(site, condition, executor); passes++) {
    if (passes === (site.scope.activation.entry?.loopPasses ?? limits.loopPasses)) {
      throw new KediError('LoopIterationLimitError', `the condition is still true after ${passes} passes`);
    }
    const block = site.scope.block(passes + 1);
    site.lane.listener?.reads?.branched(site, block, true);
    const outcome = await inScope(block, (scope) => executor.block(site.lane, scope, body));
    if (outcome) return outcome;
    site.lane.site = site;
  }
  return undefined;
}

function decide(site: Site, condition: tree.Expression, { handlers }: Executor): Eventually<boolean> {
  return condition.kind === 'text' ? handlers.claim(site, condition) : isTrue(site, condition);
}

export function isTrue(site: Site, condition: tree.Python): Eventually<boolean> {
  return andThen(runFragment(site, condition, 'value'), requireBool);
}

function requireBool(value: Value): boolean {
  if (typeof value === 'boolean') return value;
  drop(value);
  throw new KediError('TypeError', `a condition must be a bool, but got ${typeName(value)}; wrap it in bool(...)`);
}

export async function executeFor(site: Site, loop: tree.For, executor: Executor): Promise<Outcome> {
  const passes: Scope[] = [];
  try {
    const outcome = await executePasses(site, loop, passes, executor);
    if (outcome || !loop.map) return outcome;
    // Or else a finalizer would run on a body's thread, where sqlite3 refuses to close this thread's connection.
    await site.lane.bridge.releaseOn(site.lane.thread);
    return await executeMap(site, passes, loop.map.body, executor);
  } finally {
    passes.forEach(endScope);
  }
}

/** If a map stage follows, each pass's scope lasts for it, and goes into `passes`. */
async function executePasses(
  site: Site,
  { binder, iterable, body, map }: tree.For,
  passes: Scope[],
  executor: Executor,
): Promise<Outcome> {
  const { lane } = site;
  refuseReserved(binder);
  const items = await itemsOf(site, iterable);
  let scope: Scope | undefined;
  try {
    for (let count = 1; ; count++, lane.site = site) {
      const next = items.next();
      const item = next instanceof Promise ? await next : next;
      if (item === undefined) break;
      scope = site.scope.block(count);
      lane.listener?.reads?.branched(site, scope, true);
      declare(scope, binder, item);
      drop(item);
      const pass = executor.block(lane, scope, body);
      const outcome = pass instanceof Promise ? await pass : pass;
      if (outcome) return outcome;
      if (map) passes.push(scope);
      else endScope(scope);
      scope = undefined;
    }
  } finally {
    if (scope) endScope(scope);
    await items.close?.();
  }
  return undefined;
}

/** A procedure or a type belongs to the whole invocation, so bodies that overlapped would replace each other's. */
function defines(statement: tree.Statement): boolean {
  return statement.kind === 'procedure' || statement.kind === 'type' || blocksOf(statement).flat().some(defines);
}

/** Every run of the body ends before the earliest failure is raised, or else the earliest return takes effect. */
async function executeMap(site: Site, passes: Scope[], body: tree.Statement[], executor: Executor): Promise<Outcome> {
  const { lane } = site;
  const { lanes } = executor;
  let results: PromiseSettledResult<Outcome>[] = [];
  if (!lane.startsJobs || !passes[0] || body.some(defines)) {
    for (const scope of passes) {
      const [result] = await Promise.allSettled([inScope(scope, () => executor.block(lane, scope, body))]);
      if (result.status === 'rejected' && lanes.interrupts.isInterrupt(result.reason)) throw result.reason;
      results.push(result);
    }
  } else {
    const future = await futureUsesOf(site, body, [...passes[0].variables.keys()]);
    const slots = new Semaphore(lane.width);
    const runs = passes.map(async (scope) => {
      const values = [...scope.variables.values()].map(({ peek }) => peek);
      await Promise.allSettled(values.filter((value) => value instanceof Capture).map(({ filled }) => filled));
      return lanes.spawn('kedi-map', site, slots, (job) =>
        lanes.sections.run('body', job, future, future.all, () =>
          inScope(scope, () => executor.block(job.lane, scope, body)),
        ),
      );
    });
    results = await lane.wait('Waiting for the map stage', Promise.allSettled(runs));
  }
  const failure = results.find((result) => result.status === 'rejected');
  const outcomes = results.map((result) => (result.status === 'fulfilled' ? result.value : undefined));
  const returned = failure ? undefined : outcomes.find((outcome) => outcome !== undefined);
  for (const outcome of outcomes) if (outcome !== returned) drop(outcome?.value);
  for (const result of results)
    if (result.status === 'rejected' && result.reason !== failure?.reason) dropException(result.reason);
  if (failure) throw failure.reason;
  return returned;
}
