/** Sets a variable of a stopped lane. */
import { replaceCopies } from '../../interpreter/core/python/fragments';
import { validate, validatorOf } from '../../interpreter/core/validation';
import { type Binding, Capture, type Scope, type Site } from '../../interpreter/state';
import type { ChangeRequest, ChangeResult } from '../../protocol/messages';
import { type Bridge, INSPECTOR_THREAD, PyObject } from '../../python';
import type { HistoryLog } from '../history/log';
import { readPythonVariables } from '../python-tracer';
import { editedText, literalValue } from './literals';

/** `site` is where the lane stands, and `scope` the innermost block behind the scope on show. */
export async function setVariable(
  site: Site,
  scope: Scope,
  { name, text, isLiteral }: ChangeRequest,
  history: HistoryLog,
): Promise<Pick<ChangeResult, 'overriddenCall'>> {
  const owner = scope.chain().find(({ variables }) => variables.has(name));
  const binding = owner?.activation === scope.activation ? owner.variables.get(name) : undefined;
  if (!binding) throw new Error(`'${name}' is not a variable of this scope.`);

  const python = site.lane.bridge;
  const contract = binding.contract ?? binding.annotation;
  // An annotation other than `str` may allow None, which could not be set in any other way.
  const meansNone = text === 'None' && contract && contract.written !== 'str';
  const edited = isLiteral || meansNone ? undefined : await textIn(python, binding);
  let value = edited === undefined ? await literalValue(python, text) : editedText(text, edited);
  if (contract) {
    if (!contract.exact && (await site.lane.python('runsProgramCode', await validatorOf(site, contract))))
      throw new Error(`${name} cannot be set: checking it as ${contract.written} would run the program's own code.`);
    if (typeof value === 'string' && contract.exact && !contract.exact.some((type) => ['str', 'Any'].includes(type)))
      throw new Error(`${name} must be ${contract.written}, but got str`);
    value = await validate(site, contract, value, name);
  }
  const overriddenCall = binding.peek instanceof Capture ? binding.peek.callId : undefined;
  binding.value = value;
  history.changed(binding, site.at.line);
  await replaceCopies(python, binding, value);
  await readPythonVariables(site);
  return { overriddenCall };
}

async function textIn(python: Bridge, { peek: bound }: Binding): Promise<string | undefined> {
  const value = bound instanceof Capture ? bound.value : bound;
  if (value instanceof PyObject && value.type === 'str') return python.ask(INSPECTOR_THREAD, 'textForm', value);
  return typeof value === 'string' ? value : undefined;
}
