/**
 * The syntax tree of a Kedi file. It is plain JSON, because the supervisor parses and the worker runs.
 * Comments, escapes, continuations and trimming are resolved before a tree is built.
 */

/** Where a node starts. Both count from 1, and columns count UTF-16 units. */
export interface Position {
  line: number;
  column: number;
}

export interface Diagnostic extends Position {
  message: string;
  /** What to write instead. */
  hint: string;
}

export interface Identifier extends Position {
  name: string;
}

// Text and values

export interface Python extends Position {
  kind: 'python';
  form: 'inline' | 'fence';
  /** Ready for CPython: backticks unescaped and a fence dedented. */
  source: string;
  /** The line of the file that holds the first line of `source`. */
  sourceLine: number;
}

export interface Literal {
  kind: 'literal';
  text: string;
}

/** `<name>` */
export interface Name extends Identifier {
  kind: 'name';
}

/** `<name(a, b)>` */
export interface Call extends Identifier {
  kind: 'call';
  arguments: Expression[];
}

/** `[name: type]`: the target of a binding, or an output field when it stands inside text. */
export interface Target extends Identifier {
  kind: 'target';
  type?: Annotation;
}

/** `<<name>>` or `<<name(a)>>` */
export interface Reference extends Position {
  kind: 'reference';
  value: Name | Call;
}

/** Both `` <`x`> `` and a bare `` `x` `` inside text are a `Python` segment. */
export type Segment = Literal | Name | Call | Python | Target | Reference;

/** The rows of a prompt or of an instructions block are joined by `\n` literals. */
export interface Text extends Position {
  kind: 'text';
  segments: Segment[];
}

/** Python yields a native value, and text a `str`. */
export type Expression = Python | Text;

// Types

export type Annotation =
  | Python
  | (Identifier & { kind: 'typeName'; arguments?: TypeArgument[] })
  | (Position & { kind: 'union'; members: Annotation[] });

/** A constant's `source` is a string, a number or `...`, spelled as Python reads it. */
export type TypeArgument = Annotation | { kind: 'constant'; source: string };

/** A parameter of a procedure or a field of a type. */
export interface Slot extends Identifier {
  type?: Annotation;
  default?: Python;
}

// Configuration

export interface Raw extends Position {
  kind: 'raw';
  text: string;
}

/** What a Python program passed as an option: data, or one of its objects. No source has one. */
export interface Given extends Position {
  kind: 'given';
  value: unknown;
}

export type Setting = Raw | Python | Given;

/** `name: value`, or `name:` over an indented list of words (`items`) or of further fields (`fields`). */
export interface Field extends Identifier {
  value?: Setting;
  items?: Raw[];
  fields?: Field[];
}

export type SettingWord = 'model' | 'effort' | 'approval' | 'adapter';
export type BlockWord =
  'agent' | 'settings' | 'mcp' | 'artifacts' | 'history' | 'skills' | 'hooks' | 'codemode' | 'budget';

export type Directive = Position & { kind: 'directive' } & (
    | { word: SettingWord; value: Setting }
    // `value` is what follows the colon and `fields` the indented block. Only `agent` can have both.
    | { word: BlockWord; value?: Setting; fields: Field[] }
    | { word: 'fallback'; values: Setting[] }
    | { word: 'use' | 'requires'; names: Identifier[] }
    | { word: 'instructions'; text: Text }
  );

/** How a model runs its children. */
export interface Workflow {
  mode: 'delegate' | 'blocking' | 'dynamic';
  /** The tools that come with `delegate_task`, if not all do. */
  tools?: string[];
}

/** What a profile or a capability holds. */
export type Member =
  | Directive
  | (Position & { kind: 'output'; type: Annotation })
  | (Identifier & { kind: 'subagent' })
  | (Position & Workflow & { kind: 'workflow' })
  | (Position & { kind: 'maxAgents'; count: number })
  | (Position & { kind: 'defer'; value: Setting })
  | (Position & { kind: 'guard'; condition: Python; body: Member[]; otherwise?: Member[] });

export interface Profile extends Identifier {
  kind: 'profile' | 'capability';
  docstring?: string;
  members: Member[];
}

// Statements. A named statement's position is that of the statement, not of its name.

export interface Procedure extends Identifier {
  kind: 'procedure';
  parameters: Slot[];
  returns?: Annotation;
  docstring?: string;
  /** The `> tool:` block, which is not a statement of `body`. */
  tool?: Position & { fields: Field[] };
  body: Statement[];
}

export interface TypeDefinition extends Identifier {
  kind: 'type';
  fields: Slot[];
}

export interface Init extends Position {
  kind: 'init';
  target: Target;
  value: Expression;
}

export interface Assign extends Identifier {
  kind: 'assign';
  value: Expression;
}

export interface Return extends Position {
  kind: 'return';
  value: Expression;
}

/** `value` is `Python` only for a lone backtick expression. */
export interface Show extends Position {
  kind: 'show';
  value: Expression;
}

/** A lone fragment or a fence that stands alone. */
export interface Fragment extends Position {
  kind: 'fragment';
  python: Python;
}

/** A `Text` condition is a claim that a model judges. */
export interface If extends Position {
  kind: 'if';
  condition: Expression;
  body: Statement[];
  otherwise?: Statement[];
}

export interface While extends Position {
  kind: 'while';
  condition: Expression;
  body: Statement[];
}

export interface For extends Position {
  kind: 'for';
  binder: string;
  iterable: Python;
  body: Statement[];
  map?: Position & { body: Statement[] };
}

/** `>> text` */
export interface Prompt extends Position {
  kind: 'prompt';
  text: Text;
}

/** `[target] << text` */
export interface Invoke extends Position {
  kind: 'invoke';
  target: Target;
  text: Text;
}

export interface Auto extends Position {
  kind: 'auto';
}

export interface Optimize extends Identifier {
  kind: 'optimize';
  prompt: Prompt;
}

/** Its body runs in the scope around it. */
export interface Evolve extends Identifier {
  kind: 'evolve';
  body: Statement[];
}

export interface Task extends Position {
  kind: 'task';
  handle: string;
  profile: string;
  prompt: Prompt;
}

export interface Send extends Position {
  kind: 'send';
  interrupt: boolean;
  handle: string;
  prompt: Prompt;
}

export interface Await extends Position {
  kind: 'await';
  result?: string;
  handle: string;
}

export interface TaskGroup extends Position {
  kind: 'taskGroup';
  arms: { await: Await; process?: Statement[] }[];
}

export interface Import extends Position {
  kind: 'import';
  /** As written: `a/b`. */
  module: string;
  /** Absent when every export is imported. */
  names?: Identifier[];
}

/** `Import` and `Profile` occur at top level only. */
export type Statement =
  | Procedure
  | TypeDefinition
  | Init
  | Assign
  | Return
  | Show
  | Fragment
  | If
  | While
  | For
  | Prompt
  | Invoke
  | Directive
  | Auto
  | Optimize
  | Evolve
  | Task
  | Send
  | Await
  | TaskGroup
  | Import
  | Profile;

// Files

export interface Export extends Position {
  /** Absent for `> export: *`. */
  names?: Identifier[];
}

export interface Package extends Identifier {
  fields: Field[];
}

export interface TestSuite extends Identifier {
  kind: 'test';
  cases: (Identifier & { body: Fragment })[];
}

export interface EvalSuite extends Identifier {
  kind: 'eval';
  datasets: (Identifier & { word: 'data' | 'test_data'; body: Return })[];
  metric?: Identifier & { dataset?: string; body: Return };
}

export interface Program {
  /** The fence that runs before the top level. It is not one of `statements`. */
  prelude?: Fragment;
  statements: Statement[];
  exports: Export[];
  suites: (TestSuite | EvalSuite)[];
  package?: Package;
  /** Whether the file holds any Python fragment or custom type, so that CPython can be started early. */
  usesPython: boolean;
  /** Each name that the file binds anywhere as a variable, parameter, binder or capture. */
  variableNames: string[];
}
