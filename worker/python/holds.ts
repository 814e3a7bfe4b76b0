/**
 * Counts who holds each Python object, so that it can be released when CPython would free it.
 *
 * Whoever is given a value, by the kernel or by a variable, is given a hold on it too. `drop` gives that hold back, and
 * the last one releases the object. Dropping is optional: a hold that is never given back leaves the object to the
 * worker's collector, so code that knows nothing of holds can make a release late, but never early.
 */
import { andFinally, type Eventually } from '../eventually';

export abstract class Counted {
  /** Starts with the hold of whoever it is made for. */
  holds = 1;

  /** The last hold has been dropped. */
  abstract unheld(): void;
}

/** Takes one more hold. Other kinds of value pass through all of these functions untouched. */
export function hold<Held>(value: Held): Held {
  if (value instanceof Counted) value.holds++;
  return value;
}

export function drop(value: unknown): void {
  if (value instanceof Counted && --value.holds === 0) value.unheld();
}

/** Drops the caller's hold on `value` when `work` is over, however it ends. */
export function using<Held, Result>(value: Held, work: (value: Held) => Promise<Result>): Promise<Result>;
export function using<Held, Result>(value: Held, work: (value: Held) => Eventually<Result>): Eventually<Result>;
export function using<Held, Result>(value: Held, work: (value: Held) => Eventually<Result>): Eventually<Result> {
  return value instanceof Counted ? andFinally(value, work, drop) : work(value);
}
