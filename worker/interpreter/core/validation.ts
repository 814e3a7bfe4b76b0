/** The one strict rule by which values are checked against their annotations. */
import { KediError } from '../../errors';
import { Float, PyObject, typeName, type Value } from '../../python';
import type { Contract, Site } from '../state';
import { Forecast } from './python/forecasts';

export const TEXT: Contract = { written: 'str', exact: ['str'] };

/** Gives the value to store. `subject` names it in the error. */
export function validate(site: Site, contract: Contract, value: Value, subject: string): Value | Promise<Value> {
  const { exact } = contract;
  if (!exact) return validateInPython(site, contract, value, subject);
  if ((typeof value !== 'object' && exact.includes(typeName(value))) || exact.includes('Any')) return value;
  if (value instanceof PyObject && (!value.exact || (value.type === 'int' && !exact.includes('int')))) {
    return validateInPython(site, contract, value, subject);
  }
  if (exact.includes(value === null ? 'None' : typeName(value))) return value;
  if (typeof value === 'number' && exact.includes('float')) return new Float(value);
  throw mismatch(contract, value, subject);
}

/** The kernel's validator for a contract. */
export async function validatorOf(site: Site, contract: Contract): Promise<Value> {
  return (contract.validator ??= await site.lane.python('exactContract', contract.exact ?? []));
}

function validateInPython(site: Site, contract: Contract, value: Value, subject: string): Value | Promise<Value> {
  return site.lane.bridge.readings.takeValid(value, contract.validator) ?? askValidator(site, contract, value, subject);
}

async function askValidator(site: Site, contract: Contract, value: Value, subject: string): Promise<Value> {
  const validator = await validatorOf(site, contract);
  Forecast.latest?.validator.note(validator);
  const outcome = await site.lane.python('validate', validator, value);
  if (outcome.problems) throw mismatch(contract, value, subject, contract.exact ? [] : outcome.problems);
  return outcome.value === undefined ? value : outcome.value;
}

function mismatch(contract: Contract, value: Value, subject: string, problems: string[] = []): KediError {
  const type = typeName(value);
  let advice = problems.length > 0 ? ` (${problems.join('; ')})` : '';
  if (contract === TEXT) advice += '; without an annotation, only a str will do';
  else if (type === 'str' && !contract.written.includes('Literal')) {
    advice += '; text is never converted, so write the value in backticks (in Kedi 0.4 a lone <f()> was not text)';
  }
  return new KediError('TypeError', `${subject} must be ${contract.written}, but got ${type}${advice}`);
}
