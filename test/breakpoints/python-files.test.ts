import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launch } from '../../src/client/launch';
import { debug, debugToStop, FENCE, lines, run, Session } from '../support';

const APP = { program: 'app.py' };

/** What `expression` is at each stop, until the run ends. */
async function watchAtStops(session: Session, expression: string): Promise<string[]> {
  const seen = [];
  for (let stop; (stop = await session.stoppedOrEnded()); await stop.resume())
    seen.push(`${stop.line}: ${await stop.watch(expression)}`);
  return seen;
}

test('a breakpoint is hit once each time its statement runs, however that is laid out', async () => {
  const app = lines(
    'import asyncio',
    'def pair(n: int) -> list[int]:',
    '    return sorted(', // 3
    '        [k for k in range(n)],',
    '        key=lambda k: -k)',
    'def each():',
    '    got = yield 1', // 7
    '    yield (got,',
    '           2)',
    'async def wait():',
    '    await asyncio.sleep(0.001)', // 11
    '    await asyncio.gather(',
    '        asyncio.sleep(0), asyncio.sleep(0.001))',
    'for a in pair(', // 14
    '        len([c for c in "ab"])):',
    '    squares = [k * k for k in range(3)]', // 16
    'for b in range(2): pair(1)',
    'while a < 2:', // 18
    '    a += 1',
    'list(each())',
    'asyncio.run(wait())',
    'print(pair.__annotations__["n"])',
  );
  const breakpoints = [2, 3, 7, 8, 11, 12, 14, 16, 17, 18];
  const session = await debug({ 'app.py': app }, { ...APP, breakpoints: { 'app.py': breakpoints } });
  const hit = (await session.walk('continue')).map(({ line }) => line);
  expect(hit).toEqual([2, 14, 3, 16, 14, 16, 14, 17, 3, 17, 3, 17, 18, 18, 18, 7, 8, 11, 12]);
  expect(session.output()).toBe("<class 'int'>\n");
});

const LOOP = lines(
  'import os, types',
  'LIMIT = 4000',
  'class Sly:',
  '    def __eq__(self, other): print("ran")',
  '    def __hash__(self): return hash("n")',
  'def work(password, plain, pin, sly):',
  '    for i in range(5000):',
  '        row = types.SimpleNamespace(cells={"n": i}, word=f"w{i}", table={sly: 1} if i == 3 else {"n": 0})',
  '        last = i', // 9
  'work(1234, os.environ["MY_SECRET"], os.environ["MY_PASSWORD"], Sly())',
);
const SECRETS = { env: { MY_SECRET: 'hush-hush-12345', MY_PASSWORD: 'zq7!x' } };

test.each([
  [{ condition: 'i == LIMIT + 1 or i in (7, 8)' }, [7, 8, 4001]],
  [{ condition: 'row.cells["n"] > 4997 and len(row.word) == 5' }, [4998, 4999]],
  [{ condition: 'row.word == "w42"' }, [42]],
  [{ hitCondition: '%2000' }, [1999, 3999]],
  [{ condition: 'i % 2', hitCondition: '100' }, [199]],
  // The count goes on in the worker from the first pass that only it can judge.
  [{ condition: 'i < 5 or i < 20 and "..." in row.word + "..."', hitCondition: '10' }, [9]],
])('the breakpoint %j in a busy loop stops at the passes %j', async (options, passes) => {
  const session = await debug({ 'app.py': LOOP }, { ...APP, ...SECRETS, breakpoints: { 'app.py': [7] } });
  const first = await session.stopped();
  await session.setBreakpoints([{ line: 9, ...options }], 'app.py').then(() => first.resume());
  expect(await watchAtStops(session, 'i')).toEqual(passes.map((pass) => `9: ${pass}`));
});

test('a false condition that reads a secret, fails or would run the program’s code stops and says so', async () => {
  const { session, stop } = await debugToStop(
    { 'app.py': LOOP },
    { ...APP, ...SECRETS, breakpoints: { 'app.py': [7] } },
  );
  const reasons = {
    'i == 3 and row.table["n"]': 'it would run Sly.__eq__',
    'password == 1': 'it reads a redacted value',
    'plain[0] == "x"': 'it reads a redacted value',
    'pin[0] == "x"': 'it reads a redacted value',
    'sly == 1': 'it would run Sly.__eq__',
    '1 // (i - 100) > 5': 'ZeroDivisionError',
    'nothing == 1': "there is no variable 'nothing' here",
  };
  let at = stop;
  for (const [condition, reason] of Object.entries(reasons)) {
    const before = session.output('console').length;
    await session.setBreakpoints([{ line: 9, condition }], 'app.py');
    at = await at.continue();
    expect(session.output('console').slice(before), condition).toContain(reason);
  }
  expect(session.output()).toBe('');
});

test('a condition in a fence sees a Kedi variable that the fence does not name, even if a builtin has its name', async () => {
  const program = lines('[id: int] = `2`', FENCE, 'for i in range(4):', '    last = i', FENCE);
  const { session, stop } = await debugToStop(program, { stopOnEntry: true });
  await session.setBreakpoints([{ line: 4, condition: 'i == id' }]).then(() => stop.resume());
  expect(await watchAtStops(session, 'i')).toEqual(['4: 2']);
});

test('function breakpoints and logpoints reach a file that a Kedi program imports', async () => {
  const files = {
    'main.kedi': lines(
      '[start] = 1',
      FENCE,
      'import shop',
      '[shop.Cart().add(n) + shop.add(n) + shop.tax(n) for n in range(3)]',
      FENCE,
    ),
    'shop.py': lines(
      'class Cart:',
      '    def add(self, n):',
      '        """Adds."""',
      '        for _ in range(2):', // 4
      '            n += 0',
      '        return n',
      'def add(n):',
      '    return n', // 8
      'def tax(n):',
      '    return n', // 10
    ),
  };
  const { session, stop } = await debugToStop(files, { stopOnEntry: true });
  await session.request('setFunctionBreakpoints', {
    breakpoints: [{ name: 'Cart.add', condition: 'n != 1' }, { name: 'tax', hitCondition: '2' }, { name: 'taxes' }],
  });
  const entered = await stop.continue();
  expect([entered.reason, entered.line]).toEqual(['function breakpoint', 4]);
  await session.setBreakpoints([{ line: 8, logMessage: 'adding {n}' }], 'shop.py').then(() => entered.resume());
  expect(await watchAtStops(session, 'n')).toEqual(['10: 1', '4: 2']);
  expect(session.output('console').match(/adding \d|on \S+ matched no/g)).toEqual([
    ...['adding 0', 'adding 1', 'adding 2'],
    'on taxes matched no',
  ]);
});

test('a new breakpoint reaches a thread that is already busy, and a pause a loop that stays on one line', async () => {
  const app = lines(
    'import os, threading',
    'def work():',
    '    print("busy")',
    '    while not os.path.exists("go"):',
    '        turn = 1', // 5
    'thread = threading.Thread(target=work)',
    'thread.start(); thread.join()',
    'done = False',
    'while not done: done = done is False and print("spinning")', // 9
  );
  const session = await debug({ 'app.py': app }, APP);
  await session.printed('busy');
  await session.setBreakpoints([5], 'app.py');
  const hit = await session.stopped();
  expect(hit.stack[0]).toBe('work:5');
  await session.setBreakpoints([], 'app.py');
  session.project.write({ go: '' });
  await hit.resume();
  await session.printed('spinning');
  await session.request('pause', { threadId: 1 });
  const paused = await session.stopped();
  expect([paused.reason, paused.line]).toEqual(['pause', 9]);
});

test('breakpoint() and pdb.set_trace() stop on their line, and do nothing in a plain run', async () => {
  const files = {
    'main.kedi': lines(FENCE, 'import ask', 'breakpoint()', 'ask.twice()', FENCE, '`breakpoint()`', '> show: done'),
    'ask.py': lines('def twice():', '    breakpoint()', '    import pdb; pdb.set_trace()', '    return 1'),
  };
  const { session, stop } = await debugToStop(files, {});
  const second = await stop.continue();
  const third = await second.continue();
  const stepped = await third.next();
  const inline = await stepped.continue();
  expect([stop, second, third, stepped, inline].map(({ reason, stack }) => `${reason} ${stack[0]}`)).toEqual([
    'breakpoint <python>:3',
    'breakpoint twice:2',
    'breakpoint twice:3',
    'step twice:4',
    'breakpoint <program>:6',
  ]);
  await inline.finish();
  expect(session.output()).toBe('done\n');
  expect(await run(files)).toEqual({ exitCode: 0, stdout: 'done\n', stderr: '' });
  expect((await (await debug(files, { env: { PYTHONBREAKPOINT: '0' } })).walk('continue')).length).toBe(1);
});

test.each([
  [true, ['<module>:3']],
  [false, ['rgb_to_yiq']],
])('with justMyCode %s, stepIn on a library call comes to %j', async (justMyCode, [frame]) => {
  const app = lines('import colorsys', 'colorsys.rgb_to_yiq(1, 1, 1)', 'print("done")');
  const { stop } = await debugToStop({ 'app.py': app }, { ...APP, justMyCode, breakpoints: { 'app.py': [2] } });
  const entered = await stop.stepIn();
  expect(entered.stack[0]).toContain(frame);
  expect((await entered.finish()).stdout).toBe('done\n');
});

test('a breakpoint in a library stops even if no code of the user’s leads there', async () => {
  const printed = await run({ 'app.py': 'import json.tool; print(json.__file__, end="")' }, APP);
  const line = readFileSync(printed.stdout, 'utf8').split(/\r?\n/).indexOf('    if isinstance(s, str):') + 1;
  const session = new Session({ 'data.json': '[1]' });
  await session.initialize();
  await launch(
    session.client,
    { module: 'json.tool', args: ['data.json'], cwd: session.project.dir, stopOnEntry: false },
    async () => {
      await session.request('setBreakpoints', { source: { path: printed.stdout }, breakpoints: [{ line }] });
    },
  );
  expect(await watchAtStops(session, 's')).toEqual([`${line}: '[1]'`]);
});

test('annotations give no stops, and a prelude’s may use the names that need no import', async () => {
  const program = lines(
    FENCE,
    'import typing',
    'def tag(when: Optional[int]) -> Literal["a"]:',
    '    return "a"',
    'class Row: when: Union[int, str]',
    FENCE,
    FENCE, // 7
    'def local(n: int) -> int: return n',
    'print(typing.get_type_hints(tag)["return"], local.__annotations__["n"], Row.__annotations__["when"].__args__[0])',
    FENCE,
  );
  const session = await debug(program, { stopOnEntry: true });
  expect((await session.walk('stepIn')).map(({ line }) => line)).toEqual([1, 2, 3, 5, 5, 7, 8, 9]);
  expect(session.output()).toBe("typing.Literal['a'] <class 'int'> <class 'int'>\n");
});
