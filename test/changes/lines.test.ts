import { expect, test } from 'vitest';
import { debugToStop, debugWithModel, FENCE, lines, type Session, type Stop } from '../support';

const SECRET = 'sk-loopback-77aa41c09be35d12';

const runnerAt =
  (stop: Stop, frame = 0) =>
  async (line: string): Promise<string> =>
    (await stop.evaluate(`!${line}`, { context: 'repl', frame })).result;

/** Cancels a line once it has printed `mark`, and gives its refusal. */
async function cancelled(session: Session, stop: Stop, line: string, mark: string): Promise<string> {
  const refusal = runnerAt(stop)(line).catch((error: Error) => error.message);
  await session.printed(mark);
  const { progressId } = session.events('progressStart').findLast(({ cancellable }) => cancellable)!;
  await session.request('cancel', { progressId });
  return refusal;
}

test('a line runs as Python in its frame, checks what it assigns, and stops nowhere', async () => {
  const program = lines(
    FENCE,
    'import sqlite3',
    'from typing import Annotated',
    'from pydantic import AfterValidator',
    'db = sqlite3.connect(":memory:")',
    'LIMIT, Even = 1, Annotated[int, AfterValidator(lambda n: n // 2 * 2)]',
    'def half(n):',
    '    return 1 / n',
    FENCE,
    '@double(n: int) -> int:',
    '  = `n * 2`',
    '[rows: list[int]] = `[1]`',
    '[even: Even] = `2`',
    '[total: int] = `double(1)`',
    '> show: `repr([rows, even, total, LIMIT])`',
    '> show: end',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [8, 11] });
  const [run, outer] = [runnerAt(stop), runnerAt(stop, 1)];
  expect(await run('double(n + 20)')).toBe('42');
  expect(await run('db.execute("select 7").fetchone()[0]')).toBe('7');
  await expect(run('half(0)')).rejects.toThrow('ZeroDivisionError: division by zero');
  await expect(outer('n')).rejects.toThrow("NameError: name 'n' is not defined");
  await expect(run('n = ')).rejects.toThrow('SyntaxError');
  await expect(run('exit(3)')).rejects.toThrow('SystemExit');
  await expect(run('del n')).rejects.toThrow('n cannot be deleted');
  await expect(run('even = 8; n = "x"')).rejects.toThrow('n must be int, but got str');
  expect(await stop.watch('even')).toBe('2');

  expect(await run('import math; print("hello")')).toBe('');
  expect(session.output()).toBe('hello\n');
  await run('n = math.factorial(3); even = 7; LIMIT += 1');
  await run('for each in (2, 3):\n  rows.append(each)');
  expect([await stop.watch('rows[2]'), await stop.watch('each')]).toEqual(['3', '3']);
  expect(session.output('console')).toContain('Set n in the debugger: 6\n');
  for (const context of ['watch', 'hover', 'clipboard'])
    await expect(stop.evaluate('!rows.clear()', { context })).rejects.toThrow();

  const past = await (await (await stop.next()).next()).back();
  expect(await past.watch('rows[2]')).toBe('3');
  await expect(runnerAt(past)('rows.clear()')).rejects.toThrow('read-only');
  expect((await past.finish()).stdout).toBe('hello\n[[1, 2, 3], 6, 12, 2]\nend\n');
  expect(session.events('stopped')).toHaveLength(4);
});

test('in Python frames a line reads and sets locals, and can be cancelled wherever it waits', async () => {
  const program = lines(
    '@spin() -> int:',
    '  > loop [n]: `range(10 ** 12)`:',
    '    `n`',
    '  = `1`',
    '[total: int] = `1`',
    FENCE,
    'import time',
    'def add(a):',
    '    b = a + 1',
    '    return a + b',
    'own = 10',
    'total += add(1) + own',
    'print(total)',
    FENCE,
  );
  const { session, stop } = await debugToStop(program, {
    breakpoints: [10],
    initialize: { supportsProgressReporting: true },
  });
  const run = runnerAt(stop);
  await run('b = sum(a * n for n in range(own))');
  await run('own = 1000');
  await expect(run('total = None')).rejects.toThrow('total must be int');
  expect(await stop.locals()).toMatchObject({ a: '1', b: '45' });

  const endless = ['while True: pass', 'time.sleep(600)', 'spin()'];
  for (const [at, rest] of endless.entries())
    expect(await cancelled(session, stop, `print("at ${at}")\n${rest}`, `at ${at}\n`)).toContain('cancelled');
  expect(await run('a + b')).toBe('46');
  expect((await stop.finish()).stdout).toBe('at 0\nat 1\nat 2\n1047\n');
});

test("a line's model calls are listed, stop nowhere, can be cancelled, and their failure is not the program's", async () => {
  const { session, model } = await debugWithModel(
    ['@name(thing: str) -> str:', '  [word] << Name a <thing>.', '  = <word>', '> show: first', '> show: <name(tree)>'],
    [
      { expect: ['fish'], text: 'trout' },
      { expect: ['bird'], status: 400 },
      { expect: ['cloud'], text: 'never', hold: true },
      { expect: ['tree'], text: 'oak' },
    ],
    { breakpoints: [4], filters: ['exceptions', 'model_input'], initialize: { supportsProgressReporting: true } },
  );
  const stop = await session.stopped();
  const run = runnerAt(stop);
  expect(await run('name("fish")')).toContain('trout');
  expect(Object.keys(await stop.scope('Model calls'))).toEqual(['call 1']);
  await expect(run('name("bird")')).rejects.toThrow('400');
  const earlier = session.events('progressStart');
  const waiting = run('name("cloud")').catch((error: Error) => error.message);
  const { requestId } = await session.event('progressStart', (each) => !!each.cancellable && !earlier.includes(each));
  await model.request(2);
  await session.request('cancel', { requestId });
  expect(await waiting).toContain('cancelled');

  const own = await stop.continue();
  expect(own.body.description).toBe('model_input');
  expect(await runnerAt(own)('thing.upper()')).toContain('TREE');
  expect(await own.finish()).toMatchObject({ stdout: 'first\noak\n', exitCode: 0 });
});

test('what a line gives is masked, and "execute": false forbids lines', async () => {
  const program = lines(
    '[password] = `"hunter" + "2"`',
    '[header] = `"Bearer " + __import__("os").environ["SOME_API_KEY"]`',
    '[line] = <header>',
    '> show: end',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [4], env: { SOME_API_KEY: SECRET } });
  const run = runnerAt(stop);
  for (const line of ['password', 'password[::-1]', 'line[7:19]', 'import os; os.environ["SOME_" + "API_KEY"]'])
    expect(await run(line)).toContain('<redacted>');
  await expect(run('int(password)')).rejects.toThrow('ValueError: <redacted>');
  await run('print(line)');
  expect(JSON.stringify(session.log)).not.toMatch(/hunter2|2retnuh|sk-loopback/);

  const forbidden = await debugToStop(lines('[a] = b', '> show: <a>'), { breakpoints: [2], execute: false });
  await expect(runnerAt(forbidden.stop)('print(1)')).rejects.toThrow('"execute" is false');
});
