/**
 * What the worker has read of Python's state: the contents of objects, whose built-ins are the standard ones, and the
 * items that lie ahead of a loop. All of it expires as soon as any of the program's Python could run.
 *
 * `kedi_kernel/readings.py` is the other side. It tells nothing while a thread or a signal handler of the program's
 * could act unasked.
 */
import { drop } from './holds';
import { type Float, PyObject, type Value } from './values';

/** The values of a dict, the items of a list or tuple, or the plain attributes of an instance, as far as they are told. */
export type Contents =
  | [kind: 'dict' | 'instance', size: number, parts: Part[], keys: (string | number)[]]
  | [kind: 'sequence', size: number, parts: Part[]]
  | [kind: 'unknown'];

export type Part = null | boolean | number | string | Float | Contents;

/** Whether the file's built-ins are the standard ones, and the contents of each value. Null if nothing can be told. */
export type Reading = [hasStandardBuiltIns: boolean, contents: Contents[]] | null;

/** The reading, and for the history a copy of each object that could have changed. */
export type VariablesAnswer = [Reading, copies: (string | null)[]];

/**
 * Up to `count` items of an exact list or tuple from `position`, or else the iterator's next one. It names objects by
 * their bare handles, which keep nothing alive.
 */
export type ItemsQuery = [
  iteration: number,
  position: number,
  count: number,
  withContents: boolean,
  previous: number | null,
];
/** `keepsPrevious` if the item that was named is still the sequence's before `position`. */
export type ItemsAnswer = [items: Value[], isSequence: boolean, isLast: boolean, keepsPrevious: boolean, Reading];

export class Readings {
  /** Rises at each expiry. */
  version = 0;
  /** Rises whenever contents are asked for, so that a loop can tell whether its body has a use for them. */
  demand = 0;
  private readonly contents = new Map<PyObject, Contents>();
  /** By path. */
  private readonly builtIns = new Map<string, boolean>();
  /** Objects whose release runs no finalizer, as a list's items do while it holds them. */
  private readonly inert = new Set<PyObject>();
  private valid: { object: PyObject; validator: Value; copy: PyObject; used: () => void } | undefined = undefined;
  private onUse: (() => void) | undefined = undefined;
  private readonly onExpiry: (() => void)[] = [];

  contentsOf(object: PyObject): Contents | undefined {
    this.demand++;
    return this.contents.get(object);
  }

  /** Undefined unless that file has been read. */
  hasStandardBuiltIns(path: string): boolean | undefined {
    return this.builtIns.get(path);
  }

  /** `onUse` hears of each trip that is saved from now until the expiry. */
  add(path: string, values: Value[], [hasStandardBuiltIns, contents]: NonNullable<Reading>, onUse?: () => void): void {
    this.onUse = onUse ?? this.onUse;
    this.builtIns.set(path, hasStandardBuiltIns);
    contents.forEach((each, at) => values[at] instanceof PyObject && this.contents.set(values[at], each));
  }

  /** They have saved a fragment its trip. */
  noteUse(): void {
    this.onUse?.();
  }

  /** For items of a list or tuple, after `add`. */
  addListed(items: Value[], onExpiry: () => void): void {
    for (const item of items) if (item instanceof PyObject) this.inert.add(item);
    this.onExpiry.push(onExpiry);
  }

  /** For a list or dict of scalars and what its validation gives, after `add`. Takes over the hold on that. */
  addValid(object: PyObject, validator: Value, copy: PyObject, used: () => void): void {
    this.inert.add(object).add(copy);
    this.valid = { object, validator, copy, used };
  }

  /** What validating the value would give, with a hold, if that is known. */
  takeValid(value: Value, validator: Value | undefined): PyObject | undefined {
    const { valid } = this;
    if (valid?.object !== value || valid.validator !== validator) return undefined;
    this.valid = undefined;
    valid.used();
    return valid.copy;
  }

  /** The worker has let go of it. Gives whether its release could run the program's code. */
  unheld(object: PyObject): boolean {
    const mayFinalize = !this.inert.delete(object) && !object.isFixed && !isPlain(this.contents.get(object));
    if (mayFinalize) this.expire();
    this.contents.delete(object);
    return mayFinalize;
  }

  expire(): void {
    this.version++;
    if (this.builtIns.size === 0) return;
    const { valid } = this;
    this.valid = this.onUse = undefined;
    for (const known of [this.builtIns, this.contents, this.inert]) known.clear();
    drop(valid?.copy);
    for (const tell of this.onExpiry.splice(0)) tell();
  }
}

/** Made of scalars and built-in containers alone. */
function isPlain(part: Part | undefined): boolean {
  if (!Array.isArray(part)) return part !== undefined;
  return (part[0] === 'dict' || part[0] === 'sequence') && part[2].length === part[1] && part[2].every(isPlain);
}
