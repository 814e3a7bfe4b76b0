/** Starting anywhere: the names that a Python host would inject, and a call of one procedure in place of the program. */
import { KediError } from '../../../errors';
import type { ProcedureCall, RunRequest } from '../../../protocol/messages';
import { Float, type Value } from '../../../python';
import type { Operations } from '../../../python/operations';
import { contractFor } from '../../core/contracts';
import type { Outcome } from '../../core/executor';
import { atSite } from '../../core/failures';
import { validatorOf } from '../../core/validation';
import type { Lane, Procedure, Scope, Site } from '../../state';
import { injectInto, type Loader, loadWithoutRunning } from './loading';

type Literal = NonNullable<ReturnType<Operations['readLiteral']>>;

export async function injectGlobals(
  loader: Loader,
  lane: Lane,
  scope: Scope,
  { globals = {}, literals = {} }: RunRequest,
): Promise<void> {
  const { injected } = loader;
  const given = await readLiterals(lane, literals, '--set');
  await atSite({ lane, scope, at: { line: 1, column: 1 } }, async () => {
    if (typeof globals === 'string')
      for (const [name, value] of await lane.python('publicNames', globals)) injected.set(name, value);
    else for (const [name, data] of Object.entries(globals)) injected.set(name, await valueOf(lane, data));
    for (const [name, { value }] of given) injected.set(name, value);
    injectInto(loader, scope);
  });
}

export async function callOneProcedure(
  loader: Loader,
  lane: Lane,
  scope: Scope,
  call: ProcedureCall,
): Promise<Outcome> {
  const literals = await readLiterals(lane, call.areLiterals ? call.arguments : {}, '--call');
  await loadWithoutRunning(loader, lane, scope);
  const procedure = scope.activation.findProcedure(call.procedure) as Procedure;
  const site = { lane, scope, at: procedure.node };
  return atSite(site, async () => ({
    value: await lane.procedures.call(site, procedure, await argumentsOf(site, procedure, call, literals)),
  }));
}

/** JSON has no dates, sets or records, so data for a parameter that is not a plain scalar is read as a model's answer is. */
async function argumentsOf(
  site: Site,
  { node, defaults }: Procedure,
  call: ProcedureCall,
  literals: Map<string, Literal>,
): Promise<Value[]> {
  const values: Value[] = [];
  for (const [at, { name, type }] of node.parameters.entries()) {
    if (!Object.hasOwn(call.arguments, name)) {
      values.push(defaults.at(at - node.parameters.length) as Value);
      continue;
    }
    const data = call.arguments[name];
    const literal = literals.get(name);
    const json = literal ? literal.json : JSON.stringify(data);
    const contract = type && (await contractFor(site, type));
    if (!contract || contract.exact || json === null) {
      values.push(literal ? literal.value : await valueOf(site.lane, data));
      continue;
    }
    const verdict = await site.lane.python('judgeAnswer', await validatorOf(site, contract), json, null);
    if ('values' in verdict) values.push(...verdict.values);
    else
      throw new KediError(
        'TypeError',
        `argument '${name}' must be ${contract.written} (${verdict.problems.join('; ')})`,
      );
  }
  return values;
}

/** A wrong one is an error of the command line, so it has no place in the program. */
async function readLiterals(lane: Lane, texts: Record<string, unknown>, option: string): Promise<Map<string, Literal>> {
  const literals = new Map<string, Literal>();
  for (const [name, text] of Object.entries(texts)) {
    const literal = await lane.python('readLiteral', String(text));
    if (!literal) {
      const example = option === '--set' ? `${name}="Oslo"` : 'tag("Oslo")';
      const hint = `Text needs quotes that the shell leaves in, as in ${option} '${example}'`;
      throw new KediError('ValueError', `${option} gives '${name}' a value that is not a Python literal. ${hint}`);
    }
    literals.set(name, literal);
  }
  return literals;
}

/** Only a container needs Python. */
function valueOf(lane: Lane, data: unknown): Value | Promise<Value> {
  if (typeof data === 'object' && data !== null) return lane.python('fromJson', JSON.stringify(data));
  return typeof data === 'number' && !Number.isSafeInteger(data) ? new Float(data) : (data as Value);
}
