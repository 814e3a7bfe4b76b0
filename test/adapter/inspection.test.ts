import { expect, test } from 'vitest';
import { debugToStop, lines, TRIPLE } from '../support';

test('frames and variables come in pages, by kind', async () => {
  const program = lines('[items: list] = `list("abcde")`') + TRIPLE;
  const { session, stop } = await debugToStop(program, { breakpoints: [3] });
  expect(await session.request('stackTrace', { threadId: 1, startFrame: 1, levels: 1 })).toMatchObject({
    stackFrames: [{ id: stop.frames[1].id, name: '<program>' }],
    totalFrames: 2,
  });
  const { variablesReference, ...items } = await session.request('evaluate', { expression: 'items' });
  expect(items).toMatchObject({ indexedVariables: 5, namedVariables: 0 });
  const values = async (page: object) =>
    (await session.request('variables', { variablesReference, ...page })).variables.map(({ value }) => value).join('');
  expect(await values({ start: 1, count: 2, filter: 'indexed' })).toBe("'b''c'");
  expect(await values({ start: 3, count: 0 })).toBe("'d''e'");
  expect(await values({ filter: 'named' })).toBe('');
});

test('a variable has an evaluateName exactly when that name reads it back', async () => {
  const program = lines(
    '[name] = outer',
    '[data: dict] = `{"a \\"b\\"": [1, {"c": 2}], 7: "int", "7": "str", 8: "eight", None: "none"}`',
    '@inner(name: str):',
    '  = <name>',
    '> show: <inner(own)>',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [4] });
  const addresses: Record<string, string | undefined> = {};
  const pending = await stop.variables('Globals');
  for (const variable of pending) {
    addresses[variable.value] = variable.evaluateName;
    if (variable.evaluateName) expect(await stop.watch(variable.evaluateName)).toBe(variable.value);
    if (variable.variablesReference) pending.push(...(await session.children(variable)));
  }
  expect(addresses).toMatchObject({
    2: 'data["a \\"b\\""][1]["c"]',
    "'eight'": 'data[8]',
    // Hidden by the parameter, displayed alike, and no key that a path can spell.
    "'outer'": undefined,
    "'int'": undefined,
    "'str'": undefined,
    "'none'": undefined,
  });
  expect([await stop.watch('data[7]'), await stop.watch('data["7"]')]).toEqual(["'int'", "'str'"]);
  await expect(stop.watch('data["8"]')).rejects.toThrow('KeyError');
  await expect(stop.watch('absent')).rejects.toThrow('not available');
});

test('Copy Value gives a long text whole and masked', async () => {
  const program = lines('[essay: str] = `"line\\n" * 2000 + "hunter2-" + "canary"`', '> show: done');
  const { stop } = await debugToStop(program, { breakpoints: [2], env: { MY_TOKEN: 'hunter2-canary' } });
  expect((await stop.watch('essay')).length).toBeLessThan(10_000);
  expect((await stop.evaluate('essay', { context: 'clipboard' })).result).toBe(`${'line\n'.repeat(2000)}<redacted>`);
});
