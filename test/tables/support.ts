import type { TableArguments, TableBody } from '../../worker/protocol/tables';
import { DATA_PYTHON, debugToStop, fenced, lines } from '../support';

/** Binds each name to its Python expression, and ends with a line to stop at. */
export function programWith(values: Record<string, string>, prelude: string[]) {
  const bindings = Object.entries(values).map(([name, python]) => `[${name}: Any] = \`${python}\``);
  const statements = [...fenced(...prelude), ...bindings, '> show: end'];
  return { source: lines(...statements), line: statements.length };
}

export async function stopWithData(values: Record<string, string>, prelude: string[], env = {}) {
  const { source, line } = programWith(values, prelude);
  const { session, stop } = await debugToStop(source, { breakpoints: [line], python: DATA_PYTHON, env });
  const table = (expression: string, query: TableArguments = {}) =>
    session.request('kediTable', { expression, frameId: stop.frames[0].id, ...query });
  /** Each expression's value, or the message of its refusal. */
  const results = async (expressions: string[]) => {
    const found: Record<string, string> = {};
    for (const each of expressions) found[each] = await stop.watch(each).catch((error) => error.message);
    return found;
  };
  return { session, stop, table, results };
}

export const textsOf = ({ rows }: TableBody) => rows.map(({ cells }) => cells.map(({ text }) => text));
export const positionsOf = ({ rows }: TableBody) => rows.map(({ position }) => position);
export const namesOf = ({ columns }: TableBody) => columns.map(({ name }) => name);
