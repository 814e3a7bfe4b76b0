/** Operands for the values of which only a description is left. `kedi_kernel/expressions/kept.py` makes them again. */
import { sensitivityOf, stronger } from '../../../base/sensitivity';
import { budgets } from '../../protocol/budgets';
import type { Description, ExpressionOperand } from '../../python';

export function operandOfCopy(copy: Description): ExpressionOperand {
  const operand = copy.promised ? operandOfCopy(copy.promised) : contentOf(copy);
  const sensitivity = stronger(copy.sensitivity ?? 'none', sensitivityOf(copy.capture?.name ?? ''));
  return sensitivity === 'none' ? operand : ['sensitive', sensitivity, operand];
}

function contentOf(copy: Description): ExpressionOperand {
  const { type, text, whole, size, children = [], indexed, record, positional, standIn, cycle } = copy;
  const notKept: ExpressionOperand = ['unavailable', `it needs a part of this ${type} that was not captured`];
  if (type === 'promise') return ['unavailable', `it reads ${text ?? 'a promise'}, which had no answer then`];
  if (standIn || cycle) return notKept;
  if (size === undefined) {
    // Python copies a little more of a text than a row shows, so only one that fits a row is known to be whole.
    if (text === undefined || (typeof whole !== 'string' && text.length > budgets.stringChars)) return notKept;
    return type === 'str' ? ['value', text] : ['written', type, text];
  }
  // An array or a table has rules of its own, which a list of its rows would not follow.
  if (text !== undefined && !record) return notKept;
  const entries = children.map(([name, access, child]): [string | number | null, ExpressionOperand] => {
    const key = access === 'index' ? Number(name) : name;
    const isExact = typeof key === 'number' ? Number.isSafeInteger(key) : key.length <= budgets.stringChars;
    return [access && isExact ? key : null, operandOfCopy(child)];
  });
  return ['copied', type, positional ? 'positional' : record ? 'fields' : indexed ? 'items' : 'keys', size, entries];
}
