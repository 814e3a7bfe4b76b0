/** What a stopped lane shows: plain data that is already frozen, masked and bounded. */
import { masked, type Masked } from '../../base/masked';

export interface Row {
  /** As displayed: a variable, a field, an index or a key. Two rows of one parent may share a name. */
  name: Masked;
  /**
   * How a watch path reaches this row from its parent: as `.name` (a variable too), `[0]` or `["key"]`.
   * Absent when no path does, as for a masked key or the `<snapshot>` row.
   */
  access?: 'name' | 'index' | 'key';
  /** As Python shows it, or a container's type and size. `displayOf` adds the preview. */
  value: Masked;
  type: Masked;
  /** The value is a string in quotes. `text` has its own characters, unless they are just those between the quotes. */
  quoted?: boolean;
  text?: Masked;
  /** How the children are written on one line. `arguments` are an exception's. */
  preview?: 'items' | 'keys' | 'fields' | 'arguments';
  /** For an object of the past that may have changed since it was copied. */
  takenAtLine?: number;
  /** Present on whatever can be expanded, even when empty. A last row named `<snapshot>` explains a cut. */
  children?: Row[];
  /** The attributes that a container has beside its items, in the same form. */
  members?: Row[];
  /** Not evaluated. `reference` is the object's, until the lane resumes. */
  properties?: { reference: number; names: Masked[] };
  /** The children are the items of a sequence. */
  indexed?: boolean;
  /** The children are fields that an index reaches too, as in a named tuple. */
  positional?: boolean;
  /** On a `<snapshot>` row, when what it stands for can still be read. */
  rest?: Rest;
  /** Some of the value, or of its children, is missing. */
  cut?: boolean;
  /** For a cut string: `readText` gives the rest, until the lane resumes. */
  reference?: number;
  /** A frame, a series or an array. */
  table?: boolean;
  /** For an image: `readPicture` gives it, until the lane resumes. */
  picture?: number;
  /** For a captured variable: the id of the call that produced it. */
  call?: number;
  /** For a result that a step brought back: the procedure's name. */
  returnOf?: Row['name'];
}

export interface Rest {
  /** For `readRows`, until the lane resumes. */
  reference: number;
  /** Of the whole container, with the rows that the snapshot holds. */
  size: number;
}

/** A range of positions, or the children that display under one name. For a preview, little below them is copied. */
export type RowQuery = { start: number; count: number; isPreview?: boolean } | { name: string };

/** The row that ends a list of rows which lost entries. */
export const CUT_ROW_NAME = masked`<snapshot>`;

export const cutRow = (why: Masked): Row => ({ name: CUT_ROW_NAME, value: why, type: masked`` });

/** A string's own characters, masked and cut. Undefined for any other value, and for one that is hidden. */
export const textOf = ({ quoted, text, value }: Row): Masked | undefined =>
  quoted ? (text ?? value.slice(1, -1)) : undefined;

/** With the rows that can still be read. Where they cannot, the row that says so counts as one. */
export const sizeOf = (rows: Row[]): number => rows.at(-1)?.rest?.size ?? rows.length;

/** Without the row that explains a cut. */
export function rowsKept(rows: Row[]): Row[] {
  const last = rows.at(-1);
  return last?.name === CUT_ROW_NAME && last.type === '' ? rows.slice(0, -1) : rows;
}

export interface ScopeSnapshot {
  name: Masked;
  kind: 'locals' | 'closure' | 'globals' | 'python' | 'model' | 'changes' | 'history';
  /** An index into `Snapshot.rows`, since frames share most of their scopes. */
  rows: number;
}

export interface FrameSnapshot {
  name: Masked;
  /** A real path, as `loadSource` gave it. */
  path: string;
  line: number;
  column: number;
  /** In display order, which is also the order in which a watch looks for a name. */
  scopes: ScopeSnapshot[];
  /** The frames of libraries between this one and the next, innermost first. They have no variables. */
  callers?: Pick<FrameSnapshot, 'name' | 'path' | 'line'>[];
}

export interface Snapshot {
  /** Innermost first. */
  frames: FrameSnapshot[];
  rows: Row[][];
}
