/** A value whole, as a text. It is written from rows alone, so it hides what they hide and works in the past too. */
import { limits } from '../../../base/limits';
import type { Masked } from '../../../base/masked';
import { budgets } from '../../../worker/protocol/budgets';
import { contentBudgets } from '../../../worker/protocol/contents';
import { type Row, sizeOf, textOf } from '../../../worker/protocol/snapshot';
import { tooLargeForText } from '../../failures';
import type { ShownRow } from '../calls/rows';
import { pagerOf } from './paging';

/** What reads from one stopped lane. */
export interface RowReader {
  readText(reference: number): Promise<Masked> | undefined;
  whenRead<Result>(attempt: () => Result): Result | Promise<Result>;
}

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/;
const JSON_WORDS = new Map([
  ['None', 'null'],
  ['True', 'true'],
  ['False', 'false'],
]);
/** Few enough that a page of records comes with its fields. */
const PAGE_ROWS = 200;

/** A string is bare. */
export async function wholeTextOf(row: ShownRow, reader: RowReader): Promise<Masked> {
  const whole = row.reference === undefined ? row.readWhole?.() : await reader.readText(row.reference);
  return whole ?? textOf(row) ?? row.value;
}

/** On one line. What JSON has no form for, such as a date or a hidden value, is the string that its row shows. */
export async function jsonOf(root: Row, reader: RowReader): Promise<string> {
  let json = '';
  let values = 0;

  async function write(row: Row, depth: number): Promise<void> {
    if (json.length > budgets.wholeTextChars) throw tooLargeForText();
    const { children, preview, indexed } = row;
    if (!children || !preview || depth > limits.nesting) {
      const text = await wholeTextOf(row, reader);
      const literal = row.quoted ? undefined : JSON_NUMBER.test(text) ? text : JSON_WORDS.get(text);
      json += literal ?? JSON.stringify(text);
      return;
    }
    const size = sizeOf(children);
    if ((values += size) > contentBudgets.jsonValues) throw tooLargeForText();
    const pager = pagerOf(children);
    let separator = '';
    json += indexed ? '[' : '{';
    for (let start = 0; start < size; start += PAGE_ROWS) {
      for (const child of await reader.whenRead(() => (pager ?? children).slice(start, start + PAGE_ROWS))) {
        json += indexed ? separator : `${separator}${JSON.stringify(child.name)}:`;
        separator = ',';
        await write(child, depth + 1);
      }
    }
    json += indexed ? ']' : '}';
  }

  await write(root, 0);
  return json;
}
