import { expect, test } from 'vitest';
import { debug, debugToStop, FENCE, lines } from '../support';

const MIXED = lines(
  FENCE,
  'import json',
  'def double(n):',
  '    """Twice."""',
  '    twice = n * 2',
  '    return twice', // 6
  FENCE,
  '@add_one(n: int) -> int:',
  '  = `double(n) + 1`', // 9
  '[total: int] = `0`',
  FENCE, // 11
  '# A comment.',
  'parts = json.loads(',
  '    json.dumps([k for k in (1, 2)]))',
  '',
  'for part in parts:', // 16
  '    total += add_one(part)',
  FENCE,
  '> show: <total>', // 19
);

test('stepIn visits each Python statement once, and skips libraries and inline expressions', async () => {
  const session = await debug(MIXED, { stopOnEntry: true });
  const stops = await session.walk('stepIn');
  const pass = [16, 17, 9, 5, 6];
  expect(stops.map(({ line }) => line)).toEqual([1, 2, 3, 8, 10, 11, 13, ...pass, ...pass, 16, 19]);
  expect(session.output()).toBe('8\n');
});

test('next over a fence is one step', async () => {
  const session = await debug(MIXED, { stopOnEntry: true });
  expect((await session.walk('next')).map(({ line }) => line)).toEqual([1, 8, 10, 11, 19]);
});

test('one stack holds both languages, each frame with its own locals, and steps count every frame', async () => {
  const { session, stop } = await debugToStop(MIXED, { breakpoints: [6] });
  expect(stop.stack).toEqual(['double:6', 'add_one:9', '<python>:17', '<program>:11']);
  expect(await stop.locals()).toEqual({ n: '1', twice: '2' });
  expect(await stop.scope('Locals', 2)).toMatchObject({ part: '1', total: '0' });
  expect(await stop.watch('twice')).toBe('2');

  const verdicts = await session.setBreakpoints([4, 12, 14, 15, 18, 9]);
  expect(verdicts.map(({ verified }) => verified)).toEqual([false, false, false, false, false, true]);
  const header = await stop.stepOut();
  expect(header.stack).toEqual(['<python>:16', '<program>:11']);
  const inKedi = await (await header.next()).next();
  expect(inKedi.stack).toEqual(['add_one:9', '<python>:17', '<program>:11']);
  expect(await inKedi.scope('Locals', 1)).toMatchObject({ part: '2', total: '3' });
  expect((await (await inKedi.next()).stepOut()).stack).toEqual(['<program>:19']);
});

test('conditions, hit counts and logpoints work on Python lines', async () => {
  const { session, stop } = await debugToStop(MIXED, { stopOnEntry: true });
  await session.setBreakpoints([
    { line: 5, logMessage: 'n={n}' },
    { line: 6, condition: 'twice > 2' },
    { line: 16, hitCondition: '3' },
  ]);
  const conditional = await stop.continue();
  expect(await conditional.locals()).toEqual({ n: '2', twice: '4' });
  expect(session.output('console')).toMatch(/n=1\n.*n=2\n/s);
  expect(await (await conditional.continue()).locals()).toMatchObject({ total: '8' });
});

test('an exception stops once at its Python line, and one that the fence catches never does', async () => {
  const program = lines(
    '@share(n: int) -> int:',
    `  = ${FENCE}`,
    '  def divide(by):',
    '      return n // by',
    '  try:',
    '      divide(0)',
    '  except ZeroDivisionError:',
    '      second = 0',
    '  return divide(second)',
    `  ${FENCE}`,
    FENCE,
    'share(6)',
    FENCE,
  );
  const { stop } = await debugToStop(program, {});
  expect(stop.body.reason).toBe('exception');
  expect(stop.stack).toEqual(['divide:4', '<python>:9', 'share:2', '<python>:12', '<program>:11']);
  expect(await stop.locals()).toEqual({ by: '0' });
  expect(await stop.scope('Locals', 1)).toMatchObject({ second: '0', n: '6' });
  expect((await stop.finish()).exitCode).toBe(1);
});

const BUSY = ['import os', 'print("busy")', 'while not os.path.exists("go"):', '    turn = 1', 'print("done")'];

test.each([
  ['the main lane', lines(FENCE, ...BUSY, FENCE), 1, 5],
  [
    'another lane',
    lines('> loop [i]: `[1]`:', '  [j] = <i>', '> map:', ...[FENCE, ...BUSY, FENCE].map((line) => `  ${line}`)),
    2,
    8,
  ],
])('a pause and a new breakpoint reach a busy loop on %s', async (_, program, threadId, body) => {
  const session = await debug(program);
  await session.printed('busy');
  await session.setBreakpoints([body]);
  const hit = await session.stopped();
  expect(hit.stack[0]).toBe(`<python>:${body}`);
  await session.setBreakpoints([]);
  await hit.resume();

  await session.request('pause', { threadId });
  const paused = await session.stopped();
  expect(paused.body).toMatchObject({ reason: 'pause', threadId });
  expect([body - 1, body]).toContain(paused.line);
  session.project.write({ go: '' });
  expect((await paused.finish()).stdout).toBe('busy\ndone\n');
});

test('a breakpoint stops a thread that the program started, and Python with none is not traced', async () => {
  const program = lines(
    FENCE,
    'import sys, threading',
    'def work(n):',
    '    print(n)',
    FENCE,
    FENCE,
    'thread = threading.Thread(target=work, args=(7,))',
    'thread.start(); thread.join()',
    FENCE,
    '> show: <`str(sys.gettrace())`>',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [4] });
  expect(stop.stack[0]).toBe('work:4');
  expect(await stop.locals()).toEqual({ n: '7' });
  await session.setBreakpoints([8]);
  expect((await stop.finish()).stdout).toBe('7\nNone\n');
});

test('a breakpoint in a prelude function leaves other Python untraced, yet is hit however the function is reached', async () => {
  const program = lines(
    FENCE,
    'import sys',
    'def leaf(how):',
    '    return how',
    'def through(how):',
    '    return leaf(how)',
    'kept = []',
    FENCE,
    '> show: <`str(sys.gettrace())`>',
    '`through("a caller")`',
    '`globals()["le" + "af"]("reflection")`',
    '> show: <`str(sys.gettrace())`>',
    '`kept.append(through)`',
    '`kept[0]("a callback")`',
  );
  const session = await debug(program, { breakpoints: [4] });
  const seen = [];
  for (let stop; (stop = await session.stoppedOrEnded()); await stop.resume()) seen.push(await stop.watch('how'));
  expect(seen).toEqual(["'a caller'", "'reflection'", "'a callback'"]);
  expect(session.output()).toBe('None\nNone\n');
});
