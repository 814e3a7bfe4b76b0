/** One value as a table, with its latest filter and sort. Its cells stay in the kernel until a page needs them. */
import { limits } from '../../../base/limits';
import { masked, type Masked } from '../../../base/masked';
import { nearestName } from '../../../base/nearest-name';
import type { Secrets } from '../../../base/secrets';
import { type Sensitivity, STEM } from '../../../base/sensitivity';
import { budgets, descriptionBudget } from '../../protocol/budgets';
import { counted } from '../../protocol/calls';
import { type TableBody, tableBudgets, type TableCell, type TableQuery, type TableRow } from '../../protocol/tables';
import { drop, hold, type TableOperations, type TableView, type Value } from '../../python';
import type { Outcome } from '../evaluation/evaluate';
import { CellNames, isHidden, shownCell } from './cells';

/** The rows of one message to the kernel. Other lanes' snapshots get their turn between two. */
const BATCH_ROWS = 8192;
const CSV_BATCH_CELLS = 20_000;
/** The name by which a filter's expression reaches the kernel's `Filter`. */
export const FILTER = '__kedi_filter__';

export interface TableSource {
  secrets: Secrets;
  /** Like `evaluate`, it throws once the lane has moved on. */
  ask: <Name extends keyof TableOperations>(
    name: Name,
    ...args: Parameters<TableOperations[Name]>
  ) => Promise<ReturnType<TableOperations[Name]>>;
  /** In the table's frame, with these names added. */
  evaluate(source: string, names?: Record<string, Value>): Promise<Outcome>;
}

export class OpenTable {
  private readonly names: Masked[];
  private readonly cellNames: CellNames;
  private filtered: { source: string; rows: number; note?: Masked };
  private sorted = '';

  private constructor(
    private readonly source: TableSource,
    private readonly table: TableView,
    sensitivity: Sensitivity,
  ) {
    hold(table.view);
    this.names = table.names.map((name) => source.secrets.maskUpTo(name, budgets.stringChars));
    this.cellNames = new CellNames(table, sensitivity);
    this.filtered = { source: '', rows: table.size };
  }

  static async of(source: TableSource, expression: string): Promise<OpenTable> {
    const outcome = await source.evaluate(expression);
    if (outcome.kind !== 'value') throw refusal('That value', outcome);
    const budget = descriptionBudget(source.secrets.cutMargin);
    const table = await source.ask('openTable', outcome.value, STEM, budget);
    if ('view' in table) return new OpenTable(source, table, outcome.sensitivity);
    throw new Error(
      table.isLazy
        ? 'A LazyFrame has no rows until its query runs. Collect it into a variable with a line that starts with "!".'
        : `A table shows a frame, an array or a container, and this value's type is ${table.type}.`,
    );
  }

  /** Lets go of the program's objects. */
  close(): void {
    drop(this.table.view);
  }

  async read(query: TableQuery): Promise<TableBody> {
    const { start = 0, columnStart = 0, csv } = query;
    const sortColumn = query.sort && this.positionOf(query.sort.column);
    await this.filter(query.filter?.trim() ?? '');
    await this.sort(sortColumn, query.sort?.descending ?? false);

    const { columnCount = csv ? Infinity : tableBudgets.columns, count = csv ? Infinity : tableBudgets.rows } = query;
    const columns = [...this.names.keys()].slice(columnStart, columnStart + columnCount);
    const { rows: matchedRows } = this.filtered;
    const notes = [this.table.note, this.filtered.note].filter(Boolean);
    const wanted = Math.max(0, Math.min(count, matchedRows - start));
    const fitting = Math.max(1, Math.floor(tableBudgets.pageCells / columns.length));
    const { rows, types } = await this.page(start, csv ? 0 : Math.min(wanted, fitting), columns, budgets.stringChars);
    return {
      columns: columns.map((at, place) => ({
        name: this.names[at] ?? masked``,
        type: this.source.secrets.mask(types[place] ?? ''),
        isIndex: at < this.table.levels || undefined,
      })),
      rows,
      totalColumns: this.names.length,
      totalRows: this.table.size,
      matchedRows,
      note: notes.length > 0 ? this.source.secrets.mask(notes.join(' ')) : undefined,
      csv: csv ? await this.csv(start, wanted, columns) : undefined,
    };
  }

  /** A name is the one on show, so that a masked one cannot be guessed. */
  private positionOf(column: number | string): number {
    const at = typeof column === 'number' ? column : this.names.findIndex((name) => name === column);
    if (at in this.names) return at;
    const meant = nearestName(String(column), this.names);
    throw new Error(`The table has no column ${JSON.stringify(column)}.${meant ? ` Did you mean "${meant}"?` : ''}`);
  }

  private async page(
    start: number,
    count: number,
    columns: number[],
    maxChars: number,
  ): Promise<{ rows: TableRow[]; types: string[] }> {
    const { secrets } = this.source;
    const budget = { ...descriptionBudget(secrets.cutMargin), chars: maxChars + secrets.cutMargin + 1 };
    const asked = [...new Set([...columns, ...columns.flatMap((at) => this.cellNames.partnerOf(at) ?? [])])];
    const page = await this.source.ask('tablePage', this.table.view, start, count, asked, budget);
    const shown = columns.map((column, place) => {
      const partners = page.cells[asked.indexOf(this.cellNames.partnerOf(column) ?? -1)]?.map(([, text]) => text);
      const sensitivityAt = this.cellNames.inColumn(column, page.labels, partners);
      return (page.cells[place] ?? []).map((cell, row) => shownCell(cell, sensitivityAt(row), secrets, maxChars));
    });
    const rows = page.positions.map((position, row) => ({
      position,
      cells: shown.map((cells) => cells[row] as TableCell),
    }));
    return { rows, types: page.types };
  }

  private async csv(start: number, count: number, columns: number[]): Promise<Masked> {
    const tooLarge = (limit: string): Error =>
      new Error(`CSV is limited to ${limit}. Filter the table, or ask for some of its rows.`);
    if (count * columns.length > limits.csvCells) throw tooLarge(`${limits.csvCells.toLocaleString('en')} cells`);
    const { csvOf } = await import('./csv');
    const { secrets } = this.source;
    let text = csvOf([columns.map((at) => ({ kind: 'text', text: this.names[at] ?? masked`` }))], secrets);
    const batch = Math.ceil(CSV_BATCH_CELLS / Math.max(1, columns.length));
    for (let done = 0; done < count; done += batch) {
      const { rows } = await this.page(start + done, Math.min(batch, count - done), columns, budgets.wholeTextChars);
      const cells = rows.map((row) => row.cells);
      text = masked`${text}${csvOf(cells, secrets)}`;
      if (text.length > limits.csvChars) throw tooLarge(`${limits.csvChars.toLocaleString('en')} characters`);
    }
    return text;
  }

  /** The positions of the cells that do not show whole, which neither a sort nor a filter may look at. */
  private async hiddenIn(column: number): Promise<number[]> {
    const { secrets } = this.source;
    const budget = descriptionBudget(secrets.cutMargin);
    const partner = this.cellNames.partnerOf(column);
    const hidden: number[] = [];
    for (let start = 0; start < this.table.size; start += BATCH_ROWS) {
      const textsOf = (at: number): Promise<{ labels: string[][]; texts: (string | 0 | 1 | null)[] }> =>
        this.source.ask('tableTexts', this.table.view, at, start, BATCH_ROWS, secrets.mayBeNumber, budget);
      const { labels, texts } = await textsOf(column);
      const partners = partner === undefined ? undefined : (await textsOf(partner)).texts;
      const sensitivityAt = this.cellNames.inColumn(column, labels, partners);
      for (const [row, text] of texts.entries()) {
        if (isHidden(text, sensitivityAt(row), secrets)) hidden.push(start + row);
      }
    }
    return hidden;
  }

  private async sort(column: number | undefined, descending: boolean): Promise<void> {
    const sorted = column === undefined ? '' : `${column} ${descending}`;
    if (sorted === this.sorted) return;
    const hidden = column === undefined ? [] : await this.hiddenIn(column);
    const { view } = this.table;
    const chars = budgets.stringChars;
    await this.source.ask('sortTable', view, column ?? null, descending, hidden, chars);
    this.sorted = sorted;
  }

  private async filter(source: string): Promise<void> {
    if (source === this.filtered.source) return;
    const { secrets } = this.source;
    const { view, size } = this.table;
    if (!source) {
      await this.source.ask('clearFilter', view);
      [this.filtered, this.sorted] = [{ source, rows: size }, ''];
      return;
    }
    const begun = await this.source.ask('beginFilter', view, source, this.cellNames.outer);
    if ('problem' in begun) throw new Error(`The filter is not an expression: ${begun.problem}.`);
    const { filter, columns, parameters } = begun;
    for (const at of columns) await this.source.ask('hideCells', filter, at, await this.hiddenIn(at));
    // A batch has the budget of one expression. It shrinks for costly rows, down to one row.
    for (let start = 0, count = BATCH_ROWS; start < size;) {
      const call = `${FILTER}(${start}, ${count}, lambda ${parameters.join(', ')}: (${source}\n))`;
      const outcome = await this.source.evaluate(call, { [FILTER]: filter });
      if (outcome.kind === 'value') start += count;
      else if (outcome.kind === 'refused' && outcome.reason === 'budget' && count > 1) count = Math.ceil(count / 32);
      else throw refusal('The filter', outcome);
    }
    const { kept, hidden, failed, problem } = await this.source.ask('endFilter', filter);
    const reasons = [
      ...(hidden ? [`${counted(hidden, 'row')} in which it reads a hidden cell`] : []),
      ...(failed ? [`${counted(failed, 'row')} on which it fails (${problem})`] : []),
    ];
    const note = reasons.length > 0 ? `The filter left out ${reasons.join(', and ')}.` : undefined;
    this.filtered = {
      source,
      rows: kept,
      note: note === undefined ? note : secrets.maskUpTo(note, budgets.stringChars),
    };
    this.sorted = '';
  }
}

function refusal(subject: string, outcome: Exclude<Outcome, { kind: 'value' }>): Error {
  if (outcome.kind === 'redacted')
    return new Error(`${subject} reads a secret or a hidden value, and so is not shown.`);
  if (outcome.kind === 'waiting') return new Error(`${subject} needs a model's answer that has not come yet.`);
  return new Error(`${subject} cannot be evaluated: ${outcome.message}.`);
}
