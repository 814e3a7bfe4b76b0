/** Logs all that a lane has at an error and at the end, where a trace opens and where values are looked at most. */
import { pythonFrames } from '../../interpreter/core/python/frames';
import { Capture, type Scope, type Site, stackOf } from '../../interpreter/state';
import { budgets, type DescriptionBudget } from '../../protocol/budgets';
import { INSPECTOR_THREAD, PyObject } from '../../python';
import type { HistoryLog } from './log';

/** Python's variables as they were read, and with `budget` a fuller copy of each object, innermost first. */
export async function logVariables(log: HistoryLog, site: Site, budget?: DescriptionBudget): Promise<void> {
  const frames = stackOf(site).slice(0, budgets.frames);
  const variables = [...new Set(frames.flatMap(({ scope }) => scope.chain()))].flatMap((scope) =>
    [...scope.variables.keys()].map((name) => ({ scope, name, object: objectOf(scope, name) })),
  );
  const objects = [...new Set(variables.flatMap(({ object }) => object ?? []))];
  const { bridge } = site.lane;
  const taken = budget && objects.length > 0 ? await bridge.ask(INSPECTOR_THREAD, 'fullCopiesOf', objects, budget) : [];
  const copies = new Map(objects.map((object, at) => [object, taken[at]]));
  for (const { scope, name, object } of variables) {
    // Another lane may have rebound it meanwhile.
    const copy = (object && object === objectOf(scope, name) && copies.get(object)) || undefined;
    if (copy !== undefined || pythonFrames.has(scope)) log.seen(site, scope, name, false, copy);
  }
}

function objectOf(scope: Scope, name: string): PyObject | undefined {
  const bound = scope.variables.get(name)?.peek;
  const value = bound instanceof Capture ? bound.value : bound;
  return value instanceof PyObject && value.copy !== undefined && !value.isReleased ? value : undefined;
}
