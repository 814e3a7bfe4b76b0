/** Draws the cells in view and no others, and moves a selection among them by keyboard and pointer. */
import type { TableCell } from '../../../../../../worker/protocol/tables';
import { element, span } from '../../../../../../pages/elements';
import { Axis, clamp } from './axis';
import type { Area, Pages } from './pages';

/** In pixels. The style sheet has the two heights too. */
const ROW_HEIGHT = 22;
const HEADER_HEIGHT = 40;
const PADDING = 18;
const UNKNOWN_WIDTH = 100;
const MIN_CHARS = 5;
const MAX_CHARS = 40;
/** The rows from the top of the view whose texts give a column its width. */
const SAMPLE_ROWS = 100;

interface Place {
  row: number;
  column: number;
}

export interface GridActions {
  sort(column: number): void;
  copy(): void;
  drawn(): void;
}

export class Grid {
  private readonly view = element('div', { className: 'view', role: 'presentation' });
  private readonly extent = element('div', { className: 'extent', role: 'presentation' }, this.view);
  readonly root = element('div', { role: 'grid', tabIndex: 0, ariaLabel: 'Table', ariaReadOnly: 'true' }, this.extent);
  private readonly rows = new Axis(ROW_HEIGHT);
  private readonly columns = new Axis(UNKNOWN_WIDTH);
  /** By column name, in characters. A column only grows, so that the table keeps still as it scrolls. */
  private readonly chars = new Map<string, number>();
  private charWidth = 8;
  private active: Place = { row: 0, column: 0 };
  /** The selection's other corner. */
  private anchor = this.active;

  constructor(
    private readonly pages: Pages,
    private readonly actions: GridActions,
  ) {
    const { root, rows, columns } = this;
    root.ariaMultiSelectable = 'true';
    root.onkeydown = (event) => this.press(event);
    root.onmousedown = (event) => this.point(event, event.shiftKey);
    root.onmousemove = (event) => event.buttons === 1 && this.point(event, true);
    root.onscroll = () => {
      rows.follow(root.scrollTop);
      columns.follow(root.scrollLeft);
      this.draw();
    };
    root.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.draw()).observe(root);
  }

  get selection(): Area {
    const { active, anchor } = this;
    const [top, bottom] = [Math.min(active.row, anchor.row), Math.max(active.row, anchor.row)];
    return { top, bottom, left: Math.min(active.column, anchor.column), right: Math.max(active.column, anchor.column) };
  }

  get activeCell(): TableCell | undefined {
    return this.pages.row(this.active.row, this.active.column)?.cell;
  }

  /** For a new sort or filter. */
  goToTop(): void {
    this.anchor = this.active = { row: 0, column: this.active.column };
    this.rows.moveTo(0);
    this.draw();
  }

  draw(): void {
    const { root, view, rows, columns, pages, lastRow, lastColumn } = this;
    this.charWidth = widthOfDigit(view);
    [this.active, this.anchor] = [this.within(this.active), this.within(this.anchor)];
    rows.limit(lastRow + 1 - this.rowsInView);
    const shownRows = between(rows.first, Math.min(lastRow, rows.first + this.rowsInView));
    const shownColumns = this.columnsInView();
    columns.limit(this.firstToShow(lastColumn));
    if (shownColumns.length > 0 && shownColumns[0] !== columns.first) return this.draw();

    view.style.width = `${root.clientWidth}px`;
    view.style.height = `${root.clientHeight}px`;
    const widths = [this.numberWidth, ...shownColumns.map((column) => this.widthOf(column))];
    view.style.setProperty('--columns', widths.map((width) => `${width}px`).join(' '));
    view.replaceChildren(this.header(shownColumns), ...shownRows.map((row) => this.line(row, shownColumns)));
    this.extent.style.width = `calc(100% + ${columns.range}px)`;
    this.extent.style.height = `calc(100% + ${rows.range}px)`;
    root.scrollTo(columns.offset, rows.offset);
    root.ariaRowCount = String(lastRow + 2);
    root.ariaColCount = String(lastColumn + 2);
    root.setAttribute('aria-activedescendant', idOf(this.active));
    pages.need({
      top: rows.first,
      bottom: shownRows.at(-1) ?? 0,
      left: columns.first,
      right: shownColumns.at(-1) ?? 0,
    });
    this.actions.drawn();
  }

  private get lastRow(): number {
    return (this.pages.isEmpty ? 0 : (this.pages.latest?.matchedRows ?? 0)) - 1;
  }

  private get lastColumn(): number {
    return (this.pages.latest?.totalColumns ?? 0) - 1;
  }

  /** Those that are in view whole. */
  private get rowsInView(): number {
    return Math.max(1, Math.floor((this.root.clientHeight - HEADER_HEIGHT) / ROW_HEIGHT));
  }

  private get numberWidth(): number {
    return String(this.pages.latest?.totalRows ?? 0).length * this.charWidth + PADDING;
  }

  /** The last may be in view in part. Each is widened for the rows at hand. */
  private columnsInView(): number[] {
    const shown: number[] = [];
    let room = this.root.clientWidth - this.numberWidth;
    for (let column = this.columns.first; column <= this.lastColumn && room > 0; column++) {
      this.widen(column);
      room -= this.widthOf(column);
      shown.push(column);
    }
    return shown;
  }

  private widen(column: number): void {
    const { pages, rows } = this;
    const known = pages.column(column);
    if (!known) return;
    const texts = between(rows.first, rows.first + SAMPLE_ROWS).map((row) => pages.row(row, column)?.cell?.text ?? '');
    const lengths = [`${known.name} ▲`, known.type, ...texts].map(({ length }) => length);
    this.chars.set(known.name, clamp(Math.max(...lengths), this.chars.get(known.name) ?? MIN_CHARS, MAX_CHARS));
  }

  private widthOf(column: number): number {
    const name = this.pages.column(column)?.name;
    const chars = name === undefined ? undefined : this.chars.get(name);
    return chars === undefined ? UNKNOWN_WIDTH : Math.ceil(chars * this.charWidth) + PADDING;
  }

  /** The leftmost column from which this one is in view whole. */
  private firstToShow(column: number): number {
    let first = column + 1;
    for (let room = this.root.clientWidth - this.numberWidth; first > 0; first--) {
      this.widen(first - 1);
      room -= this.widthOf(first - 1);
      if (room < 0) break;
    }
    return Math.min(first, column);
  }

  private header(columns: number[]): HTMLElement {
    const { sort } = this.pages.order;
    const cells = columns.map((column) => {
      const { name = '', type = '', isIndex } = this.pages.column(column) ?? {};
      const order = sort?.column !== column ? 'none' : sort.descending ? 'descending' : 'ascending';
      const className = `${this.pages.row(this.rows.first, column)?.cell?.kind ?? ''} ${isIndex ? 'index' : ''}`;
      const properties = {
        role: 'columnheader',
        className,
        title: name,
        ariaSort: order,
        ariaColIndex: `${column + 2}`,
      };
      const cell = element('div', properties, span('name', name), span('type', type));
      cell.dataset.sorts = String(column);
      return cell;
    });
    const corner = element('div', { role: 'columnheader', ariaLabel: 'Position', ariaColIndex: '1' });
    return element('div', { role: 'row', className: 'header', ariaRowIndex: '1' }, corner, ...cells);
  }

  private line(row: number, columns: number[]): HTMLElement {
    const { top, bottom, left, right } = this.selection;
    const cells = columns.map((column) => {
      const { text = '', kind = 'unread' } = this.pages.row(row, column)?.cell ?? {};
      const id = idOf({ row, column });
      const isSelected = top <= row && row <= bottom && left <= column && column <= right;
      const properties = { id, role: 'gridcell', ariaSelected: String(isSelected), ariaColIndex: `${column + 2}` };
      const cell = element('div', { ...properties, className: kind }, text.replaceAll(/\r\n?|\n/g, '↵'));
      cell.classList.toggle('active', id === idOf(this.active));
      cell.classList.toggle('index', this.pages.column(column)?.isIndex === true);
      Object.assign(cell.dataset, { row, column });
      return cell;
    });
    const position = String(this.pages.row(row, this.columns.first)?.position ?? '');
    const number = element('div', { role: 'rowheader', ariaColIndex: '1' }, position);
    return element('div', { role: 'row', ariaRowIndex: `${row + 2}` }, number, ...cells);
  }

  private within({ row, column }: Place): Place {
    return { row: clamp(row, 0, this.lastRow), column: clamp(column, 0, this.lastColumn) };
  }

  private select(place: Place, extend: boolean): void {
    const { row, column } = (this.active = this.within(place));
    if (!extend) this.anchor = this.active;
    this.rows.moveTo(clamp(this.rows.first, row + 1 - this.rowsInView, row));
    this.columns.moveTo(clamp(this.columns.first, this.firstToShow(column), column));
    this.draw();
  }

  private point(event: MouseEvent, extend: boolean): void {
    const { row, column, sorts } = (event.target as Element).closest<HTMLElement>('[role]')?.dataset ?? {};
    if (event.button !== 0 || (row ?? sorts) === undefined) return;
    // The cell is about to be drawn again, and the browser would then give the focus to nothing.
    event.preventDefault();
    this.root.focus();
    if (row !== undefined) this.select({ row: Number(row), column: Number(column) }, extend);
    else if (event.type === 'mousedown') this.actions.sort(Number(sorts));
  }

  private wheel(event: WheelEvent): void {
    if (event.ctrlKey) return;
    event.preventDefault();
    const [across, down] = event.shiftKey ? [event.deltaX + event.deltaY, 0] : [event.deltaX, event.deltaY];
    this.columns.moveBy(across);
    this.rows.moveBy(down);
    this.draw();
  }

  private press(event: KeyboardEvent): void {
    const { row, column } = this.active;
    const { lastRow, lastColumn, rowsInView } = this;
    const move = (row: number, column: number) => (): void => this.select({ row, column }, event.shiftKey);
    const plain: Record<string, () => void> = {
      ArrowUp: move(row - 1, column),
      ArrowDown: move(row + 1, column),
      ArrowLeft: move(row, column - 1),
      ArrowRight: move(row, column + 1),
      PageUp: move(row - rowsInView, column),
      PageDown: move(row + rowsInView, column),
      Home: move(row, 0),
      End: move(row, lastColumn),
      Enter: () => this.actions.sort(column),
    };
    const withControl: Record<string, () => void> = {
      ArrowUp: move(0, column),
      ArrowDown: move(lastRow, column),
      ArrowLeft: move(row, 0),
      ArrowRight: move(row, lastColumn),
      Home: move(0, 0),
      End: move(lastRow, lastColumn),
      c: () => this.actions.copy(),
      a: () => {
        this.anchor = { row: lastRow, column: lastColumn };
        this.select({ row: 0, column: 0 }, true);
      },
    };
    const act = !event.altKey && (event.ctrlKey || event.metaKey ? withControl : plain)[event.key];
    if (!act) return;
    // VS Code acts on every key that reaches the window, such as F10.
    event.stopPropagation();
    event.preventDefault();
    act();
  }
}

const idOf = ({ row, column }: Place): string => `cell-${row}-${column}`;

const between = (first: number, last: number): number[] =>
  Array.from({ length: last + 1 - first }, (_, at) => first + at);

const ruler = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;

function widthOfDigit(inside: HTMLElement): number {
  const { fontSize, fontFamily } = getComputedStyle(inside);
  ruler.font = `${fontSize} ${fontFamily}`;
  return ruler.measureText('0').width;
}
