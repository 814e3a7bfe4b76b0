/**
 * The values that variables have taken lately.
 *
 * Versions are numbered in order, and kept in a ring with an array for each field: an object for each would be most
 * of the collector's work in a loop. A variable's versions are chained newest first. One that leaves the ring becomes
 * its variable's `oldest` value, which holds at every moment that is still kept until the next version.
 */
import type { PyObject, Value } from '../../python';

export type Scalar = Exclude<Value, PyObject>;

/** An object, a long text or a pending capture as it was. */
export class Copy {
  constructor(
    readonly type: string,
    /** The kernel's JSON; absent if none was taken. */
    readonly json: string | undefined,
    /** When it was taken. Any later fragment may have changed the object. */
    readonly line: number,
    readonly fragments: number,
  ) {}
}

/** A value that a model filled in, or was to. */
export class Captured {
  /** For one that was pending: what came later. */
  answer: PastValue | undefined = undefined;

  constructor(
    readonly value: Scalar | Copy,
    readonly capture: { name: string; callId: number },
  ) {}
}

export type PastValue = Scalar | Copy | Captured;

/** One variable of one scope. A name that is declared again there keeps the same one. */
export class PastVariable {
  newest = -1;
  oldest: PastValue | undefined = undefined;
  /** `oldest` shows at the moments after this one. */
  since = -1;

  constructor(
    readonly name: string,
    /** The variable that its scope declared before it. */
    readonly earlier: PastVariable | undefined,
  ) {}
}

const FIRST_CAPACITY = 1024;
/** What a version counts for, apart from its text. */
const VERSION_CHARS = 100;

export class Versions {
  /** The size of those in the ring. */
  chars = 0;
  private first = 0;
  private next = 0;
  /** A power of two, so that a version's slot is its number's low bits. */
  private capacity = FIRST_CAPACITY;
  private values = slots<PastValue>(FIRST_CAPACITY);
  private variables = slots<PastVariable>(FIRST_CAPACITY);
  /** A version shows at the moments after this one. */
  private addedAfter = slots<number>(FIRST_CAPACITY);
  private previous = slots<number>(FIRST_CAPACITY);

  add(variable: PastVariable, value: PastValue, after: number): void {
    // Most variables hold one number throughout, which needs no place in the ring.
    if (typeof value === 'number' && variable.newest < 0 && variable.oldest === undefined) {
      variable.oldest = value;
      variable.since = after;
      return;
    }
    if (this.next - this.first === this.capacity) this.grow();
    const slot = this.slotOf(this.next);
    this.values[slot] = value;
    this.variables[slot] = variable;
    this.addedAfter[slot] = after;
    this.previous[slot] = variable.newest;
    variable.newest = this.next++;
    this.chars += sizeOf(value);
  }

  /** Undefined if the variable did not exist yet. */
  valueAt(variable: PastVariable, moment: number): PastValue | undefined {
    for (let number = variable.newest; number >= this.first; number = this.previous[this.slotOf(number)] as number) {
      if ((this.addedAfter[this.slotOf(number)] as number) < moment) return this.values[this.slotOf(number)];
    }
    return variable.since < moment ? variable.oldest : undefined;
  }

  /** For when no moment before this one is kept. */
  dropBefore(moment: number): void {
    for (; this.first < this.next; this.first++) {
      const slot = this.slotOf(this.first);
      if ((this.addedAfter[slot] as number) >= moment) return;
      const value = this.values[slot] as PastValue;
      (this.variables[slot] as PastVariable).oldest = value;
      this.values[slot] = this.variables[slot] = undefined;
      this.chars -= sizeOf(value);
    }
  }

  private slotOf(number: number): number {
    return number & (this.capacity - 1);
  }

  /** In a ring that is written twice in a row, each version is at its new slot too. */
  private grow(): void {
    this.values = this.values.concat(this.values);
    this.variables = this.variables.concat(this.variables);
    this.addedAfter = this.addedAfter.concat(this.addedAfter);
    this.previous = this.previous.concat(this.previous);
    this.capacity *= 2;
    for (let number = this.next; number < this.first + this.capacity; number++)
      this.values[this.slotOf(number)] = this.variables[this.slotOf(number)] = undefined;
  }
}

export function slots<Item>(count: number): (Item | undefined)[] {
  return new Array<Item | undefined>(count).fill(undefined);
}

function sizeOf(value: PastValue): number {
  if (typeof value !== 'object') return VERSION_CHARS + (typeof value === 'string' ? value.length : 0);
  if (value instanceof Captured) return sizeOf(value.value);
  return VERSION_CHARS + (value instanceof Copy ? (value.json?.length ?? 0) : 0);
}
