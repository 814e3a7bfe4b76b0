import { expect, test } from 'vitest';
import { calls, DONE, ModelServer } from '../support';
import { debugApp, ownStack, trail } from './programs';

test.each([
  ['', '', 'main()'],
  ['async ', 'await ', 'asyncio.run(main())'],
])('steps go from Python into a %squery, into the Python that it calls, and back', async (async, awaited, start) => {
  const session = await debugApp([
    'import asyncio, kedi',
    'def double(n):',
    '    return n * 2',
    '@kedi.query',
    `${async}def twice(n: int, double) -> int:`,
    '    """kedi',
    '    [m: int] = `double(n)`',
    '    = `m`',
    '    """',
    `${async}def main():`,
    `    a = ${awaited}twice(2, double) # stop`,
    `    b = ${awaited}twice(a, double)`,
    `    c = ${awaited}twice(b, double)`,
    '    print(c)',
    start,
  ]);
  const inside = await trail(await session.stopped(), 'stepIn', 'stepIn');
  expect(ownStack(inside.stop)).toEqual(['double:3', 'twice:7', 'main:11', '<module>:15']);
  const { seen, stop } = await trail(inside.stop, 'stepOut', 'next', 'stepIn', 'stepOut', 'next');
  expect(seen).toEqual(['twice:8', 'main:12', 'twice:7', 'main:13', 'main:14']);
  expect([stop.threadId, await stop.locals()]).toEqual([1, { a: '4', b: '8', c: '16' }]);
  expect((await stop.finish()).stdout).toBe('16\n');
});

test('a step enters a Python tool from its call, and ends in the Python that asked', async () => {
  const model = await ModelServer.start(calls('stock', { item: 'tea' }), DONE);
  const rows = [
    'import kedi',
    'def stock(item: str) -> int:',
    '    """How many there are."""',
    '    return len(item)',
    '@kedi.query(tools=[stock], approval="allow")',
    'def ask():',
    '    """kedi',
    '    > use: stock',
    '    [reply] << go',
    '    """',
    'ask()',
    'print("back")',
  ];
  const session = await debugApp(rows, { model: 'openai:m', env: model.env, filters: ['tool_call'] });
  const tool = await (await session.stopped()).stepIn();
  expect([tool.stack, await tool.copy('item')]).toEqual([['stock:4', '<model>:9', 'ask:9', '<module>:11'], 'tea']);
  const back = await tool.stepOut();
  expect(back.stack).toEqual(['<module>:12']);
  expect((await back.finish()).stdout).toBe('back\n');
});
