/**
 * When the variables of a scope let go of their objects: at its end, or later if a nested procedure names them.
 *
 * Nothing else runs in a scope that has ended. A model call has read its inputs at its statement and keeps its tools, and the debugger
 * shows an object that is gone by its last copy.
 */
import { getOrCreate, memoized } from '../../../base/maps';
import type * as tree from '../../../grammar/tree';
import { andFinally, type Eventually } from '../../eventually';
import { drop } from '../../python';
import type { Activation, Procedure, Scope } from '../state';
import { namesIn } from './python/plans';

const nestedIn = new WeakMap<Activation, NestedProcedures>();

/** Lets go in the order of declaration, as CPython does with a function's locals. */
export function endScope(scope: Scope): void {
  scope.hasEnded = true;
  const { variables, closures } = scope;
  if (variables.size === 0) return;
  if (!closures) for (const binding of variables.values()) binding.letGo();
  else for (const [name, binding] of variables) if (![...closures].some((each) => each.needs(name))) binding.letGo();
}

/** Ends the scope when `work` is over, however it ends. */
export function inScope<Result>(scope: Scope, work: (scope: Scope) => Eventually<Result>): Eventually<Result> {
  return andFinally(scope, work, endScope);
}

/** Ends an invocation, given its outermost scope. */
export function endInvocation(scope: Scope): void {
  nestedIn.get(scope.activation)?.leave();
  endScope(scope);
}

/** A procedure, as what keeps the variables of the scopes around it. */
class Closure {
  /** Python functions for it that are still alive, and calls of it that are under way. */
  uses = 0;
  /** A directive has made it a tool, which the scope can offer even if another procedure takes its name. */
  isTool = false;

  constructor(readonly procedure: Procedure) {
    for (const scope of this.scopes()) (scope.closures ??= new Set()).add(this);
  }

  needs(name: string): boolean {
    const names = mentionedBy(this.procedure.node);
    return !names || names.has(name) || this.procedure.scope.modules.callerNames.includes(name);
  }

  /** Nothing can call it any more. */
  end(): void {
    for (const value of this.procedure.defaults) drop(value);
    for (const scope of this.scopes()) if (scope.closures?.delete(this) && scope.hasEnded) endScope(scope);
  }

  /** A file's top level never ends. */
  private scopes(): Scope[] {
    return this.procedure.scope.chain().slice(0, -1);
  }
}

/**
 * The procedures that one activation has defined. They can call one another by name, so while one of them can run, all
 * that still have their names are kept.
 */
class NestedProcedures {
  private readonly closures = new Map<Procedure, Closure>();
  /** The activation itself until it ends, and the calls of its procedures that are under way. */
  private running = 1;
  private uses = 0;
  /** The procedure of which the activation is a call. Its own neighbours can be named from here too. */
  private outer: Procedure | undefined;

  constructor(private readonly activation: Activation) {
    this.outer = activation.procedure;
    if (this.outer) nestedAround(this.outer)?.use(this.outer, 1);
  }

  add(procedure: Procedure, replaced: Procedure | undefined): void {
    this.closures.set(procedure, new Closure(procedure));
    if (replaced) this.review(replaced);
  }

  offerAsTool(procedure: Procedure): void {
    const closure = this.closures.get(procedure);
    if (closure) closure.isTool = true;
  }

  /** Counts a Python function for the procedure as it comes and goes. */
  use(procedure: Procedure, change: 1 | -1): void {
    const closure = this.closures.get(procedure);
    if (!closure) return;
    closure.uses += change;
    this.uses += change;
    if (change < 0) this.review(procedure);
  }

  /** A call of the procedure begins, or a model call that offers it. Whatever it can name stays until `leave`. */
  enter(procedure: Procedure): void {
    this.running++;
    this.use(procedure, 1);
    if (this.outer) nestedAround(this.outer)?.enter(this.outer);
  }

  /** The end of such a call or, without a procedure, of the activation. */
  leave(procedure?: Procedure): void {
    const { outer } = this;
    this.running--;
    if (procedure) this.use(procedure, -1);
    else this.review();
    if (procedure && outer) nestedAround(outer)?.leave(outer);
  }

  private review(changed?: Procedure): void {
    const isIdle = this.running === 0;
    const isOver = isIdle && this.uses === 0;
    for (const procedure of isIdle ? [...this.closures.keys()] : changed ? [changed] : []) {
      const closure = this.closures.get(procedure);
      const hasName = closure?.isTool || this.activation.procedures?.get(procedure.node.name) === procedure;
      if (!closure || (hasName && !isIdle)) continue;
      // It and its Python function hold one another across the bridge, where no collector sees the cycle.
      drop(procedure.callable);
      procedure.callable = undefined;
      if (closure.uses > 0 || (hasName && !isOver)) continue;
      this.closures.delete(procedure);
      closure.end();
    }
    const { outer } = this;
    if (!isOver || !outer) return;
    this.outer = undefined;
    nestedAround(outer)?.use(outer, -1);
  }
}

export function nestedAround({ scope }: Procedure): NestedProcedures | undefined {
  return nestedIn.get(scope.activation);
}

/** For a procedure that can end before the program does, once it has taken its name, perhaps from `replaced`. */
export function addNested(procedure: Procedure, replaced: Procedure | undefined): void {
  getOrCreate(nestedIn, procedure.scope.activation, (owner) => new NestedProcedures(owner)).add(procedure, replaced);
}

/** Every word of the procedure that could be a variable's name. Null if it could read others too. */
const mentionedBy = memoized((node: tree.Procedure): Set<string> | null => {
  const texts: string[] = [];
  JSON.stringify(node, (key, part: unknown) => {
    if (typeof part === 'string' && (key !== 'kind' || part === 'auto')) texts.push(key === 'kind' ? 'globals' : part);
    return part;
  });
  return namesIn(texts.join(' '));
});
