/** What the kernel may judge of a breakpoint by itself, so that a loop does not wait for the worker at each pass. */
import { hides, sensitivityOf } from '../../../base/sensitivity';
import type { Expression } from '../../../grammar/expression-tree';
import type { Breakpoint } from '../../protocol/breakpoints';
import type { Gate } from '../../python';

/** One for each place that `placeOf` gives. A place with several breakpoints is always the worker's to judge. */
export function gatesBy<Each extends Breakpoint, Place>(
  breakpoints: Each[],
  placeOf: (each: Each) => Place,
): [Place, Gate | null][] {
  const gates = new Map<Place, Gate | null>();
  for (const each of breakpoints) gates.set(placeOf(each), gates.has(placeOf(each)) ? null : gateOf(each));
  return [...gates];
}

function gateOf({ id, condition, hitCondition }: Breakpoint): Gate | null {
  if (!condition && !hitCondition) return null;
  const names = new Set<string>();
  const numbers = condition?.simple && isOfNumbers(condition.simple, names) ? [...names] : undefined;
  return { id, condition: condition?.source, numbers, hitCondition };
}

/** Whether, if its `names` are exact numbers, it can run none of the program's code, take no time and read no secret. */
function isOfNumbers(node: Expression, names: Set<string>): boolean {
  const all = (...parts: Expression[]): boolean => parts.every((part) => isOfNumbers(part, names));
  switch (node.kind) {
    case 'constant':
      return typeof node.value !== 'string';
    case 'float':
      return true;
    case 'name':
      names.add(node.name);
      return !hides(sensitivityOf(node.name), 0);
    case 'not':
    case 'negative':
    case 'positive':
      return all(node.of);
    case 'and':
    case 'or':
      return all(node.left, node.right);
    case 'arithmetic':
      return node.operator !== '**' && all(node.left, node.right);
    case 'comparison':
      return all(node.first, ...node.rest.flatMap(({ right }) => ('items' in right ? right.items : right)));
    default:
      return false;
  }
}
