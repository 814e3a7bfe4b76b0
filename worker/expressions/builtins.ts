/** Python's everyday functions and methods of `str`, on scalars. Each gives undefined unless it is sure of CPython's result. */
import { Float, scalarText } from '../python/values';
import { charactersOf, isTrue, numberOf, ordered, type Scalar } from './scalars';

/** By name: how many arguments may follow the subject, and the function. */
export type Table<Subject, Given, Result> = Record<
  string,
  [maxGiven: number, (subject: Subject, ...given: Given[]) => Result | undefined]
>;

/** Python's, which differs from `\s`. */
export const SPACE =
  '\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000';
/** Nested calls of `replace` or `join` multiply a text's length. */
const MAX_MADE_CHARS = 1 << 20;
const MAX_ROUNDED_DIGITS = 15;

export const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;

export function called<Subject, Given, Result>(
  table: Table<Subject, Given, Result>,
  name: string,
  subject: Subject,
  given: Given[],
): Result | undefined {
  const entry = Object.hasOwn(table, name) ? table[name] : undefined;
  return entry && given.length <= entry[0] ? entry[1](subject, ...given) : undefined;
}

/** `kedi_kernel/readings.py` lists these names, and `len`, to tell whether they still have this meaning. */
const FUNCTIONS: Table<Scalar, Scalar, Scalar> = {
  abs: [0, absolute],
  bool: [0, isTrue],
  float: [0, floatOf],
  int: [0, integerOf],
  max: [Infinity, (first, ...others) => extreme('>', first, others)],
  min: [Infinity, (first, ...others) => extreme('<', first, others)],
  round: [1, (value, digits = null) => (digits === null ? nearestInteger(value) : rounded(value, digits))],
  str: [0, scalarText],
};

const TEXT_METHODS: Table<string, string | undefined, Scalar> = {
  lower: [0, (text) => text.toLowerCase()],
  upper: [0, (text) => text.toUpperCase()],
  casefold: [0, (text) => (isAscii(text) ? text.toLowerCase() : undefined)],
  isdigit: [0, (text) => (isAscii(text) ? /^\d+$/.test(text) : undefined)],
  strip: [1, (text, characters = SPACE) => stripped(text, characters, 'both')],
  lstrip: [1, (text, characters = SPACE) => stripped(text, characters, 'start')],
  rstrip: [1, (text, characters = SPACE) => stripped(text, characters, 'end')],
  startswith: [1, (text, part) => (part === undefined ? undefined : text.startsWith(part))],
  endswith: [1, (text, part) => (part === undefined ? undefined : text.endsWith(part))],
  find: [1, (text, part) => (part === undefined ? undefined : positionOf(text, part))],
  count: [1, (text, part) => (part ? text.split(part).length - 1 : undefined)],
  replace: [2, (text, part, other) => (part && other !== undefined ? joined(text.split(part), other) : undefined)],
};

export const isFunction = (name: string): boolean => Object.hasOwn(FUNCTIONS, name);
export const isTextMethod = (name: string): boolean => Object.hasOwn(TEXT_METHODS, name);

export function resultOfFunction(name: string, given: Scalar[]): Scalar | undefined {
  return given[0] === undefined ? undefined : called(FUNCTIONS, name, given[0], given.slice(1));
}

/** The arguments must be well-formed texts, which a search cannot find in the middle of a character. */
export function resultOfTextMethod(name: string, text: string, given: string[]): Scalar | undefined {
  return called(TEXT_METHODS, name, text, given);
}

export function joined(parts: string[], between: string): string | undefined {
  const chars = parts.reduce((sum, part) => sum + part.length + between.length, 0);
  return chars > MAX_MADE_CHARS ? undefined : parts.join(between);
}

function stripped(text: string, characters: string, sides: 'start' | 'end' | 'both'): string {
  const [all, unwanted] = [Array.from(text), new Set(characters)];
  const start = sides === 'end' ? 0 : all.findIndex((each) => !unwanted.has(each));
  const end = sides === 'start' ? all.length : all.findLastIndex((each) => !unwanted.has(each)) + 1;
  return start < 0 ? '' : all.slice(start, end).join('');
}

function positionOf(text: string, part: string): number {
  const at = text.indexOf(part);
  return at < 0 ? at : charactersOf(text.slice(0, at)).length;
}

export function absolute(value: Scalar): Scalar | undefined {
  const number = numberOf(value);
  if (number === undefined) return undefined;
  return value instanceof Float ? new Float(Math.abs(number)) : Math.abs(number);
}

export function integerOf(value: Scalar): number | undefined {
  const number = typeof value === 'string' && /^ *[-+]?\d{1,16} *$/.test(value) ? Number(value) : numberOf(value);
  // Adding zero turns -0 into 0.
  const whole = Math.trunc(number ?? NaN) + 0;
  return Number.isSafeInteger(whole) ? whole : undefined;
}

function floatOf(value: Scalar): Float | undefined {
  const number = typeof value === 'string' && /^-?\d{1,9}(?:\.\d{1,9})?$/.test(value) ? Number(value) : numberOf(value);
  return number === undefined ? undefined : new Float(number);
}

/** The first of equals wins. */
function extreme(operator: '<' | '>', first: Scalar, others: Scalar[]): Scalar | undefined {
  let best = first;
  for (const other of others) {
    const isBetter = ordered(operator, other, best);
    if (isBetter === undefined) return undefined;
    if (isBetter) best = other;
  }
  return others.length > 0 ? best : undefined;
}

/** A half goes to the even neighbour. */
function nearestInteger(value: Scalar): number | undefined {
  const number = numberOf(value) ?? NaN;
  const nearest = Math.round(number);
  return integerOf(Math.abs(number % 1) === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest);
}

/** `toFixed` rounds the exact value as Python does, except at an exact half, and for the sign of zero. */
function rounded(value: Scalar, digits: Scalar): Scalar | undefined {
  if (typeof digits !== 'number' || digits < 0 || digits > MAX_ROUNDED_DIGITS) return undefined;
  if (!(value instanceof Float)) return numberOf(value);
  if (value.value === 0) return value;
  const isHalf = Math.abs(value.value * 2 ** (digits + 1)) % 2 === 1;
  return isHalf ? undefined : new Float(Number(value.value.toFixed(digits)));
}
