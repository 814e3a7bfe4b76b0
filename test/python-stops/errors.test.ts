import { expect, test } from 'vitest';
import { debugApp, ownStack } from './programs';

test('an uncaught error stops with the variables as they were before its cleanup ran', async () => {
  const session = await debugApp([
    'state = "busy"',
    'def load(rows, kept):',
    '    global state',
    '    step = 1',
    '    try:',
    '        return rows[5]',
    '    finally:',
    '        rows.clear()',
    '        step, state, late = len(kept), "idle", True',
    'def main():',
    '    name = "first"',
    '    try: load([1, 2], [7, 8, 9])',
    '    except IndexError:',
    '        del name',
    '        raise',
    'main()',
  ]);
  const stop = await session.stopped();
  expect([stop.reason, stop.stack]).toEqual(['exception', ['load:6', 'main:12', '<module>:16']]);
  expect(Object.keys(await stop.locals())).toEqual(['rows', 'kept', 'step']);
  expect(await stop.watch('sum(rows) + step + kept[0]')).toBe('11');
  expect([await stop.copy('state'), await stop.watch('len(name)', 1)]).toEqual(['busy', '5']);
  expect(await stop.finish()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('IndexError') });
});

const THREAD = [
  'import threading',
  'def work(n):',
  '    return 1 // n',
  'thread = threading.Thread(target=work, args=[0], name="worker")',
  'thread.start(); thread.join()',
];

test.each([
  [['exceptions'], ['work:3']],
  [[], undefined],
])('with the filters %j, an error that ends a thread stops at %j, and Python reports it', async (filters, stack) => {
  const session = await debugApp(THREAD, { filters });
  if (stack) {
    const stop = await session.stopped();
    expect([ownStack(stop), await stop.locals()]).toEqual([stack, { n: '0' }]);
    const info = await session.request('exceptionInfo', { threadId: stop.threadId });
    expect(info.details).toMatchObject({
      typeName: 'ZeroDivisionError',
      stackTrace: expect.stringContaining('app.py:3'),
    });
    await stop.resume();
  }
  const { exitCode, stderr } = await session.finished();
  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/^Exception in thread worker[^]*ZeroDivisionError/);
  expect(stderr).not.toContain('kedi_kernel');
});

const CAUGHT = [
  'import json',
  'def parse(text):',
  '    fallback = 0',
  '    try: return json.loads(text)',
  '    except ValueError: return fallback',
  'def inner(): raise KeyError("k")',
  'def outer(): inner()',
  'def numbers(): yield 1',
  'for _ in numbers(): # stop',
  '    try: outer()',
  '    except KeyError: pass',
  'print(parse("{"))',
];

test('the filter raised stops once for each error, caught or not, in a frame that can be changed and stepped', async () => {
  const session = await debugApp(CAUGHT, { filters: ['raised'], breakpoints: {} });
  const own = await session.stopped();
  expect([own.body.text, own.stack]).toEqual(["KeyError: 'k'", ['inner:6', 'outer:7', '<module>:10']]);
  const library = await own.continue();
  expect([library.stack[0], await library.watch('exception.pos')]).toEqual(['parse:4', '1']);
  await library.evaluate('!fallback = 9', { context: 'repl' });
  const handler = await library.next();
  expect(handler.line).toBe(5);
  expect((await handler.finish()).stdout).toBe('9\n');
});

test('it can be turned on at a stop, with a condition', async () => {
  const session = await debugApp(CAUGHT);
  const first = await session.stopped();
  await session.setBreakpoints([], 'app.py');
  const filterOptions = [{ filterId: 'raised', condition: 'isinstance(exception, ValueError) and text' }];
  await session.request('setExceptionBreakpoints', { filters: [], filterOptions });
  const stop = await first.continue();
  expect(stop.stack[0]).toBe('parse:4');
  await stop.finish();
});
