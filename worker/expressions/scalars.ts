/** Python's operators on the values that the worker holds. Each gives undefined unless it is sure of CPython's result. */
import type { Arithmetic, Ordering } from '../../grammar/expression-tree';
import { Float, type PyObject, type Value } from '../python/values';

export type Scalar = Exclude<Value, PyObject>;

const SURROGATE = /[\ud800-\udfff]/;
const SAFE_BITS = 53;

export function numberOf(operand: Scalar): number | undefined {
  if (typeof operand === 'number') return operand;
  if (typeof operand === 'boolean') return Number(operand);
  return operand instanceof Float ? operand.value : undefined;
}

export function isTrue(value: Scalar): boolean {
  return value instanceof Float ? value.value !== 0 : Boolean(value);
}

export function arithmetic(operator: Arithmetic, left: Scalar, right: Scalar): Scalar | undefined {
  if (typeof left === 'number' && typeof right === 'number') return onIntegers(operator, left, right);
  const a = numberOf(left);
  const b = numberOf(right);
  if (a === undefined || b === undefined) {
    // Two halves of a surrogate pair would become one character here, and stay two in Python.
    const joins = operator === '+' && typeof left === 'string' && typeof right === 'string' && right.isWellFormed();
    return joins ? left + right : undefined;
  }
  if (!(left instanceof Float || right instanceof Float)) return onIntegers(operator, a, b);
  if (operator === '/') return b === 0 ? undefined : new Float(a / b);
  // The last digit of a power depends on the C library.
  if (operator === '**' || !Number.isFinite(a) || !Number.isFinite(b)) return undefined;
  return b === 0 && (operator === '//' || operator === '%') ? undefined : new Float(calculate(operator, a, b));
}

function onIntegers(operator: Arithmetic, a: number, b: number): number | Float | undefined {
  if (operator === '/') return b === 0 ? undefined : new Float(a / b);
  // A zero divisor gives NaN, which is no safe integer.
  const result = operator === '**' ? integerPower(a, b) : calculate(operator, a, b);
  // Adding zero turns -0 into 0.
  return Number.isSafeInteger(result) ? result + 0 : undefined;
}

function integerPower(base: number, exponent: number): number {
  return exponent >= 0 && exponent <= SAFE_BITS ? Number(BigInt(base) ** BigInt(exponent)) : NaN;
}

function calculate(operator: Exclude<Arithmetic, '/' | '**'>, a: number, b: number): number {
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*') return a * b;
  // JavaScript's remainder has the sign of the dividend, and Python's that of the divisor.
  const remainder = a % b;
  const wraps = remainder !== 0 && remainder < 0 !== b < 0;
  if (operator === '%') return wraps ? remainder + b : remainder === 0 ? 0 * b : remainder;
  const quotient = (a - remainder) / b - Number(wraps);
  if (quotient === 0) return 0 * (a / b);
  const floor = Math.floor(quotient);
  return quotient - floor > 0.5 ? floor + 1 : floor;
}

export function ordered(operator: Ordering, left: Scalar, right: Scalar): boolean | undefined {
  const areTexts = typeof left === 'string' && typeof right === 'string';
  const a = areTexts ? textOrder(left, right) : numberOf(left);
  const b = areTexts ? 0 : numberOf(right);
  if (a === undefined || b === undefined) return undefined;
  return operator === '<' ? a < b : operator === '<=' ? a <= b : operator === '>' ? a > b : a >= b;
}

/** By code point, where JavaScript's own order is by UTF-16 unit. */
function textOrder(left: string, right: string): number {
  for (let at = 0; ; at++) {
    const a = left.codePointAt(at) ?? -1;
    const b = right.codePointAt(at) ?? -1;
    if (a !== b || a < 0) return a - b;
  }
}

/** The text as Python counts and indexes it. */
export function charactersOf(text: string): string | string[] {
  return SURROGATE.test(text) ? Array.from(text) : text;
}
