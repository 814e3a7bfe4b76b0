import { expect, test } from 'vitest';
import { debugToStop, lines, stopWithValues, valuesOf } from '../support';

test('values read as in Python, each with its type', async () => {
  const cases = [
    ['None', 'None', 'NoneType'],
    ['True', 'True', 'bool'],
    ['1', '1', 'int'],
    ['1.0', '1.0', 'float'],
    ['1.25', '1.25', 'float'],
    ['-0.0', '-0.0', 'float'],
    ['1e22', '1e+22', 'float'],
    ['1e-7', '1e-07', 'float'],
    ['float("nan")', 'nan', 'float'],
    ['float("-inf")', '-inf', 'float'],
    ['2**70', '1180591620717411303424', 'int'],
    ['"naïve 🌊"', "'naïve 🌊'", 'str'],
    ['""', "''", 'str'],
    ['[1, 2, 3]', 'list (3 items) [1, 2, 3]', 'list'],
    ['(1, 2)', 'tuple (2 items) (1, 2)', 'tuple'],
    ['{"a": 1, "b": 2}', "dict (2 items) {'a': 1, 'b': 2}", 'dict'],
    ['[]', 'list (0 items)', 'list'],
  ];
  const { stop } = await stopWithValues(Object.fromEntries(cases.map(([python], index) => [`v${index}`, python])));
  expect((await stop.variables()).map(({ value, type }) => [value, type])).toEqual(cases.map((row) => row.slice(1)));
});

test('children are named by index or key, and can be paged', async () => {
  const { session, stop } = await stopWithValues({ letters: 'list("abcde")', ages: '{"Ada": 36, 7: None}' });
  expect(await stop.expand('ages')).toEqual({ Ada: '36', 7: 'None' });
  const { variablesReference, indexedVariables } = await stop.evaluate('letters');
  expect(indexedVariables).toBe(5);
  const page = async (start: number, count?: number) =>
    valuesOf((await session.request('variables', { variablesReference, start, count })).variables);
  expect(await page(1, 2)).toEqual({ 1: "'b'", 2: "'c'" });
  expect(await page(3)).toEqual({ 3: "'d'", 4: "'e'" });
  expect(await page(9, 2)).toEqual({});
});

test('a record expands to its fields', async () => {
  const program = lines('~Peg(label, depths: list[int])', '[peg: Peg] = `Peg("oak", [2, 4])`', '= end');
  const { stop } = await debugToStop(program, { breakpoints: [3] });
  expect(await stop.variables()).toMatchObject([{ name: 'peg', type: 'Peg' }]);
  expect(await stop.expand('peg')).toEqual({ label: "'oak'", depths: 'list (2 items) [2, 4]' });
  expect(await stop.watch('peg.depths[1]')).toBe('4');
});

test('an object that stores nothing is opaque, and looking at any runs none of its code', async () => {
  const prelude = [
    'def ran(*_):',
    '    print("user code ran")',
    '    raise RuntimeError',
    'HOOKS = dict.fromkeys("__repr__ __str__ __iter__ __len__ __getitem__ __getattr__ __bool__ items keys model_dump".split(), ran)',
    'Meta = type("Meta", (type,), {"__getattribute__": ran, "__repr__": ran, "__eq__": ran, "__hash__": ran})',
    'Plain = type("Plain", (), {**HOOKS, "size": property(ran), "__class__": property(ran)})',
    'Table = type("Table", (dict,), HOOKS)',
    'Chain = type("Chain", (list,), HOOKS)',
    'Word = type("Word", (str,), HOOKS)',
    'Shy = Meta("Shy", (), {})',
  ];
  const values = { plain: 'Plain()', table: 'Table(a=1)', chain: 'Chain([1])', word: 'Word("w")', shy: 'Shy()' };
  const { stop } = await stopWithValues({ ...values, keyed: '{Plain(): [Plain()]}' }, prelude);
  const variables = await stop.variables();
  expect(variables.map(({ value }) => value)).toEqual([
    '<opaque Plain ...>',
    "Table (1 item) {'a': 1}",
    'Chain (1 item) [1]',
    "'w'",
    '<opaque Shy ...>',
    'dict (1 item) {<opaque Plain ...>: [<opaque Plain ...>]}',
  ]);
  expect(await stop.expand('plain')).toEqual({ size: '<property: not evaluated>' });
  await expect(stop.watch('plain.size')).rejects.toThrow();
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'end\n', stderr: '' });
});

test('a container that holds itself shows a cycle, and one that is referenced twice shows twice', async () => {
  const { stop } = await stopWithValues({ ring: '(r := [1], r.append(r))[0]', pair: '[[7, 8]] * 2' });
  expect(await stop.expand('ring')).toEqual({ 0: '1', 1: '<cycle>' });
  expect(await stop.expand('pair[0]')).toEqual({ 0: '7', 1: '8' });
  expect(await stop.expand('pair[1]')).toEqual({ 0: '7', 1: '8' });
});

test('invalid bytes and lone surrogates are escaped', async () => {
  const { stop } = await stopWithValues({ raw: 'bytes([97, 255])', half: '"a" + chr(0xD800)', held: '[half]' });
  expect(await stop.watch('raw')).toContain('a\\xff');
  expect(await stop.watch('half')).toBe("'a\\ud800'");
  expect(await stop.watch('held[0]')).toBe("'a\\ud800'");
});

test('a front end is told in fields what it would otherwise read from a display text', async () => {
  const values = {
    short: '"list <truncated>"',
    long: '"ab " * 20000',
    rows: '[1]',
    count: '3',
    password: '"Zu41xq7Lm02"',
  };
  const { stop } = await stopWithValues(values);
  const fields = (await stop.variables()).map((row) => Object.keys(row).filter((key) => key.startsWith('kedi')));
  expect(fields).toEqual([['kediText'], ['kediText', 'kediCut'], ['kediShowsType'], [], []]);
  expect(await stop.evaluate('short')).toMatchObject({ kediText: 'list <truncated>' });
  expect(await stop.evaluate('long', { context: 'clipboard' })).toMatchObject({ kediText: 'ab '.repeat(20000) });
});
