/** What the kernel is given to evaluate an expression, and what it answers. `lib/kedi_kernel/expressions` is the other side. */
import type { Sensitivity } from '../../base/sensitivity';
import type { PyObject, Value } from './values';

/** What a name stands for. `REVIVERS` in `operands.py` makes a value of it when the expression reads that name. */
export type ExpressionOperand =
  | ['value', Value]
  | ['list', ExpressionOperand[]]
  | ['dict', [key: string, ExpressionOperand][]]
  /** Hidden as it would be under another name that it has. */
  | ['sensitive', Sensitivity, ExpressionOperand]
  /** A capture that is not filled in yet, by a number of the worker's. */
  | ['pending', number]
  | ['procedure', name: string]
  | ['unavailable', why: string]
  /** From a copy: a scalar by its text, and a container by the first of its children. */
  | ['written', type: string, text: string]
  | [
      'copied',
      type: string,
      form: 'items' | 'keys' | 'fields' | 'positional',
      size: number,
      [key: string | number | null, ExpressionOperand][],
    ]
  /** A name of the prelude, in the past and after the run. */
  | ['unchanging', path: string, name: string]
  | ['imported', type: string, name: string];

export interface ExpressionSettings {
  /** The path of the file whose prelude has the names that no operand has. */
  prelude: string | null;
  /** What raw promises stand for, by their callbacks. */
  promised: [callback: number, ExpressionOperand][];
  /** The lane's context variables, which say how decimals are rounded. */
  context: PyObject | null;
  asTruth: boolean;
  steps: number;
  textChars: number;
  /** A pattern that every sensitive name matches, in lower case. Only what such names lead to is reported. */
  stem: string;
  /** Whether the numbers that it uses are reported as texts. */
  ofNumbers: boolean;
}

/** The names that lead to a value. They follow the sensitivity of what holds the first, or start with a pair's label or a class. */
export type Route = [start: Sensitivity | 'pair' | 'class', ...names: string[]];

/**
 * - `effect`: it would run the program's code, change something or use up an iterator.
 * - `unavailable`: a name is unknown, or its value was not kept.
 * - `error`: Python raised one.
 */
export type RefusalReason = 'syntax' | 'effect' | 'budget' | 'unavailable' | 'error';

export interface ExpressionReply {
  outcome:
    | ['value', Value, routes: Route[]]
    | ['refused', RefusalReason, message: string]
    | ['pending' | 'promise', number]
    | ['unknown', name: string];
  /** The texts that it looked into. */
  texts: string[];
  /** What it took from under names that may be sensitive: the start of each text, and 0 for any other value. */
  found: [Route, (string | 0)[]][];
}
