/** Which cells are hidden, and how the others show. The rules are those of any value. */
import { masked, type Masked } from '../../../base/masked';
import { type Secrets, VALUE_MARKER } from '../../../base/secrets';
import { hides, type Sensitivity, sensitivityInPair, sensitivityOf, stronger } from '../../../base/sensitivity';
import { literalOf } from '../../protocol/previews';
import { RowMaker } from '../../protocol/rows';
import type { TableCell } from '../../protocol/tables';
import type { PyObject, RawCell, RowLabels, TableView } from '../../python';

const BYTES_PREFIX = /^b(?=['"])/;

/** The names above the cells of one table. */
export class CellNames {
  constructor(
    private readonly table: TableView,
    /** Of the table as a whole. */
    readonly outer: Sensitivity,
  ) {}

  /** In rows that are pairs, such as those of `headers.items()`, the column that may name the cells of this one. */
  partnerOf(column: number): number | undefined {
    const { names, levels } = this.table;
    return names.length - levels === 2 && column === levels + 1 ? levels : undefined;
  }

  /**
   * For the rows that `labels` and `partners` describe. A cell is reached by its column first or by its row first, and
   * is hidden if either way hides it.
   */
  inColumn(column: number, labels: RowLabels, partners: unknown[] = []): (row: number) => Sensitivity {
    const { outer } = this;
    const name = (this.table.names[column] ?? '').replace(BYTES_PREFIX, '');
    const byColumn = sensitivityOf(name, outer);
    const byPosition = stronger(sensitivityOf('', byColumn), sensitivityOf(name, sensitivityOf('', outer)));
    const above = column < this.table.levels ? [] : labels;
    return (row) => {
      const partner = partners[row];
      let found = typeof partner === 'string' ? stronger(byPosition, sensitivityInPair(partner)) : byPosition;
      for (const level of above) {
        const label = (level[row] ?? '').replace(BYTES_PREFIX, '');
        const byRow = sensitivityOf(label, outer);
        found = stronger(found, stronger(byRow, sensitivityOf(name, byRow)));
      }
      return found;
    };
  }
}

/** Whether any of a cell is kept from view. */
export function isHidden(text: string | 0 | 1 | null, sensitivity: Sensitivity, secrets: Secrets): boolean {
  return text === 1 || hides(sensitivity, text) || (typeof text === 'string' && secrets.find(text).length > 0);
}

export function shownCell(cell: RawCell, sensitivity: Sensitivity, secrets: Secrets, maxChars: number): TableCell {
  const [kind, content] = cell;
  let text: Masked;
  if (kind === 'other') {
    const [row] = new RowMaker<PyObject>(secrets, false).rowsOf({
      type: 'list',
      children: [['', null, { ...content, sensitivity }]],
    });
    text = row ? literalOf(row) : masked``;
  } else if (kind !== 'missing' && hides(sensitivity, kind === 'text' ? content : 0)) text = VALUE_MARKER;
  else text = secrets.maskUpTo(content, maxChars);
  return { text, kind: text === VALUE_MARKER ? 'hidden' : kind };
}
