import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debugToStop, FENCE, lines, stopWithValues } from '../support';

test('a watch, hover or console entry may be a path, and its result expands', async () => {
  const program = lines(
    '~Report(city)',
    '[report: Report] = `Report("Oslo")`',
    '[rows: Any] = `[0, 1, {"id": 9, "two words": [5]}]`',
    '= end',
  );
  const { stop } = await debugToStop(program, { breakpoints: [4] });
  for (const context of ['watch', 'hover', 'repl']) {
    expect(await stop.evaluate('report.city', { context })).toMatchObject({ result: "'Oslo'", type: 'str' });
    expect(await stop.evaluate('rows[2]["id"]', { context })).toMatchObject({ result: '9', variablesReference: 0 });
  }
  expect(await stop.watch('rows[2]["two words"][0]')).toBe('5');
  expect(await stop.expand('rows[2]')).toEqual({ id: '9', 'two words': 'list (1 item) [5]' });

  for (const [path, part] of [
    ['nobody', 'nobody'],
    ['report.town', 'town'],
    ['rows[3]', '3'],
    ['rows[2]["name"]', 'name'],
  ]) {
    await expect(stop.watch(path)).rejects.toThrow(part);
  }
});

test('a name is looked up in the selected frame: locals, closures, globals, then Python', async () => {
  const program = lines(
    FENCE,
    'a = b = c = d = "python"',
    FENCE,
    ...['a', 'b', 'c'].map((name) => `[${name}] = global`),
    '@outer(a, b):',
    '  @inner(a):',
    '    = <a>',
    '  = <inner(local)>',
    '= <outer(closure, closure)>',
  );
  const { stop } = await debugToStop(program, { breakpoints: [9] });
  const found = await Promise.all(['a', 'b', 'c', 'd'].map((name) => stop.watch(name)));
  expect(found).toEqual(["'local'", "'closure'", "'global'", "'python'"]);
  expect([await stop.watch('a', 1), await stop.watch('a', 2)]).toEqual(["'closure'", "'global'"]);
});

test('any expression can be watched, in the frame that is selected, and the prelude is in all of them', async () => {
  const main = lines(
    FENCE,
    'RATE = 2',
    FENCE,
    '> import: lib',
    '@outer(rows: Any):',
    '  = `inner(7)`',
    '= `outer([3, 1, 2])`',
  );
  const lib = lines(FENCE, 'RATE = 10', FENCE, '@inner(n: int):', '  = <n>', '> export:', '  inner');
  const { session, stop } = await debugToStop(
    { 'main.kedi': main, 'lib.kedi': lib },
    { breakpoints: { 'main.kedi': [6], 'lib.kedi': [5] } },
  );
  expect([await stop.watch('RATE', 1), await stop.watch('rows[-1] * RATE')]).toEqual(['2', '4']);
  const { targets } = await session.request('completions', {
    text: 'len(rows) + RA',
    column: 15,
    frameId: stop.frames[1].id,
  });
  expect(targets).toMatchObject([{ label: 'RATE', length: 2 }]);

  const inner = await stop.continue();
  expect([await inner.watch('n * RATE'), await inner.watch('RATE', 1)]).toEqual(['70', '2']);
  await expect(inner.watch('len(rows)')).rejects.toThrow("no variable 'rows'");
  const doubled = await inner.evaluate('(n * RATE for n in sorted(rows) * 200)', { frame: 1 });
  const [last] = (await session.request('variables', { ...doubled, start: 599, count: 1 })).variables;
  expect([last.value, await inner.watch(last.evaluateName!, 1)]).toEqual(['6', '6']);
});

test('a field may be named like a keyword, and a long result is copied whole', async () => {
  const { stop } = await stopWithValues({ mail: '{"from": "ann", "in": "box"}' });
  expect([await stop.watch('mail.from'), await stop.watch('mail.in + mail.from')]).toEqual(["'ann'", "'boxann'"]);
  expect((await stop.evaluate('mail.from * 2000', { context: 'clipboard' })).result).toBe('ann'.repeat(2000));
});

test('what would run or change something is refused, and the stop survives any text', async () => {
  const longest = 'n'.repeat(256);
  const { session, stop } = await stopWithValues({ rows: '[1, 2]', i: '0', [longest]: '1' });
  for (const expression of ['print("ran")', 'rows.clear()', '9 ** 9 ** 9'])
    await expect(stop.evaluate(expression, { context: 'repl' }), expression).rejects.toThrow('with "!"');
  for (const expression of ['i = 5', 'rows.', '', '1+'.repeat(600) + '1', '$call9.prompt[:3]'])
    await expect(stop.watch(expression), expression).rejects.toThrow(/cannot be evaluated|not available/);

  const pieces = fc.constantFrom('rows', 'i', '.', '[', ']', '"', "'", '0', '\\', '(', ' ', '__proto__', 'é', '\n');
  for (const parts of fc.sample(fc.array(pieces), { seed: 1, numRuns: 200 })) {
    const response = await session.send('evaluate', { expression: parts.join(''), frameId: stop.frames[0].id });
    expect(response.message ?? '').not.toMatch(/undefined|internal/i);
  }

  expect([await stop.watch(longest), await stop.watch('len(rows) + i')]).toEqual(['1', '2']);
  const after = await stop.finish();
  expect(after.stdout).toBe('end\n');
});

test('keys that display alike are told apart by a watch, and both are listed', async () => {
  const { session, stop } = await stopWithValues({ d: '{7: "a", "7": "b", 8: "c"}' });
  expect([await stop.watch('d[7]'), await stop.watch('d["7"]')]).toEqual(["'a'", "'b'"]);
  expect(await stop.watch('d[8]')).toBe("'c'");
  expect((await session.children(await stop.evaluate('d'))).map(({ value }) => value)).toEqual(["'a'", "'b'", "'c'"]);
});
