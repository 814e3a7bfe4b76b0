/** The parts of a table that have been read, under one sort and filter. It asks for what the grid lacks, one page at a time. */
import type { TableBody, TableColumn, TableQuery, TableRow } from '../../../../../../worker/protocol/tables';

const PAGE_ROWS = 200;
const PAGE_COLUMNS = 50;
const KEPT_PAGES = 50;

export type Order = Pick<TableQuery, 'sort' | 'filter'>;

/** Rows and columns, each from its first to its last. */
export interface Area {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

const pageStart = (at: number, size: number): number => at - (at % size);
const keyOf = (row: number, column: number): string =>
  `${pageStart(row, PAGE_ROWS)} ${pageStart(column, PAGE_COLUMNS)}`;

export class Pages {
  order: Order = {};
  /** The newest page, for the table's sizes. */
  latest: TableBody | undefined;
  /** Why reading has stopped, until the next `reset`. */
  problem: string | undefined;
  private readonly pages = new Map<string, TableBody>();
  private readonly columns = new Map<number, TableColumn>();
  /** The pages are out of date. They stay on show until the first new one is here, so that nothing flickers. */
  private isOld = false;
  private asked: { key: string; columnStart: number; isVoid?: true } | undefined;

  constructor(private readonly ask: (query: TableQuery) => void) {}

  get isReading(): boolean {
    return this.asked !== undefined;
  }

  reset(order = this.order): void {
    this.order = order;
    this.isOld = true;
    this.problem = undefined;
    if (this.asked) this.asked.isVoid = true;
  }

  /** Keeps what has been read, and reads no more. */
  halt(why: string): void {
    this.problem = why;
    if (this.asked) this.asked.isVoid = true;
  }

  /** A cell, with the position that its row has in the value itself. */
  row(row: number, column: number): { position: number; cell?: TableRow['cells'][number] } | undefined {
    const found = this.pages.get(keyOf(row, column))?.rows[row % PAGE_ROWS];
    return found && { position: found.position, cell: found.cells[column % PAGE_COLUMNS] };
  }

  column(column: number): TableColumn | undefined {
    return this.columns.get(column);
  }

  /** Asks for the first page of this area that is missing. */
  need({ top, bottom, left, right }: Area): void {
    if (this.asked || this.problem !== undefined) return;
    for (let start = pageStart(top, PAGE_ROWS); start <= Math.max(top, bottom); start += PAGE_ROWS) {
      for (let from = pageStart(left, PAGE_COLUMNS); from <= Math.max(left, right); from += PAGE_COLUMNS) {
        const key = keyOf(start, from);
        if (!this.isOld && this.pages.has(key)) continue;
        this.asked = { key, columnStart: from };
        return this.ask({ ...this.order, start, count: PAGE_ROWS, columnStart: from, columnCount: PAGE_COLUMNS });
      }
    }
  }

  receive(answer: { body: TableBody } | { problem: string }): void {
    const { asked, pages } = this;
    this.asked = undefined;
    if (!asked || asked.isVoid) return;
    if (this.isOld) pages.clear();
    if ('problem' in answer) return void (this.problem = answer.problem);
    if (this.isOld) this.columns.clear();
    this.isOld = false;
    pages.set(asked.key, (this.latest = answer.body));
    for (const [at, column] of answer.body.columns.entries()) this.columns.set(asked.columnStart + at, column);
    for (const key of [...pages.keys()].slice(0, -KEPT_PAGES)) pages.delete(key);
  }

  /** Nothing has been read yet, or the first page under this order was refused. */
  get isEmpty(): boolean {
    return this.pages.size === 0;
  }
}
