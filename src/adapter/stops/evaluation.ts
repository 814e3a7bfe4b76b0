/** A watch, hover or console entry. The snapshot answers a plain path that it holds, and a worker all else. */
import { asPython, requireShort } from '../../../grammar/expression-text';
import { parseWatchPath, type WatchPath } from '../../../grammar/watch-path';
import type { Evaluation, ExpressionQuery } from '../../../worker/protocol/evaluation';
import { cannotEvaluate, messageOf, missingValue, unknownName } from '../../failures';
import { CALL_SIGIL } from '../calls/rows';
import type { Frame } from './stop-view';
import { followPath, listsAllNames, lookUp, type Watched } from './watches';

/** What the handlers' `Controls` do for an evaluation. */
interface Evaluator {
  /** Whether a line that starts with `!` may run. */
  readonly allowsLines: boolean;
  whenRead<Result>(lane: number, attempt: () => Result | Promise<Result>): Result | Promise<Result>;
  evaluate(lane: number, query: ExpressionQuery): Promise<Evaluation>;
}

const CONSTANTS = ['True', 'False', 'None'];

/** Gives no promise when the snapshot suffices. `show` may throw `UnreadRows`. */
export function evaluateIn<Result>(
  evaluator: Evaluator,
  frame: Frame,
  { expression, context }: { expression: string; context?: string },
  show: (watched: Watched) => Result | Promise<Result>,
): Result | Promise<Result> {
  if (frame.isLibrary)
    throw cannotEvaluate('this is a frame of a library, whose variables show only if "justMyCode" is false');
  const { lane, stop } = frame.view;
  const path = parseWatchPath(expression);
  return evaluator.whenRead(lane, () => {
    const found = path && followPath(frame, path);
    if (found) return show(found);
    if (path && isUnknown(frame, path, context)) throw unknownName(path.name);
    return evaluator.evaluate(lane, queryOf(frame, expression)).then((evaluation) => {
      if ('row' in evaluation) {
        const { row } = evaluation;
        return evaluator.whenRead(lane, () => show({ row, path: asParent(expression.trim(), row.type) }));
      }
      const { refusal, canRun } = evaluation;
      if (path && !canRun) throw missingValue(expression.trim(), refusal);
      throw cannotEvaluate(refusal, canRun && evaluator.allowsLines && stop !== undefined && !stop.past);
    });
  });
}

function queryOf(frame: Frame, expression: string): ExpressionQuery {
  const { frames, calls } = frame.view;
  const data: Record<string, unknown> = {};
  try {
    requireShort(expression);
  } catch (error) {
    throw cannotEvaluate(messageOf(error));
  }
  const source = asPython(expression, (name) => {
    const content = calls.contentNamed(name.slice(CALL_SIGIL.length));
    if (!content) throw unknownName(name);
    const alias = `_${name.slice(CALL_SIGIL.length)}_`;
    data[alias] = content;
    return alias;
  });
  const isTopLevel = frame.scopes[0]?.kind === 'globals';
  return { source, frame: frames.findIndex(({ id }) => id === frame.id), isTopLevel, data };
}

/** A word under the pointer, or a watch that is out of scope, must not start a Python. `math.pi` needs no variable. */
function isUnknown(frame: Frame, { name, steps }: WatchPath, context: string | undefined): boolean {
  if (CONSTANTS.includes(name) || (steps.length > 0 && context !== 'hover')) return false;
  return listsAllNames(frame) && !lookUp(frame, name);
}

/** The expression, written so that a field or an index may follow. A generator or a view is shown as a list. */
function asParent(expression: string, type: string): string {
  if (parseWatchPath(expression)) return expression;
  return type === 'list' && !expression.endsWith(']') ? `list((${expression}))` : `(${expression})`;
}
