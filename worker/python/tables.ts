/** What the kernel is asked about tables. `lib/kedi_kernel/tables` is the other side. Nothing here is masked yet. */
import type { Sensitivity } from '../../base/sensitivity';
import type { DescriptionBudget } from '../protocol/budgets';
import type { DescriptionOf } from '../protocol/rows';
import type { PyObject, Value } from './values';

export interface TableView {
  view: PyObject;
  size: number;
  /** Of all columns. The first `levels` are those of the index. */
  names: string[];
  levels: number;
  /** What a copy lacks of the value. */
  note?: string;
}

export type RawCell = ['text' | 'number' | 'missing', string] | ['other', DescriptionOf<PyObject>];

/** For each level of the index that may hold names, the label of each row. */
export type RowLabels = string[][];

export interface TableOperations {
  openTable(value: Value, stem: string, budget: DescriptionBudget): TableView | { type: string; isLazy: boolean };
  /** `cells` holds a list for each column. */
  tablePage(
    view: PyObject,
    start: number,
    count: number,
    columns: number[],
    budget: DescriptionBudget,
  ): { positions: number[]; labels: RowLabels; types: string[]; cells: RawCell[][] };
  /** By the table's own positions. A cell is its text, null if no name hides it, 1 if its class may, and else 0. */
  tableTexts(
    view: PyObject,
    column: number,
    start: number,
    count: number,
    withNumbers: boolean,
    budget: DescriptionBudget,
  ): { labels: RowLabels; texts: (string | 0 | 1 | null)[] };
  sortTable(view: PyObject, column: number | null, descending: boolean, hidden: number[], chars: number): null;
  /** `parameters` are the names that stand for a row's cells, and `columns` those that it may read. */
  beginFilter(
    view: PyObject,
    source: string,
    sensitivity: Sensitivity,
  ): { filter: PyObject; columns: number[]; parameters: string[] } | { problem: string };
  hideCells(filter: PyObject, column: number, positions: number[]): null;
  /** Leaves the view with the rows that the filter has kept. */
  endFilter(filter: PyObject): { kept: number; hidden: number; failed: number; problem: string | null };
  clearFilter(view: PyObject): null;
}
