/** The request `kediTable`: a frame, an array or a container of records, a page at a time. */
import type { Masked } from '../../base/masked';

export interface TableQuery {
  /** Positions among the rows that the filter keeps, in their sorted order. */
  start?: number;
  /** By default `tableBudgets.rows`, and for CSV all rows. */
  count?: number;
  /** Positions among all columns, where those of the index come first. */
  columnStart?: number;
  /** By default `tableBudgets.columns`, and for CSV all columns. */
  columnCount?: number;
  /** `column` is a position or a name. Missing and hidden cells come last, either way. */
  sort?: { column: number | string; descending?: boolean };
  /** An expression over the row's columns and the frame's variables. `row["unit price"]` reaches any column. */
  filter?: string;
  /** Gives `csv` in place of `rows`. */
  csv?: boolean;
}

/** The value is an `expression` in a frame, or the one behind a `variablesReference`. */
export interface TableArguments extends TableQuery {
  expression?: string;
  frameId?: number;
  variablesReference?: number;
}

export interface TableColumn {
  name: Masked;
  /** The library's name for the type of its cells. Empty for a column of records. */
  type: Masked;
  /** It labels the rows: a level of a pandas index, or a dict's keys. */
  isIndex?: true;
}

export interface TableCell {
  /** A string is bare. A cell that its record lacks is empty. */
  text: Masked;
  /** `missing` is `None`, NaN, NaT or NA. `other` is a boolean, a date, a container or an object. */
  kind: 'text' | 'number' | 'missing' | 'hidden' | 'other';
}

export interface TableRow {
  /** In the value itself, before any filter or sort. */
  position: number;
  cells: TableCell[];
}

export interface TableBody {
  /** Those of this page. */
  columns: TableColumn[];
  rows: TableRow[];
  totalColumns: number;
  totalRows: number;
  /** The rows that the filter keeps, and without one `totalRows`. */
  matchedRows: number;
  /** How many rows the filter could not judge, and why. */
  note?: Masked;
  /** With a line of names first. */
  csv?: Masked;
}

export const tableBudgets = {
  /** For a request that names no count. */
  rows: 100,
  columns: 100,
  /** The most that one page holds. It gets fewer rows than it asked for, but always one. */
  pageCells: 100_000,
} as const;
