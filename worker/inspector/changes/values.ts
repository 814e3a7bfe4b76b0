/** Set Value: reads what the user typed in the debugger's expression language, and stores it. No code of the program's runs. */
import type { Secrets } from '../../../base/secrets';
import { type Sensitivity, stronger } from '../../../base/sensitivity';
import { validatorOf } from '../../interpreter/core/validation';
import { Capture, type Site } from '../../interpreter/state';
import { INSPECTOR_THREAD, PyObject, type Value } from '../../python';
import { evaluateAt } from '../evaluation/evaluate';
import type { ModelScopes } from '../snapshots/model-scopes';
import { sensitivityOfCode } from './lines';
import { scalarValue } from './literals';
import { sourceFor } from './shown-forms';
import { kediVariable, noteMutations, ownerOf, passiveContract, RUN_ADVICE } from './variables';

export interface Surroundings {
  secrets: Secrets;
  modelScopes: ModelScopes;
}

/** The new value for `target`. */
export async function typedValue(frame: Site, target: string, text: string, around: Surroundings): Promise<Value> {
  const source = await sourceFor(target, text.trim(), () => classOf(frame, target, text.trim(), around));
  const { value, sensitivity } = await evaluated(frame, target, source, around, ' If it is text, put it in quotes.');
  // Its entries would show under the new name.
  if (value instanceof PyObject && sensitivity !== 'none') throw touchesHidden(target, text);
  return value;
}

/** The name of the class of what `target` holds now. Empty if that is not known, or has no bearing on the text. */
async function classOf(frame: Site, target: string, text: string, around: Surroundings): Promise<string> {
  const { scope } = frame;
  // `folder/name` is an expression where `folder` is a variable.
  const [first = ''] = text.split(/[./]/);
  if (scope.find(first) ?? scope.activation.module.preludeNames.has(first)) return '';
  const bound = scope.find(target)?.peek;
  const value = bound instanceof Capture ? (bound.value ?? null) : bound;
  // That needs no Python, which a program may never start.
  if (value !== undefined && !(value instanceof PyObject) && scalarValue(text) !== undefined) return '';
  const outcome = await evaluateAt(frame, `(${target}).__class__.__name__`, around);
  return outcome.kind === 'value' && typeof outcome.value === 'string' ? outcome.value : '';
}

/** Sets a field, key or item, such as `rows[0].city`. Gives what it holds now, and how that is to be hidden. */
export async function setPart(
  frame: Site,
  target: string,
  text: string,
  around: Surroundings,
): Promise<{ value: Value; sensitivity: Sensitivity }> {
  const { lane, scope } = frame;
  const parts = await lane.bridge.ask(INSPECTOR_THREAD, 'partsOfTarget', target);
  if (!parts) throw new Error('Only a variable, or a field, key or item within one, can be set.');
  const { root } = parts;
  const isOfProgram = ownerOf(scope, root) ?? scope.activation.module.preludeNames.has(root);
  if (!isOfProgram && isOfModelScope(root, around))
    throw new Error(`A part of ${root} cannot be set. Set the whole prompt or answer.`);

  const container = await evaluated(frame, target, parts.container, around);
  const key = await evaluated(frame, target, parts.key, around);
  const value = await typedValue(frame, target, text, around);
  const contract = await passiveContract(frame, root);
  const validator = contract && !contract.exact ? await validatorOf(frame, contract) : null;
  const bound = (validator && ownerOf(scope, root)?.variables.get(root)?.peek) ?? null;
  const whole = bound instanceof Capture ? bound.value : bound;
  // On the lane's thread, since the old value may have a finalizer.
  const outcome = await lane.python('setPart', container.value, key.value, parts.isField, value, whole, validator);
  if ('problem' in outcome) {
    const advice = outcome.problem.startsWith('it would run') ? ` ${RUN_ADVICE}` : '';
    throw new Error(`${target} cannot be set: ${outcome.problem}.${advice}`);
  }
  await noteMutations(frame, kediVariable(scope, root) ? [root] : []);
  const named = sensitivityOfCode(typeof key.value === 'string' ? `${target} ${key.value}` : target);
  return { value: outcome.stored, sensitivity: stronger(named, container.sensitivity) };
}

export const isOfModelScope = (name: string, { modelScopes }: Surroundings): boolean =>
  Object.values(modelScopes).some((entries) => entries && Object.hasOwn(entries, name));

async function evaluated(
  frame: Site,
  target: string,
  source: string,
  around: Surroundings,
  textAdvice = '',
): Promise<{ value: Value; sensitivity: Sensitivity }> {
  const scalar = scalarValue(source.trim());
  if (scalar !== undefined) return { value: scalar, sensitivity: 'none' };
  const outcome = await evaluateAt(frame, source.trim(), around);
  if (outcome.kind === 'value') return outcome;
  if (outcome.kind === 'redacted') throw touchesHidden(target, source);
  if (outcome.kind === 'waiting') throw new Error(`${target} cannot be set yet: a model's answer has not come.`);
  const { reason, message } = outcome;
  const advice = reason === 'effect' || reason === 'budget' ? ` ${RUN_ADVICE}` : reason === 'error' ? '' : textAdvice;
  throw new Error(`${target} cannot be set: ${message}.${advice}`);
}

function touchesHidden(target: string, source: string): Error {
  const what = target.startsWith(source)
    ? 'it lies within a hidden value'
    : 'the value touches a secret or a hidden value';
  return new Error(`${target} cannot be set: ${what}. Assign it in the console, after a !.`);
}
