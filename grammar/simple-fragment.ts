/** Recognises the fragments that the worker's own evaluator could run. */
import { expressionWithCalls } from './expression';
import type { Arithmetic, Expression, SimpleFragment } from './expression-tree';

const ASSIGNMENT = /^(?<target>\w+) *(?<operator>[-+%]|\*\*?|\/\/?)?=(?!=)(?<source>.+)$/;
/**
 * What CPython may read otherwise than we do: a line break, its constant `__debug__`, and an escaped surrogate, which
 * stays a character of its own there.
 */
const UNCERTAIN = /[\n\r]|__debug__|\\(?:u|U0000)[dD]/;
/** A statement has no value, even where its keyword is also a variable of the program, as in `return -1`. */
const STATEMENT = /^(?:pass|return|raise|assert|del)\b/;

/** `source` must be one that CPython has compiled. It is not checked for all that Python forbids. */
export function simpleFragment(source: string, isStatement: boolean): SimpleFragment | undefined {
  const text = source.trim();
  if (UNCERTAIN.test(text) || STATEMENT.test(text)) return undefined;
  if (isStatement) return assignment(text);
  const value = expressionWithCalls(text);
  return value && { value };
}

function assignment(text: string): SimpleFragment | undefined {
  const { target, operator, source } = ASSIGNMENT.exec(text)?.groups ?? {};
  if (target === undefined || source === undefined) return undefined;
  const right = expressionWithCalls(source);
  if (!right) return undefined;
  const left: Expression = { kind: 'name', name: target };
  return { target, value: operator ? { kind: 'arithmetic', operator: operator as Arithmetic, left, right } : right };
}
