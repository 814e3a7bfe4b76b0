import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debugToStop, FENCE, lines, stopWithValues } from '../support';

test('a watch, hover or console entry is a name with fields, indexes and keys, and its result expands', async () => {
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

test('anything but a path is refused and runs nothing, and the stop survives any text', async () => {
  const longest = 'n'.repeat(256);
  const { session, stop } = await stopWithValues({ rows: '[1, 2]', i: '0', [longest]: '1', [`${longest}n`]: '2' });
  const refused = ['print("ran")', 'rows.clear()', 'i = 5', 'i + 1', 'rows[0:1]', 'rows[-1]', 'rows[i]', 'rows.', ''];
  for (const expression of [...refused, `${longest}n`]) {
    await expect(stop.evaluate(expression, { context: 'repl' }), expression).rejects.toThrow();
  }

  const pieces = fc.constantFrom('rows', 'i', '.', '[', ']', '"', "'", '0', '\\', '(', ' ', '__proto__', 'é', '\n');
  for (const parts of fc.sample(fc.array(pieces), { seed: 1, numRuns: 200 })) {
    const response = await session.send('evaluate', { expression: parts.join(''), frameId: stop.frames[0].id });
    if (response.success) expect(['list (2 items) [1, 2]', '0', '1']).toContain(response.body.result);
    else expect(response.message).not.toMatch(/undefined|internal/i);
  }

  expect(await stop.watch(longest)).toBe('1');
  const after = await stop.finish();
  expect(after.stdout).toBe('end\n');
});

test('keys that display alike are ambiguous in a watch, and both are listed', async () => {
  const { session, stop } = await stopWithValues({ d: '{7: "a", "7": "b", 8: "c"}' });
  await expect(stop.watch('d[7]')).rejects.toThrow(/ambiguous/i);
  await expect(stop.watch('d["7"]')).rejects.toThrow(/ambiguous/i);
  expect(await stop.watch('d[8]')).toBe("'c'");
  expect((await session.children(await stop.evaluate('d'))).map(({ value }) => value)).toEqual(["'a'", "'b'", "'c'"]);
});
