import { expect, test } from 'vitest';
import { debugApp, ownStack, trail } from './programs';

const WORK = [
  'import asyncio',
  'async def work(name, turns):',
  '    for _ in range(turns):',
  '        await asyncio.sleep(0)',
  '    return name',
  'async def first():',
  '    await work("a", 3) # stop',
  '    await asyncio.sleep(0)',
  '    return 1',
  'async def other():',
  '    for _ in range(50):',
  '        await asyncio.sleep(0)',
  'async def main():',
];

test.each([
  ['gather', ['    await asyncio.gather(other(), first())', '    pass']],
  [
    'a TaskGroup',
    ['    async with asyncio.TaskGroup() as group: group.create_task(other()); group.create_task(first())', '    pass'],
  ],
  ['a plain await', ['    beside = asyncio.create_task(other()); await asyncio.create_task(first())', '    pass']],
])('a step over await stays in its task, and then goes to the one that waits through %s', async (_, body) => {
  const session = await debugApp([...WORK, ...body, 'asyncio.run(main())', 'print("done")']);
  // A condition that the worker has to judge reports the other task's lines too.
  await session.setBreakpoints([{ line: 7 }, { line: 12, hitCondition: '1000' }], 'app.py');
  const start = await session.stopped();
  expect(ownStack(start)).toEqual(['first:7', '<module>:16']);
  const { seen, stop } = await trail(start, 'stepIn', 'next', 'next', 'stepOut', 'next', 'next');
  expect(seen.slice(0, 5)).toEqual(['work:3', 'work:4', 'work:3', 'first:8', 'first:9']);
  expect(stop.frames[0].name).toBe('main');
  expect((await stop.stepOut()).stack).toEqual(['<module>:17']);
});

test('threads are lanes with their names, which stop, step and pause alone', async () => {
  const session = await debugApp([
    'import threading',
    'go = True',
    'def spin():',
    '    print("spinning")',
    '    while go: pass',
    'def count():',
    '    n = 1 # stop',
    '    n += 1',
    '    print("counted", n)',
    'threads = [threading.Thread(target=work, name=work.__name__ + "er") for work in (spin, count)]',
    'for each in threads: each.start()',
    'for each in threads: each.join()',
  ]);
  const counting = await session.stopped();
  await session.printed('spinning');
  const { threads } = await session.request('threads', {});
  expect(threads.map(({ name }) => name).slice(1)).toEqual(['spiner', 'counter']);
  expect([counting.threadId, ownStack(counting)]).toEqual([threads[2].id, ['count:7']]);

  await session.request('pause', { threadId: threads[1].id });
  const paused = await session.stopped();
  expect([paused.threadId, paused.reason, ownStack(paused)]).toEqual([threads[1].id, 'pause', ['spin:5']]);

  await counting.resume('next', { singleThread: true });
  const stepped = await session.stopped();
  expect([stepped.threadId, stepped.line]).toEqual([counting.threadId, 8]);
  await stepped.resume('stepOut', { singleThread: true });
  await session.event('thread', ({ reason, threadId }) => reason === 'exited' && threadId === counting.threadId);
  await paused.evaluate('!go = False', { context: 'repl' });
  expect((await paused.finish()).exitCode).toBe(0);
});
