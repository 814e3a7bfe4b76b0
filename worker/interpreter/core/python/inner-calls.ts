/**
 * Spares the trips of a simple fragment that calls procedures on small values, such as `fib(n - 1) + fib(n - 2)`.
 *
 * The evaluator has no effects, so it starts again after each call, with the results so far. If it gives up, CPython
 * runs the fragment on the values that it began with, and is told those results in place of making the calls again.
 */
import type { Expression, SimpleFragment } from '../../../../grammar/expression-tree';
import { evaluate, giveUp, type ScalarNames } from '../../../expressions/evaluate';
import type { Scalar } from '../../../expressions/scalars';
import type { Value } from '../../../python';
import type { Binding, Procedure, Site } from '../../state';
import { DirectCall, directlyCallable, isSmall, MAX_MISSES, valueIn } from './shortcuts';

export interface MadeCall {
  procedure: Procedure;
  /** With a hold. */
  result: Value;
  /** What the debugger gave the fragment's variables while the call was under way. */
  changes: [Binding, Value][];
}

/** What one such fragment needs of the place where it runs. */
export class CallingFragment {
  /** Runs in a row that CPython had to finish. */
  misses = 0;

  private constructor(
    readonly fragment: SimpleFragment,
    /** Every word of it that could be a variable's name. */
    readonly names: string[],
    private readonly read: Set<string>,
    private readonly called: Set<string>,
  ) {}

  /** Undefined unless it calls names, and nothing else. One call that is the whole fragment is the shortcut's. */
  static of(fragment: SimpleFragment, names: string[]): CallingFragment | undefined {
    const nodes: Expression[] = [];
    JSON.stringify(
      fragment,
      (_, part: { kind?: string } | null) => (part?.kind && nodes.push(part as Expression), part),
    );
    const callees = nodes.flatMap((node) => (node.kind === 'call' ? [node.of] : []));
    const isWhole = callees.length === 1 && fragment.value.kind === 'call' && fragment.target === undefined;
    if (callees.length === 0 || isWhole || callees.some(({ kind }) => kind !== 'name')) return undefined;
    if (nodes.some(({ kind }) => kind === 'len')) return undefined;
    const namesIn = (some: Expression[]): string[] => some.flatMap((node) => (node.kind === 'name' ? [node.name] : []));
    const read = namesIn(nodes.filter((node) => !callees.includes(node)));
    if (fragment.target !== undefined) read.push(fragment.target);
    return new CallingFragment(fragment, names, new Set(read), new Set(namesIn(callees)));
  }

  /** Undefined if it names anything but procedures and small variables, since a call could change that. */
  begin(site: Site): InnerCalls | undefined {
    const { scope } = site;
    if (this.misses >= MAX_MISSES || scope.modules.callerNames.length > 0) return undefined;
    const given = new Map<Binding, Value>();
    for (const name of this.names) {
      const binding = scope.find(name);
      const value = valueIn(binding);
      if (binding && isSmall(value) && !this.called.has(name)) given.set(binding, value);
      else if (binding || this.read.has(name) || (this.called.has(name) && !scope.activation.findProcedure(name))) {
        this.misses++;
        return undefined;
      }
    }
    return new InnerCalls(site, this.fragment.value, given);
  }
}

/** One run of it. */
export class InnerCalls implements ScalarNames {
  readonly made: MadeCall[] = [];
  /** Since the latest of those. */
  changes: MadeCall['changes'] = [];
  private passed = 0;
  private wanted: DirectCall | undefined = undefined;

  constructor(
    private readonly site: Site,
    private readonly expression: Expression,
    readonly given: Map<Binding, Value>,
  ) {}

  /** The fragment's value, or the next call that it needs. Undefined where CPython has to finish. */
  advance(): Scalar | DirectCall | undefined {
    this.passed = 0;
    this.wanted = undefined;
    try {
      const value = evaluate(this.expression, this);
      return isSmall(value) ? value : undefined;
    } catch {
      return this.wanted;
    }
  }

  add(procedure: Procedure, result: Value): void {
    this.made.push({ procedure, result, changes: this.changes });
    this.changes = [];
  }

  /** As the fragment's globals have it after the calls that the evaluator has passed. */
  valueIn(binding: Binding): Value {
    let value = this.given.get(binding) as Value;
    for (let at = 0; at < this.passed; at++) {
      for (const [changed, to] of (this.made[at] as MadeCall).changes) if (changed === binding) value = to;
    }
    return value;
  }

  read(name: string): Scalar {
    const value = this.valueIn(this.site.scope.find(name) as Binding);
    return isSmall(value) ? value : giveUp();
  }

  isBuiltIn(): boolean {
    return false;
  }

  call(name: string, given: Scalar[]): Scalar {
    const made = this.made[this.passed];
    if (made) return (this.passed++, isSmall(made.result) ? made.result : giveUp());
    const procedure = given.every(isSmall) && directlyCallable(this.site, name, given.length);
    if (procedure) this.wanted = new DirectCall(procedure, given);
    return giveUp();
  }
}
