import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DATA_PYTHON, debugToStop, fenced, lines } from '../support';
import { opened, TRACE } from './support';

const VALUES = {
  n: '7',
  half: '0.5',
  word: '"naïve 😀"',
  note: '" Refund,ΑΣ ß\\x1c12\\r\\n"',
  nothing: 'None',
  empty: '[]',
  numbers: '[7, 0, 2.5, True]',
  pair: '(7, "a")',
  tags: '{"a"}',
  record: '{"a": 7, "b": [7, 0], 0: None}',
  rows: '[{"name": "b", "total": 3}, {"name": "a", "total": 12}, {"name": "c"}]',
};
const PROGRAM = lines(
  ...Object.entries(VALUES).map(([name, value]) => `[${name}: Any] = \`${value}\``),
  '[login: Any] = `{"user": "ann", "password": "hunter2-hunter2"}`',
  '[long: Any] = `"x" * 100_000 + "y"`',
  '[many: Any] = `list(range(100_000))`',
  '> show: done',
);

const atom = fc.constantFrom(...Object.keys(VALUES), '7', '0', '-1', '"a"', '"b"', '[7, 0]', '[]', '2.5');
const { expression } = fc.letrec<{ expression: string }>((tie) => {
  const operand = fc.oneof({ maxDepth: 2, depthSize: 'small' }, atom, tie('expression'));
  const operator = fc.constantFrom('==', '!=', '<', '>=', 'in', 'not in', 'and', 'or', '+', '//');
  return {
    expression: fc.oneof(
      fc.tuple(operand, operator, operand).map((parts) => `(${parts.join(' ')})`),
      fc.tuple(operand, atom).map(([of, key]) => `(${of})[${key}]`),
      operand.map((of) => `len(${of})`),
      operand.map((of) => `(not ${of})`),
      operand.map((of) => `(${of} is None)`),
    ),
  };
});

const text = fc.constantFrom('word', 'note', 'note', '"-12"', '""', '"a"', '"😀"', '","', '" R"', '("x", "na")');
const bound = fc.constantFrom('', '', '0', '2', '-1', '-3', '99', '-99', 'None');
const given = (of: fc.Arbitrary<string>) => fc.array(of, { maxLength: 2 }).map((all) => all.join(', '));
const names = (words: string) => fc.constantFrom(...words.split(' '));
const TEXT_METHODS =
  'lower upper casefold isdigit strip lstrip rstrip find count replace split splitlines startswith endswith join';
const call = fc.oneof(
  ...[text, text, atom].map((of) =>
    fc.tuple(of, names(TEXT_METHODS), given(text)).map(([of, name, given]) => `(${of}).${name}(${given})`),
  ),
  fc.tuple(names('bool list any all min max sum abs int str'), given(atom)).map(([name, all]) => `${name}(${all})`),
  fc.tuple(names('record rows[0]'), given(atom)).map(([of, given]) => `${of}.get(${given})`),
  fc.tuple(names('record rows[0]'), names('keys values items')).map(([of, name]) => `list(${of}.${name}())`),
  fc
    .tuple(names('word note numbers pair empty record'), fc.array(bound, { minLength: 2, maxLength: 3 }))
    .map(([of, bounds]) => `${of}[${bounds.join(':')}]`),
);

test("a trace's watches give what CPython gave, or say what they lack", async () => {
  const last = PROGRAM.split('\n').length - 1;
  const live = await debugToStop(PROGRAM, { breakpoints: [last], trace: TRACE });
  const sources = [expression, call].flatMap((each) => fc.sample(each, { seed: 19, numRuns: 400 }));
  const expected = await Promise.all(sources.map((source) => live.stop.watch(source).catch(() => 'fails')));
  await live.stop.finish();

  const { stop, session } = await opened(live.session.project);
  let answered = 0;
  for (const [at, source] of sources.entries()) {
    const result = await stop
      .watch(source)
      .catch(({ message }) => (/needs Python/.test(message) ? undefined : 'fails'));
    if (result !== undefined) expect(result.replace(/ as of line \d+/, ''), source).toBe(expected[at]);
    answered += Number(result !== undefined && result !== 'fails');
  }
  expect(answered).toBeGreaterThan(250);
  const onStarts = '"refund" in note.lower() and "X" in long.upper() and long.startswith("xx") and long[:2] == "xx"';
  expect(await stop.watch(`${onStarts} and many[1:3] == [1, 2]`)).toBe('True');

  expect(await stop.watch('rows[1].total > 10 and len(many) == 100000 and 5 in many and "x" in long')).toBe('True');
  for (const source of [
    '-1 in many',
    'many[99999] + 1',
    '"y" in long',
    '"x " in long',
    'len(long)',
    'long[-1:]',
    'sum(many)',
  ])
    await expect(stop.watch(source), source).rejects.toThrow('was not captured');
  await expect(stop.watch('sorted(numbers)')).rejects.toThrow('needs Python, which a trace is opened without');
  expect(await stop.watch('login["password"] == "x"')).toBe('<redacted>');

  const table = async (expression: string, query = {}) => {
    const { rows, note } = await session.request('kediTable', { expression, frameId: stop.frames[0].id, ...query });
    return { rows: rows.map(({ cells }) => cells.map(({ text }) => text).join(' ')), note };
  };
  expect((await table('rows', { sort: { column: 'total', descending: true } })).rows).toEqual(['a 12', 'b 3', 'c ']);
  expect(await table('rows', { filter: 'total < n' })).toEqual({
    rows: ['b 3'],
    note: expect.stringContaining('1 row on which it fails'),
  });
  expect((await table('login')).rows).toEqual(['user ann', 'password <redacted>']);
  expect((await table('many')).note).toMatch(/^The trace holds the first \d+ of 100000 rows\.$/);
  await expect(table('rows', { filter: 'name.title()' })).rejects.toThrow('needs Python');
});

test('a frame is a table in a trace', async () => {
  const frame = 'pandas.DataFrame({"city": ["Lima", "Quito"], "size": [10, 2.5]}, index=["pe", "ec"])';
  const program = lines(...fenced('import pandas'), `[cities: Any] = \`${frame}\``, '> show: done');
  const live = await debugToStop(program, { python: DATA_PYTHON, stopOnEntry: true, trace: TRACE });
  await live.stop.finish();
  const { stop, session } = await opened(live.session.project);
  const query = { expression: 'cities', frameId: stop.frames[0].id, sort: { column: 'size' }, csv: true };
  const { csv } = await session.request('kediTable', query);
  expect(csv).toBe('"index","city","size"\r\n"ec","Quito",2.5\r\n"pe","Lima",10.0\r\n');
  expect(await stop.watch('len(cities)')).toBe('2');
});
