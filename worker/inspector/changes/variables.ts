/** Gives a name a value at a stop, wherever it lives: in a Kedi scope, a Python frame or the prelude. */
import { replaceCopies } from '../../interpreter/core/python/fragments';
import { FENCE_FRAME, pythonFrames } from '../../interpreter/core/python/frames';
import { validate, validatorOf } from '../../interpreter/core/validation';
import { declare, refuseReserved } from '../../interpreter/core/variables';
import { type Binding, Capture, type Contract, type Scope, type Site } from '../../interpreter/state';
import { drop, INSPECTOR_THREAD, PyObject, type Value } from '../../python';

/** A value that has been checked, and where it goes. */
export interface Assignment {
  name: string;
  value: Value;
  /** The id of the call that had filled in the variable. */
  overriddenCall?: number;
  isNew?: boolean;
  store(): Promise<unknown>;
}

export const ownerOf = (scope: Scope, name: string): Scope | undefined =>
  scope.chain().find(({ variables }) => variables.has(name));

/** The Kedi variable that a name stands for, also where a fence has a copy of it. */
export function kediVariable(scope: Scope, name: string): Binding | undefined {
  const owner = ownerOf(scope, name);
  if (!owner?.activation.isPython) return owner?.variables.get(name);
  return isFence(owner) && owner.parent ? kediVariable(owner.parent, name) : undefined;
}

const isFence = ({ activation }: Scope): boolean => activation.name === FENCE_FRAME;

/** What a change to the variable must satisfy. Throws if checking it would run the program's code. */
export async function passiveContract(site: Site, name: string): Promise<Contract | undefined> {
  const contract = contractOf(kediVariable(site.scope, name));
  if (contract && !contract.exact && (await site.lane.python('runsProgramCode', await validatorOf(site, contract))))
    throw new Error(
      `${name} cannot be set: checking it as ${contract.written} would run the program's own code. ${RUN_ADVICE}`,
    );
  return contract;
}

export const RUN_ADVICE = 'To run it, assign in the console, after a !.';

const contractOf = (binding: Binding | undefined): Contract | undefined => binding?.contract ?? binding?.annotation;

/** Changes nothing, and throws if the value does not fit. A name that does not exist goes into the frame of `site`. */
export async function prepareAssignment(site: Site, name: string, given: Value): Promise<Assignment> {
  const { scope, lane } = site;
  const owner = ownerOf(scope, name);
  const binding = kediVariable(scope, name);
  if (!owner?.activation.isPython || binding) refuseReserved(name);
  if (binding) {
    const value = await checked(site, contractOf(binding), given, name);
    const store = async (): Promise<void> => {
      binding.value = value;
      if (value !== given) drop(value);
      lane.listener?.changed(site, binding);
      await replaceCopies(lane.bridge, binding, value);
      // The frame of a fence that has failed is not read again.
      if (owner?.activation.isPython) (owner.variables.get(name) as Binding).peek = value;
    };
    return { name, value, store, overriddenCall: binding.peek instanceof Capture ? binding.peek.callId : undefined };
  }
  const { activation } = scope;
  if (!owner && (activation.findProcedure(name) ?? activation.findType(name)))
    throw new Error(`${name} is a procedure or a type, so it cannot be set.`);
  if (!owner && activation.module.preludeNames.has(name)) return preludeAssignment(site, name, given);

  const home = owner ?? scope.chain().findLast((each) => each.activation === activation) ?? scope;
  const { place, isGlobals = false } = pythonFrames.get(home) ?? {};
  const frame = place?.number;
  if (owner && frame === undefined) throw new Error(`${name} cannot be set: the error has already ended its frame.`);
  const store = async (): Promise<unknown> => {
    if (frame === undefined) {
      declare(home, name, given);
      return lane.listener?.changed(site, home.find(name) as Binding);
    }
    if (await lane.bridge.ask(INSPECTOR_THREAD, 'setFrameVariable', frame, isGlobals, name, given)) return undefined;
    throw new Error(`${name} cannot be set in this frame.`);
  };
  return { name, value: given, store, isNew: !owner };
}

export function preludeAssignment({ lane, scope }: Site, name: string, value: Value): Assignment {
  const { path } = scope.activation.module.source;
  return { name, value, store: () => lane.bridge.ask(INSPECTOR_THREAD, 'setPreludeName', path, name, value) };
}

function checked(site: Site, contract: Contract | undefined, value: Value, name: string): Value | Promise<Value> {
  if (!contract) return value;
  // The interpreter's own message would advise backticks.
  if (typeof value === 'string' && contract.exact && !contract.exact.some((type) => ['str', 'Any'].includes(type)))
    throw new Error(`${name} must be ${contract.written}, but got str`);
  return validate(site, contract, value, name);
}

/** Has the history copy the objects of these variables again, since the user may have changed them in place. */
export async function noteMutations(site: Site, names: string[]): Promise<void> {
  const { lane, scope } = site;
  const held = names.flatMap((name) => {
    const binding = kediVariable(scope, name);
    const object = binding?.peek instanceof Capture ? binding.peek.value : binding?.peek;
    return binding && object instanceof PyObject && object.copy !== undefined ? { binding, object } : [];
  });
  lane.listener?.fragmentStarted();
  if (held.length === 0) return;
  const objects = held.map(({ object }) => object);
  const copies = await lane.bridge.ask(INSPECTOR_THREAD, 'copiesOf', objects);
  for (const [at, { binding, object }] of held.entries()) {
    object.copy = copies[at] ?? object.copy;
    lane.listener?.changed(site, binding, true);
  }
}
