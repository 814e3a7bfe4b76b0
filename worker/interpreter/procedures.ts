/** Defining procedures and types, and calling procedures from Kedi and from Python. */
import { limits } from '../../base/limits';
import type * as tree from '../../grammar/tree';
import { KediError } from '../errors';
import type { PythonPlace } from '../python/operations';
import type { PyObject, Value } from '../python/values';
import { configurationForCall } from './directives/configuration';
import { annotationText, contractFor, TEXT, validate, validatorOf } from './contracts';
import { runFragment } from './python/fragments';
import type { Lane } from './lanes';
import { pythonSite } from './python/frames';
import { Activation, type Binding, type Procedure, Scope, type Site } from './scope';
import { executeBlock } from './statements';
import { declare } from './variables';

export async function defineProcedure(site: Site, node: tree.Procedure): Promise<Procedure> {
  const defaults: Value[] = [];
  for (const slot of node.parameters) if (slot.default) defaults.push(await runFragment(site, slot.default, 'value'));
  const procedure: Procedure = { kind: 'procedure', node, scope: site.scope, defaults };
  (site.scope.activation.procedures ??= new Map()).set(node.name, procedure);
  return procedure;
}

export async function defineType(site: Site, node: tree.TypeDefinition): Promise<PyObject> {
  const fields: [string, Value, [Value] | []][] = [];
  for (const field of node.fields) {
    const validator = await validatorOf(site, field.type ? await contractFor(site, field.type) : TEXT);
    fields.push([field.name, validator, field.default ? [await runFragment(site, field.default, 'value')] : []]);
  }
  const type = await site.lane.python('defineRecord', node.name, fields);
  (site.scope.activation.types ??= new Map()).set(node.name, type);
  return type;
}

/** A wrong argument or result is the caller's error, so both are checked outside the new frame. */
export async function callProcedure(
  caller: Site,
  procedure: Procedure,
  given: Value[],
  through: PythonPlace[] = [],
): Promise<Value> {
  const { node, scope: home } = procedure;
  const activation = new Activation(
    node.name,
    home.activation.module,
    home.activation,
    through.length > 0 ? pythonSite(caller, through) : caller,
  );
  if (activation.nesting > limits.callDepth) {
    throw new KediError('RecursionError', `procedure calls nest more than ${limits.callDepth} deep`);
  }
  const values = withDefaults(procedure, given);
  const definition: Site = { lane: caller.lane, scope: home, at: node };
  const configuration = configurationForCall(procedure.configuration ?? home.configuration, caller.scope.configuration);
  const scope = new Scope(home, activation, configuration);
  for (const [at, { name, type }] of node.parameters.entries()) {
    const contract = type ? await contractFor(definition, type) : TEXT;
    declare(scope, name, await validate(caller, contract, values[at] as Value, `argument '${name}' of ${node.name}`));
    if (type) (scope.variables.get(name) as Binding).annotation = contract;
  }
  // Awaiting first unwinds Node's own stack, which is too small for the deepest recursion that we allow.
  const resultContract = await (node.returns && contractFor(definition, node.returns));

  try {
    const result = (await executeBlock(caller.lane, scope, node.body))?.value ?? null;
    const isEmpty = !resultContract && result === null;
    const value = isEmpty ? '' : await validate(caller, resultContract ?? TEXT, result, `the result of ${node.name}`);
    caller.lane.run.listener?.returned(caller.lane, activation, value);
    return value;
  } finally {
    caller.lane.site = caller;
    // Each of these and its Python function hold one another across the bridge, where no collector sees the cycle.
    activation.procedures?.forEach((inner) => delete inner.callable);
  }
}

function withDefaults({ node: { name, parameters }, defaults }: Procedure, given: Value[]): Value[] {
  const missing = parameters.length - given.length;
  if (missing === 0) return given;
  if (missing > 0 && missing <= defaults.length) return [...given, ...defaults.slice(-missing)];
  const range = defaults.length > 0 ? `${parameters.length - defaults.length} to ` : '';
  const noun = !range && parameters.length === 1 ? 'argument' : 'arguments';
  throw new KediError('TypeError', `${name} takes ${range}${parameters.length} ${noun}, but got ${given.length}`);
}

/** The procedure as Python sees it. */
export function callableOf(lane: Lane, procedure: Procedure): Promise<PyObject> {
  if (procedure.callable) return procedure.callable;
  const { node, scope, defaults } = procedure;
  const { lanes, python } = lane.run;
  const loan = python.lend({
    call: (thread, [places, ...values]) =>
      lanes.onThread(thread, (caller) =>
        callProcedure(
          caller.site ?? { lane: caller, scope, at: node },
          procedure,
          values,
          places as unknown as PythonPlace[],
        ),
      ),
  });
  const annotations = [...node.parameters, { name: 'return', type: node.returns }].map(
    ({ name, type }): [string, string] => [name, type ? annotationText(type) : 'str'],
  );
  return (procedure.callable = lane.python(
    'defineProcedure',
    loan,
    node.name,
    node.docstring ?? null,
    annotations,
    defaults,
  ));
}
