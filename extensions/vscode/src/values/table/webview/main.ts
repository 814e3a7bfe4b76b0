/** A table's page: the filter, the grid, and the whole text of the active cell. */
import type { TableBody } from '../../../../../../worker/protocol/tables';
import { button, element } from '../../../../../../pages/elements';
import type { ToTable } from '../messages';
import { Grid } from './grid';
import { type Order, Pages } from './pages';
import { post } from './post';

const pages = new Pages((query) => post({ kind: 'read', query }));
const grid = new Grid(pages, { sort, copy: copySelection, drawn: describe });
const filter = element('input', {
  ariaLabel: 'Filter',
  placeholder: 'Filter, such as price > 10',
  title: 'An expression over the columns. row["unit price"] reaches any column. Press Enter.',
  spellcheck: false,
});
const size = element('span', { className: 'size', role: 'status' });
const notice = element('p', { className: 'notice', role: 'status' });
const cellText = element('footer', { ariaLabel: 'Active cell', role: 'note', tabIndex: 0 });
const copyAll = button('Copy as CSV', 'Copy as CSV', () => post({ kind: 'copyRange', query: pages.order }), 'copy');

/** Why nothing can be read for now. */
let unavailable: string | undefined;
/** How the last copy went, until the next key or click. */
let copied: { problem?: string } | undefined;

function reorder(order: Order): void {
  if (unavailable) return;
  pages.reset(order);
  grid.goToTop();
}

/** Ascending, then descending, then as stored. */
function sort(column: number): void {
  const { sort: last } = pages.order;
  const next = last?.column !== column ? { column } : last.descending ? undefined : { column, descending: true };
  reorder({ ...pages.order, sort: next });
}

function copySelection(): void {
  const { top, bottom, left, right } = grid.selection;
  const range = { start: top, count: bottom + 1 - top, columnStart: left, columnCount: right + 1 - left };
  if (range.count * range.columnCount > 1) post({ kind: 'copyRange', query: { ...pages.order, ...range } });
  else if (grid.activeCell) post({ kind: 'copyCell', text: grid.activeCell.text });
}

function describe(): void {
  const { latest, isEmpty } = pages;
  const problem = copied?.problem ?? (unavailable ? undefined : pages.problem);
  show(size, latest && !isEmpty ? sizeOf(latest) : '');
  show(notice, problem ?? unavailable ?? (isEmpty ? undefined : latest?.note) ?? '');
  show(cellText, grid.activeCell?.text ?? '');
  show(copyAll, copied && !copied.problem ? 'Copied' : 'Copy as CSV');
  notice.classList.toggle('problem', problem !== undefined);
  filter.readOnly = unavailable !== undefined;
  grid.root.ariaBusy = String(pages.isReading);
}

/** A screen reader repeats a status whenever it is written. */
function show(place: HTMLElement, text: string): void {
  if (place.textContent !== text) place.textContent = text;
}

function sizeOf({ matchedRows, totalRows, totalColumns }: TableBody): string {
  const count = (n: number, unit: string): string => `${n.toLocaleString('en')} ${unit}${n === 1 ? '' : 's'}`;
  const matched = pages.order.filter ? `${matchedRows.toLocaleString('en')} of ` : '';
  return `${matched}${count(totalRows, 'row')}, ${count(totalColumns, 'column')}`;
}

function receive(message: ToTable): void {
  switch (message.kind) {
    case 'read':
    case 'unread':
      return pages.receive(message);
    case 'changed':
      unavailable = undefined;
      return pages.reset();
    case 'unavailable':
      return pages.halt((unavailable = message.why));
    case 'copied':
      copied = message;
  }
}

filter.onkeydown = ({ key, isComposing }) => {
  if (isComposing) return;
  if (key === 'Enter') reorder({ ...pages.order, filter: filter.value.trim() || undefined });
  if (key === 'Escape' || key === 'ArrowDown') grid.root.focus();
};
document.onkeydown = (event) => {
  if (event.key !== 'f' || !(event.ctrlKey || event.metaKey)) return;
  event.stopPropagation();
  event.preventDefault();
  filter.focus();
  filter.select();
};
for (const type of ['keydown', 'mousedown']) addEventListener(type, () => (copied = undefined), { capture: true });
// VS Code gives the focus to the page, and to nothing in it.
addEventListener('focus', () => document.activeElement === document.body && grid.root.focus());
addEventListener('message', ({ data }: MessageEvent<ToTable>) => {
  receive(data);
  grid.draw();
});

document.body.append(element('header', {}, filter, size, copyAll), notice, grid.root, cellText);
if (document.hasFocus()) grid.root.focus();
grid.draw();
