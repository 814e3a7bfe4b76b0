/** Simple fragments run in the worker from their second time on. Nothing but the speed may show it. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debug, FENCE, joined, lines, type Outcome, run } from '../support';

const OFF = { KEDI_DEBUGGER_SHORTCUTS: '0' };

const literal = fc.oneof(
  { weight: 4, arbitrary: fc.integer({ min: -9, max: 9 }).map(String) },
  fc.maxSafeInteger().map(String),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value.toExponential()),
  fc.constantFrom('0.1', '-0.0', '2.5', '-7.0', '1e999', '1e308', '5e-324', 'True', 'False', 'None'),
  fc.constantFrom('94906267', '9007199254740991', '-9007199254740991', '9007199254740992', '0x7fffffff'),
  fc.constantFrom('""', '"a"', '"ab"', '"\\uffff"', '"😀"', '"é"', '"\\ud83d\\ude00"'),
);
const operand = fc.oneof(
  { weight: 9, arbitrary: literal.filter((each) => !each.includes('\\ud8')) },
  fc.constantFrom('float("nan")', '"\\ud83d"', '"x" * 2000', '(1,)', '2**70', 'Odd(3)'),
);
const operator = fc.constantFrom('+', '-', '/', '//', '%');
const leaf = fc.oneof({ weight: 3, arbitrary: fc.constantFrom('a', 'b', 'c') }, literal);
/** A text times a number, or a power of any size, could fill the memory. */
const product = fc.oneof(
  joined('(', leaf, '- 0 ) *', '(', leaf, '- 0 )'),
  joined(leaf, '**', fc.constantFrom('0', '2', '-1', '31', '2.0')),
);
const { expression } = fc.letrec<{ expression: string; part: string }>((tie) => ({
  part: fc.oneof({ maxDepth: 2 }, leaf, joined('(', tie('expression'), ')')),
  expression: fc.oneof(
    product,
    joined(tie('part'), operator, tie('part')),
    joined(tie('part'), operator, tie('part'), operator, tie('part')),
    joined(tie('part'), fc.constantFrom('<', '<=', '>', '>=', '==', '!=', 'in', 'not in', 'and', 'or'), tie('part')),
    joined(tie('part'), '<', tie('part'), '!=', tie('part')),
    joined(fc.constantFrom('-', '+', 'not'), tie('part')),
    joined(fc.constantFrom('a', 'b'), fc.constantFrom('is None', 'is not True', '[ 0 ]', '[ c ]', '.real')),
    joined(leaf, 'in (', leaf, ',', leaf, ')'),
    joined('[', leaf, '] == [', leaf, ']'),
    joined('(', leaf, ',', leaf, ') [ c ]'),
    joined('len (', leaf, ')'),
  ),
}));
const statement = fc.oneof(
  joined('a =', expression),
  joined(
    'a',
    operator.map((each) => `${each}=`),
    expression,
  ),
);

/** Calls each procedure with each row of operands, and holds the outcome against Python's own. */
const referee = (fragments: string[], rows: string[][]) => [
  FENCE,
  'import sys, warnings',
  'warnings.simplefilter("ignore")',
  'class Odd(int):',
  '  def __add__(self, other): return "odd"',
  'trips = []',
  'sys.addaudithook(lambda event, given: event == "exec" and given[0].co_filename.endswith(".kedi") and trips.append(1))',
  'def outcome(work):',
  '  try: return ascii(work())',
  '  except Exception: return "error"',
  'def own(source, a, b, c):',
  '  names = dict(a=a, b=b, c=c)',
  '  exec(source, names)',
  '  return names["a"]',
  'def judge(procedures):',
  `  sources, rows = ${JSON.stringify(fragments)}, [${rows.map((row) => `(${row.join(', ')})`).join(', ')}]`,
  '  trips.clear()',
  '  for source, procedure in zip(sources, procedures, strict=True):',
  '    for row in rows:',
  '      ours, theirs = outcome(lambda: procedure(*row)), outcome(lambda: own(source, *row))',
  '      if ours != theirs: print(ascii(source), ascii(row)[:200], ours[:80], theirs[:80])',
  '  print("trips", len(trips))',
  FENCE,
];

/** Every expression and statement meets every row. The first row is CPython's, as each fragment's first run is. */
function trial(expressions: string[], statements: string[], rows: string[][], isTwice = false): string {
  const bodies = [
    ...expressions.map((each) => [...(isTwice ? [`  [first: Any] = \`${each}\``] : []), `  = \`${each}\``]),
    ...statements.map((each) => [`  \`${each}\``, '  = `a`']),
  ];
  return lines(
    ...referee([...expressions.map((each) => `a = ${each}`), ...statements], rows),
    ...bodies.flatMap((body, at) => [`@f${at}(a: Any, b: Any, c: Any) -> Any:`, ...body]),
    `\`judge([${bodies.map((_, at) => `f${at}`).join(', ')}])\``,
  );
}

/** Of a trial in which nothing differed. */
function tripsOf(outcome: Outcome): number {
  expect(outcome).toEqual({ exitCode: 0, stdout: expect.stringMatching(/^trips \d+\n$/), stderr: '' });
  return Number(outcome.stdout.slice('trips '.length));
}

test('a simple fragment gives what CPython gives, for any operands, and many such runs make no trip', async () => {
  const expressions = fc.sample(expression, { seed: 11, numRuns: 220 });
  const statements = fc.sample(statement, { seed: 12, numRuns: 60 });
  const nan = 'float("nan")';
  const rows = [
    ['7', '2', '1'],
    ['"ab"', '"a"', '0'],
    [nan, nan, nan],
  ].concat(fc.sample(fc.tuple(operand, operand, operand), { seed: 13, numRuns: 27 }));
  const program = trial(expressions, statements, rows);
  const [on, off] = (await Promise.all([run(program), run(program, { env: OFF })])).map(tripsOf);
  expect(off).toBeGreaterThanOrEqual((expressions.length + statements.length) * rows.length);
  expect(on).toBeLessThan(off * 0.7);
});

test('a simple fragment gives what CPython gives where JavaScript would not, which chance seldom finds', async () => {
  const operators = ['+', '-', '*', '/', '//', '%', '**'];
  const expressions = [
    ...[...operators, '<', '<=', '>', '>=', '==', 'in'].map((each) => `a ${each} b`),
    ...['a * c / 1', '-c / 1', 'a[c]', 'a[1]', '[a] == (a,)', '(a + b)[1] == b'],
  ];
  // Fewer than the misses in a row that end a fragment's shortcut.
  const rows = [
    ['7', '2', '1'],
    ['-7', '2', '0'],
    ['2', '-3', '0'],
    ['0.0', '-2.0', '0'],
    ['-6.0', '3', '0'],
    ['0.3', '0.01', '0'],
    ['-1', '1e999', '0'],
    ['1e999', '2', '0'],
    ['True', 'True', '0'],
    ['"\\uffff"', '"😀"', '0'],
    ['"😀ab"', '"\\ude00"', '2'],
  ];
  const statements = [...operators.map((each) => `a ${each}= b`), 'a *= b - 1', 'unbound = a'];
  tripsOf(await run(trial(expressions, statements, rows)));
});

test('built-ins and methods of str give what CPython gives, mostly without a trip', async () => {
  const number = fc.oneof(
    fc.integer({ min: -20, max: 20 }).map(String),
    fc.integer({ min: -4000, max: 4000 }).map((each) => `${each} / 8`),
    fc.integer({ min: -4000, max: 4000 }).map((each) => `${each} / 1000`),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value.toExponential()),
    fc.constantFrom('True', '-0.0', '0.49999999999999994', '2.675', '1e22', '1e999', '2**53 - 1', '2**52 - 0.5'),
  );
  const text = fc
    .array(fc.constantFrom('a', 'B', ' ', '\n', '\x1c', 'ß', '😀', '1', '07', '-', '.', '_', '$&'), { maxLength: 4 })
    .map((parts) => JSON.stringify(parts.join('')));
  const small = fc.integer({ min: -2, max: 4 }).map(String);
  const ofAny = ['str(a)', 'int(a)', 'float(a)', 'bool(a)', 'min(a, b)', 'max(a, b, a)', 'a if a < b else b'];
  const ofNumbers = ['abs(a)', 'round(a)', 'round(a, c)', 'round(a, None)', 'max(a)', 'abs(a, b)', 'min(1.0, 1, True)'];
  const ofTexts = [
    ...['upper', 'lower', 'casefold', 'isdigit', 'strip', 'lstrip', 'rstrip', 'find'].map((name) => `a.${name}()`),
    ...['strip', 'startswith', 'endswith', 'find', 'count', 'upper'].map((name) => `a.${name}(b)`),
    ...['a.replace(b, a)', 'len(a)', 'a[c:]', 'a[:c]', 'a[1:c]', 'a[::c]', 'a if c else b if a else c'],
  ];
  for (const [expressions, operand] of [
    [[...ofAny, ...ofNumbers], number],
    [[...ofAny, ...ofTexts], text],
  ] as const) {
    const rows = fc.sample(fc.tuple(operand, operand, small), { seed: 21, numRuns: 120 });
    // Twice, since asking CPython whether a built-in is the standard one is not worth it for a single fragment.
    const trips = tripsOf(await run(trial([...expressions], [], rows, true)));
    expect(trips).toBeLessThan(expressions.length * rows.length);
  }
});

test('parts of containers and instances are read as CPython reads them', async () => {
  const containers = [
    ...[
      '{"k": 1, "j": None}',
      '{"k": {"k": 2.5}}',
      '{1: "one"}',
      '{True: 2}',
      '{"k": 1, 1: 2}',
      '{}',
      '[]',
      '[1, "k"]',
    ],
    ...['([3], 2**70)', '{"k": float("nan")}', '{"k": "\\ud83d\\ude00"}', '{"$h": 1, "k": 0}', 'list(range(500))'],
    ...['dict.fromkeys(range(500), 1)', '__import__("collections").Counter(j=1)', 'type("T", (), {"k": 1})'],
    'type("T", (), {"k": 0, "__init__": lambda self: setattr(self, "k", 4)})()',
    'type("T", (), {"k": property(lambda self: 5), "__init__": lambda self: vars(self).update(k=4)})()',
    'type("T", (), {"__getattribute__": lambda *_: 6, "__init__": lambda self: setattr(self, "k", 4)})()',
  ];
  const expressions = ['a[b]', 'a[b][b]', 'a.k', 'len(a)', 'len(a[b])', 'b in a', 'a.get(b)', 'a.get(b, 7)', 'not a'];
  // Each row has a procedure of its own, since failures end a fragment's shortcut.
  const procedures = containers.flatMap((container) => expressions.map((each) => [container, each]));
  const program = lines(
    ...procedures.flatMap(([, each], at) => [`@f${at}(a: Any, b: Any) -> Any:`, `  = \`${each}\``]),
    FENCE,
    'import json',
    'def outcome(work, *given):',
    '  try: return json.dumps(work(*given))',
    '  except Exception: return "error"',
    ...procedures.flatMap(([container, each], at) => [
      'for b in ("k", "k", "j", 0, 1, -1, True, 1.0, None, 499):',
      `  if outcome(f${at}, ${container}, b) != outcome(lambda a, b: ${each}, ${container}, b): print(${at}, b)`,
    ]),
    FENCE,
  );
  expect(await run(program)).toEqual({ exitCode: 0, stdout: '', stderr: '' });
});

test('a range that the worker counts through has the items that Python gives it', async () => {
  const bound = fc.oneof(fc.integer({ min: -6, max: 6 }), fc.constantFrom(2 ** 52 - 3, 2 ** 53, -(2 ** 52)));
  const ranges = fc
    .sample(fc.tuple(bound, fc.integer({ min: -7, max: 7 }), bound), { seed: 5, numRuns: 150 })
    .map(([start, span, step]) => `range(${start}, ${start} + ${span}, ${step || 1})`);
  const { stdout, stderr } = await run(
    lines(
      `> loop [span]: \`[${ranges.join(', ')}]\`:`,
      '  [seen: Any] = `[]`',
      '  > loop [item]: `span`:',
      '    `seen.append(item)`',
      '  `assert repr(seen) == repr(list(span)), span`',
      '> show: alike',
    ),
  );
  expect({ stdout, stderr }).toEqual({ stdout: 'alike\n', stderr: '' });
});

test.each([
  ['on', {}],
  ['off', OFF],
])('with shortcuts %s, a later pass meets the same contracts, data breakpoints and errors', async (_, env) => {
  const program = lines(
    '[total: int] = `0`',
    '> loop [i]: `range(3, -1, -1)`:',
    '  `total += 1000 * (i % 2)`',
    '  > show: <`6 // i`>',
  );
  const session = await debug(program, { env, breakpoints: [2] });
  let stop = await session.stopped();
  const { dataId } = await session.request('dataBreakpointInfo', { name: 'total' });
  await session.request('setDataBreakpoints', { breakpoints: [{ dataId: dataId! }] });
  const stops: string[] = [];
  while (stop.reason !== 'exception')
    stops.push(`${(stop = await stop.continue()).reason} at i = ${await stop.watch('i')}`);
  expect(stops).toEqual(['data breakpoint at i = 3', 'data breakpoint at i = 1', 'exception at i = 0']);
  expect(await stop.finish()).toMatchObject({
    stdout: '2\n3\n6\n',
    stderr: expect.stringContaining('ZeroDivisionError'),
  });

  const mistyped = lines('[n: int] = `1`', '> loop [i]: `range(3)`:', '  `n = i < 2 and 1 or 0.5`');
  expect((await run(mistyped, { env })).stderr).toContain('TypeError: n must be int, but got float');
});

test('a statement has no value, even where a variable has the name of its keyword', async () => {
  const program = lines(
    ...['pass', 'return', 'assert', 'del'].map((name) => `[${name}: int] = \`3\``),
    '> loop [i]: `range(3)`:',
    '  > show: (<`pass`><`return -1`><`assert -1`><`del [] `>)',
  );
  expect(await run(program)).toEqual({ exitCode: 0, stdout: '()\n()\n()\n', stderr: '' });
});

test('map runs that add to one total lose nothing while the others are busy with long loops', async () => {
  const program = lines(
    '[total: int] = `0`',
    '> loop [i]: `range(64)`:',
    '  [x: int] = `i`',
    '> map:',
    '  > loop [j]: `range(5000)`:',
    '    [y: int] = `j * 2`',
    '    [z] = <y> and <j>',
    '  `total += abs(x)`',
    '> show: <total>',
  );
  expect((await run(program)).stdout).toBe('2016\n');
});
