/** The actions that read and change values. None needs an id from an earlier reply. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { RequestFailed } from '../../client/client';
import { completions, evaluate, scopeHolding, scopeNamed } from '../../client/variables';
import { messageOf, NEEDS_RUNNING } from '../../failures';
import { builtInRowsNamed } from '../adapters/built-in-rows';
import { required } from '../input';
import { boundaryScopes } from '../report';
import { indented, pageOf, textPage } from '../text';
import { afterName, brief, childLines } from '../views';
import type { Call } from '../sessions';

/** A longer value is given as a text of its own, page by page. */
export const ONE_LINE_CHARS = 2000;

async function scopesOf({ session, input }: Call): Promise<Dap.Scope[]> {
  return session.target.scopes(await session.frame(input));
}

/** The reference of the container that the call names, or else of the first scope with a row of this name. */
export async function containerOf(call: Call, name: string): Promise<number> {
  const { session, input } = call;
  if (input.ref !== undefined) return input.ref;
  const scopes = await scopesOf(call);
  if (input.scope) return scopeNamed(scopes, input.scope).variablesReference;
  // At a model stop, "answer" means the model's, even before there is one.
  const [boundary] = boundaryScopes(await session.currentStop());
  const first = scopes.filter((scope) => scope.name === boundary && boundary.startsWith('model_'));
  if (first[0] && name === 'answer') return first[0].variablesReference;
  const scope = await scopeHolding(session.target.client, [...first, ...scopes], name);
  if (scope) return scope.variablesReference;
  throw new Error(`No scope of this frame lists a variable "${name}"; for a part of a value, give its parent's "ref".`);
}

export async function showValue(call: Call): Promise<string[]> {
  const { session, input } = call;
  const expression = required(input, 'expression');
  const foreignContext = builtInRowsNamed(session.adapterId)[0]?.hasCommandConsole ? 'watch' : 'repl';
  // Ours gives the whole of a long text only for copying.
  const context = session.isKedi ? 'clipboard' : foreignContext;
  const result = await evaluate(session.target.client, expression, (await session.frame(input)).id, context).catch(
    (error: unknown) => {
      const id = error instanceof RequestFailed && (error.response as Partial<Dap.ErrorResponse>).body?.error?.id;
      if (!session.isKedi || id !== NEEDS_RUNNING) throw error;
      throw new Error(`${messageOf(error)} In this tool, that is the action execute.`, { cause: error });
    },
  );
  const row = session.masking.result(expression, result);
  const name = brief(session, expression);
  const hasChildren = row.variablesReference > 0;
  const text = (session.isKedi ? row.kediText : undefined) ?? (hasChildren ? '' : row.value);
  if (text.length > ONE_LINE_CHARS) return [`${name} =`, ...textPage(text, input.start)];
  const children = hasChildren ? await childLines(session, row.variablesReference, input) : [];
  return [name + afterName(session, row, ONE_LINE_CHARS), ...children.map(indented)];
}

export async function variables(call: Call): Promise<string[]> {
  const { session, input } = call;
  if (input.ref === undefined && input.expression !== undefined) return showValue(call);
  const reference = input.ref ?? scopeNamed(await scopesOf(call), input.scope).variablesReference;
  const lines = await childLines(session, reference, input);
  return lines.length > 0 ? lines : ['No variables.'];
}

export async function scopes(call: Call): Promise<string[]> {
  const lines = (await scopesOf(call)).map(({ name, variablesReference }) => `${name} [ref ${variablesReference}]`);
  return pageOf(lines, call.input, 'No scopes.');
}

export async function complete({ session, input }: Call): Promise<string[]> {
  const targets = await completions(session.target.client, input.expression ?? '', (await session.frame(input)).id);
  const lines = targets.map(({ label }) => brief(session, label));
  return pageOf(lines, input, 'No completions.');
}
