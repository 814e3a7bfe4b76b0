import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { calls, debug, debugWithModel, DONE, fenced, lines, ModelServer, procedure, run } from '../support';

const indented = (rows: string[]) => rows.map((row) => `  ${row}`);
const mapOver = (items: string, ...body: string[]) => [
  `> loop [n]: \`${items}\`:`,
  '  `pass`',
  '> map:',
  ...indented(body),
];
const counters = (...names: string[]) => names.map((name) => `[${name}: int] = \`0\``);
/** `meet()` returns only once three lanes are in it, so a program that uses it ends only if they overlap there. */
const MEETING = [
  'import threading',
  'barrier = threading.Barrier(3)',
  'def meet(value=0): return barrier.wait(20) * 0 + value',
];

describe('generated bodies', () => {
  const PRELUDE = fenced(
    'import time',
    'def slow(n, value):',
    '    time.sleep(n * 7 % 4 / 1000)',
    '    return value',
    'def mix_a(n):',
    '    global a',
    '    a = (slow(n, a) * 3 + n) % 1009',
    'class Mixer:',
    '    def mix_b(self, n):',
    '        global b',
    '        b = (slow(n, b) * 5 + a) % 1009',
    'mixer = Mixer()',
    'MIXERS = {"a": mix_a}',
  );
  const PROCEDURE = ['@mix_c(k: int):', '  [old: int] = `c`', '  [c] := `(slow(k, old) * 7 + b) % 1009`'];
  const name = fc.constantFrom('a', 'b', 'c');
  const simple = fc.oneof(
    fc.tuple(name, name).map(([to, from]) => [`[${to}] := \`(${to} * 2 + ${from} + n) % 1009\``]),
    fc.tuple(name, name).map(([to, from]) => [`\`part = slow(n, n); ${to} = (${from} + part) % 1009\``]),
    name.map((to) => [`[kept: int] = \`${to}\``, '`slow(n, 0)`', `[${to}] := \`(kept * 2 + n) % 1009\``]),
    name.map((to) => [`\`${to} = n\``]),
    name.map((to) => [`\`exec("${to} = (${to} * 3 + slow(n, n)) % 1009")\``]),
    name.map((from) => [`[log] := <log><n>:<${from}>,`]),
    fc.constantFrom(
      ['`mix_a(n)`'],
      ['`mixer.mix_b(n)`'],
      ['`MIXERS["a"](n)`'],
      ['`mix_c(n)`'],
      ['[done] = <mix_c(`n`)>'],
    ),
  );
  const step = fc.oneof(
    { arbitrary: simple, weight: 3 },
    {
      arbitrary: fc
        .tuple(name, simple, simple)
        .map(([tested, yes, no]) => [
          `> if: \`(${tested} + n) % 2 == 0\`:`,
          ...indented(yes),
          '> else:',
          ...indented(no),
        ]),
      weight: 1,
    },
    { arbitrary: simple.map((rows) => ['> loop [_]: `range(2)`:', ...indented(rows)]), weight: 1 },
  );
  const ORDERS = [
    [1, 2, 3],
    [1, 3, 2],
    [2, 1, 3],
    [2, 3, 1],
    [3, 1, 2],
    [3, 2, 1],
  ];

  test('give a result that some one-at-a-time order gives', async () => {
    const bodies = fc.sample(fc.array(step, { minLength: 1, maxLength: 4 }), { seed: 14, numRuns: 40 });
    const reset = ['`a, b, c, log = 1, 2, 3, ""`'];
    const show = ['> show: <a> <b> <c> <log>'];
    const program = bodies.flatMap((steps) => [
      ...reset,
      ...mapOver('[1, 2, 3]', ...steps.flat()),
      ...show,
      `> loop [order]: \`${JSON.stringify(ORDERS)}\`:`,
      ...indented([...reset, '> loop [n]: `order`:', ...indented(steps.flat()), ...show]),
    ]);
    const outcome = await run(lines(...PRELUDE, ...PROCEDURE, ...counters('a', 'b', 'c'), '[log] = `""`', ...program));
    expect(outcome.exitCode, outcome.stderr).toBe(0);
    const results = outcome.stdout.split('\n');
    for (const [at, steps] of bodies.entries()) {
      const [concurrent, ...sequential] = results.slice(at * 7, at * 7 + 7);
      expect(sequential, steps.flat().join('\n')).toContain(concurrent);
    }
  });
});

test('the largest item wins, nested maps lose nothing, and each variable is warned of once, at its line', async () => {
  const { stdout, stderr } = await run(
    lines(
      ...counters('top', 'total'),
      ...mapOver('[90, 10, 20, 30, 40, 50]', '> if: `n > top`:', '  [top] := `n`'),
      ...mapOver(
        'range(20)',
        '[own: int] = `n`',
        '`own += 0`',
        ...mapOver('range(10)', '[before: int] = `total`', '[total] := `before + 1`'),
      ),
      '> show: <top> <total>',
    ),
  );
  expect(stdout).toBe('90 200\n');
  expect(stderr.match(/^\S+ warning: .*?'\w+'|may race/gm)).toEqual([
    "main.kedi:7: warning: concurrent work updates 'top'",
    'may race',
    "main.kedi:17: warning: concurrent work updates 'total'",
    'may race',
  ]);
});

test('work overlaps before the first use, after the last, between two variables, and where nothing is rebound', async () => {
  const { stdout, stderr } = await run(
    lines(
      ...fenced(
        ...MEETING,
        'def charge(n):',
        '    global a',
        '    meet()',
        '    a += n',
        'limit = threading.Semaphore(3)',
      ),
      ...counters('a', 'b'),
      ...mapOver('range(3)', '`part = meet(n); a = a + part`'),
      ...mapOver('range(3)', '`charge(n)`'),
      ...mapOver('range(3)', '`threading.Semaphore().acquire()`', '`meet(); a += 0`'),
      ...mapOver('range(3)', ...fenced('with limit: part = meet(n)', 'a += part')),
      ...mapOver('range(3)', '`a += 1`', '`meet()`', '`b += 1`', '`meet()`'),
      ...mapOver('range(3)', '`a + meet(b)`'),
      '> show: <a> <b>',
    ),
  );
  expect(stdout, stderr).toBe('12 3\n');
});

test("variables taken in opposite orders, or under the program's own lock, do not deadlock", async () => {
  const locked = fenced('with lock:', '    a += 1');
  const { stdout } = await run(
    lines(
      ...fenced('import threading', 'lock = threading.Lock()'),
      ...counters('a', 'b'),
      ...mapOver(
        'range(40)',
        '> if: `n % 2 == 0`:',
        '  `a += 1`',
        '  `b += abs(1)`',
        '> else:',
        '  `b += 1`',
        '  `a += abs(1)`',
      ),
      ...mapOver('range(40)', ...locked, ...locked),
      '> show: <a> <b>',
    ),
  );
  expect(stdout).toBe('120 40\n');
});

test('nor does a lock that is held across a procedure call, or from one statement to another', async () => {
  const twice = (...rows: string[]) => mapOver('range(10)', ...rows, '`time.sleep(0.005)`', ...rows);
  const { stdout } = await run(
    lines(
      ...fenced(
        'import threading, time',
        'locks = {"a": threading.Lock()}',
        'lock = locks["a"]',
        'lock_for = locks.get',
      ),
      ...counters('a'),
      '@bump():',
      '  [a] := `a + 1`',
      ...twice('`with lock: bump()`'),
      ...twice('`with lock_for("a"): a += 1`'),
      ...twice('`lock.acquire()`', '[a] := `a + 1`', '`lock.release()`'),
      '> show: <a>',
    ),
  );
  expect(stdout).toBe('60\n');
});

test('callbacks and closures keep their updates in order where they have no name', async () => {
  const { stdout, stderr } = await run(
    lines(
      ...fenced(
        'import time',
        'class Bus:',
        '    def __init__(self, to): self.to = to',
        '    def send(self, n): self.to(n)',
      ),
      '@each(work: Any):',
      ...indented(mapOver('range(10)', '`work(n)`')),
      '@tally() -> Any:',
      '  [total: int] = `0`',
      '  @add(k: int) -> int:',
      '    [total] := `total + (time.sleep(0.002) or k)`',
      '    = `total`',
      '  = `add`',
      '@wrapped() -> int:',
      '  [count: int] = `0`',
      '  @bump():',
      '    [count] := `count + (time.sleep(0.002) or 1)`',
      '  `each(lambda _: bump())`',
      '  = `count`',
      '[sums: Any] = `[tally(), tally()]`',
      '`for one in sums: each(one)`',
      '[bus: Any] = `Bus(sums[1])`',
      ...mapOver('range(10)', '`bus.send(n)`'),
      '> show: `sums[0](0)` `sums[1](0)` `wrapped()`',
    ),
  );
  expect(stdout, stderr).toBe('45 90 10\n');
});

test('a fragment, and a function that it makes, see a shared variable as it was when the fragment began', async () => {
  const { stdout } = await run(
    lines(
      '@bump():',
      '  [a] := `a + 10`',
      ...counters('a', 'b'),
      ...mapOver('range(4)', '[old: Any] = `lambda: b`', '`b += 10`', '`b = old() + 1`', '`bump(); a = a + 1`'),
      '> show: <a> <b>',
    ),
  );
  expect(stdout).toBe('4 4\n');
});

test('an update that could not be foreseen fails with the variable and both lines', async () => {
  const { exitCode, stderr } = await run(
    lines(
      ...fenced(...MEETING, 'NAME = "to" + "tal"'),
      ...counters('total'),
      ...mapOver('range(3)', '[before: int] = `total`', '`meet()`', '`globals()[NAME] = before + 1`'),
    ),
  );
  expect(exitCode).toBe(1);
  expect(stderr).toContain(
    "'total' was read at main.kedi:11, and concurrent work has since rebound it at main.kedi:13",
  );
});

test('model calls overlap, and one in the middle of an update loses nothing however late it is', async () => {
  const turns = [1, 2, 3].flatMap((n) => [
    { expect: [`Price ${n}`], fields: { price: n }, hold: true },
    { expect: [`Tax ${n}`], fields: { tax: 10 * n } },
  ]);
  const { model, session } = await debugWithModel(
    [
      ...counters('total'),
      ...mapOver(
        '[1, 2, 3]',
        '>> Price <n> is [price: int].',
        '[before: int] = `total + price`',
        '>> Tax <n> is [tax: int].',
        '[total] := `before + tax`',
      ),
      '> show: <total>',
    ],
    turns,
  );
  await model.request(2);
  for (const request of model.requests) request.release();
  expect((await session.finished()).stdout).toBe('66\n');
});

test('a stopped lane holds up those that need its variable, and no other', async () => {
  const session = await debug(
    lines(
      ...counters('a', 'b'),
      '[stopped: Any] = `__import__("threading").Event()`',
      ...mapOver(
        'range(3)',
        '> if: `n == 0`:',
        '  [before: int] = `a`',
        '  `stopped.set()`',
        '  [a] := `before + 1`',
        '> else:',
        '  `stopped.wait(20)`',
        '  > if: `n == 1`:',
        '    `a += 10`',
        '  > else:',
        '    `b += 1`',
        '    > show: unrelated',
      ),
      '> show: <a> <b>',
    ),
    { breakpoints: [10], initialize: { supportsProgressReporting: true } },
  );
  const stop = await session.stopped();
  await session.printed('unrelated');
  await session.event('progressStart', ({ title }) => title.includes('turn at [a]'));
  expect((await stop.finish()).stdout).toBe('unrelated\n11 1\n');
});

test('tools of concurrent calls, the lanes that wait for them, and threads lose no update', async () => {
  const turns = [0, 1, 2, 3].flatMap((n) => [calls('count'), DONE].map((turn) => ({ ...turn, expect: [`Job ${n}`] })));
  const model = await ModelServer.start(...turns);
  const { stdout, stderr } = await run(
    lines(
      ...fenced('import time', 'from concurrent.futures import ThreadPoolExecutor'),
      ...counters('used', 'pooled'),
      ...procedure('count()', 'risk: read_only'),
      '  [before: int] = `used`',
      '  `time.sleep(0.02)`',
      '  [used] := `before + 1`',
      '@add(k: int):',
      '  [pooled] := `pooled + (time.sleep(0.002) or k)`',
      '> use: count',
      ...mapOver(
        'range(3)',
        '[reply] << Job <n>',
        '`used += len(reply) * 10`',
        '`list(ThreadPoolExecutor(3).map(add, range(5)))`',
      ),
      '[last] << Job 3',
      '> loop [_]: `range(20)`:',
      '  `used += time.sleep(0.005) or 1000`',
      '> show: <last> <used> <pooled>',
    ),
    { model: 'openai:m', env: model.env },
  );
  expect(stdout, stderr).toBe('done 20124 30\n');
});

test('a body may use a variable before and after a call whose tool rebinds it, but not keep a stale copy', async () => {
  const turns = [0, 1, 2, 3, 4, 5, 6].flatMap((n) =>
    [calls('count'), DONE].map((turn) => ({ ...turn, expect: [`Job ${n}`] })),
  );
  const model = await ModelServer.start(...turns);
  const { stdout, stderr } = await run(
    lines(
      ...fenced('import threading', 'copied = threading.Event()', 'copied.set()'),
      ...counters('used'),
      ...procedure('count()', 'risk: read_only'),
      '  `copied.wait(20)`',
      '  `used += 1`',
      '> use: count',
      ...mapOver('range(3)', '> if: `used < 1000`:', '  [reply] << Job <n>', '  [used] := `used + len(reply)`'),
      ...mapOver('range(3, 6)', '`used += 100`', '[reply] << Job <n>', '`used += len(reply)`'),
      '> show: <used>',
      '`copied.clear()`',
      ...mapOver(
        '[6]',
        '[reply] << Job <n>',
        '[old: int] = `used`',
        '`copied.set(); len(reply)`',
        '[used] := `old + 1`',
      ),
    ),
    { model: 'openai:m', env: model.env },
  );
  expect(stdout, stderr).toBe('330\n');
  expect(stderr).toContain('cannot be kept in order');
});

test("lanes inherit context variables, and a prelude function sees its caller's variables from other threads", async () => {
  const model = await ModelServer.start(calls('third'), { text: 'done', expect: ['0.33333'], absent: ['0.333333'] });
  const { stdout, stderr } = await run(
    lines(
      ...fenced(
        'import contextvars, decimal, threading',
        'from concurrent.futures import ThreadPoolExecutor',
        'user = contextvars.ContextVar("user")',
        'pool = ThreadPoolExecutor(2)',
        'def scaled(k): return k * rate',
        'def on_thread():',
        '    got = []',
        '    thread = threading.Thread(target=lambda: got.append(scaled(10)))',
        '    thread.start(); thread.join()',
        '    return got',
      ),
      ...procedure('third()', 'risk: read_only'),
      '  = `str(1 / decimal.Decimal(3))`',
      '`user.set("ana"); decimal.setcontext(decimal.Context(prec=5))`',
      '[rows: Any] = `{}`',
      ...mapOver(
        'range(12)',
        '[rate: int] = `n`',
        '`rows[n] = user.get(), list(pool.map(scaled, [1, 2])) + on_thread(); user.set("own")`',
      ),
      '> show: `all(row == ("ana", [n, 2 * n, 10 * n]) for n, row in rows.items())` `user.get()`',
      '> use: third',
      '[reply] << Divide.',
      '> show: <reply>',
    ),
    { model: 'openai:m', env: model.env },
  );
  expect([stdout, stderr]).toEqual(['true ana\ndone\n', '']);
});
