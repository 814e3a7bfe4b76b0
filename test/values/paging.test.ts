import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { debugToStop, FENCE, lines, stopWithValues, suspend, valuesOf } from '../support';

test('what lies past the snapshot is paged, watched and completed, masked like the rest', async () => {
  const { session, stop } = await stopWithValues(
    {
      rows: '[{"id": 0}] * 765_432 + [{"id": 765_432, "password": "p", "note": "is sk-far-away"}] + [None] * 234_567',
      table: '{f"k{n}": n for n in range(5000)} | {7: "a", "7": "b", "api_key": ["hidden"]}',
      deep: 'functools.reduce(lambda inner, _: [inner], range(20), ["core"])',
    },
    [
      'import functools, os',
      'os.environ["FAR_KEY"] = "sk-far-away"',
      'globals().update({f"n{n}": n for n in range(2000)})',
    ],
  );
  const rows = await stop.evaluate('rows');
  const page = async (start: number, count: number, { variablesReference } = rows) =>
    (await session.request('variables', { variablesReference, start, count })).variables;
  expect(rows.indexedVariables).toBe(1_000_000);
  expect(valuesOf(await page(999_998, 100))).toEqual({ 999998: 'None', 999999: 'None' });
  expect(await page(1_000_000, 5)).toEqual([]);
  expect(await stop.watch('rows[765432]["id"]')).toBe('765432');
  const [far] = await page(765_432, 1);
  expect(far.evaluateName).toBe('rows[765432]');
  expect(valuesOf(await session.children(far))).toEqual({
    id: '765432',
    password: '<redacted>',
    note: "'is <redacted>'",
  });

  const first = await session.children(rows);
  expect(first.map(({ name }) => name).slice(99)).toEqual(['99', '<snapshot>']);
  expect((await session.children(first[100]))[0]).toMatchObject({ name: '100', evaluateName: 'rows[100]' });
  expect((await page(0, 1_000_000)).map(({ name }) => name).slice(999)).toEqual(['999', '<snapshot>']);

  expect(await stop.watch('table["k4999"]')).toBe('4999');
  expect(await page(4999, 1, await stop.evaluate('table'))).toMatchObject([{ evaluateName: 'table["k4999"]' }]);
  expect(await stop.watch('table.api_key')).toBe('<redacted>');
  expect(await stop.watch(`deep${'[0]'.repeat(21)}`)).toBe("'core'");
  expect(await stop.watch('n1999')).toBe('1999');
  expect(await stop.watch('table[7]')).toBe("'a'");
  expect(await stop.watch('table.api_key[0]')).toBe('<redacted>');
  for (const path of ['rows[1000000]', 'table.absent'])
    await expect(stop.watch(path)).rejects.toThrow(/KeyError|IndexError|AttributeError/);

  const complete = async (text: string) =>
    (await session.request('completions', { text, column: text.length + 1, frameId: stop.frames[0].id })).targets;
  expect(await complete('ta')).toEqual([{ label: 'table', type: 'variable', start: 1, length: 2 }]);
  expect(await complete('rows[765432].no')).toEqual([{ label: 'note', type: 'field', start: 14, length: 2 }]);
  expect(await complete("table['k999")).toMatchObject([{ label: '"k999"]', start: 7, length: 5 }]);
  for (const text of ['absent.', '"ta', 'table.api_key[']) expect(await complete(text)).toEqual([]);

  await stop.finish();
  const [last] = (await session.request('stackTrace', { threadId: 1 })).stackFrames;
  const watchLast = (expression: string) => session.request('evaluate', { expression, frameId: last.id });
  expect((await session.children(await watchLast('rows'))).at(-1)?.value).toContain('not captured');
  await expect(watchLast('rows[765432]')).rejects.toThrow('not captured');
});

test('a crowded scope is read on, a value is frozen once read, and the past says what it lacks', async () => {
  const program = lines(
    FENCE,
    'import threading, os, time',
    'def change(items):',
    '    while not os.path.exists("go"): time.sleep(0.005)',
    '    items[500] = items[600] = "changed"',
    '    print("done")',
    FENCE,
    ...Array.from({ length: 300 }, (_, n) => `[v${n}] = text ${n}`),
    '[early: Any] = `list(range(1000))`',
    '[items: Any] = `list(range(1000))`',
    '`threading.Thread(target=change, args=(items,)).start()`',
    '> show: end',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [311] });
  const more = (await stop.variables()).at(-1)!;
  expect(valuesOf(await session.children(more))).toMatchObject({
    v256: "'text 256'",
    items: 'list (1000 items) [0, 1, 2, 3, 4, 5, 6, 7, …]',
  });
  expect(await stop.watch('items[500]')).toBe('500');
  session.project.write({ go: '' });
  await session.printed('done');
  expect([await stop.watch('items[500]'), await stop.watch('items[600]')]).toEqual(['500', "'changed'"]);

  const past = await stop.back();
  expect(await past.watch('early[5]')).toBe('5');
  await expect(past.watch('early[500]')).rejects.toThrow('not captured');
  expect((await past.expand('early'))['<snapshot>']).toContain('not captured');
});

test.skipIf(isWindows)('a read that waits for Python can be cancelled', async () => {
  const { session, stop } = await stopWithValues({ pid: 'os.getpid()', many: 'list(range(999))' }, ['import os']);
  const pid = Number(await stop.watch('pid'));
  await suspend(pid);
  try {
    const pending = expect(stop.watch('many[900]')).rejects.toThrow(/^cancelled$/);
    // It is one of the session's first requests, and cancelling those that are answered does nothing.
    for (let requestId = 1; requestId < 20; requestId++) await session.request('cancel', { requestId });
    await pending;
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  expect(await stop.watch('many[900]')).toBe('900');
});
