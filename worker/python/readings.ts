/**
 * What the worker has read of Python's state: the contents of objects, whose built-ins are the standard ones, and the
 * items that lie ahead of a loop. All of it expires as soon as any of the program's Python could run.
 *
 * `kedi_kernel/readings.py` is the other side. It tells nothing while a thread or a signal handler of the program's
 * could act unasked.
 */
import { type Float, PyObject, type Value } from './values';

/** The values of a dict, the items of a list or tuple, or the plain attributes of an instance, as far as they are told. */
export type Contents =
  | [kind: 'dict' | 'instance', size: number, parts: Part[], keys: (string | number)[]]
  | [kind: 'sequence', size: number, parts: Part[]]
  | [kind: 'unknown'];

export type Part = null | boolean | number | string | Float | Contents;

/** Whether the file's built-ins are the standard ones, and the contents of each value. Null if nothing can be told. */
export type Reading = [hasStandardBuiltIns: boolean, contents: Contents[]] | null;

export class Readings {
  /** Rises at each expiry. */
  version = 0;
  /** Rises whenever contents are asked for, so that a loop can tell whether its body has a use for them. */
  demand = 0;
  private readonly contents = new Map<PyObject, Contents>();
  /** By path. */
  private readonly builtIns = new Map<string, boolean>();
  /** Objects that a list still holds, so that releasing them runs no finalizer. */
  private readonly listed = new Set<PyObject>();
  private readonly onExpiry: (() => void)[] = [];

  contentsOf(object: PyObject): Contents | undefined {
    this.demand++;
    return this.contents.get(object);
  }

  /** Undefined unless that file has been read. */
  hasStandardBuiltIns(path: string): boolean | undefined {
    return this.builtIns.get(path);
  }

  add(path: string, values: Value[], [hasStandardBuiltIns, contents]: NonNullable<Reading>): void {
    this.builtIns.set(path, hasStandardBuiltIns);
    contents.forEach((each, at) => values[at] instanceof PyObject && this.contents.set(values[at], each));
  }

  /** For items of a list or tuple, after `add`. */
  addListed(items: Value[], onExpiry: () => void): void {
    for (const item of items) if (item instanceof PyObject) this.listed.add(item);
    this.onExpiry.push(onExpiry);
  }

  /** The worker has let go of it. */
  unheld(object: PyObject): void {
    if (this.listed.delete(object)) this.contents.delete(object);
    else this.expire();
  }

  expire(): void {
    this.version++;
    if (this.builtIns.size === 0) return;
    for (const known of [this.builtIns, this.contents, this.listed]) known.clear();
    for (const tell of this.onExpiry.splice(0)) tell();
  }
}
