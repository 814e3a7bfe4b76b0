import { stringify } from 'csv-stringify/sync';
import type { Masked } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import type { TableCell } from '../../protocol/tables';

/** A text that a spreadsheet would take for a formula gets an apostrophe in front. A missing value is an empty field. */
export function csvOf(rows: TableCell[][], secrets: Secrets): Masked {
  const field = ({ kind, text }: TableCell): { value: string; escape_formulas: boolean; quoted: boolean } => ({
    value: kind === 'missing' ? '' : text,
    escape_formulas: kind !== 'number',
    // Where lists are separated by semicolons, a bare text could be split in front of a formula.
    quoted: kind !== 'number' && kind !== 'missing',
  });
  return secrets.mask(
    stringify(rows, { record_delimiter: 'windows', cast: { object: (cell) => field(cell as unknown as TableCell) } }),
  );
}
