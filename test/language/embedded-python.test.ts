import { describe, expect, test } from 'vitest';
import { FENCE, lines, run } from '../support';

describe('embedded Python', () => {
  test('a fragment reaches variables however it names them', async () => {
    const { stdout } = await run(
      lines(
        '[width: int] = `6`',
        '[formula] = width * 2',
        '> show: `eval(formula)`',
        '> show: `f"{width:02}"`',
        '> show: `"{width}".format(**globals())`',
        '> show: `[name for name in dir() if name.startswith("w")]`',
      ),
    );
    expect(stdout).toBe(lines('12', '06', '6', "['width']"));
  });

  test('fences take every form that the language allows', async () => {
    const { stdout, stderr } = await run(
      lines(
        '[n: int] = `1`',
        FENCE,
        'def bump():',
        '    global extra',
        '    extra += 1',
        'extra = 1',
        'bump()',
        'n += extra',
        'return "ignored"',
        FENCE,
        `[label] = ${FENCE}`,
        'n: int = n * 10',
        'text = """a',
        '  b"""',
        'return text + str("text" in globals())',
        FENCE,
        '@twice(k: int) -> int:',
        `  = ${FENCE}`,
        '  k * 2',
        `  ${FENCE}`,
        '[empty] = `pass`',
        '> show: <n> <label> <twice(`4`)> (<empty>) <`(n := 5)`> <n>',
      ),
    );
    expect([stdout, stderr]).toEqual(['30 a\n  bFalse 8 () 5 5\n', '']);
  });

  test("a prelude function uses its caller's variables at once, and its own names first", async () => {
    const { stdout } = await run(
      lines(
        FENCE,
        'from dataclasses import dataclass',
        'calls = 0',
        '@dataclass',
        'class Box:',
        '    size: "int"',
        'def spend():',
        '    global coins, calls',
        '    calls += 1',
        '    coins -= price',
        'def sizes():',
        '    yield from (Box(k) for k in range(max))',
        FENCE,
        '[coins: int] = `10`',
        '[max: int] = `2`',
        '@buy(price: int):',
        '  `spend(); print(coins)`',
        '`buy(3)`',
        '> loop [box]: `sizes()`:',
        '  > show: `box`',
        '> show: <coins> <calls>',
      ),
    );
    expect(stdout).toBe(lines('7', 'Box(size=0)', 'Box(size=1)', '7 1'));
  });

  test('a procedure is a Python function with its own name, signature and docstring', async () => {
    const { stdout } = await run(
      lines(
        '@trip(city, days: int = `2`) -> str:',
        '  ###',
        '  Plans a trip.',
        '  ###',
        '  = <city> <days>',
        '`import inspect; print(trip.__name__, trip.__doc__, list(inspect.signature(trip).parameters))`',
        '> show: `trip(days=3, city="Rome"), trip("Oslo")`',
      ),
    );
    expect(stdout).toBe(lines("trip Plans a trip. ['city', 'days']", "('Rome 3', 'Oslo 2')"));
  });

  test('Python catches the original exception of a procedure, and Kedi errors by their Python class', async () => {
    const { stdout, exitCode } = await run(
      lines(
        '@divide():',
        '  = `1 / 0`',
        '@assign():',
        '  [nobody] := x',
        '@read():',
        '  = <nobody>',
        FENCE,
        'for procedure, kind in ((divide, ZeroDivisionError), (assign, NameError), (read, KeyError)):',
        '    try:',
        '        procedure()',
        '    except kind as error:',
        '        print(type(error).__name__)',
        FENCE,
      ),
    );
    expect([stdout, exitCode]).toEqual([lines('ZeroDivisionError', 'KediNameError', 'KediKeyExecutionError'), 0]);
  });

  test('a failed write-back stores nothing', async () => {
    const { stdout } = await run(
      lines(
        '[a: int] = `1`',
        '[b: int] = `1`',
        '@spoil():',
        '  `a, b = 2, "two"`',
        FENCE,
        'try: spoil()',
        'except TypeError: pass',
        FENCE,
        '> show: <a> <b>',
      ),
    );
    expect(stdout).toBe('1 1\n');
  });

  test('an iterator is closed however its loop ends', async () => {
    const { stdout } = await run(
      lines(
        FENCE,
        'def items():',
        '    try: yield from "ab"',
        '    finally: print("closed")',
        FENCE,
        '@first():',
        '  > loop [item]: `items()`:',
        '    = <item>',
        '> show: <first()>',
      ),
    );
    expect(stdout).toBe('closed\na\n');
  });

  test('map bodies that add to one variable lose no update', async () => {
    const { stdout } = await run(
      lines(
        '[total: int] = `0`',
        '> loop [i]: `range(40)`:',
        '  `pass`',
        '> map:',
        '  `total += i`',
        '  [total] := `total + 1`',
        '> show: <total>',
      ),
    );
    expect(stdout).toBe('820\n');
  });

  test('map bodies that block in Python overlap', async () => {
    const { stdout } = await run(
      lines(
        FENCE,
        'import threading',
        'meeting = threading.Barrier(3)',
        FENCE,
        '> loop [i]: `range(3)`:',
        '  `pass`',
        '> map:',
        '  `meeting.wait(20)`',
        '> show: met',
      ),
    );
    expect(stdout).toBe('met\n');
  });

  test('recursion runs hundreds of levels deep through both call forms', async () => {
    const { stdout, stderr } = await run(
      lines(
        '@down(n: int) -> int:',
        '  > if: `n == 0`:',
        '    = `0`',
        '  = `1 + down(n - 1)`',
        '@sink(n: int):',
        '  > if: `n == 0`:',
        '    = bottom',
        '  = <sink(`n - 1`)>',
        '> show: <down(`900`)> <sink(`900`)>',
      ),
    );
    expect([stdout, stderr]).toEqual(['900 bottom\n', '']);
  });
});

test('map runs that are slow to work out a total from its own value lose no update', async () => {
  const { stdout } = await run(
    lines(
      FENCE,
      'import time',
      'def slowly(n): return time.sleep(0.04) or n',
      FENCE,
      '[a: int] = `0`',
      '[b: int] = `0`',
      '> loop [i]: `range(1, 5)`:',
      '  [n: int] = `i`',
      '> map:',
      '  `a += slowly(n)`',
      '  [b] := `b + slowly(n)`',
      '= <a> <b>',
    ),
  );
  expect(stdout).toBe('10 10\n');
});
