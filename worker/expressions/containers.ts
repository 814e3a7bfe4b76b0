/** Equality, truth, size, membership and subscripts, which reach into containers wherever those are held. */
import { Float, PyObject } from '../python/values';
import { Items, type Operand, typeOf, Unevaluable, type World } from './operands';
import { charactersOf, numberOf } from './scalars';

const isSequence = ({ type }: Items): boolean => type === 'list' || type === 'tuple';

function requireWhole({ type, values, size }: Items): void {
  if (values.length < size) throw new Unevaluable(`the history holds only ${values.length} items of this ${type}`);
}

export function isTrue(operand: Operand, world: World): boolean {
  if (typeof operand !== 'object' || operand === null) return Boolean(operand);
  if (operand instanceof Float) return operand.value !== 0;
  return operand instanceof Items ? operand.size > 0 : world.operate('truth', operand) === true;
}

export function lengthOf(operand: Operand, world: World): Operand {
  if (typeof operand === 'string') return charactersOf(operand).length;
  return operand instanceof Items ? operand.size : world.operate('len', operand);
}

export function areEqual(left: Operand, right: Operand, world: World): boolean {
  if (typeof left !== 'object' && typeof left === typeof right) return left === right;
  if (left instanceof Unevaluable) throw left;
  if (right instanceof Unevaluable) throw right;
  if (left instanceof PyObject || right instanceof PyObject) return world.operate('==', left, right) === true;
  if (left instanceof Items && right instanceof Items) return areEqualItems(left, right, world);
  return (numberOf(left) ?? left) === (numberOf(right) ?? right);
}

function areEqualItems(left: Items, right: Items, world: World): boolean {
  if (!isSequence(left) || !isSequence(right)) {
    throw new Unevaluable(`this ${left.type} and ${right.type} cannot be compared whole; compare their items`);
  }
  if (left.type !== right.type || left.size !== right.size) return false;
  requireWhole(left);
  requireWhole(right);
  return left.values.every((_, at) => areEqual(itemAt(left, at, world), itemAt(right, at, world), world));
}

export function contains(container: Operand, item: Operand, world: World): boolean {
  if (typeof container === 'string' && typeof item === 'string' && item.isWellFormed()) return container.includes(item);
  if (!(container instanceof Items)) return world.operate('in', item, container) === true;
  if (
    (container.keys ?? container.values).some((each) =>
      areEqual(item, world.admit(each, null, container.keys ? null : container), world),
    )
  )
    return true;
  requireWhole(container);
  return false;
}

/** As in a watch, `.city` and `["city"]` reach both a field and a key. */
export function childOf(operation: 'item' | 'field', container: Operand, key: Operand, world: World): Operand {
  const index = typeof key === 'number' || typeof key === 'boolean' ? Number(key) : undefined;
  const character = typeof container === 'string' && index !== undefined && charactersOf(container).at(index);
  if (character) return character;
  if (!(container instanceof Items)) return world.admit(world.operate(operation, container, key), key, container);

  const { type, keys, values, size } = container;
  if (!keys && (index === undefined || type.endsWith('set'))) {
    throw new Unevaluable(`TypeError: a ${type} cannot be indexed by a ${typeOf(key)}`);
  }
  const at = keys?.findIndex((each) => areEqual(each, key, world)) ?? Number(index) + (Number(index) < 0 ? size : 0);
  if (at >= 0 && at < values.length) return itemAt(container, at, world);
  if (keys || (at >= 0 && at < size)) requireWhole(container);
  throw new Unevaluable(keys ? `KeyError: this ${type} has no such key` : `IndexError: ${type} index out of range`);
}

function itemAt(items: Items, at: number, world: World): Operand {
  return world.admit(items.values[at] as Operand, items.keys?.[at] ?? at, items);
}
