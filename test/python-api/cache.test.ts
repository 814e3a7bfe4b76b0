import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DONE, texts } from '../support';
import { FAILS, query, runApplication } from './configured';

/** A cached query that gives what `work` makes of its argument. */
const cached = (work: string) => [
  `@kedi.query(cache=True, env={"work": ${work}})`,
  'def run(value):',
  '    """kedi',
  '    = `work(value)`',
  '    """',
];

test('cache=True asks once for the same arguments and options, and always within a session', async () => {
  const outcome = await runApplication(
    [
      ...query('once', 'cache=True'),
      'print(once("a"), once(text="a"), once("b"))',
      'for _ in range(2):',
      '    with kedi.context(system="Other."): print(once("a"))',
      'with kedi.session(): print(once("a"))',
      'print(kedi.cache_info())',
      'kedi.clear_cache()',
      'print(kedi.cache_info(), once("a"))',
    ],
    [...texts('1', '2', '3', '4'), DONE],
  );
  expect(outcome.printed).toEqual([
    '1 1 2',
    '3',
    '3',
    '4',
    'CacheInfo(parse_entries=1, response_entries=3)',
    'CacheInfo(parse_entries=0, response_entries=0) done',
  ]);
});

test('an argument counts by what it holds now, a result is a copy, and the oldest entries go', async () => {
  const outcome = await runApplication([
    'import collections, datetime, decimal, itertools, pathlib, pydantic',
    'counter = itertools.count()',
    ...cached('lambda value: [next(counter)]'),
    'class Slotted:',
    '    __slots__ = ["n"]',
    '    def __init__(self, n): self.n = n',
    'class Model(pydantic.BaseModel): n: int',
    'class Tagged(list):',
    '    def __init__(self, n): self.tag = n',
    'def cycle(n):',
    '    items = [n]; items.append(items); return items',
    'makers = [int, float, bool, str, bytearray, Slotted, Tagged, cycle, decimal.Decimal, datetime.timedelta,',
    '    lambda n: Model(n=n), lambda n: collections.deque([n]), lambda n: {"k": {n}}, lambda n: pathlib.Path(str(n))]',
    'first = [run(make(n)) for make in makers for n in (0, 1)]',
    'print(first == [[n] for n in range(28)], first == [run(make(n)) for make in makers for n in (0, 1)])',
    'lock, items = threading.Lock(), []',
    'print(run(lock) == run(lock) != run(threading.Lock()))',
    'before = run(items); items.append(1); print(run(items) != before)',
    'for _ in range(5000): items = [items]',
    'print(run(items) != run(items))',
    'run(0).append("spoiled"); print(run(0))',
    'for n in range(1024): run(-1 - n)',
    'print(kedi.cache_info().response_entries, run(0) != [0])',
  ]);
  expect(outcome.stderr).toBe('');
  expect(outcome.printed).toEqual(['True True', 'True', 'True', 'True', '[0]', '1024 True']);
});

test('two values share a result exactly when they are written alike', async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, 1, true, '1', null),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('1', 'k'), tie('value'), { maxKeys: 2 }),
    ),
  }));
  const texts = fc.sample(value, { seed: 18, numRuns: 200 }).map((each) => JSON.stringify(each));
  const outcome = await runApplication(
    [
      'import itertools, json',
      'counter = itertools.count()',
      ...cached('lambda value: next(counter)'),
      'for text in open("values"): print(run(json.loads(text)))',
    ],
    [],
    { values: texts.join('\n') },
  );
  const distinct = [...new Set(texts)];
  expect(outcome.printed.map(Number)).toEqual(texts.map((text) => distinct.indexOf(text)));
});

test('callers at the same time share a run, and a failure, a cleared run and a call of itself store nothing', async () => {
  const outcome = await runApplication([
    ...FAILS,
    'from concurrent.futures import ThreadPoolExecutor',
    'runs, together = [], threading.Barrier(4)',
    'def work(value):',
    '    runs.append(value)',
    '    if value == "fail": raise ValueError("no")',
    '    if value == "clear": kedi.clear_cache()',
    '    return run(value) if value == "again" else value',
    ...cached('work'),
    'def call(_): together.wait(); return run("shared")',
    'print(*ThreadPoolExecutor(4).map(call, range(4)))',
    'for value in ["fail", "fail", "again", "clear"]: fails(lambda: run(value))',
    'print(*runs, kedi.cache_info().response_entries)',
  ]);
  expect(outcome.printed).toEqual([
    'shared shared shared shared',
    'ValueError: no',
    'ValueError: no',
    expect.stringContaining('has called itself'),
    'no error',
    'shared fail fail again clear 0',
  ]);
});
