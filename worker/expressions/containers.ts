/** Equality, truth, size, membership and subscripts, which reach into containers wherever those are held. */
import { Float, PyObject } from '../python/values';
import { Items, type Operand, typeOf, Unevaluable, type EvalContext } from './operands';
import { charactersOf, numberOf } from './scalars';

const isSequence = ({ type }: Items): boolean => type === 'list' || type === 'tuple';

function requireWhole({ type, values, size }: Items): void {
  if (values.length < size) throw new Unevaluable(`the history holds only ${values.length} items of this ${type}`);
}

export function isTrue(operand: Operand, context: EvalContext): boolean {
  if (typeof operand !== 'object' || operand === null) return Boolean(operand);
  if (operand instanceof Float) return operand.value !== 0;
  return operand instanceof Items ? operand.size > 0 : context.operate('truth', operand) === true;
}

export function lengthOf(operand: Operand, context: EvalContext): Operand {
  if (typeof operand === 'string') return charactersOf(operand).length;
  return operand instanceof Items ? operand.size : context.operate('len', operand);
}

export function areEqual(left: Operand, right: Operand, context: EvalContext): boolean {
  if (typeof left !== 'object' && typeof left === typeof right) return left === right;
  if (left instanceof Unevaluable) throw left;
  if (right instanceof Unevaluable) throw right;
  if (left instanceof PyObject || right instanceof PyObject) return context.operate('==', left, right) === true;
  if (left instanceof Items && right instanceof Items) return areEqualItems(left, right, context);
  return (numberOf(left) ?? left) === (numberOf(right) ?? right);
}

function areEqualItems(left: Items, right: Items, context: EvalContext): boolean {
  if (!isSequence(left) || !isSequence(right)) {
    throw new Unevaluable(`this ${left.type} and ${right.type} cannot be compared whole; compare their items`);
  }
  if (left.type !== right.type || left.size !== right.size) return false;
  requireWhole(left);
  requireWhole(right);
  return left.values.every((_, at) => areEqual(itemAt(left, at, context), itemAt(right, at, context), context));
}

export function contains(container: Operand, item: Operand, context: EvalContext): boolean {
  if (typeof container === 'string' && typeof item === 'string' && item.isWellFormed()) return container.includes(item);
  if (!(container instanceof Items)) return context.operate('in', item, container) === true;
  if (
    (container.keys ?? container.values).some((each) =>
      areEqual(item, context.redact(each, null, container.keys ? null : container), context),
    )
  )
    return true;
  requireWhole(container);
  return false;
}

/** As in a watch, `.city` and `["city"]` reach both a field and a key. */
export function childOf(operation: 'item' | 'field', container: Operand, key: Operand, context: EvalContext): Operand {
  const index = typeof key === 'number' || typeof key === 'boolean' ? Number(key) : undefined;
  const character = typeof container === 'string' && index !== undefined && charactersOf(container).at(index);
  if (character) return character;
  if (!(container instanceof Items)) return context.redact(context.operate(operation, container, key), key, container);

  const { type, keys, values, size } = container;
  if (!keys && (index === undefined || type.endsWith('set'))) {
    throw new Unevaluable(`TypeError: a ${type} cannot be indexed by a ${typeOf(key)}`);
  }
  const at = keys?.findIndex((each) => areEqual(each, key, context)) ?? Number(index) + (Number(index) < 0 ? size : 0);
  if (at >= 0 && at < values.length) return itemAt(container, at, context);
  if (keys || (at >= 0 && at < size)) requireWhole(container);
  throw new Unevaluable(keys ? `KeyError: this ${type} has no such key` : `IndexError: ${type} index out of range`);
}

function itemAt(items: Items, at: number, context: EvalContext): Operand {
  return context.redact(items.values[at] as Operand, items.keys?.[at] ?? at, items);
}
