/**
 * The shortcut that spares simple conditions and fragments over scalars their trip to CPython. It has no effects, and
 * gives up at any doubt or error, so whatever it does not answer is answered by CPython.
 */
import type { Comparison, Expression } from '../../grammar/expression-tree';
import { Float } from '../python/values';
import { arithmetic, charactersOf, numberOf, ordered, type Scalar } from './scalars';

export interface ScalarNames {
  /** Gives up unless the name stands for a scalar. */
  read(name: string): Scalar;
  isBuiltIn(name: string): boolean;
}

const UNCERTAIN = new Error('Only CPython is sure of this.');

export function giveUp(): never {
  throw UNCERTAIN;
}

export function evaluate(node: Expression, names: ScalarNames): Scalar {
  switch (node.kind) {
    case 'constant':
      return node.value;
    case 'name':
      return names.read(node.name);
    case 'comparison': {
      let left = evaluate(node.first, names);
      for (const { operator, right: next } of node.rest) {
        if ((next.kind === 'list' || next.kind === 'tuple') && node.rest.length === 1 && operator.endsWith('in'))
          return isAmong(left, next.items, names) === (operator === 'in');
        const right = evaluate(next, names);
        if (!compare(operator, left, right)) return false;
        left = right;
      }
      return true;
    }
    case 'arithmetic':
      return arithmetic(node.operator, evaluate(node.left, names), evaluate(node.right, names)) ?? giveUp();
    case 'and':
    case 'or': {
      const left = evaluate(node.left, names);
      return isTrue(left) === (node.kind === 'or') ? left : evaluate(node.right, names);
    }
    case 'not':
      return !isTrue(evaluate(node.of, names));
    case 'negative':
    case 'positive':
      return arithmetic('*', node.kind === 'negative' ? -1 : 1, evaluate(node.of, names)) ?? giveUp();
    case 'float':
      return new Float(Number(node.text));
    case 'len':
      return names.isBuiltIn('len') ? charactersIn(evaluate(node.of, names)).length : giveUp();
    case 'subscript': {
      const characters = charactersIn(evaluate(node.of, names));
      const index = evaluate(node.key, names);
      return (typeof index === 'number' ? characters.at(index) : undefined) ?? giveUp();
    }
    default:
      return giveUp();
  }
}

export function isTrue(value: Scalar): boolean {
  return value instanceof Float ? value.value !== 0 : Boolean(value);
}

function charactersIn(value: Scalar): string | string[] {
  return typeof value === 'string' ? charactersOf(value) : giveUp();
}

function isAmong(value: Scalar, items: Expression[], names: ScalarNames): boolean {
  // Python compares the items by identity first, which tells one NaN from another.
  if (Number.isNaN(numberOf(value))) giveUp();
  return items.map((item) => evaluate(item, names)).some((item) => areEqual(value, item));
}

function areEqual(left: Scalar, right: Scalar): boolean {
  return (numberOf(left) ?? left) === (numberOf(right) ?? right);
}

export function compare(operator: Comparison, left: Scalar, right: Scalar): boolean {
  switch (operator) {
    case '==':
    case '!=':
      return areEqual(left, right) === (operator === '==');
    case 'in':
    case 'not in':
      if (typeof left !== 'string' || typeof right !== 'string' || !left.isWellFormed()) giveUp();
      return right.includes(left) === (operator === 'in');
    case 'is':
    case 'is not':
      return (left === right) === (operator === 'is');
    default:
      return ordered(operator, left, right) ?? giveUp();
  }
}
