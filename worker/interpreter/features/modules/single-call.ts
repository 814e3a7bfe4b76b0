/** Starting anywhere: the names that a Python host would inject, and a call of one procedure in place of the program. */
import { KediError } from '../../../errors';
import type { ProcedureCall, RunRequest } from '../../../protocol/messages';
import { Float, type Value } from '../../../python';
import { contractFor } from '../../core/contracts';
import type { Outcome } from '../../core/executor';
import { atSite } from '../../core/failures';
import { validatorOf } from '../../core/validation';
import type { Lane, Procedure, Scope, Site } from '../../state';
import { injectInto, type Loader, loadWithoutRunning } from './loading';

export async function injectGlobals(
  loader: Loader,
  lane: Lane,
  scope: Scope,
  globals: NonNullable<RunRequest['globals']>,
): Promise<void> {
  const { injected } = loader;
  await atSite({ lane, scope, at: { line: 1, column: 1 } }, async () => {
    if (typeof globals === 'string')
      for (const [name, value] of await lane.python('publicNames', globals)) injected.set(name, value);
    else for (const [name, data] of Object.entries(globals)) injected.set(name, await valueOf(lane, data));
    injectInto(loader, scope);
  });
}

export async function callOneProcedure(
  loader: Loader,
  lane: Lane,
  scope: Scope,
  call: ProcedureCall,
): Promise<Outcome> {
  await loadWithoutRunning(loader, lane, scope);
  const procedure = scope.activation.findProcedure(call.procedure) as Procedure;
  const site = { lane, scope, at: procedure.node };
  return atSite(site, async () => ({
    value: await lane.procedures.call(site, procedure, await argumentsOf(site, procedure, call)),
  }));
}

/** JSON has no dates, sets or records, so data for a parameter that is not a plain scalar is read as a model's answer is. */
async function argumentsOf(site: Site, { node, defaults }: Procedure, call: ProcedureCall): Promise<Value[]> {
  const values: Value[] = [];
  for (const [at, { name, type }] of node.parameters.entries()) {
    if (!Object.hasOwn(call.arguments, name)) {
      values.push(defaults.at(at - node.parameters.length) as Value);
      continue;
    }
    const data = call.arguments[name];
    const contract = type && (await contractFor(site, type));
    if (!contract || contract.exact) {
      values.push(await valueOf(site.lane, data));
      continue;
    }
    const verdict = await site.lane.python(
      'judgeAnswer',
      await validatorOf(site, contract),
      JSON.stringify(data),
      null,
    );
    if ('values' in verdict) values.push(...verdict.values);
    else
      throw new KediError(
        'TypeError',
        `argument '${name}' must be ${contract.written} (${verdict.problems.join('; ')})`,
      );
  }
  return values;
}

/** Only a container needs Python. */
function valueOf(lane: Lane, data: unknown): Value | Promise<Value> {
  if (typeof data === 'object' && data !== null) return lane.python('fromJson', JSON.stringify(data));
  return typeof data === 'number' && !Number.isSafeInteger(data) ? new Float(data) : (data as Value);
}
