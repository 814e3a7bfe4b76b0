/** The action that shows a value as a table. */
import { GAP, gridOf, sizeOfTable } from '../../client/tables';
import { required } from '../input';
import type { Call } from '../sessions';
import { fitting, PAGE_CHARS, PAGE_ROWS } from '../text';
import { brief } from '../views';

const LINE_CHARS = 400;

export async function showTable({ session, input }: Call): Promise<string[]> {
  if (!session.isKedi) throw new Error('Only a Kedi program has the action table; use evaluate.');
  const { start = 0, count = PAGE_ROWS, columnStart = 0, where: filter, sortBy: column, descending } = input;
  const value = input.ref ? { variablesReference: input.ref } : { expression: required(input, 'expression') };
  const body = await session.target.client.request('kediTable', {
    ...value,
    ...{ start, count, columnStart, filter },
    frameId: (await session.frame(input)).id,
    sort: column ? { column, descending } : undefined,
  });
  const { grid, shownColumns } = gridOf(body, LINE_CHARS);
  const lines = fitting(
    grid.map((row) => row.map(({ text }) => text).join(GAP)),
    PAGE_CHARS,
  );
  const rowsLeft = body.matchedRows - start - (body.rows.length - (grid.length - lines.length));
  const columnsLeft = body.totalColumns - columnStart - shownColumns;
  return [
    sizeOfTable(body),
    ...lines,
    ...(body.note ? [brief(session, body.note, LINE_CHARS)] : []),
    ...(rowsLeft > 0 ? [`[${rowsLeft} more rows: repeat with start=${body.matchedRows - rowsLeft}]`] : []),
    ...(columnsLeft > 0
      ? [`[${columnsLeft} more columns: repeat with columnStart=${columnStart + shownColumns}]`]
      : []),
  ];
}
