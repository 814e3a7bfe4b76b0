/** The one evaluator of Python expressions in the worker. It never waits, and runs none of the program's code. */
import type { Comparison, Expression } from '../../grammar/expression-tree';
import { Float } from '../python/values';
import { areEqual, childOf, contains, isTrue, lengthOf } from './containers';
import { Items, type Operand, type EvalContext } from './operands';
import { arithmetic, ordered } from './scalars';

export function evaluate(node: Expression, context: EvalContext): Operand {
  switch (node.kind) {
    case 'constant':
      return node.value;
    case 'name':
      return context.read(node.name);
    case 'comparison': {
      let left = evaluate(node.first, context);
      for (const link of node.rest) {
        const right = evaluate(link.right, context);
        if (!compare(link.operator, left, right, context)) return false;
        left = right;
      }
      return true;
    }
    case 'arithmetic': {
      const left = evaluate(node.left, context);
      const right = evaluate(node.right, context);
      return arithmetic(node.operator, left, right) ?? context.operate(node.operator, left, right);
    }
    case 'and':
    case 'or': {
      const left = evaluate(node.left, context);
      return isTrue(left, context) === (node.kind === 'or') ? left : evaluate(node.right, context);
    }
    case 'not':
      return !isTrue(evaluate(node.of, context), context);
    case 'negative':
    case 'positive': {
      const operand = evaluate(node.of, context);
      return arithmetic('*', node.kind === 'negative' ? -1 : 1, operand) ?? context.operate(node.kind, operand);
    }
    case 'float':
      return new Float(Number(node.text));
    case 'bigint':
      return context.operate('bigint', node.text);
    case 'len':
      return lengthOf(evaluate(node.of, context), context);
    case 'field':
      return childOf('field', evaluate(node.of, context), node.name, context);
    case 'subscript':
      return childOf('item', evaluate(node.of, context), evaluate(node.key, context), context);
    case 'list':
    case 'tuple':
      return new Items(node.kind, evaluateAll(node.items, context));
  }
}

/** Apart, since a closure in `evaluate` would make each of its calls allocate. */
function evaluateAll(nodes: Expression[], context: EvalContext): Operand[] {
  return nodes.map((node) => evaluate(node, context));
}

function compare(operator: Comparison, left: Operand, right: Operand, context: EvalContext): boolean {
  switch (operator) {
    case '==':
    case '!=':
      return areEqual(left, right, context) === (operator === '==');
    case 'in':
    case 'not in':
      return contains(right, left, context) === (operator === 'in');
    case 'is':
    case 'is not':
      return (left === right) === (operator === 'is');
    default:
      return ordered(operator, left, right) ?? context.operate(operator, left, right) === true;
  }
}
