import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonLayout } from '../../extensions/vscode/src/values/json-layout';
import { Axis } from '../../extensions/vscode/src/values/table/webview/axis';
import { Pages } from '../../extensions/vscode/src/values/table/webview/pages';
import type { TableBody, TableQuery } from '../../worker/protocol/tables';

test('indenting JSON changes only white space', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), (value) => {
      expect(jsonLayout(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 17 },
  );
  expect(jsonLayout('{"b":12345678901234567890,"1":1.0,"b":2}')).toBe(
    '{\n  "b": 12345678901234567890,\n  "1": 1.0,\n  "b": 2\n}',
  );
  expect(jsonLayout('[1,\n2]')).toBe('[1,\n2]');
  for (const text of ['[see above]', '{"cut": ', '42']) expect(jsonLayout(text)).toBeUndefined();
});

test('any row can be scrolled to, and stays when the browser rounds the scroll bar', () => {
  fc.assert(
    fc.property(fc.nat(1e9), fc.nat(1e9), (last, wanted) => {
      const axis = new Axis(22);
      axis.limit(last);
      axis.moveTo(wanted);
      axis.follow(Math.round(axis.offset));
      expect(axis.first).toBe(Math.min(wanted, last));
      axis.moveTo(0);
      axis.follow(axis.range);
      expect(axis.first).toBe(last);
    }),
    { seed: 17 },
  );
});

test('a page that was asked for under another order is never shown', () => {
  const asked: TableQuery[] = [];
  const pages = new Pages((query) => asked.push(query));
  const area = { top: 0, bottom: 10, left: 0, right: 0 };
  const answer = (position: number) => ({
    body: { columns: [], rows: [{ position, cells: [] }] } as unknown as TableBody,
  });
  pages.need(area);
  pages.reset({ filter: 'n > 4' });
  pages.need(area);
  pages.receive(answer(0));
  expect(pages.row(0, 0)).toBeUndefined();
  pages.need(area);
  pages.receive(answer(5));
  pages.need(area);
  expect(pages.row(0, 0)?.position).toBe(5);
  expect(asked.map(({ filter }) => filter)).toEqual([undefined, 'n > 4']);
});
