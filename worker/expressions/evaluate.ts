/**
 * The shortcut that spares simple conditions and fragments over scalars their trip to CPython. It has no effects, and
 * gives up at any doubt or error, so whatever it does not answer is answered by CPython.
 */
import type { Comparison, Expression } from '../../grammar/expression-tree';
import type { Contents, Part } from '../python/readings';
import { Float } from '../python/values';
import { isAscii, isFunction, isTextMethod, resultOfFunction, resultOfTextMethod } from './builtins';
import { arithmetic, charactersOf, isTrue, numberOf, ordered, type Scalar } from './scalars';

export interface ScalarNames {
  /** Gives up unless the name stands for a scalar, or for an object whose contents are known. */
  read(name: string): Part;
  isBuiltIn(name: string): boolean;
  /** Present if every name that is called stands for a procedure. */
  call?(name: string, given: Scalar[]): Scalar;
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
    case 'field':
    case 'subscript':
      return scalarOf(partAt(node, names));
    case 'conditional':
      return evaluate(isTrue(evaluate(node.condition, names)) ? node.chosen : node.otherwise, names);
    case 'comparison': {
      let left = evaluate(node.first, names);
      for (const { operator, right: next } of node.rest) {
        if ((next.kind === 'list' || next.kind === 'tuple') && node.rest.length === 1 && operator.endsWith('in'))
          return isAmong(left, next.items, names) === (operator === 'in');
        const right = partAt(next, names);
        if (Array.isArray(right)) {
          if (node.rest.length > 1 || !operator.endsWith('in')) giveUp();
          return isWithin(left, right) === (operator === 'in');
        }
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
    case 'len': {
      if (!names.isBuiltIn('len')) giveUp();
      const whole = partAt(node.of, names);
      if (!Array.isArray(whole)) return charactersIn(whole).length;
      return whole[0] === 'dict' || whole[0] === 'sequence' ? whole[1] : giveUp();
    }
    case 'slice': {
      const characters = charactersIn(evaluate(node.of, names));
      const [start, stop, step] = node.bounds.map((bound) => (bound ? indexOf(evaluate(bound, names)) : undefined));
      const part = step === undefined ? characters.slice(start, stop) : giveUp();
      return typeof part === 'string' ? part : part.join('');
    }
    case 'call':
      return call(node.of, node.given, names);
    default:
      return giveUp();
  }
}

/** Like `evaluate`, but a path may lead to a container. */
function partAt(node: Expression, names: ScalarNames): Part {
  if (node.kind === 'name') return names.read(node.name);
  if (node.kind !== 'field' && node.kind !== 'subscript') return evaluate(node, names);
  const whole = partAt(node.of, names);
  const key = node.kind === 'field' ? node.name : evaluate(node.key, names);
  let part: Part | undefined;
  if (!Array.isArray(whole)) part = charactersIn(whole).at(indexOf(key));
  else if (whole[0] === 'sequence') part = whole[2].at(indexOf(key));
  else if (whole[0] === (node.kind === 'field' ? 'instance' : 'dict')) part = entryOf(whole, key);
  return part === undefined ? giveUp() : part;
}

/** Undefined if it surely has no such key. */
function entryOf(whole: Contents, key: Scalar): Part | undefined {
  if (whole[0] !== 'dict' && whole[0] !== 'instance') giveUp();
  const [, size, parts, keys] = whole;
  // True and 1.0 are the same key as 1.
  if (parts.length < size || (typeof key !== 'string' && typeof key !== 'number')) giveUp();
  return parts[keys.indexOf(key)];
}

function isWithin(value: Scalar, whole: Contents): boolean {
  if (whole[0] === 'dict') return entryOf(whole, value) !== undefined;
  if (whole[0] !== 'sequence' || whole[2].length < whole[1] || Number.isNaN(numberOf(value))) giveUp();
  return whole[2].some((item) => areEqual(value, scalarOf(item)));
}

function call(callee: Expression, given: Expression[], names: ScalarNames): Scalar {
  let result: Scalar | undefined;
  if (callee.kind === 'field' && (callee.name === 'get' || isTextMethod(callee.name))) {
    const subject = partAt(callee.of, names);
    const values = given.map((each) => evaluate(each, names));
    result = Array.isArray(subject) ? onDict(subject, callee.name, values) : onText(subject, callee.name, values);
  } else if (callee.kind === 'name' && (names.call ?? (isFunction(callee.name) && names.isBuiltIn(callee.name)))) {
    const values = given.map((each) => evaluate(each, names));
    result = names.call ? names.call(callee.name, values) : resultOfFunction(callee.name, values);
  }
  return result === undefined ? giveUp() : result;
}

function onDict(whole: Contents, method: string, [key, otherwise = null, ...rest]: Scalar[]): Scalar {
  if (whole[0] !== 'dict' || method !== 'get' || key === undefined || rest.length > 0) giveUp();
  const part = entryOf(whole, key);
  return part === undefined ? otherwise : scalarOf(part);
}

function onText(text: Scalar, method: string, given: Scalar[]): Scalar | undefined {
  if (!isWellFormed(text) || !given.every(isWellFormed)) return undefined;
  // Node and Python may follow different versions of Unicode.
  if ((method === 'upper' || method === 'lower') && !isAscii(text)) return undefined;
  return resultOfTextMethod(method, text, given);
}

const isWellFormed = (value: Scalar): value is string => typeof value === 'string' && value.isWellFormed();
const scalarOf = (part: Part): Scalar => (Array.isArray(part) ? giveUp() : part);
const indexOf = (value: Scalar): number => (typeof value === 'number' ? value : giveUp());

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
