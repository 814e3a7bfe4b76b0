import { expect, test } from 'vitest';
import { DATA_PYTHON, debugToStop, FENCE, lines } from '../support';

test('fields, keys and items are set at any depth, by an expression, and keep to their annotations', async () => {
  const program = lines(
    FENCE,
    'from dataclasses import dataclass',
    'class Box:',
    '    def __init__(self): self.size = 1',
    '    @property',
    '    def area(self): print("ran")',
    '    @area.setter',
    '    def area(self, value): print("ran")',
    'class Loud(dict):',
    '    def __setitem__(self, key, value): print("ran")',
    '@dataclass(frozen=True)',
    'class Fixed:',
    '    n: int',
    FENCE,
    '~City(name: str, people: int)',
    '[rows: list[dict[str, int]]] = `[{"id": n} for n in range(3000)]`',
    '[all: Any] = `{"box": Box(), "loud": Loud(a=1), "fixed": Fixed(1), "pair": (1, [2]), "city": City(name="a", people=1)}`',
    '[word] = old',
    '> show: first',
    '> show: second',
    '> show: `repr([rows[0], rows[2500], all["box"].size, all["pair"], all["city"].people, word])`',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [19] });
  const set = async (expression: string, value: string) =>
    (await session.request('setExpression', { expression, value, frameId: stop.frames[0].id })).value;
  const { variablesReference } = await stop.evaluate('rows[0]');
  await session.request('setVariable', { variablesReference, name: 'id', value: 'len(rows) + 1' });
  expect(await session.children({ variablesReference })).toMatchObject([{ value: '3001' }]);
  const far = await stop.evaluate('rows[2500]');
  await session.request('setVariable', { variablesReference: far.variablesReference, name: 'id', value: '-1' });
  expect(await stop.watch('rows[2500].id')).toBe('-1');
  expect([await set('all.box.size', '5'), await set('all["pair"][-1][0]', '6')]).toEqual(['5', '6']);
  expect(await set('all["city"]["people"]', '7')).toBe('7');
  await set('word', 'word.upper() + "\\n"');

  const refusals = [
    ['rows[0]["id"]', '"x"', 'no longer fit'],
    ['rows[0]["new"]', '"x"', 'no longer fit'],
    ['rows[5000]', '{}', 'out of range'],
    ['all.city.people', '"x"', 'valid integer'],
    ['all.box.area', '1', 'would run Box.area'],
    ['all.box.sise', '1', 'stores no field sise'],
    ['all.loud["a"]', '2', 'would run Loud.__setitem__'],
    ['all.fixed.n', '2', 'would run Fixed.__setattr__'],
    ['all.pair[0]', '2', 'no item that can be set'],
    ['len(rows)', '2', 'Only a variable'],
    ['word', 'all.box.area', 'after a !'],
    ['word', 'two words', 'put it in quotes'],
    ['nothing', '1', 'not a variable'],
  ];
  for (const [target, value, why] of refusals) await expect(set(target, value), target).rejects.toThrow(why);
  const past = await (await (await stop.next()).next()).back();
  expect(await past.watch('rows[0].id')).toBe('3001');
  expect((await past.finish()).stdout).toBe("first\nsecond\n[{'id': 3001}, {'id': -1}, 5, (1, [6]), 7, 'OLD\\n']\n");
});

test("an array's items and an attrs field are set in place, and a frame's cell only by a line", async () => {
  const program = lines(
    FENCE,
    'import attrs, numpy, pandas',
    'grid, sheet = numpy.zeros((2, 2), int), pandas.DataFrame({"n": [1]})',
    'point = attrs.make_class("Point", ["x"], slots=True)(1)',
    FENCE,
    '> show: `repr([grid.tolist(), sheet["n"].tolist(), point.x])`',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [6], python: DATA_PYTHON });
  const set = (expression: string, value: string) => session.request('setExpression', { expression, value });
  await set('grid[0, 1]', '5');
  await set('grid[1][0]', '6');
  await set('point.x', '2');
  await expect(set('sheet["n"][0]', '2')).rejects.toThrow('after a !');
  await stop.evaluate('!sheet.loc[0, "n"] = 3', { context: 'repl' });
  expect((await stop.finish()).stdout).toBe('[[[0, 5], [6, 0]], [3], 2]\n');
});

test('a value that is not shown as Python writes it is set as it is shown, and keeps its class', async () => {
  const cases = [
    ['date(2024, 1, 2)', '2024-11-12'],
    ['datetime(2024, 1, 2)', '2024-11-12 03:04:05+01:00'],
    ['time(1, 2)', '03:04:05'],
    ['timedelta(1)', '-2 days, 3:04:05.250000'],
    ['Decimal(1)', '19.90'],
    ['0.5', '-inf'],
    ['UUID(int=1)', '12345678-1234-1234-1234-123456789012'],
    ['PurePosixPath("a")', 'data/in.csv'],
  ];
  const before = [
    FENCE,
    'from datetime import date, datetime, time, timedelta',
    'from decimal import Decimal',
    'from pathlib import PurePosixPath',
    'from uuid import UUID',
    FENCE,
    ...cases.map(([made], at) => `[v${at}: Any] = \`${made}\``),
    `[held: Any] = \`[${cases.map(([made]) => made).join(', ')}]\``,
    '[n: int] = `1`',
  ];
  const { session, stop } = await debugToStop(lines(...before, '> show: end'), { breakpoints: [before.length + 1] });
  const set = (expression: string, value: string) =>
    session.request('setExpression', { expression, value, frameId: stop.frames[0].id });
  for (const [at, [, shown]] of cases.entries()) {
    for (const target of [`v${at}`, `held[${at}]`]) {
      const { type } = await stop.evaluate(target);
      expect((await set(target, shown)).value).toBe(shown);
      expect((await stop.evaluate(target)).type).toBe(type);
    }
  }
  expect((await set('v7', 'v7/v7')).value).toBe('data/in.csv/data/in.csv');
  expect((await set('n', '2024-11-12')).value).toBe('2001');
});
