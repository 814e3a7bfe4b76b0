/** What the kernel can be asked. `lib/kedi_kernel/operations.py` maps each name to its function. */
import type { Attachment } from '../models/media';
import type { DescriptionBudget } from '../protocol/budgets';
import type { DotenvRules } from '../protocol/messages';
import type { DescriptionOf } from '../protocol/rows';
import type { Picture } from '../protocol/contents';
import type { RowQuery } from '../protocol/snapshot';
import type { ExpressionOperand, ExpressionReply, ExpressionSettings } from './expressions';
import type { FrameOperations } from './frames';
import type { ItemsAnswer, ItemsQuery, VariablesAnswer } from './readings';
import type { TableOperations } from './tables';
import type { Float, PyObject, Value } from './values';

/** By the number of its callback: a capture that is not filled in yet, or a shared variable that is read on demand. */
export type PromiseTag = { $p: number } | { $d: number };

/** The global names that some Python uses. */
export interface PythonNames {
  reads: string[];
  writes: string[];
  attributes: string[];
  /** The names that it calls, and whether it calls something that has no global name. */
  callees: string[];
  callsUnknown: boolean;
  /** Read by a function or class that it defines, or named in a string that a library will look up. */
  captured: string[];
  /** It may reach any global through a string. */
  reflects: boolean;
  /** The names and attributes within each `with` that may hold a lock which other lanes want. */
  locked: string[];
  /** It may hold such a lock while other code runs too, and may still hold one when it ends. */
  locksAnywhere: boolean;
  keepsLock: boolean;
}

export type FragmentForm = 'expression' | 'statements' | 'function';
/** What becomes of a fragment's result: it is given back, dropped, iterated or taken as an annotation. */
export type FragmentPurpose = 'value' | 'effect' | 'iteration' | 'contract';

/** What a fragment gives for iteration when its value is an exact `range`. */
export type RangeBounds = [start: number, stop: number, step: number];

export type Description = DescriptionOf<PyObject>;

/** The input, then what is expected if the row says so, and the `repr` of each. */
export interface DatasetRow {
  values: Value[];
  texts: string[];
}

export interface Operations extends TableOperations, FrameOperations {
  configure(
    program: string,
    words: string[],
    options: [string, string | true][],
    maxMessageBytes: number,
    signalCallback: number,
    /** Called after a variable of the environment is set. It answers once the value's secrets are masked. */
    maskingCallback: number,
  ): null;
  /** Fails with what a signal handler raised outside the program's Python, unless that has met it since. */
  raisePending(): null;
  /** Raises `KeyboardInterrupt` on every other lane's thread that is busy, and waits until none is. */
  interruptLanes(): null;
  /** From now on `sys.stdin` reads by calling this callback. */
  relayInput(callback: number): null;
  /** From now on a lane's thread says when it sleeps or waits for a lock. */
  reportWaits(): null;
  /** The threads that are in the program's own code, and how many of the program's own are in a call to us. */
  survey(): [slow: number[], calling: number];
  /** python-dotenv calls the callback with the variables of each file that it reads, as JSON text. */
  adaptDotenv(callback: number, rules: DotenvRules & { file?: string }): null;
  raiseError(failure: object): never;
  release(handles: number[]): null;
  keep(text: string): PyObject;
  str(value: Value): string;
  textForm(value: Value, nativeForm?: string): string;
  /** Gives the result, then the index and new value of each rebound variable. Variables come first in `names`. */
  run(
    fragment: number,
    definition: [path: string, line: number, form: FragmentForm, source: string, isFence: boolean] | null,
    purpose: FragmentPurpose,
    names: string[],
    values: (Value | PromiseTag)[],
    variableCount: number,
    hasPromises: boolean,
    running: number,
  ): Value[];
  /** False if that fragment is not running. */
  replaceVariable(running: number, index: number, value: Value): boolean;
  runPrelude(
    path: string,
    line: number,
    source: string,
    names: string[],
    values: (Value | PromiseTag)[],
    variableNames: string[],
  ): { names: string[]; callerNames: string[] };
  /** Runs a Python program as `__main__`, with `folder` first on its path. */
  runMain(kind: 'file' | 'module', target: string, folder: string, words: string[]): null;
  /** Prints the error that ended it, waits for its threads, runs `atexit` and gives the exit code. */
  endMain(exception: PyObject | null): number;
  /** Null unless `__main__` is a file of the user's. */
  mainGlobals(): [path: string, variables: [name: string, value: Value][]] | null;
  writeOutput(text: string): null;
  namesOfFragment(source: string): PythonNames;
  /** For each top-level statement, the names that lead to its code, and what that code uses. */
  namesOfPrelude(source: string): [defined: string[], PythonNames][];
  preludeValue(path: string, name: string): [Value] | [];
  shareFile(ownerPath: string, path: string): null;
  namesAtFailure(exception: Value, path: string, given: string[]): [name: string, value: Value][];
  datasetRows(dataset: Value): DatasetRow[];
  reprOf(value: Value): string;
  explainAsserts(): null;
  /** Its lines, each in parts: words, or a value's text, the place in it that matters and its names. */
  explanationOf(exception: Value): (string | [text: string, focus: number, names: string[]])[][];
  scoreOf(result: Value): [score: Float, feedback: string];
  /** With a `path`, they come with a reading for that file. */
  items(path: string | null, query: ItemsQuery): ItemsAnswer;
  readVariables(path: string, values: PyObject[]): VariablesAnswer;
  /**
   * `run`, and then whatever of these can be told: what the validator gives for the result, a reading of these objects
   * and the valid result, and a sequence's items.
   */
  runAndRead(
    request: Parameters<Operations['run']>,
    path: string,
    validator: Value,
    handles: number[] | null,
    query: ItemsQuery | null,
  ): [reply: Value[], ahead: [valid: PyObject | null, VariablesAnswer, ItemsAnswer | null] | null];
  close(iteration: Value): null;
  exactContract(typeNames: string[]): PyObject;
  validate(contract: Value, value: Value): { value?: Value; problems?: string[] };
  defineRecord(name: string, fields: [name: string, contract: Value, fallback: [Value] | []][]): PyObject;
  defineProcedure(
    callback: number,
    name: string,
    docstring: string | null,
    annotations: [name: string, written: string][],
    defaults: Value[],
  ): PyObject;
  isCallable(value: Value): boolean;
  attachmentsOf(value: Value, id: string): { json?: string; media: Attachment[] };
  toJson(value: Value): string;
  /** Schemas are JSON text. */
  schemaOf(contract: Value): string;
  answerType(fields: [name: string, contract: Value][]): [contract: PyObject, schema: string];
  judgeAnswer(
    contract: Value,
    text: string,
    names: string[] | null,
    mediaJson?: string,
  ): { values: Value[] } | { problems: string[] };
  processHistory(processor: Value, condition: Value, turnsJson: string, facts: object): string | null;
  describeTool(callable: Value, parameterTypes: Value[] | null): [signature: PyObject, factsJson: string];
  /** For a tool's signature or a validator. Null if no schema describes the result. */
  resultSchema(described: Value): string | null;
  checkArguments(signature: Value, json: string): { arguments: [string, Value][] } | { problems: string[] };
  classNameOf(value: Value): string;
  base64From(value: Value, leastBytes: number): string | null;
  runTool(callable: Value, signature: Value, json: string): Value;
  callHandler(handler: Value, decisionClass: string | null, fieldsJson: string, natives: object): string | null;
  handlersIn(value: Value): PyObject[];
  /** Null for anything but a `kedi.Capability`. */
  layerOfCapability(value: Value): number | null;
  makeRecord(name: string, fields: [name: string, value: Value][]): PyObject;
  taskIdOf(value: Value): string | null;
  setTaskStatus(handle: Value, status: string): null;
  recordContract(type: Value): PyObject;
  judgeResult(contract: Value, envelope: string): { values: Value[] } | { problems: string[] };
  fromJson(json: string): Value;
  /** Null if the text is no literal. `json` is null if JSON has no form for it. */
  readLiteral(text: string): { value: Value; json: string | null } | null;
  watchArgv(): void;
  wasArgvRead(): boolean;
  publicNames(path: string): [name: string, value: Value][];
  partsOfTarget(text: string): { root: string; container: string; key: string; isField: boolean } | null;
  setPart(
    container: Value,
    key: Value,
    isField: boolean,
    value: Value,
    root: Value,
    contract: Value,
  ): { stored: Value } | { problem: string };
  setPreludeName(path: string, name: string, value: Value): Value;
  runLine(
    number: number,
    path: string,
    text: string,
    names: string[],
    values: (Value | PromiseTag)[],
  ): { assigned: [name: string, value: Value][]; result: [Value] | [] };
  interruptLine(number: number): null;
  copiesOf(objects: PyObject[]): (string | null)[];
  runsProgramCode(contract: Value): boolean;
  evaluate(source: string, names: [string, ExpressionOperand][], settings: ExpressionSettings): ExpressionReply;
  /** From now on the callback is called with each of the user's `.py` files, before it runs. */
  watchImports(callback: number, maxBytes: number): null;
  keepHistory(budget: DescriptionBudget): null;
  fullCopiesOf(objects: PyObject[], budget: DescriptionBudget): (string | null)[];
  describe(values: PyObject[], preludePaths: string[], budget: DescriptionBudget): Description[];
  readPicture(bytes: PyObject, maxBytes: number): Picture | null;
  describeChildren(
    container: PyObject,
    query: RowQuery,
    budget: DescriptionBudget,
  ): NonNullable<Description['children']>;
}
