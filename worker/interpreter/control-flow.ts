/** Branches, loops and the map stage. */
import { limits } from '../../base/limits';
import type * as tree from '../../grammar/tree';
import { KediError } from '../errors';
import { andThen, type Eventually } from '../eventually';
import { typeName, type Value } from '../python/values';
import { judgeClaim } from './calls/prompts';
import { Capture } from './captures';
import { runFragment } from './python/fragments';
import { itemsOf } from './python/iteration';
import type { Scope, Site } from './scope';
import { asBody } from './sharing/access';
import { forecastOf } from './sharing/uses';
import { Slots } from './slots';
import { executeBlock, type Outcome } from './statements';
import { declare, refuseReserved } from './variables';

export function executeIf(site: Site, { condition, body, otherwise }: tree.If): Eventually<Outcome> {
  return andThen(holds(site, condition), (isTrue) => {
    const chosen = isTrue ? body : otherwise;
    return chosen && executeBlock(site.lane, site.scope.block(), chosen);
  });
}

export async function executeWhile(site: Site, { condition, body }: tree.While): Promise<Outcome> {
  for (let passes = 0; await holds(site, condition); passes++) {
    if (passes === limits.loopPasses) {
      throw new KediError('LoopIterationLimitError', `the condition is still true after ${passes} passes`);
    }
    const outcome = await executeBlock(site.lane, site.scope.block(passes + 1), body);
    if (outcome) return outcome;
    site.lane.site = site;
  }
  return undefined;
}

export function holds(site: Site, condition: tree.Expression): Eventually<boolean> {
  if (condition.kind === 'text') return judgeClaim(site, condition);
  return andThen(runFragment(site, condition, 'value'), requireBool);
}

function requireBool(value: Value): boolean {
  if (typeof value === 'boolean') return value;
  throw new KediError('TypeError', `a condition must be a bool, but got ${typeName(value)}; wrap it in bool(...)`);
}

export async function executeFor(site: Site, { binder, iterable, body, map }: tree.For): Promise<Outcome> {
  const { lane } = site;
  refuseReserved(binder);
  const passes: Scope[] = [];
  const items = await itemsOf(site, iterable);
  try {
    for (let count = 1; ; count++, lane.site = site) {
      const next = items.next();
      const item = next instanceof Promise ? await next : next;
      if (item === undefined) break;
      const scope = site.scope.block(count);
      declare(scope, binder, item);
      if (map) passes.push(scope);
      const pass = executeBlock(lane, scope, body);
      const outcome = pass instanceof Promise ? await pass : pass;
      if (outcome) return outcome;
    }
  } finally {
    await items.close?.();
  }
  return map && executeMap(site, passes, map.body);
}

/** Every run of the body ends before the earliest failure is raised, or else the earliest return takes effect. */
async function executeMap(site: Site, passes: Scope[], body: tree.Statement[]): Promise<Outcome> {
  const { lane } = site;
  const { lanes } = lane.run;
  let results: PromiseSettledResult<Outcome>[] = [];
  if (lanes.width === 0 || lane.transactions > 0 || !passes[0]) {
    for (const scope of passes) results.push(...(await Promise.allSettled([executeBlock(lane, scope, body)])));
  } else {
    const forecast = await forecastOf(site, body, [...passes[0].variables.keys()]);
    const slots = new Slots(lanes.width);
    const runs = passes.map(async (scope) => {
      const values = [...scope.variables.values()].map(({ value }) => value);
      await Promise.allSettled(values.filter((value) => value instanceof Capture).map(({ filled }) => filled));
      return lanes.spawn('kedi-map', site, slots, (job) =>
        asBody(job, forecast, forecast.all, () => executeBlock(job.lane, scope, body)),
      );
    });
    results = await lane.wait('Waiting for the map stage', Promise.allSettled(runs));
  }
  const outcomes = results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
  return outcomes.find((outcome) => outcome !== undefined);
}
