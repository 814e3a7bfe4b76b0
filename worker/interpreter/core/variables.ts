/** Creating, assigning and reading variables. */
import { nearestName } from '../../../base/nearest-name';
import { GLOBALS_HINT, KediError } from '../../errors';
import { drop, hold, using, type Value } from '../../python';
import { Binding, type Capture, type Contract, type Scope, type Site, type Suspension } from '../state';
import { readInOrder, readNow } from './lanes/shared-reads';
import { validate } from './validation';

/** Gives the variable that it replaces, if the scope had one of that name. The new one takes a hold of its own. */
export function declare(scope: Scope, name: string, value: Value | Capture, contract?: Contract): Binding | undefined {
  refuseReserved(name);
  const binding = new Binding(value, contract);
  const replaced = scope.variables.get(name);
  binding.takeHold();
  replaced?.letGo();
  scope.variables.set(name, binding);
  scope.modules.onDeclared?.(scope, name, binding, replaced);
  return replaced;
}

/** Declares the variable that a statement names, as opposed to a parameter, a loop's variable or an import. */
export function store(site: Site, name: string, value: Value | Capture, contract?: Contract): Suspension {
  const replaced = declare(site.scope, name, value, contract);
  return site.lane.listener?.stored(site, name, replaced?.peek);
}

export function refuseReserved(name: string): void {
  if (name === 'args') throw new KediError('ValueError', "'args' is reserved for the program's arguments");
}

/** The binding that `:=` changes. */
export function ownerOf(site: Site, name: string): Binding {
  refuseReserved(name);
  const binding = site.scope.find(name);
  if (binding) return binding;
  throw new KediError('NameError', `there is no variable '${name}' to assign; create it with [${name}] = ...`);
}

export type Change = [name: string, binding: Binding, value: Value];

/** Gives a variable a new value, which must meet its contract. */
export function rebind(site: Site, name: string, binding: Binding, value: Value): Suspension {
  if (site.lane.section) return rebindAll(site, [[name, binding, hold(value)]]);
  const checked = binding.contract ? validate(site, binding.contract, value, name) : value;
  if (!(checked instanceof Promise)) return commit(site, name, binding, checked);
  return checked.then((valid) => usingValid(value, valid, () => commit(site, name, binding, valid)));
}

/** Validation may have made a new object, which comes with a hold. That is dropped after `work`. */
export function usingValid(value: Value, valid: Value, work: () => Suspension): Suspension {
  return valid === value ? work() : (using(valid, work) as Suspension);
}

function commit(site: Site, name: string, binding: Binding, value: Value): Suspension {
  const previous = replace(site, binding, value);
  return site.lane.listener?.stored(site, name, previous);
}

/**
 * Validates every value before it stores any, and stores them all before the listener can stop at one. Takes over the
 * caller's holds on them.
 */
export async function rebindAll(site: Site, changes: Change[]): Promise<void> {
  const held = changes.map(([, , value]) => value);
  let previous: Binding['value'][];
  try {
    for (const change of changes) {
      const [name, { contract }, value] = change;
      if (contract) change[2] = await validate(site, contract, value, name);
      if (change[2] !== value) held.push(change[2]);
    }
    const { section } = site.lane;
    if (section) {
      for (const [name, binding] of changes) await section.waitFor(site, name, binding, 'write');
      for (const [name, binding] of changes) section.noteUse(site, name, binding, 'write');
    }
    previous = changes.map(([, binding, value]) => replace(site, binding, value));
  } finally {
    held.forEach(drop);
  }
  for (const [at, [name]] of changes.entries()) await site.lane.listener?.stored(site, name, previous[at]);
}

function replace(site: Site, binding: Binding, value: Value): Binding['value'] {
  const previous = binding.peek;
  binding.value = value;
  site.lane.listener?.changed(site, binding);
  return previous;
}

/** What `<name>` stands for: a variable, or else a name of the prelude. */
export async function lookUp(site: Site, name: string): Promise<Value | Capture> {
  const binding = site.scope.find(name);
  if (binding) return site.lane.section ? readInOrder(site, name, binding) : readNow(site, name, binding);
  const { source, preludeNames } = site.scope.activation.module;
  const [value] = source.program.prelude ? await site.lane.python('preludeValue', source.path, name) : [];
  if (value !== undefined) return value;
  throw unknownName('name', name, [...site.scope.visibleNames(), ...preludeNames]);
}

export function unknownName(what: string, name: string, known: string[]): KediError {
  const nearest = nearestName(name, known);
  const guess = nearest === undefined ? '' : `; did you mean '${nearest}'?`;
  return new KediError('KeyError', `unknown ${what} '${name}'${guess}${what === 'procedure' ? '' : GLOBALS_HINT}`);
}
