import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namesOf, positionsOf, stopWithData, textsOf } from './support';

const PANDAS = ['import numpy as np, pandas as pd', 'from decimal import Decimal'];
const KEY = 'zq8Lr2Vt9Kx4Mb7Np1Wd';

test('frames, arrays and records are read by page, with their columns and types', async () => {
  const { session, stop, table } = await stopWithData(
    {
      big: 'pd.DataFrame({"id": range(1_000_000), "half": np.arange(1_000_000) / 2})',
      kinds: 'kinds()',
      grouped: 'pd.DataFrame({"a": ["x", "x"], "b": [1, 2], "n": [5, 6]}).set_index(["a", "b"])',
      polar: 'pl.DataFrame({"f": pl.Series([0.1, None], dtype=pl.Float32), "l": [[1], [2, 3]]})',
      lazy: 'polar.lazy()',
      cube: 'np.arange(8).reshape(2, 2, 2)',
      pegs: 'np.array([(1, "a")], dtype=[("n", "i4"), ("s", "U3")])',
      gaps: 'np.ma.array([1, 2], mask=[0, 1])',
      wide: 'np.zeros((2, 1536))',
      rows: '[{"a": 1}, {"b": {"c": ["x"]}}, Peg(2), np.float32(0.1)]',
      by_name: '{"Ann": {"age": 3}}',
    },
    [
      ...PANDAS,
      'import polars as pl',
      'from collections import namedtuple',
      'Peg = namedtuple("Peg", "a")',
      'def kinds():',
      '    times = pd.to_datetime(["2024-01-02 03:04:05", None])',
      '    return pd.DataFrame({',
      '        "s": ["x", None], "c": pd.Categorical(["u", None]), "n": pd.array([1, None]), "t": times,',
      '        "z": times.tz_localize("Europe/Oslo"), "p": times.to_period("M"), "d": pd.to_timedelta([1, None], "s"),',
      '        "sp": pd.arrays.SparseArray([0, 7]), "o": [Decimal("1.50"), None],',
      '        "i": pd.arrays.IntervalArray.from_breaks([0, 1, 2]), "ns": pd.to_datetime([1, 2]),',
      '    })',
    ],
  );
  const last = await table('big', { start: 999_998 });
  expect(last).toMatchObject({ totalRows: 1_000_000, matchedRows: 1_000_000, totalColumns: 2 });
  expect(last.columns.map(({ type }) => type)).toEqual(['int64', 'float64']);
  expect(textsOf(last)).toEqual([
    ['999998', '499999.0'],
    ['999999', '499999.5'],
  ]);
  expect((await table('big')).rows).toHaveLength(100);

  const kinds = await table('kinds');
  const moment = '2024-01-02 03:04:05';
  expect(textsOf(kinds).map((row) => row.slice(0, -1))).toEqual([
    ['x', 'u', '1', moment, `${moment}+01:00`, '2024-01', '0:00:01', '0', '1.50', '(0, 1]'],
    ['nan', 'nan', '<NA>', 'NaT', 'NaT', 'NaT', 'NaT', '7', 'None', '(1, 2]'],
  ]);
  expect(kinds.rows[1].cells.filter(({ kind }) => kind === 'missing')).toHaveLength(8);
  expect(positionsOf(await table('kinds', { sort: { column: 'ns', descending: true } }))).toEqual([1, 0]);
  expect(positionsOf(await table('kinds', { filter: 'n is None and s is None and t is None' }))).toEqual([1]);
  expect(positionsOf(await table('kinds', { filter: 't.year == 2024' }))).toEqual([0]);

  expect((await table('grouped')).columns.map(({ name, isIndex }) => [name, isIndex])).toEqual([
    ['a', true],
    ['b', true],
    ['n', undefined],
  ]);
  expect(textsOf(await table('polar'))).toEqual([
    ['0.1', '[1]'],
    ['None', '[2, 3]'],
  ]);
  expect(textsOf(await table('cube'))[1]).toEqual(['[4, 5]', '[6, 7]']);
  expect(namesOf(await table('pegs'))).toEqual(['n', 's']);
  expect(textsOf(await table('gaps'))).toEqual([['1'], ['masked']]);
  expect(namesOf(await table('wide', { columnStart: 1534 }))).toEqual(['1534', '1535']);
  expect(textsOf(await table('rows'))).toEqual([
    ['1', '', ''],
    ['', "{'c': ['x']}", ''],
    ['2', '', ''],
    ['', '', '0.1'],
  ]);
  const { variablesReference } = await stop.evaluate('by_name');
  expect(textsOf(await session.request('kediTable', { variablesReference }))).toEqual([['Ann', '3']]);

  await expect(table('lazy')).rejects.toThrow('A LazyFrame has no rows until its query runs');
  await expect(table('3')).rejects.toThrow("this value's type is int");
  await expect(table('big', { sort: { column: 'halv' } })).rejects.toThrow('Did you mean "half"?');
  await expect(table('rows', { filter: 'a >' })).rejects.toThrow('The filter is not an expression');
  await expect(table('rows', { filter: 'nothing' })).rejects.toThrow("no variable 'nothing'");
  await expect(table('rows', { filter: '9 ** 9 ** 9' })).rejects.toThrow('steps');
  await expect(table('rows', { filter: 'rows.pop()' })).rejects.toThrow('would change');
  await expect(table('wide', { csv: true, count: 1 })).resolves.toMatchObject({ rows: [] });
  expect((await stop.finish()).exitCode).toBe(0);
});

test('a filter and a sort agree with the same done here, and see a value that was set', async () => {
  const cell = fc.option(fc.integer({ min: -9, max: 9 }));
  const [numbers] = fc.sample(fc.array(cell, { minLength: 60, maxLength: 60 }), { seed: 3, numRuns: 1 });
  const literal = `[${numbers.map((each) => each ?? 'None').join(', ')}]`;
  const { session, stop, table } = await stopWithData(
    { rows: `[{"n": n, "unit price": 1} for n in ${literal}]`, sheet: 'pd.DataFrame(rows)', least: '0' },
    PANDAS,
  );
  const all = [...numbers.keys()];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('rows', 'sheet'), cell, fc.boolean(), async (name, above, descending) => {
      const filter = above === null ? undefined : `n * row["unit price"] > ${above}`;
      const kept = all.filter((at) => above === null || (numbers[at] ?? -Infinity) > above);
      const rank = (at: number) => (numbers[at] === null ? 100 : numbers[at] * (descending ? -1 : 1));
      const body = await table(name, { filter, sort: { column: 0, descending } });
      expect(positionsOf(body)).toEqual(kept.sort((one, other) => rank(one) - rank(other)));
    }),
    { seed: 1, numRuns: 20 },
  );
  const before = await table('rows', { filter: 'n > least' });
  expect(before.note).toMatch(/^The filter left out \d+ rows on which it fails \(TypeError/);
  const [{ variablesReference }] = await stop.scopes();
  await session.request('setVariable', { variablesReference, name: 'least', value: '9' });
  expect(await session.request('kediTable', { expression: 'rows', filter: 'n > least' })).toMatchObject({
    matchedRows: 0,
    totalRows: 60,
  });
});

test('hidden cells stay hidden, and neither a sort nor a filter tells anything of them', async () => {
  const { table } = await stopWithData(
    {
      users: `pd.DataFrame({"password": ["mango", "zebra", "apple"], "note": ["zz", "a " + KEY, "b"], KEY: [1, 2, 3]})`,
      settings: 'pd.Series({"api_key": "alpha", "mode": "fast", "city": "Oslo"})',
      nested: '[{"login": {"password": "mango"}}]',
      pairs: '[("x-token", "a8Kq2Zr7Lm4Xv9Tb"), ("accept", "text")]',
      owned: '[Plain(), Secret()]',
      typed: '[type("Password", (str,), {})(word) for word in ("zebra", "mango")]',
      credentials: '[{"user": "mango"}]',
    },
    [
      ...PANDAS,
      'import os',
      'KEY = os.environ["SHOP_API_KEY"]',
      'class Plain:',
      '    def __init__(self): self.n = 1',
      'class Secret:',
      '    def __init__(self): self._value = "mango"',
    ],
    { SHOP_API_KEY: KEY },
  );
  const users = await table('users');
  expect(namesOf(users)).toEqual(['password', 'note', '<redacted>']);
  expect(textsOf(users)[1]).toEqual(['<redacted>', 'a <redacted>', '2']);
  expect(users.rows[0].cells[0].kind).toBe('hidden');
  for (const descending of [false, true]) {
    expect(positionsOf(await table('users', { sort: { column: 'password', descending } }))).toEqual([0, 1, 2]);
    expect(positionsOf(await table('users', { sort: { column: 'note', descending } })).at(-1)).toBe(1);
    expect(positionsOf(await table('settings', { sort: { column: 'value', descending } })).at(-1)).toBe(0);
  }
  for (const filter of ['password < "n"', 'password[0] == "m"', 'len(password)', 'password']) {
    expect(await table('users', { filter }), filter).toMatchObject({
      matchedRows: 0,
      note: expect.stringContaining('3 rows in which'),
    });
  }
  expect(positionsOf(await table('users', { filter: '"z" in note' }))).toEqual([0]);
  expect(positionsOf(await table('settings', { filter: '"a" in value' }))).toEqual([1]);
  expect(textsOf(await table('pairs')).flat()).toEqual(['x-token', '<redacted>', 'accept', 'text']);
  expect(positionsOf(await table('pairs', { filter: 'row[1][0] == "a"' }))).toEqual([]);
  expect(textsOf(await table('nested'))).toEqual([["{'password': <redacted>}"]]);
  await expect(table('nested', { filter: 'login["password"] < "n"' })).rejects.toThrow('reads a secret');
  await expect(table('users', { filter: 'note < KEY' })).rejects.toThrow('reads a secret');
  await expect(table('users', { filter: 'row["pass" + "word"] < "n"' })).rejects.toThrow('reads a secret');
  expect(textsOf(await table('owned'))).toEqual([
    ['1', ''],
    ['', expect.not.stringContaining('mango')],
  ]);
  const typed = await table('typed', { sort: { column: 0 } });
  expect([positionsOf(typed), textsOf(typed).flat()]).toEqual([
    [0, 1],
    ['<redacted>', '<redacted>'],
  ]);
  await expect(table('credentials')).rejects.toThrow('reads a secret');
  await expect(table('users["password"]')).rejects.toThrow('reads a secret');
  expect((await table('users', { csv: true })).csv).not.toMatch(/mango|zq8L/);
});

test('in CSV a cell stays text, whole, and a number stays a number', async () => {
  const texts = ['=1+1', '+a', '-a', '@a', '\t=a', 'a;=b', 'a,"b"\nc', 'x'.repeat(3000)];
  const { table } = await stopWithData(
    { rows: `[{"=name": text, "n": -1.5, "gap": None} for text in ${JSON.stringify(texts)}]` },
    ['pass'],
  );
  const fields = ["'=1+1", "'+a", "'-a", "'@a", "'\t=a", 'a;=b', 'a,""b""\nc', texts[7]];
  const header = `"'=name","n","gap"\r\n`;
  expect((await table('rows', { csv: true })).csv).toBe(header + fields.map((text) => `"${text}",-1.5,\r\n`).join(''));
  const some = await table('rows', { csv: true, filter: '";" in row["=name"]' });
  expect(some.csv).toBe(`${header}"a;=b",-1.5,\r\n`);
  await expect(table('[[0] * 1500] * 1500', { csv: true })).rejects.toThrow(/limited to|steps/);
});
