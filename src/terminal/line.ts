/** Lines for the screen. Colour is kept apart from the text, so the screen can escape all text without exception. */
import type { styleText } from 'node:util';

export type Style = Parameters<typeof styleText>[0];
export type Piece = string | { style: Style; text: string };
export type Line = Piece | Piece[];

export const styled = (style: Style, text: string): Piece => ({ style, text });
export const dim = (text: string): Piece => styled('dim', text);
export const bold = (text: string): Piece => styled('bold', text);

export const piecesOf = (line: Line): Piece[] => (Array.isArray(line) ? line : [line]);
export const indented = (line: Line): Line => ['  ', ...piecesOf(line)];

export function widthOf(line: Line): number {
  return piecesOf(line).reduce((sum, piece) => sum + (typeof piece === 'string' ? piece : piece.text).length, 0);
}

/** A text of any number of lines, set off so that it cannot pass for the debugger's own words. */
export function quoted(text: string): Line[] {
  return text.split(/\r?\n/).map((line) => [dim('  |'), line && ` ${line}`]);
}

/** Pads each column but a row's last to its widest cell. */
export function table(rows: Line[][]): Line[] {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  return rows.map((row) => {
    const last = row.findLastIndex((cell) => widthOf(cell) > 0);
    return row.slice(0, last + 1).flatMap((cell, column) => {
      const width = widths[column] ?? 0;
      return [...piecesOf(cell), column === last || width === 0 ? '' : ' '.repeat(width - widthOf(cell) + 2)];
    });
  });
}
