/** The worker makes the calls of a simple fragment itself from its second time on. Nothing but the speed may show it. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { history, why } from '../provenance/support';
import { debug, FENCE, joined, lines, run } from '../support';

const OFF = { KEDI_DEBUGGER_SHORTCUTS: '0' };

const leaf = fc.constantFrom('a', 'b', 'b', '0', '2', '1.5', '"x"', 'None', '94906267');
const { expression } = fc.letrec<{ expression: string; part: string }>((tie) => ({
  part: fc.oneof(
    { maxDepth: 2 },
    leaf,
    { weight: 4, arbitrary: joined(fc.constantFrom('same', 'same', 'bump', 'wrap', 'half'), '(', tie('part'), ')') },
    joined('same (', leaf, ',', leaf, ')'),
    joined('(', tie('expression'), ')'),
  ),
  expression: fc.oneof(
    joined(tie('part'), fc.constantFrom('+', '-', '/', '%', '<', '==', 'and', 'or', 'in'), tie('part')),
    joined(tie('part'), '+', tie('part'), '+', tie('part')),
    joined(tie('part'), '<', tie('part'), '<', tie('part')),
    joined(tie('part'), 'if', tie('part'), 'else', tie('part')),
    joined(tie('part'), 'in (', tie('part'), ',', tie('part'), ')'),
    joined(tie('part'), '[', tie('part'), ':', tie('part'), ']'),
  ),
}));

test('calls are made once and in order, on the values that the fragment began with', async () => {
  const statement = fc.oneof(
    expression.map((each) => `> show: <\`${each}\`>`),
    expression.map((each) => `\`b += ${each}\``),
  );
  const statements = fc.sample(statement, { seed: 3, numRuns: 120 });
  const program = lines(
    '[a: Any] = `0`',
    '[b: Any] = `0`',
    ...[
      ['same', '= `x`'],
      ['wrap', '= `[x]`'],
      ['half', '= `1 / x`'],
      ['bump', '[b] := `7`', '= `x`'],
    ].flatMap(([name, ...body]) => [
      `@${name}(x: Any) -> Any:`,
      `  > show: ${name}`,
      ...body.map((each) => `  ${each}`),
    ]),
    '@put(x: Any, y: Any):',
    '  `a, b = x, y`',
    '@now() -> Any:',
    '  = `b`',
    ...statements.flatMap((each, at) => [`@f${at}():`, `  ${each}`]),
    FENCE,
    `for f in [${statements.map((_, at) => `f${at}`).join(', ')}]:`,
    '  for row in [(1, 1), (2, 3), (0, 2**53 - 1), ("y", "z"), (0.5, True), ([], 1)]:',
    '    put(*row)',
    '    try: f()',
    '    except Exception as error: print(repr(error))',
    '    print(f.__name__, now())',
    FENCE,
  );
  const [on, off] = await Promise.all([run(program), run(program, { env: OFF })]);
  expect(on).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('f119') });
  expect(on.stdout).toBe(off.stdout);
});

test('a recursion needs no Python once each of its fragments has run', async () => {
  const { stdout } = await run(
    lines(
      FENCE,
      'import sys',
      'trips = []',
      'sys.addaudithook(lambda event, _: event == "exec" and trips.append(1))',
      FENCE,
      '@fib(n: int) -> int:',
      '  = `n if n < 2 else fib(n - 1) + fib(n - 2)`',
      '> show: <`fib(15)`> <`len(trips) < 100`>',
    ),
  );
  expect(stdout).toBe('610 true\n');
});

test('stops, origins, changes from the debugger and errors are those of CPython', async () => {
  const program = lines(
    '@twice(x: int) -> int:',
    '  = `2 * x`',
    '[n: int] = `0`',
    '> loop [last]: `[1, 1, 1, 2**52 - 1, "x"]`:',
    '  [n] := `n + twice(last) + n + twice(n)`',
    '  > show: <n>',
    '  [n] := `n % 100`',
  );
  const seen = async (env: Record<string, string>) => {
    const session = await debug(program, { env, breakpoints: [2] });
    let stop = await session.stopped();
    const views: unknown[] = [];
    for (let count = 10; stop.reason !== 'exception'; stop = await stop.continue()) {
      views.push(stop.stack, await why(session, 'x'));
      await session.request('setExpression', { expression: 'n', value: String(count++), frameId: stop.frames[0]?.id });
    }
    views.push(stop.stack, await history(session, 'n'), await why(session, 'n'));
    const { stdout, stderr } = await stop.finish();
    return [...views, stdout, stderr.replaceAll(/kedi-test-\w+/g, '')];
  };
  const [on, off] = await Promise.all([seen({}), seen(OFF)]);
  expect(on.at(-1)).toContain("argument 'x' of twice must be int");
  expect(on).toEqual(off);
});

test('a call takes the defaults that the procedure has by then', async () => {
  const program = lines(
    '@f(x: int = `1`) -> int:',
    '  = `x`',
    '> loop [i]: `range(3)`:',
    '  > show: <`f()`> <`f() + f()`>',
    '  `f.__defaults__ = (i + 10,)`',
  );
  expect(await run(program)).toMatchObject({ stdout: '1 2\n10 20\n11 22\n' });
});
