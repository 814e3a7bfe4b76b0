import type { Arithmetic, Ordering } from '../../grammar/expression-tree';
import { typeName, type Value } from '../python/values';

/** A container that the worker holds: a literal, one of the debugger's own records, or a copy from the history. */
export class Items {
  constructor(
    readonly type: string,
    /** A copy may hold fewer than `size`. */
    readonly values: readonly Operand[],
    /** Of a mapping or a record. */
    readonly keys?: readonly Operand[],
    readonly size = values.length,
  ) {}
}

/** Why an expression has no value. A container may hold one in place of an item, which fails only if it is used. */
export class Unevaluable extends Error {}

export type Operand = Value | Items | Unevaluable;

/** What the evaluator hands over. `item` and `field` take a container and a key, and `in` an item and a container. */
export type Operation =
  Arithmetic | Ordering | '==' | 'in' | 'negative' | 'positive' | 'len' | 'truth' | 'item' | 'field' | 'bigint';

/** Where an expression gets its names, and the results that only CPython can give. Each method may throw. */
export interface EvalContext {
  read(name: string): Operand;
  /** For an operand that lives in the kernel, a result that is not certain here, and every error of Python's. */
  operate(operation: Operation, left: Operand, right?: Operand): Operand;
  /** Sees each item that is taken from a container, and gives what the expression may know of it. */
  redact(value: Operand, key: Operand, container: Operand): Operand;
}

export function typeOf(operand: Operand): string {
  if (operand instanceof Unevaluable) throw operand;
  return operand instanceof Items ? operand.type : typeName(operand);
}
