/** The worker fetches a loop's items ahead, and reads their fields itself, only for as long as nothing could change them. */
import { expect, test } from 'vitest';
import { history, why } from '../provenance/support';
import { debug, FENCE, lines, run } from '../support';

const OFF = { KEDI_DEBUGGER_SHORTCUTS: '0' };
const RECORDS = '[rows: Any] = `[{"n": n} for n in range(40)]`';

async function outputOf(...program: string[]): Promise<string> {
  const [on, off] = await Promise.all([run(lines(...program)), run(lines(...program), { env: OFF })]);
  expect(on).toEqual(off);
  expect(on.stderr).toBe('');
  return on.stdout;
}

test('a loop sees what its body does to the list and to the records ahead', async () => {
  const changes = [
    'rows.append({"n": 1000})',
    'rows.pop(21)',
    'rows.insert(0, {"n": 1000}) or row.update(n=0)',
    'rows.clear()',
    'rows[22].update(n=1000)',
    'row.update(n=1000)',
    'bump(rows)',
  ];
  const output = await outputOf(
    '@bump(all: Any) -> int:',
    '  `all[21]["n"] += 5`',
    '  = `0`',
    ...changes.flatMap((change, at) => [
      `@sum${at}(last: int) -> int:`,
      `  ${RECORDS}`,
      '  [total: int] = `0`',
      '  > loop [row]: `rows`:',
      '    > if: `row["n"] == last`:',
      `      [_: Any] = \`${change}\``,
      '    [total] := `total + row["n"]`',
      '  = `total`',
      `> show: <\`sum${at}(20), sum${at}(20), sum${at}(39)\`>`,
    ]),
  );
  expect(output.match(/\d+(?=,)/g)?.join(' ')).toBe('1780 1780 759 759 760 760 210 210 1758 1758 1760 1760 785 785');
});

test('what a trip brings for the statements after it is not used once something has changed', async () => {
  const output = await outputOf(
    '@spoil(all: Any, at: int) -> Any:',
    '  `at == 20 and all.insert(21, {"n": 500})`',
    '  = `[at] if at != 30 else [at, at]`',
    RECORDS,
    '[seen: list[int]] = `[]`',
    '[total: int] = `0`',
    '> loop [row]: `rows`:',
    '  [pair: list[int]] = `list(spoil(rows, row["n"])) if row["n"] % 10 == 0 else [row["n"]]`',
    '  `seen.extend(pair) or row["n"] == 35 and rows[37].update(n=1001)`',
    '  [total] := `total + len(pair) + pair[0] + len(seen)`',
    '> show: <total> <`sum(seen)`>',
  );
  expect(output).toBe('3158 2275\n');
  const mistyped = lines('> loop [i]: `range(9)`:', '  [some: list[int]] = `[1, i if i < 8 else "x"]`');
  expect((await run(mistyped)).stderr).toContain('some must be list[int]');
});

test('finalizers run when they did, and what they change is seen', async () => {
  const output = await outputOf(
    FENCE,
    'class Noisy:',
    '  def __init__(self, n, log): self.n, self.log = n, log',
    '  def __del__(self): self.log.append(self.n)',
    FENCE,
    '[log: Any] = `[]`',
    '[things: Any] = `[Noisy(n, log) for n in range(30)]`',
    '> loop [thing]: `things`:',
    '  > if: `thing.n == 20`:',
    '    > show: <`things.clear() or len(log)`>',
    '> loop [i]: `range(4)`:',
    '  [own: Any] = `Noisy(i, log)`',
    '  [before: int] = `len(log)`',
    '  [own] := `None`',
    '  > show: <before> <`len(log)`>',
  );
  expect(output).toBe(lines('29', '30 31', '31 32', '32 33', '33 34'));
});

test("an object is released before the next fragment, and a procedure's own as it returns, on every pass", async () => {
  const output = await outputOf(
    FENCE,
    'class Noisy:',
    '  def __init__(self, name): self.name = name',
    '  def __del__(self): print("released", self.name)',
    FENCE,
    '[shared: Any] = `Noisy("shared")`',
    '@work(n: int) -> int:',
    '  > show: working',
    '  [own: Any] = `Noisy("own")`',
    '  = `n`',
    '@swap(old: Any, n: int) -> int:',
    '  [shared] := `Noisy("shared")`',
    '  = `n`',
    '> loop [i]: `range(5)`:',
    ...['i', 'work(i)', 'work(i) + work(0)'].flatMap((each) => [
      '  [early: Any] = `Noisy("early")`',
      '  [early] := `None`',
      `  > show: <\`${each}\`>`,
    ]),
    '  > show: <`swap(shared, i)`>',
    '[shared] := `None`',
  );
  const [early, work] = ['released early', ['working', 'released own']];
  const pass = (i: string) => [early, i, early, ...work, i, early, ...work, ...work, i, 'released shared', i];
  expect(output).toBe(lines(...['0', '1', '2', '3', '4'].flatMap(pass), 'released shared'));
});

test('a built-in that the program replaces, in any way, is the one that is called', async () => {
  const ways = ['setattr(builtins, "abs", mine)', 'define()'];
  for (const way of ways) {
    const output = await outputOf(
      FENCE,
      'import builtins',
      'def mine(_): return 100',
      'def define():',
      '  global abs',
      '  abs = mine',
      FENCE,
      '[total: int] = `0`',
      '> loop [i]: `range(10)`:',
      '  > if: `i == 8`:',
      `    \`${way}\``,
      '  [total] := `total + abs(-1)`',
      '> show: <total>',
    );
    expect(output).toBe('208\n');
  }
});

test('the items of a generator are made one at a time', async () => {
  const output = await outputOf(
    '> loop [row]: `({"n": print("made", n) or n} for n in range(6))`:',
    '  > show: got <`row["n"]`>',
  );
  expect(output).toBe(lines(...[0, 1, 2, 3, 4, 5].flatMap((n) => [`made ${n}`, `got ${n}`])));
});

test('what a thread of the program changes is seen', async () => {
  const output = await outputOf(
    FENCE,
    'import threading',
    'def later(state):',
    '  threading.Timer(0.01, state.update, kwargs={"done": True}).start()',
    FENCE,
    '[state: Any] = `{"done": False}`',
    '@wait() -> str:',
    '  > loop [i]: `range(10**9)`:',
    '    > if: `state["done"]`:',
    '      = seen',
    '`later(state)`',
    '> show: <wait()>',
  );
  expect(output).toBe('seen\n');
});

test('a late pass has the same stack, past values and origins, and fails at the same line', async () => {
  const program = lines(
    '@mark(row: Any, by: int) -> int:',
    '  > if: `row["n"] > 18`:',
    '    `row["seen"] = True`',
    '  = `round(100 / (20 - row["n"])) * by`',
    RECORDS,
    '[total: int] = `0`',
    '> loop [row]: `rows`:',
    '  [cost: int] = `mark(row, abs(row["n"]))`',
    '  [total] := `total + cost`',
  );
  const seen = async (env: Record<string, string>) => {
    const session = await debug(program, { env });
    let stop = await session.stopped();
    const views: unknown[] = [stop.reason, await why(session, 'total'), await history(session, 'total')];
    for (let steps = 0; steps < 14; steps++) {
      views.push(stop.stack, await stop.locals(), await why(session, 'row'));
      stop = await stop.back();
    }
    return views;
  };
  const [on, off] = await Promise.all([seen({}), seen(OFF)]);
  expect(on[0]).toBe('exception');
  expect(on).toEqual(off);
});

test.each([
  ['an argument', 'check(item)', '"x"', 'n'],
  ['the result', 'check(item)', '7', 'n if n < 7 else "x"'],
  ['a term', '1 + check(item)', '7', 'n if n < 7 else "x"'],
  ['the body', 'check(item)', '7', '1 // (7 - n)'],
])(
  'an error in %s of a procedure that a late pass calls is shown and reported alike',
  async (_, call, last, result) => {
    const program = lines(
      '@check(n: int) -> int:',
      `  = \`${result}\``,
      `> loop [item]: \`[0, 1, 2, 3, ${last}]\`:`,
      `  [checked: int] = \`${call}\``,
    );
    const seen = async (env: Record<string, string>) => {
      const session = await debug(program, { env });
      const stop = await session.stopped();
      const scopes = await Promise.all((await stop.scopeNames()).map((name) => stop.scope(name)));
      // Only CPython's run leaves the fragment's own line in the exception object's traceback.
      const shown = JSON.stringify(scopes).replace(', …)', ')');
      const { stderr, exitCode } = await stop.finish();
      return [stop.body.text, stop.stack, shown, exitCode, stderr.replace(/kedi-test-\w+/g, '')];
    };
    const [on, off] = await Promise.all([seen({}), seen(OFF)]);
    expect(on).toEqual(off);
  },
);
