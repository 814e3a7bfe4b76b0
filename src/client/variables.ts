/** Finding scopes and variables. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { budgets } from '../../worker/protocol/budgets';
import type { DapClient } from './client';
import type { Variable } from './protocol';

export type Parent = Pick<Variable, 'variablesReference' | 'namedVariables' | 'indexedVariables'>;

export const sizeOf = ({ namedVariables = 0, indexedVariables = 0 }: Parent): number =>
  namedVariables + indexedVariables;

/** A string's own characters, or else the display text. */
export const textOf = ({ kediText, value }: Variable): string => kediText ?? value;

/** Another adapter may ignore the page, and give all. */
export async function rowsOf(
  client: DapClient,
  { variablesReference }: Parent,
  page: { start?: number; count?: number } = {},
): Promise<Variable[]> {
  if (variablesReference === 0) return [];
  return (await client.request('variables', { variablesReference, ...page })).variables;
}

export async function evaluate(
  client: DapClient,
  expression: string,
  frameId: number,
  context: string,
): Promise<Variable> {
  const { result, ...rest } = await client.request('evaluate', { expression, frameId, context });
  return { ...rest, name: expression, value: result };
}

/** What could follow or finish `text`. */
export async function completions(client: DapClient, text: string, frameId: number): Promise<Dap.CompletionItem[]> {
  return (await client.request('completions', { text, column: text.length + 1, frameId })).targets;
}

export function localsAmong(scopes: Dap.Scope[]): Dap.Scope | undefined {
  const cheap = scopes.find(({ expensive, presentationHint }) => !expensive && presentationHint !== 'registers');
  return scopes.find(({ presentationHint }) => presentationHint === 'locals') ?? cheap;
}

/** Case does not matter. With no name it is the locals. */
export function scopeNamed(scopes: Dap.Scope[], wanted: string | undefined): Dap.Scope {
  const scope = wanted ? scopes.find(({ name }) => name.toLowerCase() === wanted.toLowerCase()) : localsAmong(scopes);
  if (scope) return scope;
  const names = scopes.map(({ name }) => name).join(', ') || 'none';
  throw new Error(`No scope "${wanted ?? 'Locals'}" in this frame; it has ${names}.`);
}

/** The first of `scopes` with a row of this name, on whichever page. Expensive ones are passed over. */
export async function scopeHolding(
  client: DapClient,
  scopes: Dap.Scope[],
  name: string,
): Promise<Dap.Scope | undefined> {
  for (const scope of scopes) if (!scope.expensive && (await hasRow(client, scope, name))) return scope;
  return undefined;
}

async function hasRow(client: DapClient, scope: Dap.Scope, name: string): Promise<boolean> {
  const isWanted = (row: Variable): boolean => row.name === name;
  // An adapter that does not count a scope's rows does not page them.
  if (scope.namedVariables === undefined) return (await rowsOf(client, scope)).some(isWanted);
  const count = budgets.maxPageRows;
  for (let start = 0; start < scope.namedVariables; start += count) {
    if ((await rowsOf(client, scope, { start, count })).some(isWanted)) return true;
  }
  return false;
}
