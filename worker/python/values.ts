import { Counted } from './holds';

/** A Python value as the worker holds it. A `number` is always an `int`, so `1`, `1.0` and `True` stay apart. */
export type Value = null | boolean | number | string | Float | PyObject;

/** Longer strings stay in the kernel, so that a fragment never costs more because a value is large. */
export const SHORT_TEXT_CHARS = 2048;

export class Float {
  constructor(readonly value: number) {}

  static parse(repr: string): Float {
    return new Float(Number(repr.replace('inf', 'Infinity')));
  }

  /** Whether Python writes it without an exponent. */
  get isPositional(): boolean {
    const size = Math.abs(this.value);
    return size === 0 || (size >= 1e-4 && size < 1e16);
  }

  /** As Python's `repr`. */
  toString(): string {
    const { value } = this;
    if (Number.isNaN(value)) return 'nan';
    if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
    if (!this.isPositional) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
    if (Object.is(value, -0)) return '-0.0';
    return Number.isInteger(value) ? value.toFixed(1) : String(value);
  }

  toJSON(): unknown {
    return { $f: this.toString() };
  }
}

/** Is told what becomes of the objects that it made. */
export interface ObjectOwner {
  unheld(object: PyObject): void;
  /** It is being written into a message. */
  mentioned(object: PyObject): void;
}

/** An object that lives in the kernel until its last hold is dropped, or else until this one is collected. */
export class PyObject extends Counted {
  /** Only what looks at values without holding them, as the debugger does, can find this set. */
  isReleased = false;

  constructor(
    readonly handle: number,
    readonly type: string,
    /** Whether `type` is that very built-in, rather than any class of the same name. */
    readonly exact: boolean,
    /** For the history: how it looked when it last left a fragment, as `kedi_kernel/copies.py` writes it. */
    public copy?: string,
    private readonly owner?: ObjectOwner,
  ) {
    super();
  }

  /** An unchanged object keeps its earlier string, which the history then holds once. */
  adoptCopy(copy: string | undefined): void {
    if (this.copy !== copy) this.copy = copy;
  }

  /** Whether it can neither change nor refer to another object. */
  get isFixed(): boolean {
    return this.exact && (this.type === 'str' || this.type === 'int' || this.type === 'bytes');
  }

  unheld(): void {
    this.owner?.unheld(this);
  }

  toJSON(): unknown {
    if (this.isReleased) throw new Error(`the program has released this ${this.type}`);
    this.owner?.mentioned(this);
    return { $h: this.handle };
  }
}

export function typeName(value: Value): string {
  if (typeof value !== 'object') return typeof value === 'number' ? 'int' : typeof value === 'string' ? 'str' : 'bool';
  if (value === null) return 'NoneType';
  return value instanceof Float ? 'float' : value.type;
}

/** As Python's `str`. */
export function scalarText(value: Exclude<Value, PyObject>): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value.toString();
}
