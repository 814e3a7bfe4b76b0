/** The state of a running program: files, invocations, scopes, and the place where a lane stands among them. */
import type * as tree from '../../grammar/tree';
import type { Amounts } from '../models/agent/budgets';
import type { SourceFile } from '../protocol/messages';
import { drop, hold } from '../python/holds';
import type { PyObject, Value } from '../python/values';
import type { Capture } from './captures';
import type { Configuration } from './directives/configuration';
import type { Contract } from './contracts';
import type { Lane } from './lanes';
import type { Closure, NestedProcedures } from './lifetimes';
import type { Listener } from './listener';

export const PROGRAM_FRAME = '<program>';
export const MODEL_FRAME = '<model>';

export class Binding {
  /**
   * The value without a hold on it, for a reader that neither keeps it nor minds if it is released meanwhile.
   * Starts as null, or V8 would lay it out as a small integer, and rebuild every binding at the first large one.
   */
  peek: Value | Capture = null;
  /** False once its scope has ended, and for the variables that the debugger makes up to show. */
  private isHolding = false;
  private readers = 0;
  private isOver = false;
  /** A parameter's, which binds the caller and the debugger but not a later `:=`. */
  annotation: Contract | undefined = undefined;
  /** The kernel's copy of a long text, so that it is sent once. */
  kept: { text: string; object: PyObject } | undefined = undefined;
  /** The listener's own. */
  note: unknown = undefined;

  constructor(
    value: Value | Capture,
    /** What a later `:=` or write-back must satisfy. */
    public contract?: Contract,
  ) {
    this.peek = value;
  }

  /** Comes with a hold, as `python/holds.ts` explains. */
  get value(): Value | Capture {
    return hold(this.peek);
  }

  set value(value: Value | Capture) {
    this.dropValue();
    this.peek = value;
    this.takeHold();
  }

  takeHold(): void {
    this.isHolding = typeof hold(this.peek) === 'object';
  }

  /** For when its scope has no more use for it. */
  letGo(): void {
    if (this.readers === 0) this.dropValue();
    else this.isOver = true;
  }

  /** Keeps it for a reader that may come after that. Gives what to call when the reader is gone. */
  reserve(): () => void {
    this.readers++;
    return () => {
      if (--this.readers === 0 && this.isOver) this.dropValue();
    };
  }

  private dropValue(): void {
    if (this.isHolding) drop(this.peek);
    this.isHolding = false;
    if (this.kept) drop(this.kept.object);
    this.kept = undefined;
  }
}

export interface Procedure {
  kind: 'procedure';
  node: tree.Procedure;
  /** Where it was defined. */
  scope: Scope;
  /** Of the definition's site; absent until execution passes a top-level definition. */
  configuration?: Configuration;
  defaults: Value[];
  /** The Python function that calls it, made on first use. */
  callable?: Promise<PyObject> | PyObject;
}

export interface Profile {
  kind: 'profile';
  node: tree.Profile;
  scope: Scope;
}

/** What one name stands for when it is exported. */
export type Exported =
  Procedure | Profile | { kind: 'type'; type: PyObject } | { kind: 'value'; value: Value | Capture };

export class Module {
  /** Told of the variables of this file's scopes. */
  listener?: Listener;
  preludeNames = new Set<string>();
  readonly profiles = new Map<string, Profile>();
  /** Absent while the module loads. */
  exports?: Map<string, Exported>;

  constructor(readonly source: SourceFile) {}
}

/** A file's top level, or one invocation of a procedure. Procedures and types belong here, not to a block. */
export class Activation {
  procedures?: Map<string, Procedure>;
  types?: Map<string, PyObject>;
  /** Absent until it defines a procedure that can end before the program does. */
  nested?: NestedProcedures;
  /** Of which it is a call. */
  procedure?: Procedure;
  readonly depth: number;
  /** Its depth in Kedi frames alone. */
  readonly nesting: number;

  constructor(
    readonly name: string,
    readonly module: Module,
    /** The activation in which the procedure was defined; absent for a top level. */
    readonly enclosing: Activation | undefined,
    readonly caller: Site | undefined,
    readonly isPython = false,
  ) {
    this.nesting = caller ? caller.scope.activation.nesting + Number(!isPython) : 0;
    this.depth = caller ? caller.scope.activation.depth + 1 : 0;
  }

  findProcedure(name: string): Procedure | undefined {
    return this.procedures?.get(name) ?? this.enclosing?.findProcedure(name);
  }

  findType(name: string): PyObject | undefined {
    return this.types?.get(name) ?? this.enclosing?.findType(name);
  }
}

export class Scope {
  readonly variables = new Map<string, Binding>();
  /** The budget of all that runs within this scope, and what has been charged to it. */
  declare limits?: Amounts;
  declare spent?: Amounts;
  /** Set on the scope in which a profile's members are evaluated. */
  declare profile?: tree.Profile;
  /** The listener's own. */
  note: unknown = undefined;
  /** The procedures that were defined within it and can still be called. */
  declare closures?: Set<Closure>;
  hasEnded = false;

  constructor(
    readonly parent: Scope | undefined,
    readonly activation: Activation,
    /** Replaced by each directive of this block. */
    public configuration: Configuration,
    /** Which pass of a loop, or row of a dataset, this is the scope of, from 1. Otherwise 0. */
    readonly pass = 0,
  ) {}

  /** The scope of a branch or of a loop's pass. */
  block(pass = 0): Scope {
    return new Scope(this, this.activation, this.configuration, pass);
  }

  find(name: string): Binding | undefined {
    return this.variables.get(name) ?? this.parent?.find(name);
  }

  /** This scope and those around it, innermost first. */
  chain(): Scope[] {
    return [this, ...(this.parent?.chain() ?? [])];
  }

  /** Every variable, procedure and type that can be named here. */
  visibleNames(): string[] {
    const names = this.chain().flatMap(({ variables, activation: { procedures, types } }) => [
      ...variables.keys(),
      ...(procedures?.keys() ?? []),
      ...(types?.keys() ?? []),
    ]);
    return [...new Set(names)];
  }
}

/** A statement being run. Sites never change, and each leads to its callers, so holding one holds a whole stack. */
export interface Site {
  readonly lane: Lane;
  readonly scope: Scope;
  readonly at: tree.Position;
}

/** Innermost first. */
export function stackOf(site: Site): Site[] {
  const stack: Site[] = [];
  for (let each: Site | undefined = site; each; each = each.scope.activation.caller) stack.push(each);
  return stack;
}
