import type { Sensitivity } from '../../../base/sensitivity';
import { Capture } from '../../interpreter/state';
import { budgets, descriptionBudget } from '../../protocol/budgets';
import { readCopy } from '../../protocol/history/copies';
import type { RowQuery } from '../../protocol/snapshot';
import {
  type Bridge,
  type Description,
  Float,
  INSPECTOR_THREAD,
  PyObject,
  scalarText,
  typeName,
  type Value,
} from '../../python';

/** What can be shown: the program's values, and our own records about model calls. */
export type Shown = Value | Capture | Renamed | readonly Shown[] | { readonly [name: string]: Shown | undefined };

/** A value that is shown under another name than its own, and hidden as it would be under its own. */
export class Renamed {
  constructor(
    readonly value: Shown,
    readonly sensitivity: Sensitivity,
  ) {}
}

/** A value from the history that is not a plain scalar. It has no object in the kernel, only a description. */
export class PastObject extends PyObject {
  constructor(readonly describe: () => Description) {
    super(0, '', false);
  }
}

/** Under each child that is read for a preview. */
const PREVIEW_VALUES = 4;

type Children = NonNullable<Description['children']>;
export type Entry = [name: string, access: Children[number][1], value: Shown];

/**
 * Copies many values at one instant. What the worker holds is described at once; the descriptions of Python's objects
 * are empty until `complete` has fetched them all in one trip.
 */
export class Describer {
  private objects = new Map<PyObject, Description[]>();
  private readonly preludes: [path: string, description: Description][] = [];

  constructor(
    private readonly python: Bridge,
    /** Extra characters to copy past a cut, so that a secret which crosses it is still found. */
    private readonly margin: number,
  ) {}

  describe(value: Shown): Description {
    if (value instanceof Capture) {
      const promise = { type: 'promise', text: `<promise: ${value.shownState}>` };
      return Object.assign(value.state === 'filled' ? this.describe(value.value) : promise, { capture: value });
    }
    if (value instanceof Renamed) return Object.assign(this.describe(value.value), { sensitivity: value.sensitivity });
    if (value instanceof PastObject) return value.describe();
    if (value instanceof PyObject) {
      const description = { type: value.type };
      this.objects.set(value, [...(this.objects.get(value) ?? []), description]);
      return description;
    }
    if (typeof value !== 'object' || value === null || value instanceof Float) return describeScalar(value);
    const indexed = Array.isArray(value);
    const entries = Object.entries(value).filter((entry): entry is [string, Shown] => entry[1] !== undefined);
    const all = entries.map(([name, child]): Entry => [name, indexed ? 'index' : 'key', child]);
    return {
      type: indexed ? 'list' : 'dict',
      size: all.length,
      indexed,
      children: this.describeEntries(all.slice(0, budgets.children)),
      leftOut: all.slice(budgets.children),
    };
  }

  /** Some of the children that an earlier description left out. */
  async describeChildren(
    { source, leftOut: entries = [], children = [] }: Description,
    query: RowQuery,
  ): Promise<Children> {
    const leftOut = entries as Entry[];
    if (source) {
      const budget = descriptionBudget(this.margin);
      if ('isPreview' in query) budget.values = PREVIEW_VALUES;
      const found = await this.python.ask(INSPECTOR_THREAD, 'describeChildren', source, query, budget);
      for (const [, , child] of found) this.followPromises(child);
      return found;
    }
    if ('name' in query) return this.describeEntries(leftOut.filter(([name]) => name === query.name));
    const start = query.start - children.length;
    return this.describeEntries(leftOut.slice(start, start + query.count));
  }

  /** A container whose children are the names of a file's prelude. */
  describePrelude(path: string): Description {
    const description = { type: 'dict' };
    this.preludes.push([path, description]);
    return description;
  }

  async complete(): Promise<void> {
    while (this.objects.size > 0 || this.preludes.length > 0) {
      const { objects } = this;
      const preludes = this.preludes.splice(0);
      this.objects = new Map();
      for (const [object, targets] of objects) {
        if (!object.isReleased) continue;
        for (const target of targets) Object.assign(target, describeReleased(object));
        objects.delete(object);
      }
      const budget = descriptionBudget(this.margin);
      const paths = preludes.map(([path]) => path);
      const described = await this.python.ask(INSPECTOR_THREAD, 'describe', [...objects.keys()], paths, budget);
      const targets = [...objects.values(), ...preludes.map(([, description]) => [description])];
      for (const [at, description] of described.entries()) {
        this.followPromises(description);
        for (const target of targets[at] ?? []) Object.assign(target, description);
      }
    }
  }

  private describeEntries(entries: Entry[]): Children {
    return entries.map(([name, access, value]) => [name, access, this.describe(value)]);
  }

  /** Python holds a raw promise only by number; what became of it is known here. */
  private followPromises(description: Description): void {
    for (const [, , child] of description.children ?? []) this.followPromises(child);
    if (description.members) this.followPromises(description.members);
    const callback = description.promise === undefined ? undefined : this.python.callbackNumbered(description.promise);
    if (callback?.subject instanceof Capture) description.promised = this.describe(callback.subject);
  }
}

export function describeScalar(value: Exclude<Value, PyObject>): Description {
  if (typeof value === 'string') return { type: 'str', text: value, whole: value };
  const scalar = typeof value === 'number' && !Number.isInteger(value) ? new Float(value) : value;
  return { type: typeName(scalar), text: scalarText(scalar) };
}

/** An object that the program has let go of, in a scope that has ended: by its last copy, if the history took one. */
export function describeReleased({ type, copy }: PyObject): Description {
  return copy === undefined ? { type, text: '<released>', standIn: true } : readCopy(copy);
}
