/** The state of a running program: its files, invocations and scopes. */
import type * as tree from '../../../grammar/tree';
import type { Amounts } from '../../models/agent/agent';
import type { CallRecord } from '../../protocol/calls';
import type { SourceFile, SupervisorApi } from '../../protocol/messages';
import type { PyObject, Value } from '../../python';
import type { Binding, Capture, Notes } from './binding';
import type { ConfigurationOf } from './configuration';

export const PROGRAM_FRAME = '<program>';
export const MODEL_FRAME = '<model>';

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

export type Configuration = ConfigurationOf<Profile>;

/** What one name stands for when it is exported. */
export type Exported =
  Procedure | Profile | { kind: 'type'; type: PyObject } | { kind: 'value'; value: Value | Capture };

export class Module {
  preludeNames = new Set<string>();
  readonly profiles = new Map<string, Profile>();
  /** Those of the packages that it imports. */
  readonly packageAdapters: string[] = [];
  /** Absent while the module loads. */
  exports?: Map<string, Exported>;

  constructor(
    readonly source: SourceFile,
    /** All the files of the run. */
    readonly all: Modules,
  ) {
    all.set(source.path, this);
    all.onAdded?.(this);
  }
}

/** By real path. The first is the program. */
export class Modules extends Map<string, Module> {
  /** The names that some prelude function reads from whichever fragment calls it. */
  readonly callerNames: string[] = [];
  /** One entry for each Python function that calls a procedure. */
  readonly givenToPython = new Set<Pick<Procedure, 'node' | 'scope'>>();
  /** By the name that Python has for a file, which may lead through a link. */
  readonly realPaths = new Map<string, string>();
  onAdded?: (module: Module) => void;
  /** `replaced` is the variable of that name that the scope had before. */
  onDeclared?: (scope: Scope, name: string, binding: Binding, replaced: Binding | undefined) => void;

  constructor(
    /** Hides secrets in a source without moving its columns. */
    readonly blank: (text: string) => string,
    /** Absent if every fragment is to run in CPython. */
    readonly parseFragment?: SupervisorApi['parseFragment'],
  ) {
    super();
  }

  override get(path: string): Module | undefined {
    return super.get(this.realPaths.get(path) ?? path);
  }
}

/** A call from Python of a query or of a whole program: what it has to itself, as a run has. */
export class Entry {
  /** Its model calls that are queued or under way. */
  readonly jobs = new Set<Promise<unknown>>();
  /** By the order in which their jobs were queued. */
  readonly failures = new Map<number, unknown>();
  /** In place of the run's. */
  width: number | undefined = undefined;
  loopPasses: number | undefined = undefined;
  /** A model call may be waiting for it in a way that the lanes do not show: through an event loop. */
  isWithinCall = false;
  /** Calls with the same owner share a conversation. */
  conversationOwner: object = this;

  constructor(
    readonly caller: Place,
    /** Of the file that holds its Kedi, which is the program as far as relative paths go. */
    readonly path: string,
    /** Of the Python function. */
    readonly name: string,
    /** The arguments, without holds. */
    readonly given: Value[],
    /** Aborts when the caller no longer waits for it. */
    readonly signal: AbortSignal,
  ) {}
}

/** A file's top level, or one invocation of a procedure. Procedures and types belong here, not to a block. */
export class Activation {
  procedures?: Map<string, Procedure>;
  types?: Map<string, PyObject>;
  /** Of which it is a call. */
  procedure?: Procedure;
  /** The innermost that it is part of. */
  entry: Entry | undefined;
  /** Under a test case or a row: the model calls that it has made, at any depth. */
  calls: CallRecord[] | undefined;
  /** Hears what each procedure that this frame calls has given. `thread` is the kernel's, on which it was called. */
  declare onResult?: (thread: number, procedure: string, value: Value) => Promise<void>;
  readonly depth: number;
  /** Its depth in Kedi frames alone. */
  readonly nesting: number;

  constructor(
    readonly name: string,
    readonly module: Module,
    /** The activation in which the procedure was defined; absent for a top level. */
    readonly enclosing: Activation | undefined,
    readonly caller: Place | undefined,
    readonly isPython = false,
  ) {
    this.entry = caller?.scope.activation.entry;
    this.calls = caller?.scope.activation.calls;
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
  note: Notes['scope'] = undefined;
  /** The procedures that were defined within it and can still be called. */
  declare closures?: Set<{ needs(name: string): boolean }>;
  hasEnded = false;

  constructor(
    readonly parent: Scope | undefined,
    readonly activation: Activation,
    /** Replaced by each directive of this block. */
    public configuration: Configuration,
    /** Which pass of a loop, or row of a dataset, this is the scope of, from 1. Otherwise 0. */
    readonly pass = 0,
  ) {}

  get modules(): Modules {
    return this.activation.module.all;
  }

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

/** A position in a scope. Places never change, and each leads to its callers, so holding one holds a whole stack. */
export interface Place {
  readonly scope: Scope;
  readonly at: tree.Position;
  /** No statement stands here: a thread of the program's own has called the procedure at this position. */
  readonly startsThread?: boolean;
  note?: Notes['place'];
}

/** Where the main lane stands while a Python program runs. All of that program's frames are above it. */
export const ROOT_POSITION: tree.Position = { line: 0, column: 0 };

export function isRoot({ at }: Place): boolean {
  return at.line === ROOT_POSITION.line;
}

/** Innermost first. The root is no frame, so it is left out unless there is nothing else. */
export function stackOf(place: Place): Place[] {
  const stack: Place[] = [];
  for (let each: Place | undefined = place; each; each = each.scope.activation.caller) stack.push(each);
  if (stack.length > 1 && isRoot(stack.at(-1) as Place)) stack.pop();
  return stack;
}
