/** The text of a logpoint. It is masked as any console output is, on its way out of the supervisor. */
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import type { Expression, LogMessage } from '../../../grammar/expression-tree';
import { evaluate } from '../../expressions/evaluate';
import { Items, type Operand } from '../../expressions/operands';
import { AwaitingContext } from '../../expressions/waiting';
import { budgets } from '../../protocol/budgets';
import { literalOf } from '../../protocol/previews';
import { RowMaker } from '../../protocol/rows';
import { type Row, textOf } from '../../protocol/snapshot';
import { type Bridge, PyObject, scalarText } from '../../python';
import { Describer, Renamed, type Shown } from '../snapshots/describing';
import { REDACTED, type SiteContext } from './contexts';

export async function logText(message: LogMessage, context: SiteContext): Promise<string> {
  async function valueText(expression: Expression): Promise<string> {
    try {
      const value = await new AwaitingContext(context).run((each) => evaluate(expression, each));
      return await preview(shownOf(value, context), context.site.lane.bridge, context.secrets);
    } catch (error) {
      return error === REDACTED ? VALUE_MARKER : `<${(error as Error).message}>`;
    }
  }
  let text = '';
  for (const part of message) text += typeof part === 'string' ? part : await valueText(part);
  return text;
}

/** A value on one line, within the budgets of the variables view. */
export async function preview(value: Shown, python: Bridge, secrets: Secrets): Promise<string> {
  const describer = new Describer(python, secrets.cutMargin);
  const container = describer.describe([value]);
  await describer.complete();
  const row = new RowMaker(secrets).rowsOf(container, budgets.modelStringChars)[0] as Row;
  return textOf(row) ?? literalOf(row);
}

function shownOf(operand: Operand, context: SiteContext): Shown {
  if (operand instanceof Error) return operand === REDACTED ? VALUE_MARKER : `<${operand.message}>`;
  const sensitivity = context.sensitivityOf(operand);
  if (!(operand instanceof Items)) return new Renamed(operand, sensitivity);
  const values = operand.values.map((each) => shownOf(each, context));
  const nameOf = (key: Operand): string =>
    key instanceof Items || key instanceof PyObject || key instanceof Error ? '?' : scalarText(key);
  const entries = operand.keys?.map((key, at): [string, Shown | undefined] => [nameOf(key), values[at]]);
  return new Renamed(entries ? Object.fromEntries(entries) : values, sensitivity);
}
