/** The command that shows a value as a table. */
import type { TableArguments } from '../../../worker/protocol/tables';
import { GAP, type GridCell, gridOf, sizeOfTable } from '../../client/tables';
import { bold, dim, type Line, type Piece } from '../line';
import type { Session } from '../session';
import { type Command, readNumber } from './command';

const PAGE_ROWS = 20;
/** A string literal, in which no word counts, or a word that starts a clause. Python has none of them between spaces. */
const CLAUSE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\s+(where|sort by|from column)\s+/g;

function readArguments(argument: string): TableArguments {
  const starts = [...argument.matchAll(CLAUSE)].filter((match) => match[1]);
  const clauses = Object.fromEntries(
    starts.map((match, at) => [match[1], argument.slice(match.index + match[0].length, starts[at + 1]?.index)]),
  ) as Record<string, string | undefined>;
  const [, , column, direction] = /^(["']?)(.+?)\1(?:\s+(asc|desc))?$/s.exec(clauses['sort by'] ?? '') ?? [];
  return {
    expression: argument.slice(0, starts[0]?.index),
    filter: clauses.where,
    sort: column === undefined ? undefined : { column, descending: direction === 'desc' },
    columnStart: readNumber(clauses['from column'] ?? '', "a column's number, counting from 0", 0),
  };
}

function pieceOf({ text, kind }: GridCell): Piece {
  return kind === 'name' ? bold(text) : kind === 'text' || kind === 'number' || kind === 'other' ? text : dim(text);
}

async function tableLines(session: Session, wanted: TableArguments, start: number): Promise<Line[]> {
  const body = await session.target.client.request('kediTable', { ...wanted, start, count: PAGE_ROWS });
  const { grid, shownColumns } = gridOf(body, session.screen.columns);
  const [nextRow, nextColumn] = [start + body.rows.length, (wanted.columnStart ?? 0) + shownColumns];
  const notes = [`${sizeOfTable(body)}.`];
  if (nextColumn < body.totalColumns) notes.push(`Add "from column ${nextColumn}" for the other columns.`);
  if (nextRow < body.matchedRows) {
    session.more = () => tableLines(session, wanted, nextRow);
    notes.push('Type "more" for the next rows.');
  }
  return [
    ...grid.map((row) => row.flatMap((cell, at) => (at > 0 ? [GAP, pieceOf(cell)] : [pieceOf(cell)]))),
    dim(notes.join(' ')),
    ...(body.note ? [dim(body.note)] : []),
  ];
}

export const tableCommand: Command = {
  name: 'table',
  parameters: 'EXPRESSION [where FILTER] [sort by COLUMN [desc]] [from column N]',
  summary: 'Show a frame, an array or a list of records as a table',
  details: ['A filter is an expression over the columns, as in: table orders where total > 100 sort by total desc'],
  completes: 'value',
  run: (session, argument) => {
    if (!argument) throw new Error('Give an expression, as in "table rows". For a variable of this name: print table');
    session.more = undefined;
    return tableLines(session, { ...readArguments(argument), frameId: session.frame.id }, 0);
  },
};
