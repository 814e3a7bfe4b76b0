/** Defining procedures and types, and calling procedures from Kedi and from Python. */
import { limits } from '../../../base/limits';
import type * as tree from '../../../grammar/tree';
import { KediError } from '../../errors';
import { drop, hold, type PyObject, type PythonPlace, type Value } from '../../python';
import { Activation, type Binding, type Configuration, type Lane, type Procedure, Scope, type Site } from '../state';
import { annotationText, contractFor } from './contracts';
import type { Executor } from './executor';
import { usesOfProcedure } from './lanes/uses';
import { addNested, endInvocation, nestedAround } from './lifetimes';
import { earlierResult, runFragment } from './python/fragments';
import { pythonSite } from './python/frames';
import { TEXT, validate, validatorOf } from './validation';
import { declare } from './variables';

export async function defineProcedure(site: Site, node: tree.Procedure): Promise<Procedure> {
  const defaults: Value[] = [];
  for (const slot of node.parameters) if (slot.default) defaults.push(await runFragment(site, slot.default, 'value'));
  const procedure: Procedure = { kind: 'procedure', node, scope: site.scope, defaults };
  const { activation, parent } = site.scope;
  const replaced = activation.procedures?.get(node.name);
  (activation.procedures ??= new Map()).set(node.name, procedure);
  if (parent) addNested(procedure, replaced);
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

/**
 * Takes over the caller's holds on the arguments. A wrong argument or result is the caller's error, so both are checked
 * outside the new frame.
 */
export async function callProcedure(
  executor: Executor,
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
  activation.procedure = procedure;
  const definition: Site = { lane: caller.lane, scope: home, at: node };
  const configuration = configurationForCall(procedure.configuration ?? home.configuration, caller.scope.configuration);
  const scope = new Scope(home, activation, configuration);
  const nested = nestedAround(procedure);
  let unbound = given;
  let result: Value = null;
  nested?.enter(procedure);
  try {
    if (activation.nesting > limits.callDepth) {
      throw new KediError('RecursionError', `procedure calls nest more than ${limits.callDepth} deep`);
    }
    const values = withDefaults(procedure, given);
    for (const [at, { name, type }] of node.parameters.entries()) {
      // Each `await` would cost as much as the rest of a parameter's binding.
      const finding = type ? contractFor(definition, type) : TEXT;
      const contract = finding instanceof Promise ? await finding : finding;
      const checking = validate(caller, contract, values[at] as Value, `argument '${name}' of ${node.name}`);
      const value = checking instanceof Promise ? await checking : checking;
      declare(scope, name, value);
      if (value !== values[at]) drop(value);
      if (type) (scope.variables.get(name) as Binding).annotation = contract;
    }
    dropArguments(procedure, given);
    unbound = [];
    // Awaiting first unwinds Node's own stack, which is too small for the deepest recursion that we allow.
    const resultContract = await (node.returns && contractFor(definition, node.returns));

    const running = executor.block(caller.lane, scope, node.body);
    result = (running instanceof Promise ? await running : running)?.value ?? null;
    const isEmpty = !resultContract && result === null;
    const checking = isEmpty ? '' : validate(caller, resultContract ?? TEXT, result, `the result of ${node.name}`);
    const value = checking instanceof Promise ? await checking : checking;
    if (value === result) result = null;
    caller.lane.listener?.returned(caller.lane, activation, value);
    const { onResult } = caller.scope.activation;
    if (onResult) await onResult(caller.lane.thread, node.name, value);
    return value;
  } finally {
    caller.lane.site = caller;
    dropArguments(procedure, unbound);
    endInvocation(scope);
    drop(result);
    nested?.leave(procedure);
  }
}

/** A default that a caller passes on is still the procedure's. */
function dropArguments({ defaults }: Procedure, given: Value[]): void {
  for (const value of given) if (typeof value === 'object' && !defaults.includes(value)) drop(value);
}

function withDefaults({ node: { name, parameters }, defaults }: Procedure, given: Value[]): Value[] {
  const missing = parameters.length - given.length;
  if (missing === 0) return given;
  if (missing > 0 && missing <= defaults.length) return [...given, ...defaults.slice(-missing)];
  const range = defaults.length > 0 ? `${parameters.length - defaults.length} to ` : '';
  const noun = !range && parameters.length === 1 ? 'argument' : 'arguments';
  throw new KediError('TypeError', `${name} takes ${range}${parameters.length} ${noun}, but got ${given.length}`);
}

export async function functionOf(executor: Executor, python: Lane['python'], procedure: Procedure): Promise<PyObject> {
  const making = (procedure.callable ??= makeFunction(executor, python, procedure));
  if (!(making instanceof Promise)) return hold(making);
  const made = await making;
  if (procedure.callable === making) procedure.callable = made;
  return hold(made);
}

function makeFunction(executor: Executor, python: Lane['python'], procedure: Procedure): Promise<PyObject> {
  const { node, scope, defaults } = procedure;
  const { main, bridge, sections } = executor.lanes;
  const nested = nestedAround(procedure);
  nested?.use(procedure, 1);
  const given = { node, scope };
  scope.modules.givenToPython.add(given);
  const callback = bridge.addCallback({
    handsOver: true,
    returned: () => {
      scope.modules.givenToPython.delete(given);
      nested?.use(procedure, -1);
    },
    call: main.callback(async (caller, [places, ...values]) => {
      const earlier = earlierResult(caller, procedure);
      if (earlier) return earlier;
      const site = caller.site ?? { lane: caller, scope, at: node, startsThread: true };
      const call = (): Promise<Value> =>
        callProcedure(executor, site, procedure, values, places as unknown as PythonPlace[]);
      if (caller.transactions === 0 || caller.section?.kind === 'tool') return call();
      // A model call is beside whatever made it, so a procedure that it runs is a section of its own.
      const all = await usesOfProcedure(site, procedure);
      return sections.run('tool', site, { all }, all, call);
    }),
  });
  const annotations = [...node.parameters, { name: 'return', type: node.returns }].map(
    ({ name, type }): [string, string] => [name, type ? annotationText(type) : 'str'],
  );
  return python('defineProcedure', callback, node.name, node.docstring ?? null, annotations, defaults);
}

/** A procedure keeps the record of its definition, and takes only a missing model from its caller. */
function configurationForCall(defined: Configuration, caller: Configuration): Configuration {
  return defined.model === undefined && caller.model !== undefined ? { ...defined, model: caller.model } : defined;
}
