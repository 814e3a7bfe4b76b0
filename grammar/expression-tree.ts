/** The Python expressions that the worker evaluates itself. They are plain JSON, so that they can be sent to it. */

export type Arithmetic = '+' | '-' | '*' | '/' | '//' | '%' | '**';
export type Ordering = '<' | '<=' | '>' | '>=';
export type Comparison = Ordering | '==' | '!=' | 'in' | 'not in' | 'is' | 'is not';

export type Expression =
  | { kind: 'constant'; value: null | boolean | number | string }
  // JSON would not keep a float apart from an int.
  | { kind: 'float'; text: string }
  | { kind: 'name'; name: string }
  | { kind: 'field'; of: Expression; name: string }
  | { kind: 'subscript'; of: Expression; key: Expression }
  // Only `expressionWithCalls` gives these two.
  | { kind: 'call'; of: Expression; given: Expression[] }
  | { kind: 'slice'; of: Expression; bounds: (Expression | undefined)[] }
  | { kind: 'list' | 'tuple'; items: Expression[] }
  | { kind: 'not' | 'negative' | 'positive' | 'len'; of: Expression }
  | { kind: 'and' | 'or'; left: Expression; right: Expression }
  | { kind: 'conditional'; condition: Expression; chosen: Expression; otherwise: Expression }
  | { kind: 'arithmetic'; operator: Arithmetic; left: Expression; right: Expression }
  | { kind: 'comparison'; first: Expression; rest: { operator: Comparison; right: Expression }[] };

/** A fragment that is an expression, or with a `target` an assignment of one. */
export interface SimpleFragment {
  value: Expression;
  target?: string;
}

/** A condition, or a part of a log message. */
export interface DebugExpression {
  /** For CPython. */
  source: string;
  /** Present if the worker may be able to evaluate it alone. */
  simple?: Expression;
}

export interface HitCondition {
  operator: Ordering | '==' | '%';
  count: number;
}

/** Text, and the expressions whose values go between it. */
export type LogMessage = (string | DebugExpression)[];
