import { expect, test } from 'vitest';
import { stopWithData, textsOf } from './support';

const IMPORTS = ['import numpy as np, pandas as pd, polars as pl'];

test('arrays, frames and scalars show their shape, types and values, and take indexes and names', async () => {
  const { session, stop, results } = await stopWithData(
    {
      grid: 'np.arange(6).reshape(2, 3)',
      sheet: 'pd.DataFrame({"id": [1, 2, 3], "city": ["Oslo", "Rome", "Bern"]})',
      ages: 'pd.Series([30, 40], index=[7, 0])',
      polar: 'pl.DataFrame({"id": [1, 2], "city": ["Oslo", "Rome"]})',
      lazy: 'polar.lazy()',
      score: 'np.float32(0.1)',
      point: 'np.array(5)',
      pegs: 'np.array([(1, "a")], dtype=[("n", "i4"), ("s", "U3")])',
      long: 'np.arange(1_000_000)',
      never: 'pd.NaT',
    },
    IMPORTS,
  );
  expect(await stop.locals()).toMatchObject({
    grid: 'ndarray (2 x 3, int64) [[0, 1, 2], [3, 4, 5]]',
    sheet: 'DataFrame (3 rows, 2 columns)',
    ages: 'Series (2 items, int64) {7: 30, 0: 40}',
    polar: 'DataFrame (2 rows, 2 columns)',
    lazy: 'LazyFrame (not collected)',
    score: '0.1',
    point: 'ndarray (0-d, int64) {value=5}',
    never: 'NaT',
  });
  const tabular = (await stop.variables()).filter((each) => 'kediIsTable' in each).map(({ name }) => name);
  expect(tabular).toEqual(['grid', 'sheet', 'ages', 'polar', 'pegs', 'long']);
  expect(await stop.expand('sheet')).toEqual({
    id: 'Series (3 items, int64) [1, 2, 3]',
    city: "Series (3 items, str) ['Oslo', 'Rome', 'Bern']",
  });
  const { variablesReference, indexedVariables } = await stop.evaluate('long');
  const { variables } = await session.request('variables', { variablesReference, start: 999_998, count: 5 });
  expect([indexedVariables, ...variables.map(({ value }) => value)]).toEqual([1_000_000, '999998', '999999']);

  const expected = {
    'grid[1, 2]': '5',
    'grid[-1][0] + 1': '4',
    'grid[:, 1].tolist()': 'list (2 items) [1, 4]',
    'grid[grid > 3].sum()': '9',
    '3 in grid': 'True',
    'sheet["city"][1]': "'Rome'",
    'sheet.city[1].upper()': "'ROME'",
    'sheet.iloc[-1, 1]': "'Bern'",
    'sheet.loc[0, "id"]': '1',
    'sheet.iloc[1]["city"]': "'Rome'",
    'sheet[sheet["id"] > 1]': 'DataFrame (2 rows, 2 columns)',
    'sheet[["id"]].head(1)': 'DataFrame (1 row, 1 column)',
    'len(sheet), sheet.shape[1], "id" in sheet': 'tuple (3 items) (3, 2, True)',
    'list(sheet.columns)': "list (2 items) ['id', 'city']",
    'sum(sheet["id"]) / sheet["id"].max()': '2.0',
    'ages.median(), ages.idxmax(), polar["id"].var()': 'tuple (3 items) (35.0, 0, 0.5)',
    'sheet.duplicated().any(), grid[:0].std()': 'tuple (2 items) (False, nan)',
    'polar.schema["id"]': "'i64'",
    'ages[0]': '40',
    'ages.iloc[0]': '30',
    'polar["city"][-1]': "'Rome'",
    'polar[0, 1]': "'Oslo'",
    'polar["id"].sum()': '3',
    'score > 0.05 and f"{score:.2f}"': "'0.10'",
    'pegs[0]["s"].upper()': "'A'",
    'round(long.mean())': '500000',
    'sheet["town"]': expect.stringContaining('KeyError'),
    'grid[2, 0]': expect.stringContaining('IndexError'),
    'grid.fill(0)': expect.stringContaining('would run ndarray.fill'),
    'lazy.collect()': expect.stringContaining('would run the query'),
    'long[:, None] * long': expect.stringContaining('steps'),
    '"a" * long[-1] ** 2': expect.stringContaining('steps'),
  };
  expect(await results(Object.keys(expected))).toEqual(expected);

  const past = await stop.back();
  expect(await past.watch('score > 0')).toBe('True');
  expect(await past.watch('sheet["city"][1]')).toBe("'Rome'");
});

test('looking runs no hook of a subclass, a cell, a label, a time zone or an extension type', async () => {
  const values = {
    sub_array: 'np.arange(4).view(LoudArray)',
    sub_frame: 'LoudFrame({"a": [1, 2]})',
    cells: 'pd.DataFrame({"a": [Loud(), Loud()], "n": [1, 2]})',
    labelled: 'pd.DataFrame({Loud(): [1, 2], "a": [1, 2]}, index=[Loud(), Loud()])',
    noted: 'with_attrs(pd.DataFrame({"a": [1, 2]}))',
    extended: 'pd.DataFrame({"a": Extended(np.arange(2), np.zeros(2, bool)), "n": [1, 2]}, copy=False)',
    objects: 'np.array([Loud(), Loud()])',
    zoned: '[{"a": datetime(2024, 1, 1, tzinfo=Zone())}] * 2',
    polar: 'pl.DataFrame([pl.Series("a", [1, 2]).ext.to(Unit()), pl.Series("o", [Loud(), Loud()], dtype=pl.Object)])',
    lazy: 'pl.LazyFrame({"a": [1]}).map_batches(lambda frame: calls.append("query") or frame)',
    cleared: 'calls.clear()',
  };
  const { session, stop, table, results } = await stopWithData(values, [
    ...IMPORTS,
    'from datetime import datetime, timedelta, tzinfo',
    'calls = []',
    'def loud(base, names):',
    '    def hook(name):',
    '        return lambda self, *a, **k: calls.append(name) or getattr(base, name, lambda *a, **k: None)(self, *a, **k)',
    '    return {name: hook(name) for name in names.split()}',
    'HOOKS = "__getattribute__ __repr__ __str__ __eq__ __lt__ __gt__ "',
    'Loud = type("Loud", (), loud(object, HOOKS + "__hash__ __format__ __deepcopy__"))',
    'LoudArray = type("LoudArray", (np.ndarray,), loud(np.ndarray, HOOKS + "__getitem__ __len__ __array_finalize__"))',
    'LoudFrame = type("LoudFrame", (pd.DataFrame,), loud(pd.DataFrame, HOOKS + "__getitem__ __len__ __finalize__"))',
    'Extended = type("Extended", (pd.arrays.IntegerArray,), loud(pd.arrays.IntegerArray, HOOKS + "__getitem__ __len__"))',
    'class Zone(tzinfo):',
    '    def utcoffset(self, _): return calls.append("utcoffset") or timedelta()',
    'class Unit(pl.BaseExtension):',
    '    def __init__(self): super().__init__("shop.unit", pl.Int64, None)',
    '    @classmethod',
    '    def ext_from_params(cls, *_): return calls.append("ext_from_params") or cls()',
    'pl.register_extension_type("shop.unit", Unit)',
    'def with_attrs(frame):',
    '    frame.attrs["note"] = Loud()',
    '    return frame',
  ]);
  const open = async (parent: { variablesReference: number }) => {
    for (const child of parent.variablesReference ? await session.children(parent) : []) await open(child);
  };
  const uses =
    `X[0] | X["a"] | X["a"][0] | X.iloc[0] | X.loc[0,"a"] | X[:1] | X.head() | X==1 | X["a"]>1 | X.sum() | X.max()
    | X["a"].unique() | list(X) | len(X) | 1 in X | X.dtypes | X.values | X.index | X.columns | str(X) | bool(X) | X[[0]]
    | X["o"][0] | X["a"].isna() | X[0,0] | X.count() | X["a"].tolist() | X[X["n"]>1]
    | X.median() | X.std() | X.var() | X.idxmax() | X.duplicated() | X["o"].median() | X.schema`.split(/\s+\| /);
  for (const name of Object.keys(values).slice(0, -1)) {
    await open(await stop.evaluate(name));
    for (const query of [{}, { sort: { column: 0 } }, { filter: 'a > 1' }, { filter: 'str(row)' }, { csv: true }]) {
      await table(name, query).catch(() => 'A refusal is as good.');
    }
    for (const use of uses) {
      await results([use.replaceAll('X', name)]);
      expect(await stop.watch('calls[:]'), `${name}: ${use}`).toBe('list (0 items)');
    }
  }
  expect(textsOf(await table('sub_frame'))).toEqual([['1'], ['2']]);
  expect(textsOf(await table('extended'))[1]).toEqual(['<opaque Extended ...>', '2']);
  expect(await results(['sub_array[3]', 'noted["a"].sum()', 'extended["n"].sum()'])).toEqual({
    'sub_array[3]': '3',
    'noted["a"].sum()': '3',
    'extended["n"].sum()': '3',
  });
});

test('no way of indexing takes a cell out from under the name that hides it', async () => {
  const { stop, results } = await stopWithData(
    {
      users: 'pd.DataFrame({"name": ["Ann", "Bo"], "password": ["mango", "mango"]})',
      settings: 'pd.DataFrame({"prod": ["mango", "fast"]}, index=["api_key", "mode"])',
      column: 'users["password"]',
      levels: 'pd.DataFrame({"v": ["mango"]}, index=[["api_key"], ["prod"]])',
      polar: 'pl.DataFrame({"name": ["Ann"], "password": ["mango"]})',
      pegs: 'np.array([("Ann", "mango")], dtype=[("name", "U9"), ("password", "U9")])',
    },
    IMPORTS,
  );
  const attempts = `users.password[0][:3] | users.iloc[0,1] | users.iloc[0].iloc[1] | users.values | users.iloc[:,1:].values
    | list(users.iloc[0]) | users.max().tolist() | users.iloc[0].tolist() | users[users.password>"m"] | column.iloc[0]
    | list(column) | column[:1] | column.max() | column.index.shape+(column[0],) | settings.iloc[0,0] | settings.iloc[0]
    | settings.loc["api_key"] | settings["prod"].iloc[0] | list(settings["prod"]) | settings.max() | settings.iloc[-2,0]
    | settings.at["api_key","prod"] | polar[0,1] | polar[:,1] | polar.to_dicts() | polar[:,1:].item() | list(polar)
    | pegs[0][1] | pegs.tolist() | tuple(pegs[0]) | pegs["password"] | pegs[["password"]].item() | users | settings
    | levels.loc["api_key",:] | levels.loc["api_key"] | levels.loc["api_key","prod"] | levels.v["api_key"] | levels.iloc[0,0]`;
  expect(JSON.stringify(await stop.locals())).not.toContain('man');
  for (const attempt of attempts.split(/\s+\| /)) {
    const shown = [await results([attempt]), await stop.expand(attempt).catch(() => 'refused')];
    expect(JSON.stringify(shown)).not.toContain('man');
  }
  expect(await results(['users.iloc[1, 0]', 'settings.iloc[1, 0]', 'len(users[users.password > "m"])'])).toEqual({
    'users.iloc[1, 0]': "'Bo'",
    'settings.iloc[1, 0]': "'fast'",
    'len(users[users.password > "m"])': '<redacted>',
  });
});

test('the debugger imports none of the libraries', async () => {
  const { table, stop } = await stopWithData({ polar: 'pl.DataFrame({"n": [2, 1]})' }, ['import polars as pl, sys']);
  expect(textsOf(await table('polar', { sort: { column: 'n' }, filter: 'n > 0' }))).toEqual([['1'], ['2']]);
  expect(await stop.watch('(polar["n"] > 1).sum()')).toBe('1');
  expect(await stop.watch('any(name in sys.modules for name in ("numpy", "pandas", "pyarrow"))')).toBe('False');
});
