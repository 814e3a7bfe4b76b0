/** The actions that read and change values. None needs an id from an earlier reply. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { VALUE_MARKER } from '../../../base/secrets';
import { required } from '../input';
import { boundaryScopes } from '../report';
import { indented, pageOf, textPage } from '../text';
import { afterName, brief, childLines, isBareString, localsAmong, type Row, variableLine } from '../views';
import type { Action, Call } from './action';

/** A longer value is given as a text of its own, page by page. */
const ONE_LINE_CHARS = 2000;

async function scopesOf({ session, input }: Call): Promise<Dap.Scope[]> {
  return session.target.scopes(await session.frame(input));
}

function scopeNamed(scopes: Dap.Scope[], wanted: string | undefined): Dap.Scope {
  const scope = wanted ? scopes.find(({ name }) => name.toLowerCase() === wanted.toLowerCase()) : localsAmong(scopes);
  if (scope) return scope;
  const names = scopes.map(({ name }) => name).join(', ') || 'none';
  throw new Error(`There is no scope "${wanted ?? 'Locals'}" in this frame; it has ${names}.`);
}

/** The reference of the container that the call names, or else of the first scope with a row of this name. */
export async function scopeHolding(call: Call, name: string): Promise<number> {
  const { session, input } = call;
  if (input.ref !== undefined) return input.ref;
  const scopes = await scopesOf(call);
  if (input.scope) return scopeNamed(scopes, input.scope).variablesReference;
  // At a model stop, "answer" means the model's, even before there is one.
  const [boundary] = boundaryScopes(session, await session.currentStop());
  const first = scopes.filter((scope) => scope.name === boundary && boundary.startsWith('model_'));
  if (first[0] && name === 'answer') return first[0].variablesReference;
  for (const scope of [...first, ...scopes.filter((each) => !each.expensive)]) {
    if ((await session.target.children(scope)).some((row) => row.name === name)) return scope.variablesReference;
  }
  throw new Error(`No scope of this frame lists a variable "${name}"; for a part of a value, give its parent's "ref".`);
}

async function evaluate(call: Call): Promise<string[]> {
  const { session, input } = call;
  const expression = required(input, 'expression');
  const { id: frameId } = await session.frame(input);
  // Ours gives the whole of a long text only for copying.
  const context = session.isKedi ? 'clipboard' : 'repl';
  const { result, ...rest } = await session.target.client.request('evaluate', { expression, frameId, context });
  const name = brief(session, expression);
  if (session.masking.hidesPath(expression)) return [`${name} = ${VALUE_MARKER}`];
  const row: Row = { ...rest, name, value: result };
  const hasChildren = row.variablesReference > 0;
  if (result.length > ONE_LINE_CHARS && (!hasChildren || isBareString(session, row))) {
    return [`${name} =`, ...textPage(session.masking.value(result), input.start)];
  }
  const children = hasChildren ? await childLines(session, row.variablesReference, input) : [];
  return [name + afterName(session, row, ONE_LINE_CHARS), ...children.map(indented)];
}

async function variables(call: Call): Promise<string[]> {
  const { session, input } = call;
  if (input.ref === undefined && input.expression !== undefined) return evaluate(call);
  const reference = input.ref ?? scopeNamed(await scopesOf(call), input.scope).variablesReference;
  const lines = await childLines(session, reference, input);
  return lines.length > 0 ? lines : ['No variables.'];
}

async function setVariable(call: Call): Promise<string[]> {
  const { session, input } = call;
  const [name, value] = [required(input, 'name'), required(input, 'value')];
  const variablesReference = await scopeHolding(call, name);
  const set = await session.target.client.request('setVariable', { variablesReference, name, value });
  return [variableLine(session, { ...set, name, variablesReference: set.variablesReference ?? 0 })];
}

async function scopes(call: Call): Promise<string[]> {
  const lines = (await scopesOf(call)).map(({ name, variablesReference }) => `${name} [ref ${variablesReference}]`);
  return pageOf(lines, call.input, 'No scopes.');
}

async function completions({ session, input }: Call): Promise<string[]> {
  const text = input.expression ?? '';
  const { id: frameId } = await session.frame(input);
  const { targets } = await session.target.client.request('completions', { text, column: text.length + 1, frameId });
  return pageOf(
    targets.map(({ label }) => brief(session, label)),
    input,
    'No completions.',
  );
}

export const valueActions = {
  scopes: { run: scopes },
  variables: { run: variables },
  evaluate: { run: evaluate },
  set_variable: { needs: 'supportsSetVariable', run: setVariable },
  completions: { needs: 'supportsCompletionsRequest', run: completions },
} satisfies Record<string, Action>;
