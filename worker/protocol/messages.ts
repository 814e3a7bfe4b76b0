/** The calls between the supervisor and the worker. Lines and columns count from 1. */
import type { Masked } from '../../base/masked';
import type { PromptWords } from '../../base/prompt-words';
import type { SimpleFragment } from '../../grammar/expression-tree';
import type { Definition } from '../../grammar/python-definition';
import type { Diagnostic, Program } from '../../grammar/tree';
import type { LineBreakpoint, Triggers } from './breakpoints';
import type { AnswerUse, CallRecord, KeptAnswer } from './calls';
import type { Entry } from './history/entries';
import type { Peer } from './channel';
import type { Evaluation, ExpressionQuery, KeptValues } from './evaluation';
import type { Picture } from './contents';
import type { Destination } from './moments';
import type { Provenance, ProvenanceQuery } from './provenance';
import type { RecoverRequest, RecoveryOffer } from './recovery';
import type { MarkedPlace, ReturnPoint } from './returning';
import type { RequestPlace, SampleJob, SampleResults } from './samples';
import type { Row, RowQuery, Snapshot } from './snapshot';
import type { SuiteChoice, SuiteResult } from './suites';
import type { TableBody, TableQuery } from './tables';
import type { KeptHistory, LastHistory, SentBlock } from './trace/messages';

export const MAIN_LANE = 1;

export interface SourceFile {
  /** A built-in module. No step or traceback enters it. */
  isLibrary?: boolean;
  /** A `.py` file, whose `program` is empty. */
  isPython?: boolean;
  /** The real path, which identifies the file in every message. */
  path: string;
  /** The frozen text, for the source lines of an error report. */
  text: string;
  program: Program;
}

/** A file of an opened trace. Its path lies below the trace's own. */
export type RecordedSource = Pick<SourceFile, 'path' | 'text' | 'isPython'>;

/** A top-level procedure, with JSON data for each parameter that has no default, and perhaps for others. */
export interface ProcedureCall {
  procedure: string;
  arguments: Record<string, unknown>;
  /** Each argument is the text of a Python literal instead. */
  areLiterals: boolean;
}

/** What the launch has settled, which the program's own `load_dotenv` must respect. */
export interface DotenvRules {
  /** The user has turned such files off. */
  isOff: boolean;
  /** The names in the launch's `env`, and those of them that it removes. */
  launched: string[];
  removed: string[];
}

/** What Python runs as `__main__`. A file's path is absolute, and spelled as the user gave it. */
export type PythonMain = { file: string; asTyped: string } | { module: string };

export interface RunRequest {
  /** For a module, an empty stand-in within `cwd`. */
  source: SourceFile;
  /** `source` is an empty stand-in with the path of a trace, which is shown in place of a run. */
  opensTrace?: true;
  /** Present when the program is Python. */
  main?: PythonMain;
  args: string[];
  cwd: string;
  /** The program's whole environment. */
  env: Record<string, string>;
  /** The `.env` that went into `env`, if one was found. */
  envFile?: string;
  dotenv: DotenvRules;
  /** Every known secret, including those that `env` no longer holds. */
  secrets: string[];
  /** The default model and framework, where the launch or the environment names them. */
  model?: string;
  adapter?: string;
  words: PromptWords;
  /** An absolute path. `record` sends and appends what the file lacks; `replay` and `trace` contact nothing. */
  recording?: { mode: 'record' | 'replay' | 'trace'; path: string };
  /** The results of the program's own tools are reused too, as those of MCP servers are. */
  replaysTools?: boolean;
  /** In US dollars. */
  maxCost?: number;
  /** The absolute path of the trace that is written as the run goes. */
  trace?: string;
  /** From earlier runs of the session. A `recording` takes their place. */
  reusedAnswers?: KeptAnswer[];
  /** The addresses of the calls that take none of those. */
  freshCalls?: string[];
  /** By address: the names of the answers that a call gets, in order, whatever it asks. */
  keptCalls?: [address: string, names: string[]][];
  /** Where the run stops first. */
  returnTo?: ReturnPoint;
  /** What runs in place of the program's statements. */
  suites?: SuiteChoice;
  call?: ProcedureCall;
  /** Names for every file to start with: JSON data, or the absolute path of a Python file. */
  globals?: Record<string, unknown> | string;
  /** More such names, which win, each with the text of a Python literal. */
  literals?: Record<string, string>;
  /** Options of our command line that are among `args`. The user gets a hint if the program never reads them. */
  passedOptions?: string[];
  /** Absent for a plain run, which has no inspector. */
  debug?: { stopOnEntry: boolean; history: boolean; justMyCode: boolean };
  /** Present when there is one to ask. With `relaysInput`, the program's input comes from it too. */
  terminal?: { relaysInput: boolean };
  /** Random text from which both sides make the `drainMarker`. */
  nonce: string;
}

export interface PythonChoice {
  command: string;
  /** The setting that picked it and can change it, worded to follow "chosen by". */
  chosenBy: string;
}

/** With any diagnostic, the program must not run. */
export interface ParsedText {
  program: Program;
  diagnostics: Diagnostic[];
}

export type LoadResult =
  | { kind: 'loaded'; source: SourceFile }
  | { kind: 'missing' }
  // `report` is ready to print: each error with its place, source line and hint.
  | { kind: 'invalid'; report: string; diagnostics: Diagnostic[] };

export type ModelBoundary = 'model_input' | 'model_result' | 'model_rejected';
export type Filter = 'exceptions' | 'raised' | 'tool_call' | 'model_code' | ModelBoundary;

export interface Stop {
  lane: number;
  reason:
    | 'entry'
    | 'breakpoint'
    | 'function breakpoint'
    | 'data breakpoint'
    | 'step'
    | 'pause'
    | 'exception'
    | 'goto'
    | 'restart';
  boundary: 'statement' | 'assignment' | 'exception' | 'tool_call' | 'model_code' | ModelBoundary;
  breakpointIds?: number[];
  /** At a model boundary, the id of its call. */
  call?: number;
  /** Present when the stop shows a statement of the lane's history, and not where the lane really stands. */
  past?: { statementsBack: number; isStart: boolean };
  /** Present in an opened trace, where all lanes stand still together. */
  inTrace?: { edge?: 'start' | 'end' };
  /** `call` is the id of the model call whose failure it is. */
  exception?: { type: Masked; message: Masked; traceback: Masked; call?: number };
  recovery?: RecoveryOffer<Masked>;
  snapshot: Snapshot;
}

export interface SetRequest {
  /** A name, or a path to a field, key or item. */
  target: string;
  /** The position among the frame's scopes of the one that lists the name. Without it, the name is looked up. */
  scope?: number;
  /** As the user typed it. */
  text: string;
}

export interface LineRequest {
  /** Python to run. */
  line: string;
}

export interface PropertyRequest {
  /** One of `Row.properties`, to run. */
  reference: number;
  property: string;
}

/** `frame` is a position in the snapshot on show. */
export type ChangeRequest = { frame: number } & (SetRequest | LineRequest | PropertyRequest);

export interface Assigned {
  target: string;
  row: Row;
  isNew?: boolean;
  /** The id of the call that had filled in the variable. */
  overriddenCall?: number;
}

export interface ChangeResult {
  /** The same frames and scopes as before, with the values of now. */
  snapshot: Snapshot;
  assigned: Assigned[];
  /** The call whose prompt or answer was set. No event reports this state of it. */
  call?: CallRecord;
  /** What a line or a property gave, or why it failed. */
  result?: Row;
  failure?: string;
}

/** A risky tool call that no policy decides. */
export interface ApprovalRequest {
  tool: string;
  risk: string;
  arguments: unknown;
}

/** The supervisor masks each plain `string` on the way out. */
export type WorkerEvent =
  | { kind: 'laneStarted'; lane: number; name: string }
  | { kind: 'laneExited'; lane: number }
  | { kind: 'waitStarted'; id: number; title: string }
  | { kind: 'waitEnded'; id: number }
  // The whole record, each time it changes. A plain run sends none.
  | { kind: 'call'; call: CallRecord }
  // What a model has just answered, in a debugged run without a recording.
  | { kind: 'answer'; answer: KeptAnswer }
  | { kind: 'answerUsed'; use: AnswerUse }
  // What a debugged call's record lacks of its latest request. Only a worker reads it.
  | { kind: 'request'; call: number; rest: string }
  // Before the first call, and before the next one once the program has changed a variable.
  | { kind: 'place'; place: RequestPlace }
  // For a trace, also one that is saved later.
  | { kind: 'entry'; entry: Entry }
  // When the times of calls start, in milliseconds since 1970. Only a debugged or traced run sends it.
  | { kind: 'clock'; startedAt: number }
  // The next events of a traced run. They are not masked yet.
  | { kind: 'piece'; piece: SentBlock }
  | { kind: 'suiteResult'; result: SuiteResult }
  | { kind: 'secrets'; added: string[] }
  | { kind: 'output'; category: 'console' | 'stderr'; text: string }
  // The program wants input, or a person's word on a tool call. `supplyInput` answers, and only then may another come.
  | { kind: 'input'; approval?: ApprovalRequest }
  // Python could not compile a file, or a part of one.
  | { kind: 'syntaxError'; path: string; diagnostic: Diagnostic }
  | { kind: 'stopped'; stop: Stop }
  // While a trace is being opened.
  | { kind: 'recordedSources'; sources: RecordedSource[] }
  // A promise that a stop shows has been settled. The snapshot is that stop again, with the values of now.
  | { kind: 'settled'; lane: number; snapshot: Snapshot }
  // The last event. Python has exited, and the worker waits to be ended. `snapshot` is the main lane's last.
  | { kind: 'ended'; exitCode: number; snapshot?: Snapshot; kept?: KeptValues; history?: LastHistory };

/**
 * The program writes to the worker's descriptors 1 and 2, which Python and its children share, so each stream keeps
 * its order. Before an event that must follow the output so far, the worker writes the `drainMarker` to both. The
 * supervisor removes the markers, and holds that event (and those behind it) until both have arrived.
 */
export function followsOutput(event: WorkerEvent): boolean {
  return event.kind === 'output' || event.kind === 'input' || event.kind === 'stopped' || event.kind === 'ended';
}

/** Starts with a byte that UTF-8 never holds, so that text is never kept back as a possible marker. */
export function drainMarker(nonce: string): Buffer {
  return Buffer.concat([Buffer.of(0xff), Buffer.from(nonce)]);
}

export interface WorkerApi {
  /** Before `prepare`, for a program that looks as if it has Python: that can then start while it is parsed. */
  startPython(python: PythonChoice, place: Pick<RunRequest, 'cwd' | 'env'>): void;
  /** Adopts the run and starts Python if the program has any. Rejects with a message fit for the user. */
  prepare(run: RunRequest): Promise<void>;
  start(): void;
  /** Gives a signal to the program's Python. False when none runs: the program is then over, and waits to be ended. */
  signal(signal: NodeJS.Signals, toChildren: boolean): Promise<boolean>;
  /** After `prepare`. Replaces the breakpoints of one real path; each line is one that can stop. */
  setBreakpoints(path: string, breakpoints: LineBreakpoint[]): void;
  setFilters(filters: Filter[], triggers: Triggers): void;
  /** Moves a stopped lane, and lets the stopped lanes in `others` continue. */
  resume(lane: number, movement: Movement, others: number[]): void;
  pause(lane: number): void;
  /** The lane that would show it, if this stopped one were sent there. Rejects with a message fit for the user. */
  laneFor(lane: number, destination: Destination): Promise<number>;
  /** A movement, which runs nothing. */
  goTo(lane: number, destination: Destination): void;
  /** The place on show, or the start of one of its frames. Rejects with a message fit for the user. */
  markPlace(lane: number, frame?: number): Promise<MarkedPlace>;
  /** In a trace: where a lane stands while another one is on show. */
  look(lane: number): Promise<Stop>;
  /** Null is the end of the input, or nobody to ask. */
  supplyInput(text: string | null): void;
  /** Rejects with a message fit for the user, and then has changed nothing. */
  change(lane: number, request: ChangeRequest): Promise<ChangeResult>;
  /** The lane retries or skips when it next goes on. Rejects with a message fit for the user. */
  prepareRecovery(lane: number, request: RecoverRequest): Promise<void>;
  /** Interrupts the line that the lane is running, and those that wait behind it. */
  cancelChanges(lane: number): void;
  /** In the view that the lane shows, of the present or of the past. */
  evaluate(lane: number, query: ExpressionQuery): Promise<Evaluation>;
  /** For a worker that has no run, after `startPython`. */
  evaluateKept(kept: KeptValues, query: ExpressionQuery, python: PythonChoice): Promise<Evaluation>;
  provenanceKept(kept: KeptHistory, secrets: string[], query: ProvenanceQuery): Promise<Provenance>;
  /** For a worker that has no run. Rejects with a message fit for the user if nothing could be sent. */
  sample(job: SampleJob): Promise<SampleResults>;
  cancelSamples(): Promise<void>;
  /** What samples have cost, which counts towards `maxCost`. */
  addCost(dollars: number): Promise<void>;
  /** The text behind `Row.reference`, under a far larger limit than a row's. */
  readText(lane: number, reference: number): Promise<Masked>;
  /** The image behind `Row.picture`. Rejects with a message fit for the user. */
  readPicture(lane: number, reference: number): Promise<Picture>;
  /** All that the history holds, not masked. */
  historyBlocks(): Promise<SentBlock[]>;
  /** Children of the container behind `Rest.reference`, as they are now. */
  readRows(lane: number, reference: number, query: RowQuery): Promise<Row[]>;
  /** `frame` counts from the innermost. Rejects with a message fit for the user. */
  readTable(lane: number, frame: number, expression: string, query: TableQuery): Promise<TableBody>;
  /** Where a value came from, or which values a variable took. Rejects with a message fit for the user. */
  provenance(lane: number, query: ProvenanceQuery): Promise<Provenance>;
}

export interface SupervisorApi extends Peer {
  /** Freezes and parses the file at an absolute path. */
  loadSource(path: string, base64Content?: string): Promise<LoadResult>;
  /** A program that Python holds as text, and calls `path`. Gives the path under which the run knows it. */
  parseText(text: string, path: string): Promise<ParsedText & { path: string }>;
  /** A query that its file's program lacks: it has an error, or its docstring was made at run time. */
  parseDefinition(fileText: string, definition: Definition): Promise<ParsedText>;
  /** Null unless the worker's own evaluator could run it. */
  parseFragment(source: string, isStatement: boolean): Promise<SimpleFragment | null>;
  /** Called once, on first need. Rejects with a message fit for the user. */
  choosePython(): Promise<PythonChoice>;
  /** Called once, on first need. Adds Monty to the chosen Python, if that is the managed one and it can be done. */
  provideSandbox(python: PythonChoice): Promise<void>;
  report(event: WorkerEvent): void;
  reportAll(events: WorkerEvent[]): void;
}

/** The ways in which a stopped lane can move, by the names of their DAP requests. */
const MOVEMENTS = ['continue', 'next', 'stepIn', 'stepOut', 'stepBack', 'reverseContinue'] as const;

export type Movement = (typeof MOVEMENTS)[number];

export function isMovement(command: string): command is Movement {
  return MOVEMENTS.includes(command as Movement);
}

/** These stay within the lane's history, so nothing runs. */
export function isBackward(movement: Movement): boolean {
  return movement === 'stepBack' || movement === 'reverseContinue';
}
