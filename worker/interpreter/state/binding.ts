/** A variable, and what it can hold. */
import type { CallRecord } from '../../protocol/calls';
import { Counted, drop, hold, keepException, type PyObject, type Value } from '../../python';

/**
 * A name that a model fills in: a promise until its call ends. Whoever holds it holds its value too.
 */
export class Capture extends Counted {
  state: 'pending' | 'filled' | 'failed' = 'pending';
  value: Value = null;
  /** Rejects with the call's error. */
  readonly filled: Promise<Value>;
  private hasDropped = false;

  constructor(
    readonly name: string,
    readonly record: CallRecord,
    outcome: Promise<Value>,
  ) {
    super();
    this.filled = outcome.then((value) => {
      this.state = 'filled';
      if (this.hasDropped) drop(value);
      return (this.value = value);
    });
    this.filled.catch((error: unknown) => {
      this.state = 'failed';
      keepException(error);
    });
  }

  unheld(): void {
    // A variable that has let go can still be read, which must not drop the value again.
    if (this.state === 'filled' && !this.hasDropped) drop(this.value);
    this.hasDropped = true;
  }

  get callId(): number {
    return this.record.id;
  }

  /** A stop at the call's error comes before the promise is rejected. */
  get shownState(): Capture['state'] {
    return this.record.state === 'failed' ? 'failed' : this.state;
  }

  read(lane: { wait(title: string, work: Promise<Value>): Promise<Value> }): Promise<Value> {
    return this.state === 'pending' ? lane.wait(`Waiting for [${this.name}]`, this.filled) : this.filled;
  }
}

export interface Contract {
  /** For messages. */
  written: string;
  /** Present where the annotation is a union of built-in scalars or `Any`, which need no Python to check. */
  exact?: string[];
  /** The kernel's validator. An exact contract gets one only when it meets a value that it cannot judge. */
  validator?: Value;
}

/** What a listener keeps on each binding and scope, as fields since a WeakMap is slow. It declares their types here. */
export interface Notes {
  [holder: string]: object | undefined;
}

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
  note: Notes['binding'] = undefined;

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
