/**
 * The history's stored form, the same in memory and in a trace.
 *
 * A block's bytes are a series of records: a kind, the length of the rest, and fields. All are unsigned LEB128 numbers.
 * A reader skips a kind that it does not know, and fields after those that it knows. A block repeats each scope that it
 * mentions, with the values that its variables have, so it can be read without any other.
 */
import type { EventId } from './events';

/** A block, or a piece of one. Pieces with the same `first` join in order, and any leading run of them is a block. */
export interface Block {
  first: EventId;
  /** Of its events. */
  count: number;
  bytes: Uint8Array;
  /** Records refer to these by position. `data` holds JSON. */
  paths: string[];
  texts: string[];
  data: string[];
}

export interface BlockStore {
  /** The `first` of each block that is kept, ascending. There may be gaps between blocks. */
  readonly starts: readonly EventId[];
  /** One past the last event. */
  readonly end: EventId;
  read(index: number): Block;
}

/**
 * The kinds of record, with their fields. Each kind below `FIRST_EVENT` describes the events that follow it; each of
 * the others is one event, and takes the next id.
 *
 * - A *scope* is a position among the block's scopes: `2 * position`, or `2 * distance + 1` back from the latest.
 * - An *event* is `2 * distance` back from the next id, or in an earlier block `2 * distance - 1` back from `first`.
 * - *Origins* are a count, then `2 * event` for each, plus 1 for a guess.
 * - A *value* is a `VALUE` tag and its payload, then a call's id or 0, and after an id the text that names the capture.
 */
export const RECORD = {
  /** Lane, job's event. */
  lane: 0,
  /** Statement's event or 0, scope, line, column. A statement is the place too. */
  place: 1,
  /** Event, parent's scope. */
  block: 2,
  /** Event, parent's scope + 1 or 0, name's text, path, is Python, caller's scope + 1 or 0, line, column. */
  invocation: 3,
  /** A value from an earlier block: value, scope, name's text, event, line, whether Python has run since. */
  kept: 4,
  /** Python is about to run, and may change any object. */
  python: 5,
  /** Scope, line, column. */
  statement: 32,
  /** Scope, pass, is an `else`, origins. */
  scope: 33,
  /** Value, scope, name's text, position in `CHANGES`, `FLAG`s, origins. */
  value: 34,
  /** Value, origins. */
  return: 35,
  /** Call's id, has ended, origins. */
  call: 36,
  /** Name's text, data, origins. */
  mark: 37,
  /** Short for the parent's latest `place` again, a `block` and its `scope`: parent's scope, pass, is an `else`, origins. */
  branch: 38,
} as const;

export const FIRST_EVENT = 32;

/** The records that start with a value. */
export const WITH_VALUE: readonly number[] = [RECORD.kept, RECORD.value, RECORD.return];

/** The payload of an int is its size, and of a float its eight bytes. The others' is a position in a table, or 0. */
export const VALUE = {
  none: 0,
  false: 1,
  true: 2,
  int: 3,
  negativeInt: 4,
  float: 5,
  text: 6,
  copy: 7,
  missing: 8,
  pending: 9,
  failed: 10,
  hiddenInt: 11,
  hiddenFloat: 12,
} as const;

export const FLAG = {
  isReplaced: 1,
  /** The variable had this value when its statement began. */
  isFromStart: 2,
} as const;

export class DamagedBlock extends Error {
  override name = 'DamagedBlock';

  constructor(what: string) {
    super(`The trace is damaged: ${what}.`);
  }
}

export function joinPieces(pieces: Block[]): Block {
  return {
    first: pieces[0]?.first ?? 0,
    count: pieces.reduce((sum, { count }) => sum + count, 0),
    bytes: Buffer.concat(pieces.map(({ bytes }) => bytes)),
    paths: pieces.flatMap(({ paths }) => paths),
    texts: pieces.flatMap(({ texts }) => texts),
    data: pieces.flatMap(({ data }) => data),
  };
}
