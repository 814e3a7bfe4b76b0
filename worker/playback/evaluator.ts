/** Evaluates an expression of the debugger in a trace, where there is no Python. */
import { expressionWithCalls } from '../../grammar/expression';
import type { Expression } from '../../grammar/expression-tree';
import type { EvaluationOptions, Outcome } from '../inspector/evaluation/evaluate';
import { type Describer, PastObject, type Shown } from '../inspector/snapshots/describing';
import type { Scope } from '../interpreter/state';
import { budgets } from '../protocol/budgets';
import { Float } from '../python';
import { functionCalled, methodCalled, sliceOf } from './calls';
import {
  calculated,
  compared,
  described,
  fieldOf,
  itemOf,
  lengthOf,
  needsPython,
  type Operand,
  Refusal,
  sequenceOf,
  truthOf,
} from './operators';

/** Throws a `Refusal` for a name that it does not know. */
export type Names = (name: string) => Operand;

let latest: { source: string; tree: Expression | undefined } | undefined;

/** A condition is parsed once, and not for each pass. */
export function parsed(source: string): Expression {
  if (latest?.source !== source) latest = { source, tree: expressionWithCalls(source) };
  if (!latest.tree) throw needsPython('this expression');
  return latest.tree;
}

export function valueOf(node: Expression, names: Names): Operand {
  const of = (part: Expression): Operand => valueOf(part, names);
  switch (node.kind) {
    case 'constant':
      return node.value;
    case 'float':
      return new Float(Number(node.text));
    case 'name':
      return names(node.name);
    case 'field':
      return fieldOf(of(node.of), node.name);
    case 'subscript':
      return itemOf(of(node.of), of(node.key));
    case 'slice':
      return sliceOf(
        of(node.of),
        node.bounds.map((bound) => (bound ? of(bound) : null)),
      );
    case 'call': {
      const callee = node.of;
      if (callee.kind === 'field') return methodCalled(of(callee.of), callee.name, node.given.map(of));
      if (callee.kind !== 'name' || isVariable(callee.name, names)) throw needsPython('this call');
      return functionCalled(callee.name, node.given.map(of));
    }
    case 'list':
    case 'tuple':
      return sequenceOf(node.kind, node.items.map(of));
    case 'len':
      return lengthOf(of(node.of));
    case 'not':
      return !truthOf(of(node.of));
    case 'negative':
    case 'positive':
      return calculated('*', node.kind === 'negative' ? -1 : 1, of(node.of));
    case 'and':
    case 'or': {
      const left = of(node.left);
      return truthOf(left) === (node.kind === 'or') ? left : of(node.right);
    }
    case 'conditional':
      return of(truthOf(of(node.condition)) ? node.chosen : node.otherwise);
    case 'arithmetic':
      return calculated(node.operator, of(node.left), of(node.right));
    case 'comparison': {
      let left = of(node.first);
      return node.rest.every(({ operator, right }) => compared(operator, left, (left = of(right))));
    }
  }
}

function isVariable(name: string, names: Names): boolean {
  try {
    names(name);
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

export function namesIn(scope: Scope, { modelScopes = {} }: EvaluationOptions, describer: Describer): Names {
  return (name) => {
    const binding = scope.find(name);
    const shown: Shown | undefined = binding
      ? binding.peek
      : Object.values(modelScopes).find((entries) => entries && Object.hasOwn(entries, name))?.[name];
    if (shown === undefined) throw new Refusal(`there is no variable '${name}' here`);
    return describer.describe(shown);
  };
}

/** The values were redacted by their names before they were written, so the result needs no name of theirs. */
export function outcomeOf(evaluate: () => Operand, { secrets, asTruth }: EvaluationOptions): Outcome {
  try {
    const result = evaluate();
    const value = asTruth ? truthOf(result) : new PastObject(() => ({ ...described(result) }));
    return { kind: 'value', value, sensitivity: 'none' };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { reason, message } = error;
    if (reason === 'redacted') return { kind: 'redacted' };
    return { kind: 'refused', reason, message: secrets.maskUpTo(message, budgets.stringChars) };
  }
}
