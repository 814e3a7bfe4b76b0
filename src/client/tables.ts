/** A page of a table as a grid of texts, for the terminal and the MCP tool. */
import { counted } from '../../worker/protocol/calls';
import type { TableBody, TableCell } from '../../worker/protocol/tables';
import { asTextLine, clipped } from './plain-text';

export interface GridCell {
  /** On one line, and padded to the width of its column. */
  text: string;
  kind: TableCell['kind'] | 'name' | 'type' | 'position';
}

const MAX_CELL_CHARS = 40;
export const GAP = '  ';

/** With the columns that fit in `maxChars`, and always one. */
export function gridOf({ columns, rows }: TableBody, maxChars: number): { grid: GridCell[][]; shownColumns: number } {
  const hasTypes = columns.some(({ type }) => type);
  const all: GridCell[][] = [
    [{ text: '', kind: 'name' }, ...columns.map(({ name }): GridCell => ({ text: name, kind: 'name' }))],
    ...(hasTypes ? [['', ...columns.map(({ type }) => type)].map((text): GridCell => ({ text, kind: 'type' }))] : []),
    ...rows.map(({ position, cells }): GridCell[] => [{ text: String(position), kind: 'position' }, ...cells]),
  ];
  const cellChars = Math.max(MAX_CELL_CHARS, Math.floor(maxChars / (columns.length + 1)));
  const grid: GridCell[][] = all.map(() => []);
  for (let at = 0, used = 0; at <= columns.length; at++) {
    const cells = all.map((row) => row[at] as GridCell);
    const texts = cells.map((cell) => clipped(textOf(cell), cellChars));
    const width = Math.max(...texts.map(({ length }) => length));
    if ((used += width + GAP.length) > maxChars + GAP.length && at > 1) return { grid, shownColumns: at - 1 };
    const isRight = at === 0 || cells.some(({ kind }) => kind === 'number');
    for (const [row, text] of texts.entries()) {
      const { kind } = cells[row] as GridCell;
      grid[row]?.push({
        kind,
        text: isRight ? text.padStart(width) : at === columns.length ? text : text.padEnd(width),
      });
    }
  }
  return { grid, shownColumns: columns.length };
}

/** Such as `2 of 3 rows, 4 columns`. */
export function sizeOfTable({ matchedRows, totalRows, totalColumns }: TableBody): string {
  const kept = matchedRows === totalRows ? '' : `${matchedRows} of `;
  return `${kept}${counted(totalRows, 'row')}, ${counted(totalColumns, 'column')}`;
}

/** A text is bare, unless it could then pass for a number or a missing value, or would lose its spaces. */
function textOf({ text, kind }: GridCell): string {
  const isDoubtful = /^$|^\s|\s$|^(?:None|nan|NaT|True|False|[-+]?[\d.]+)$/.test(text);
  return asTextLine(kind === 'text' && isDoubtful ? `'${text}'` : text);
}
