/** The names that a fragment gets, in the form in which they cross to the kernel. */
import { type Callback, drop, hold, type PromiseTag, SHORT_TEXT_CHARS, type Value } from '../../../python';
import { type Binding, Capture, type Lane, type Site } from '../../state';

interface Globals {
  /** Variables first, then types and procedures. */
  names: string[];
  values: (Value | PromiseTag)[];
  bindings: Binding[];
  hasPromises: boolean;
  /** What the caller now has a hold on. */
  held: unknown[];
}

/**
 * Those of `wanted` that mean something at `site`. Python asks for the `deferred` ones when it reads them. A
 * variable among `earlier` is given that value in place of its own.
 */
export async function gather(
  site: Site,
  wanted: string[],
  deferred?: Map<Binding, Callback>,
  earlier?: Map<Binding, Value>,
): Promise<Globals> {
  const { lane, scope } = site;
  const globals: Globals = { names: [], values: [], bindings: [], hasPromises: false, held: [] };
  const others: string[] = [];
  for (const name of wanted) {
    const binding = scope.find(name);
    if (!binding) {
      others.push(name);
      continue;
    }
    let value: Value | Capture | PromiseTag = earlier?.has(binding) ? (earlier.get(binding) as Value) : binding.value;
    globals.held.push(value);
    const read = deferred?.get(binding);
    if (read) {
      globals.hasPromises = true;
      value = { $d: lane.bridge.addCallback(read) };
    } else if (value instanceof Capture) {
      globals.hasPromises ||= value.state !== 'filled';
      value = value.state === 'filled' ? value.value : { $p: lane.bridge.addCallback(promiseOf(lane, hold(value))) };
    }
    if (typeof value === 'string' && value.length > SHORT_TEXT_CHARS) {
      if (binding.kept?.text !== value) {
        const object = await lane.python('keep', value);
        drop(binding.kept?.object);
        binding.kept = { text: value, object };
      }
      globals.held.push((value = hold(binding.kept.object)));
    }
    globals.names.push(name);
    globals.values.push(value);
    globals.bindings.push(binding);
  }
  for (const name of others) {
    const procedure = scope.activation.findProcedure(name);
    const value = procedure
      ? await lane.procedures.functionOf(lane.python.bind(lane), procedure)
      : scope.activation.findType(name);
    if (!value) continue;
    if (procedure) globals.held.push(value);
    globals.names.push(name);
    globals.values.push(value);
  }
  return globals;
}

/** Lets Python wait for the capture, and takes over a hold on it. */
function promiseOf(lane: Lane, capture: Capture): Callback {
  return { subject: capture, call: lane.callback((caller) => capture.read(caller)), returned: () => drop(capture) };
}
