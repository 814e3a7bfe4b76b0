/**
 * Every failure that the supervisor explains to a user. Each is one plain sentence with the offending value and the
 * remedy, since some clients show nothing else. Throw them: the connection masks them and makes the response.
 * They stand in the order of their ids.
 */
import { limits } from '../base/limits';
import type { Diagnostic } from '../grammar/tree';

export class Failure extends Error {
  /** Where the client can offer to take the user. */
  link?: { url: string; urlLabel: string };

  /** `id` is stable, so that a client can tell failures apart without reading their text. */
  constructor(
    readonly id: number,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

// The protocol

/** Any other error is a fault of the debugger. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure(1000, `The Kedi debugger hit a fault of its own (${messageOf(error)}); please report it.`);
}

export const unknownCommand = (command: string): Failure =>
  new Failure(1001, `The Kedi debugger does not support the request "${command}".`);

export const badArgument = (command: string, field: string, problem: string): Failure =>
  new Failure(1002, `In the ${command} request, "${field}" ${problem}.`);

export const notInitialized = (command: string): Failure =>
  new Failure(1003, `Send "initialize" before the request "${command}".`);

export const alreadyInitialized = (): Failure => new Failure(1004, 'This session is already initialized.');

export const notLocalFile = (uri: string): Failure =>
  new Failure(1005, `${uri} does not name a file on this machine; use a local path or a file: URI with no host.`);

export const pathTooLong = (): Failure =>
  new Failure(1006, `A path is longer than the limit of ${limits.pathChars} characters; use a shorter one.`);

// Launching

export const alreadyLaunched = (): Failure =>
  new Failure(2000, 'This session has already launched a program; start a new session to launch another.');

export const programNotFound = (path: string): Failure =>
  new Failure(2001, `There is no file at ${path}; check "program" in the launch configuration.`);

export const notAProgram = (path: string): Failure =>
  new Failure(
    2002,
    `${path} is not a .kedi file, a .py file or a .keditrace file; check "program" in the launch configuration.`,
  );

export const cwdNotFound = (path: string): Failure =>
  new Failure(2003, `There is no directory at ${path}; check "cwd" in the launch configuration.`);

/** The full report, with source lines and hints, goes to the console. */
export class InvalidProgram extends Failure {
  /** Of the first error. */
  readonly place: { path: string; line: number; column: number };

  constructor(path: string, diagnostics: Diagnostic[]) {
    const places = diagnostics
      .slice(0, 3)
      .map(({ line, column, message }) => `${path}:${line}:${column}: ${message.replace(/\.$/, '')}`);
    const more = diagnostics.length - places.length;
    super(2004, `Cannot run the program: ${places.join('; ')}${more > 0 ? `; and ${more} more` : ''}.`);
    const { line = 1, column = 1 } = diagnostics[0] ?? {};
    this.place = { path, line, column };
  }
}

/** The message is the worker's. */
export const workerRefused = (error: unknown): Failure => new Failure(2005, messageOf(error));

export const workerNotReady = (): Failure =>
  new Failure(
    2006,
    `The program was not ready to run within ${limits.workerReadyMs / 1000} s; check that its Python starts, or set "python" in the launch configuration.`,
  );

export const workerDied = (how: string): Failure =>
  new Failure(
    2007,
    `The process that runs the program ended unexpectedly (${how})${how.includes('SIGABRT') ? '; it most likely ran out of memory' : ''}.`,
  );

export const sessionEnded = (): Failure => new Failure(2008, 'The program has ended; start a new session to run it.');

// A launch's fields

export const relativeKediHome = (): Failure =>
  new Failure(2020, 'KEDI_HOME must be an absolute path; change it, or unset it to use ~/.kedi.');

export const recordAndReplay = (): Failure =>
  new Failure(2021, 'A launch cannot have both "record" and "replay"; keep "record" to send what the file lacks.');

export const nothingToReplay = (): Failure =>
  new Failure(2025, '"replayTools" (--replay-tools) needs a file to take the results from; add "replay" or "record".');

export const recordIntoTrace = (): Failure =>
  new Failure(
    2026,
    '"record" adds to a recording, which a trace is not; use "trace" to write one, or "replay" to replay it.',
  );

export const traceOverReplay = (): Failure =>
  new Failure(2027, 'The trace that is replayed would be overwritten; give "trace" another name.');

export const badCall = (problem: string, subject = '"call" in the launch configuration'): Failure =>
  new Failure(2030, `${subject} ${problem}.`);

export const globalsNotFound = (path: string): Failure =>
  new Failure(2031, `There is no Python file at ${path}; check "globals" in the launch configuration.`);

export const badWordsFile = (problem: string): Failure =>
  new Failure(2032, `${problem}; "promptWords" (--prompt-words) takes a JSON file that holds an object of texts.`);

export const programOrModule = (): Failure =>
  new Failure(2033, 'A launch takes either "program", a .kedi or .py file, or "module", the name of a Python module.');

export const onlyForKedi = (field: string): Failure =>
  new Failure(2034, `"${field}" (--${field}) is for a .kedi program; leave it out for a Python one.`);

// Tests and evals

export const testAndEval = (): Failure => new Failure(2060, 'A launch takes "test" or "eval", but not both.');

export const noSuites = (path: string, kind: string): Failure => new Failure(2061, `${path} has no @${kind} suite.`);

export const unknownCase = (what: string, name: string, known: string[]): Failure =>
  new Failure(2062, `There is no ${what} ${name}; the program has ${known.join(', ')}.`);

export const onlyForEval = (field: string): Failure => new Failure(2063, `"${field}" needs "eval" in the launch.`);

// Changing values

export const cannotSet = (why: string): Failure => new Failure(2070, why);

export const lineFailed = (why: string): Failure => new Failure(2071, why);

// The terminal and .env

export const noTerminal = (why: string): Failure =>
  new Failure(2080, `The terminal could not be opened (${why}); try again, or remove "console" from the launch.`);

export class DotenvFailure extends Failure {
  /** `problem` names the file and what is wrong with it, without the advice. */
  constructor(readonly problem: string) {
    super(2100, `${problem}; fix it, or set PYTHON_DOTENV_DISABLED=1 to run without it.`);
  }
}

export const badDotenv = (file: string, problem: string): Failure => new DotenvFailure(`${file} ${problem}`);

export const dotenvTooLarge = (file: string): Failure =>
  badDotenv(file, `holds or expands to more than ${limits.dotenvBytes / 1024} KiB`);

// Traces

export const traceNotWritten = (path: string, reason: string): Failure =>
  new Failure(2101, `Cannot write the trace ${path}: ${reason}.`);

export const nothingToSave = (): Failure =>
  new Failure(2102, 'Only a program that is being debugged has a run to save. For a plain run, use "trace" (--trace).');

export const traceIsNotRun = (path: string): Failure =>
  new Failure(2103, `${path} is a trace of a run that is over; open it with "debug", or give it to --replay.`);

export const notForTrace = (field: string): Failure =>
  new Failure(2104, `"${field}" (--${field}) is for a program that runs; leave it out to open a trace.`);

export const alreadyATrace = (): Failure => new Failure(2105, 'This session shows a trace already; copy its file.');

export const badTraceName = (path: string): Failure =>
  new Failure(2106, `The name of a trace must end in .keditrace, which ${path} does not.`);

// Attaching

export const cannotListen = (port: number, error: unknown): Failure =>
  new Failure(
    2200,
    (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
      ? `Port ${port} is in use; choose another, or 0 for any free one.`
      : `Cannot listen for a debugger: ${messageOf(error).replace(/\.$/, '')}.`,
  );

export const alreadyListening = (): Failure => new Failure(2201, 'This session is listening already.');

export const noListener = (port: number): Failure =>
  new Failure(
    2202,
    `No program of yours is listening on port ${port}; start one with "kedi-debugger run FILE --listen ${port}".`,
  );

export const tokenNeeded = (): Failure =>
  new Failure(2203, 'This port serves nothing until an "attach" request has given the right "token".');

export const alreadyAttached = (): Failure =>
  new Failure(2204, 'Another debugger is attached to this program; detach that one first.');

/** The message is the listening run's. */
export const attachRefused = (why: string): Failure => new Failure(2205, why);

export const notWhenAttached = (command: string): Failure =>
  new Failure(2206, `An attached debugger cannot send "${command}"; start the program again from its own terminal.`);

// Moving

export const notLaunched = (): Failure => new Failure(3000, 'No program is running; launch one first.');

export const unknownLane = (id: number): Failure =>
  new Failure(3001, `There is no thread ${id}; the "threads" request lists those that exist.`);

export const laneNotStopped = (id: number): Failure =>
  new Failure(3002, `Thread ${id} is not stopped; pause it or wait for a breakpoint.`);

export const notDebugging = (): Failure =>
  new Failure(3003, 'The program runs without debugging and cannot stop; launch it without "noDebug".');

export const sourceChanged = (path: string): Failure =>
  new Failure(3004, `${path} was changed or deleted after it was loaded; restart the session, or undo the change.`);

export const notRunningThere = (expression: string): Failure =>
  new Failure(3005, `"${expression}" has no value there: no frame of this stop is running that code.`);

// Restarting

export const cannotReturn = (reason: string): Failure => new Failure(3040, `Cannot restart there: ${reason}.`);

export const cannotKeep = (id: number, reason: string): Failure =>
  new Failure(3041, `The answer of call ${id} cannot be kept: ${reason}.`);

export const recordingDecides = (): Failure =>
  new Failure(3042, 'With "record" or "replay", the file alone decides which answers are reused.');

export const answersUnreadable = (): Failure =>
  new Failure(3043, 'The earlier answers do not open with this key; start the program without reusing them.');

// Inspecting

export const nothingStopped = (): Failure =>
  new Failure(4000, 'Values can be read only while the program is stopped; pause it or wait for a breakpoint.');

export const expiredReference = (kind: 'frame' | 'variable reference' | 'location reference', id: number): Failure =>
  new Failure(4001, `There is no ${kind} ${id}; each one lasts only until its thread resumes.`);

export const noException = (id: number): Failure => new Failure(4002, `Thread ${id} is not stopped at an error.`);

export const sourceNotLoaded = (name: string): Failure =>
  new Failure(4003, `This session has not loaded ${name}; only the program and its imports can be shown.`);

/** The id of the refusal of an expression that a line of Python could run. */
export const NEEDS_RUNNING = 4008;

/** `why` is a clause. */
export const cannotEvaluate = (why: string, canRun = false): Failure =>
  new Failure(
    canRun ? NEEDS_RUNNING : 4004,
    `This cannot be evaluated: ${why}.${canRun ? ' To run it, start a console line with "!".' : ''}`,
  );

export const unknownName = (name: string): Failure =>
  new Failure(4005, `The name ${name} is not available in this frame.`);

export const missingValue = (path: string, why: string): Failure =>
  new Failure(4006, `${path} is not available: ${why}.`);

export const valueCutOff = (path: string): Failure =>
  new Failure(
    4007,
    `${path} is not available: the snapshot of this stop was truncated before it, so it was not captured.`,
  );

// Model calls

export const unknownCall = (id: number): Failure =>
  new Failure(4020, `There is no model call ${id}; the "kediModelCalls" request lists those that are kept.`);

export const cannotSample = (id: number, reason: string): Failure =>
  new Failure(4021, `Call ${id} cannot be asked again: ${reason}.`);

export const badCallQuery = (problem: string): Failure => new Failure(4025, problem);

export const noPreviousRun = (): Failure =>
  new Failure(4026, 'There is no earlier run with model calls to compare with; restart first, or name a trace.');

export const cannotCompareWith = (problem: string): Failure => new Failure(4027, problem);

// Tables

export const tableUnreached = (): Failure =>
  new Failure(4030, 'A table needs an expression, or a variable that an expression reaches.');

export const tableGone = (): Failure =>
  new Failure(
    4031,
    'A table is read from a stopped program, and this one has ended. Its variables show what was kept.',
  );

// Other requests

/** DAP fixes this message. */
export const cancelled = (): Failure => new Failure(4040, 'cancelled');

export const noAnswersKept = (): Failure =>
  new Failure(4041, 'A run without debugging keeps no answers to reuse. Debug the program, or set "record".');

// A value's contents and origin

export const notAnImage = (name: string): Failure =>
  new Failure(
    4060,
    `${name} has no picture to show. That takes the bytes of a PNG, JPEG, GIF or WebP, or an Image that holds them, in the present.`,
  );

export const tooLargeForText = (): Failure =>
  new Failure(
    4061,
    'That value is too large to show as JSON. View a part of it, such as a slice, or view it as a table.',
  );

export const notAVariable = (): Failure =>
  new Failure(4070, 'Give a variable, or a field or an item of one. An expression has no origin and no history.');

export const originsGone = (): Failure =>
  new Failure(
    4071,
    'This run has ended and left no values. Stop at its last line, or run it with a trace and open that.',
  );

export const callWithoutMoment = (id: number): Failure =>
  new Failure(4072, `The history does not hold the moment of model call ${id}.`);
