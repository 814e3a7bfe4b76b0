/** What a run did, as the history's reader gives it. */

/** Counts the run's events from 0, across all lanes. A moment is the id of an event. */
export type EventId = number;

/** In place of an id, where there is no such event. */
export const NO_EVENT = -1;

/** The events that something was computed from. `~id` marks one that is a guess. */
export type Origins = readonly number[];

export type PastValue =
  // A number is an `int`.
  | { kind: 'scalar'; value: null | boolean | number | string }
  | { kind: 'float'; value: number }
  // An object or a long text, which `readCopy` reads.
  | { kind: 'copy'; json: string }
  // No copy was taken, or it was masked before it was stored.
  | { kind: 'missing' | 'hidden'; type: string }
  // A capture without an answer.
  | { kind: 'pending' }
  | { kind: 'failed' };

/** Each block has objects of its own, so compare scopes by `id`. */
export interface PastScope {
  /** That of its `ScopeEvent`. */
  id: EventId;
  parent?: PastScope;
  /** Shared by the blocks of one invocation. */
  frame: PastFrame;
}

export interface PastFrame {
  name: string;
  path: string;
  isPython: boolean;
  depth: number;
  caller?: PastPlace;
}

export interface PastPlace {
  scope: PastScope;
  line: number;
  column: number;
}

/** Every event has the place of the statement that was running. */
export interface Placed extends PastPlace {
  id: EventId;
  /** That statement's event. */
  statement: EventId;
  lane: number;
  /** Tells apart the jobs of a reused lane. No event of the job has a smaller id. */
  job: EventId;
}

/** A statement that is about to run, or a line of Python at which its lane stopped. */
export interface StatementEvent extends Placed {
  kind: 'statement';
}

/** A branch, a loop's pass or an invocation begins. Its place is that of the `if`, the loop or the call. */
export interface ScopeEvent extends Placed {
  kind: 'scope';
  opened: PastScope;
  /** From 1 in a loop, and otherwise 0. */
  pass: number;
  isElse: boolean;
  from: Origins;
}

/**
 * How a variable came by a value. Traces store the position in this list, so it only grows at its end.
 *
 * - `declared`: by a statement of its scope, or as a parameter or a loop's variable.
 * - `assigned`: by `:=`, or by Python's write-back.
 * - `mutated`: a fragment changed its object in place. `touched`: a fragment only used it.
 * - `answered`: its capture was settled.
 * - `set`: by the user, at a stop.
 * - `seen`: it was read from a Python frame, or copied again. No statement is known to have made it.
 */
export const CHANGES = ['declared', 'assigned', 'mutated', 'touched', 'answered', 'set', 'seen'] as const;

export type Change = (typeof CHANGES)[number];

export interface PastCapture {
  name: string;
  callId: number;
}

export interface ValueEvent extends Placed {
  kind: 'value';
  /** These two name the variable. */
  owner: PastScope;
  name: string;
  how: Change;
  value: PastValue;
  capture?: PastCapture;
  /** An answer that came when the variable had another value, which it keeps. */
  isReplaced?: boolean;
  /** The variable's event before this one. */
  previous: EventId;
  from: Origins;
}

/** A procedure has returned. Its place is that of its last statement. */
export interface ReturnEvent extends Placed {
  kind: 'return';
  value: PastValue;
  from: Origins;
}

/** Both phases of a model call have the place of its statement. */
export interface CallEvent extends Placed {
  kind: 'call';
  call: number;
  phase: 'made' | 'ended';
  from: Origins;
}

/** Anything else, such as an `error` or the `end`. A new feature adds a name. */
export interface MarkEvent extends Placed {
  kind: 'mark';
  name: string;
  data: unknown;
  from: Origins;
}

export type HistoryEvent = StatementEvent | ScopeEvent | ValueEvent | ReturnEvent | CallEvent | MarkEvent;

/** A variable at one moment. */
export interface PastVariable {
  name: string;
  /** The event that gave it this value, which may no longer be kept. */
  event: EventId;
  value: PastValue;
  capture?: PastCapture;
  /** Where the value was copied, if Python has run since then. */
  takenAtLine?: number;
}
