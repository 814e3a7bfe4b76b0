/** A copy as a table, with the kernel's operations on it. `worker/inspector/tables/` pages it and hides its cells. */
import { wordsIn } from '../inspector/evaluation/operands';
import type { Scalar } from '../expressions/scalars';
import { numberOf, ordered } from '../expressions/scalars';
import { type Description, Float, PyObject, type RawCell, type TableOperations } from '../python';
import { type Names, parsed, valueOf } from './evaluator';
import { opened, Refusal, truthOf } from './operators';

type Cells = Map<string, Description>;
type Operations = Omit<TableOperations, 'openTable'>;

const NO_CELL: Description = { type: 'NoneType', text: 'None' };

const isLabelled = ({ indexed }: Description): boolean => !indexed;
const entriesOf = ({ children = [] }: Description): [string, Description][] =>
  children.map(([name, , child]) => [name, child.promised ?? child]);

/** It stands where the kernel's view and filter would. */
export class CopyTable extends PyObject {
  readonly names: string[];
  readonly levels: number;
  /** What the copy lacks. */
  readonly note: string | undefined;
  private readonly rows: (Description | undefined)[][];
  private readonly labels: string[];
  private kept: number[];
  private order: number[];
  private source = '';
  private filtered: ReturnType<Operations['endFilter']> & { positions: number[] } = {
    ...{ kept: 0, hidden: 0, failed: 0, problem: null },
    positions: [],
  };

  constructor(copy: Description) {
    super(0, 'table', false);
    const entries = entriesOf(copy);
    // A frame's children are its columns.
    const isFrame = copy.table && !copy.indexed && entries.some(([, child]) => child.table);
    const first = entries.find(([, child]) => child.table);
    const down = isFrame && first ? first[1] : copy;
    const records = entriesOf(down).map(([, row], at): Cells => {
      if (isFrame) return new Map(entries.flatMap(([name, column]) => cellAt(name, cellOf(column, at))));
      const hasFields = row.size !== undefined && (row.text === undefined || row.table);
      return new Map(hasFields ? entriesOf(row) : [['value', row]]);
    });
    const columns = [...new Set(records.flatMap((cells) => [...cells.keys()]))];
    this.labels = isLabelled(down) ? entriesOf(down).map(([label]) => label) : [];
    this.levels = Number(isLabelled(down));
    this.names = [...(this.levels ? [isFrame ? 'index' : 'key'] : []), ...columns];
    this.rows = records.map((cells, at) => [
      ...(this.levels ? [{ type: 'str', text: this.labels[at] }] : []),
      ...columns.map((name) => cells.get(name)),
    ]);
    this.order = this.kept = [...this.rows.keys()];
    const isCut = ({ size, children }: Description): boolean => (children?.length ?? 0) < (size ?? 0);
    if (isCut(down)) this.note = `The trace holds the first ${records.length} of ${down.size} rows.`;
    if (isCut(copy) ? isFrame : !isFrame && entries.some(([, row]) => isCut(row)))
      this.note = `${this.note ?? ''} The trace does not hold every cell.`.trim();
  }

  get size(): number {
    return this.rows.length;
  }

  /** All rows at once. The frame's variables come after the row's columns. */
  runFilter(variables: Names): null {
    const tree = parsed(this.source);
    const filtered: CopyTable['filtered'] = { kept: 0, hidden: 0, failed: 0, problem: null, positions: [] };
    for (const [position, cells] of this.rows.entries()) {
      const names: Names = (name) => {
        if (this.names.includes(name)) return cells[this.names.indexOf(name)] ?? NO_CELL;
        if (name !== 'row') return variables(name);
        const children = this.names.map((key, at): [string, 'key', Description] => [key, 'key', cells[at] ?? NO_CELL]);
        return { type: 'dict', size: children.length, children };
      };
      try {
        if (truthOf(valueOf(tree, names))) filtered.kept = filtered.positions.push(position);
      } catch (error) {
        if (!(error instanceof Refusal) || error.reason === 'unavailable') throw error;
        filtered[error.reason === 'redacted' ? 'hidden' : 'failed']++;
        if (error.reason !== 'redacted') filtered.problem ??= error.message;
      }
    }
    this.filtered = filtered;
    return null;
  }

  readonly operations: Operations = {
    tablePage: (_, start, count, columns) => {
      const positions = this.order.slice(start, start + count);
      const cells = columns.map((column) => positions.map((at) => rawCell(this.rows[at]?.[column])));
      return { positions, labels: this.labelsAt(positions), types: [], cells };
    },
    tableTexts: (_, column, start, count) => {
      const positions = [...this.rows.keys()].slice(start, start + count);
      return { labels: this.labelsAt(positions), texts: positions.map((at) => this.rows[at]?.[column]?.text ?? null) };
    },
    sortTable: (_, column, descending, hidden) => {
      const keys = this.rows.map((cells, at) => (hidden.includes(at) ? undefined : sortKey(cells[column ?? -1])));
      const isText = (at: number): number => Number(typeof keys[at] === 'string');
      const precedes = (a: number, b: number): number => Number(ordered('<', keys[a] as Scalar, keys[b] as Scalar));
      const sorted = this.kept
        .filter((at) => keys[at] !== undefined)
        .sort((a, b) => isText(a) - isText(b) || (precedes(b, a) - precedes(a, b)) * (descending ? -1 : 1));
      this.order = [...sorted, ...this.kept.filter((at) => keys[at] === undefined)];
      return null;
    },
    beginFilter: (_, source) => {
      this.source = source;
      return { filter: this, columns: [], parameters: wordsIn(source) };
    },
    // A cell that a name hides was redacted before it was written.
    hideCells: () => null,
    endFilter: () => {
      this.order = this.kept = this.filtered.positions;
      return this.filtered;
    },
    clearFilter: () => {
      this.order = this.kept = [...this.rows.keys()];
      return null;
    },
  };

  private labelsAt(positions: number[]): string[][] {
    return this.levels ? [positions.map((at) => this.labels[at] ?? '')] : [];
  }
}

/** A column that its name hid was stored as one stand-in. */
const cellOf = (column: Description, at: number): Description | undefined =>
  column.standIn ? column : column.children?.[at]?.[2];

const cellAt = (name: string, cell: Description | undefined): [string, Description][] => (cell ? [[name, cell]] : []);

/** Dates and other values that have only a text are ordered by it. */
function sortKey(cell: Description | undefined): Scalar | undefined {
  try {
    const value = cell && opened(cell);
    if (value instanceof Float) return Number.isNaN(value.value) ? undefined : value;
    if (typeof value !== 'object') return value;
    return value?.type === 'Decimal' || value?.type === 'int' ? new Float(Number(value.text)) : value?.text;
  } catch {
    return undefined;
  }
}

function rawCell(cell: Description | undefined): RawCell {
  if (!cell) return ['missing', ''];
  const { type, text, size, standIn } = cell;
  if (text === undefined || size !== undefined || standIn) return ['other', cell];
  if (type === 'str') return ['text', text];
  const key = sortKey(cell);
  if (key === undefined) return ['missing', text];
  return type !== 'bool' && numberOf(key) !== undefined ? ['number', text] : ['other', cell];
}
