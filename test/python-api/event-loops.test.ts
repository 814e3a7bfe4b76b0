import { expect, test } from 'vitest';
import { lines, ModelServer, type Turn } from '../support';
import { debugApp, query, runApp } from './applications';

const USES_TOOL = query('async ask(n)', '> use: fetch', '[reply] << Ask <n>.', '= `reply`');
const CONFIGURE = 'kedi.configure(tools=[fetch], approval="allow", max_workers=2)';

const toolTurns = (...numbers: number[]): Turn[] =>
  numbers.flatMap((n) => [
    { expect: [`Ask ${n}.`], tool: { name: 'fetch', arguments: { n } } },
    { expect: [`Ask ${n}.`, `got ${n}`], text: `done ${n}` },
  ]);

test("an async query's tools run on its caller's loop, and may call queries while every slot and turn is taken", async () => {
  const model = await ModelServer.start(
    ...toolTurns(1, 2),
    ...Array.from({ length: 11 }, () => ({ expect: ['Inner'], absent: ['Ask'], text: 'inner' })),
    ...toolTurns(3),
  );
  const outcome = await runApp(
    [
      'import asyncio',
      ...USES_TOOL,
      ...query('async inner()', '[reply] << Inner.', '= `reply`'),
      ...query('blocking()', '[reply] << Inner.', '= `reply`'),
      'async def fetch(n: int) -> str:',
      '    assert asyncio.get_running_loop() is loop',
      '    await all_here.wait()',
      '    async with lock, asyncio.timeout(60):',
      '        word = await words.get()',
      '    assert [await inner(), *await asyncio.gather(inner()), blocking()] == ["inner"] * 3',
      '    return f"{word} {n}"',
      CONFIGURE,
      'async def main():',
      '    global loop, lock, words, all_here',
      '    loop, lock, words, all_here = asyncio.get_running_loop(), asyncio.Lock(), asyncio.Queue(), asyncio.Barrier(3)',
      '    loop.slow_callback_duration = 600',
      '    both = asyncio.gather(ask(1), ask(2))',
      '    await all_here.wait()',
      '    print(blocking())',
      '    for _ in "ab": await words.put("got")',
      '    print(await both)',
      '    with kedi.session(): await in_turns()',
      'async def in_turns():',
      '    global all_here',
      '    all_here = asyncio.Barrier(2)',
      '    words.put_nowait("got")',
      '    task = asyncio.create_task(ask(3))',
      '    await all_here.wait()',
      '    print(blocking(), await task)',
      'asyncio.run(main(), debug=True)',
    ],
    model,
  );
  expect(outcome).toEqual({ exitCode: 0, stdout: lines('inner', "['done 1', 'done 2']", 'inner done 3'), stderr: '' });
});

test('a cancelled query cancels its tool and stops nowhere, and an abandoned one lets the program end', async () => {
  const model = await ModelServer.start(...toolTurns(1, 2));
  const session = await debugApp(
    {},
    [
      'import asyncio',
      ...USES_TOOL,
      'async def fetch(n: int) -> str:',
      '    begun.set()',
      '    try: await asyncio.Event().wait()',
      '    except asyncio.CancelledError:',
      '        await asyncio.sleep(0)',
      '        print("cleaned up")',
      '        raise',
      CONFIGURE,
      'async def start(n):',
      '    global begun',
      '    begun, task = asyncio.Event(), asyncio.create_task(ask(n))',
      '    await begun.wait()',
      '    return task',
      'async def main():',
      '    (task := await start(1)).cancel()',
      '    await asyncio.wait([task])',
      '    print(task.cancelled())',
      'asyncio.run(main())',
      'left = asyncio.new_event_loop().run_until_complete(start(2))',
    ],
    model,
  );
  expect(await session.finished()).toMatchObject({ exitCode: 0, stdout: lines('cleaned up', 'True') });
});

test('one stack leads from the coroutine through the query into its async tool, where a step passes an await', async () => {
  const model = await ModelServer.start(...toolTurns(1));
  const session = await debugApp(
    { breakpoints: { 'app.py': [11] }, filters: ['tool_call'] },
    [
      'import asyncio',
      ...USES_TOOL,
      'async def fetch(n: int) -> str:',
      '    await asyncio.sleep(0.01)',
      '    return f"got {n}"',
      CONFIGURE,
      'async def main(): print(await ask(1))',
      'asyncio.run(main())',
    ],
    model,
  );
  let stop = await session.stopped();
  while (stop.line !== 11) stop = await stop.continue();
  expect(stop.stack.filter((frame) => /^(fetch|ask|main):/.test(frame))).toEqual(['fetch:11', 'ask:7', 'main:14']);
  const next = await stop.next();
  expect([next.stack[0], await next.locals()]).toEqual(['fetch:12', { n: '1' }]);
  await session.request('setExceptionBreakpoints', { filters: [] });
  expect((await next.finish()).stdout).toBe('done 1\n');
});
