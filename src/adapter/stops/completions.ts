/** The ways to go on with the path at the end of an expression that is being typed. */
import { formatWatchStep, parseWatchPath } from '../../../grammar/watch-path';
import { budgets } from '../../../worker/protocol/budgets';
import type { Row } from '../../../worker/protocol/snapshot';
import { pagerOf } from './paging';
import type { Frame } from './stop-view';
import { followPath, stepTo, watchedScopes } from './watches';

export interface Completion {
  label: string;
  type: 'variable' | 'field' | 'value';
  /** How many of the typed characters it replaces. */
  length: number;
}

const IDENTIFIER = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
/** An open subscript, a field or a name, at the end of the text. */
const LAST_PART = /(?:(\[)("[^"]*|'[^']*|\d*)|(\.)?(\p{ID_Continue}*))$/u;
const LAST_PATH = /(?:[\p{ID_Continue}.$]|\[(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?\d+)\])*$/u;

/** Throws `UnreadRows`. */
export function completionsOf(frame: Frame, typed: string): Completion[] {
  const { index, 1: bracket, 2: subscript = '', 3: dot, 4: word = '' } = LAST_PART.exec(typed) as RegExpExecArray;
  const before = typed.slice(0, index);
  const parent = LAST_PATH.exec(before)?.[0] ?? '';
  const offer = (labels: string[], begun: string, type: Completion['type']): Completion[] =>
    [...new Set(labels)]
      .filter((label) => label.startsWith(begun))
      .map((label) => ({ label, type, length: begun.length }));
  const names = (rows: Row[]): string[] =>
    rows.filter(({ access, name }) => access && IDENTIFIER.test(name)).map(({ name }) => name);

  if (dot) return offer(names(childrenAt(frame, parent)), word, 'field');
  if (!bracket) {
    const rows = /["']$/.test(before) ? [] : watchedScopes(frame).flatMap((scope) => leading(scope.rows));
    return offer(names(rows), word, 'variable');
  }
  const steps = childrenAt(frame, parent).flatMap((row) => stepTo(row) ?? []);
  const labels = steps.map((step) =>
    formatWatchStep(step.kind === 'field' ? { kind: 'key', key: step.name } : step).slice(1),
  );
  return offer(labels, subscript.replace(/^'/, '"'), 'value');
}

function childrenAt(frame: Frame, text: string): Row[] {
  const path = parseWatchPath(text);
  const row = path && followPath(frame, path)?.row;
  return leading(row?.children ?? [], row?.indexed ? budgets.pageRows : undefined);
}

function leading(rows: Row[], count: number = budgets.maxPageRows): Row[] {
  return pagerOf(rows)?.slice(0, count) ?? rows;
}
