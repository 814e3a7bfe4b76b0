import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { commandLine } from '../support';
import { programWith } from './support';

const { source, line } = programWith(
  { orders: '[{"id": n, "city": ["Oslo", "a where b", "\\x1b[2J", ""][n % 4], "total": n * 1.5} for n in range(60)]' },
  ['pass'],
);

test('the terminal shows a table by page, filtered and sorted, with cells as text', async () => {
  const commands = [
    `break ${line}`,
    'continue',
    'table orders',
    'more',
    'table orders[:9] where city != "a where b" and id > 4 sort by total desc',
    'table [list(range(500))]',
    'quit',
  ];
  const { stdout } = await commandLine(source, ['debug', 'main.kedi'], { input: `${commands.join('\n')}\n` });
  expect(stdout).toContain('60 rows, 3 columns. Type "more" for the next rows.');
  expect(stdout).toMatch(/^39 +39 +'' +58\.5$/m);
  expect(stdout).toContain(
    ['   id  city     total', '8   8  Oslo      12.0', "7   7  ''        10.5", '6   6  \\x1b[2J    9.0'].join('\n'),
  );
  expect(stdout).toContain('3 of 9 rows, 3 columns.');
  expect(stdout).toMatch(/1 row, 500 columns\. Add "from column \d+"/);
});

test('an agent reads a table, and is told how to go on', async () => {
  const { debug, refusal } = await connectAgent(source);
  await debug('launch', { program: 'main.kedi', breakpoints: [{ line }] });
  const query = { expression: 'orders', where: 'city == "Oslo"', sortBy: 'id', descending: true, count: 1 };
  expect((await debug('table', query)).split('\n')).toEqual([
    '15 of 60 rows, 3 columns',
    '    id  city  total',
    '56  56  Oslo   84.0',
    '[14 more rows: repeat with start=1]',
  ]);
  expect(await refusal('table', { expression: 'orders', sortBy: 'town' })).toContain('no column "town"');
});
