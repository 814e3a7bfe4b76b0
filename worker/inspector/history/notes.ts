/**
 * What the log keeps on each live scope, variable and statement: enough to write it again in a later block.
 *
 * A note holds no scope and no Python object, so it keeps nothing of the program's alive.
 */
import { hides, type Sensitivity, sensitivityOf, stronger } from '../../../base/sensitivity';
import { Capture, type Notes } from '../../interpreter/state';
import { budgets, descriptionBudget } from '../../protocol/budgets';
import { VALUE } from '../../protocol/history/block';
import { type EventId, NO_EVENT, type PastCapture } from '../../protocol/history/events';
import { Float, type PyObject, SHORT_TEXT_CHARS, type Value } from '../../python';
import { describeScalar, PastObject } from '../snapshots/describing';

declare module '../../interpreter/state/binding' {
  interface Notes {
    binding?: VariableNote;
    scope?: ScopeNote;
    place?: PlaceNote;
  }
}

/** In place of a block's `first`, for what no block has yet. */
export const NO_BLOCK = -1;

/** A statement that is running, or has run. */
export class PlaceNote {
  reads: Notes['reads'] = undefined;

  constructor(
    readonly statement: EventId,
    readonly lane: number,
    readonly job: EventId,
    readonly scope: ScopeNote,
    readonly line: number,
    readonly column: number,
  ) {}
}

export interface InvocationNote {
  name: string;
  path: string;
  isPython: boolean;
  caller: Pick<PlaceNote, 'scope' | 'line' | 'column'> | undefined;
  exit?: Notes['exit'];
}

export class ScopeNote {
  /** Its latest statement, or else the one that opened it. */
  place!: PlaceNote;
  /** The variable that was declared last. */
  latest: VariableNote | undefined = undefined;
  /** Its latest place that the open block has. */
  written: PlaceNote | undefined = undefined;
  /** The latest block that has it, and its position among that block's scopes. */
  block = NO_BLOCK;
  position = 0;

  constructor(
    readonly id: EventId,
    readonly parent: ScopeNote | undefined,
    /** Absent for a branch or a loop's pass. */
    readonly invocation: InvocationNote | undefined,
  ) {}
}

export class Name {
  readonly sensitivity: Sensitivity;
  /** As for a scope, among the block's texts. */
  block = NO_BLOCK;
  position = 0;

  constructor(readonly text: string) {
    this.sensitivity = sensitivityOf(text);
  }
}

/** A value under a name, ready to be written. */
export class ValueNote {
  tag: number = VALUE.none;
  /** A number, or the text that goes into one of a block's tables. */
  content: number | string = 0;
  capture: PastCapture | undefined = undefined;
  /** As for a scope, in that table. */
  block = NO_BLOCK;
  position = 0;

  constructor(readonly name: Name) {}

  /** `margin` is that of `descriptionBudget`. */
  take(bound: Value | Capture, margin: number): void {
    this.capture = undefined;
    if (typeof bound === 'number' && this.name.sensitivity !== 'strong') {
      this.tag = bound < 0 ? VALUE.negativeInt : VALUE.int;
      this.content = Math.abs(bound);
    } else if (bound instanceof Capture) {
      this.capture = { name: bound.name, callId: bound.callId };
      if (bound.state === 'filled') this.takeValue(bound.value, margin);
      else this.set(VALUE[bound.state], 0);
    } else this.takeValue(bound, margin);
  }

  /** By which its value may be hidden. */
  get sensitivity(): Sensitivity {
    return this.capture ? stronger(this.name.sensitivity, sensitivityOf(this.capture.name)) : this.name.sensitivity;
  }

  set(tag: number, content: number | string): void {
    if (tag !== this.tag || content !== this.content) this.block = NO_BLOCK;
    this.tag = tag;
    this.content = content;
  }

  private takeValue(value: Value, margin: number): void {
    if (value === null) return this.set(VALUE.none, 0);
    if (typeof value === 'boolean') return this.set(value ? VALUE.true : VALUE.false, 0);
    if (typeof value === 'object' && !(value instanceof Float)) return this.takeObject(value);
    // An answer is worth more room than a text that a loop may build a thousand times.
    const isLong =
      typeof value === 'string' && value.length > (this.capture ? budgets.modelStringChars : SHORT_TEXT_CHARS);
    // Only a copy can be hidden by its name when its block is stored.
    if (isLong || hides(this.sensitivity, value)) {
      const { type, text = '' } = describeScalar(value);
      return this.set(VALUE.copy, JSON.stringify({ type, text: text.slice(0, descriptionBudget(margin).chars) }));
    }
    if (typeof value === 'string') this.set(VALUE.text, value);
    else if (typeof value === 'number') this.set(value < 0 ? VALUE.negativeInt : VALUE.int, Math.abs(value));
    else this.set(VALUE.float, value.value);
  }

  private takeObject(object: PyObject): void {
    const copy = object instanceof PastObject ? JSON.stringify(object.describe()) : object.copy;
    if (copy === undefined) this.set(VALUE.missing, object.type);
    else this.set(VALUE.copy, copy);
  }
}

/** One variable of one scope, with its latest value. A name that is declared again there keeps the same one. */
export class VariableNote extends ValueNote {
  event: EventId = NO_EVENT;
  /** The latest that changed it, as opposed to logging it again. */
  origin: EventId = NO_EVENT;
  line = 0;
  /** While `content` is a full copy: the usual one, with which the next is compared. */
  usualCopy: number | string | undefined = undefined;
  /** How often Python had run by then. */
  pythonRuns = 0;

  constructor(
    name: Name,
    readonly owner: ScopeNote,
    /** The variable that its scope declared before it. */
    readonly earlier: VariableNote | undefined,
  ) {
    super(name);
  }
}
