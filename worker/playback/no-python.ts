/** What a trace's lanes have in place of the bridge to Python: it answers the inspector from the copies alone. */
import type { EvaluationOptions, OwnEvaluator } from '../inspector/evaluation/evaluate';
import { Describer, PastObject } from '../inspector/snapshots/describing';
import { FILTER } from '../inspector/tables/open-table';
import type { Site } from '../interpreter/state';
import type { Bridge, TableOperations, Value } from '../python';
import { CopyTable } from './copy-table';
import { namesIn, outcomeOf, parsed, valueOf } from './evaluator';

function openTable(value: Value): ReturnType<TableOperations['openTable']> {
  const copy = value instanceof PastObject ? value.describe() : undefined;
  if (copy?.size === undefined) return { type: copy?.type ?? 'unknown', isLazy: false };
  const view = new CopyTable(copy);
  return { view, size: view.size, names: view.names, levels: view.levels, note: view.note };
}

function evaluateAt(
  { scope }: Site,
  source: string,
  options: EvaluationOptions,
): ReturnType<OwnEvaluator['evaluateAt']> {
  const names = namesIn(scope, options, new Describer(NO_PYTHON, 0));
  const table = options.modelScopes?.names?.[FILTER];
  return outcomeOf(
    () => (table instanceof CopyTable ? table.runFilter(names) : valueOf(parsed(source), names)),
    options,
  );
}

function answer(name: string, subject: unknown, rest: unknown[]): unknown {
  if (name === 'openTable') return openTable(subject as Value);
  if (!(subject instanceof CopyTable)) throw new Error('That needs Python, which a trace is opened without.');
  const operation = subject.operations[name as keyof CopyTable['operations']] as (...given: unknown[]) => unknown;
  return operation(subject, ...rest);
}

/** Every value of the past is a scalar or a copy, so the inspector asks nothing more of a bridge. */
export const NO_PYTHON = {
  evaluateAt,
  inspect: (work: () => unknown) => work(),
  callbackNumbered: () => undefined,
  ask: (_thread: number, name: string, subject: unknown, ...rest: unknown[]) =>
    new Promise((resolve) => resolve(answer(name, subject, rest))),
} as unknown as Bridge;
