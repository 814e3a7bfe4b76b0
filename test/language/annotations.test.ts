/** The worker judges and prints small values by itself. These tests hold it to what Python and Pydantic do. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FENCE, lines, run } from '../support';

const float = fc.double().map((value) => `float("${Object.is(value, -0) ? '-0' : value}")`);
const ORDINARY = ['None', 'True', '0', '1', '-7', '2**53', '10**30', '1.0', '0.1', '1e16', '1e-5', '""', '"1"'];
const AWKWARD = ['"x" * 5000', '"\\ud800"', 'b"1"', '[1]', '(1,)', 'Count(3)', 'Word("w")', 'Decimal(1)'];
const CONTAINER_TYPES = [
  'list[int]',
  'list[float]',
  'list[str]',
  'list[bool]',
  'dict[str, int]',
  'dict[int, int]',
  'dict[str, str]',
];
const PRELUDE = [
  FENCE,
  'import typing',
  'from decimal import Decimal',
  'from pydantic import TypeAdapter',
  'from pydantic_core import to_json',
  'class Count(int): pass',
  'class Word(str): pass',
  'def outcome(check, given=None):',
  '    try: value = check()',
  '    except (TypeError, ValueError): return "refused"',
  '    return type(value), repr(value), type(value) in (list, dict) and value is given',
  FENCE,
];

test('annotations of scalars, and of lists and dicts of them, accept, refuse and convert exactly as strict Pydantic does', async () => {
  const names = fc.uniqueArray(fc.constantFrom('int', 'float', 'str', 'bool', 'None'), { minLength: 2, maxLength: 4 });
  const unions = fc.sample(names, { seed: 1, numRuns: 20 }).map((each) => each.join(' | '));
  const types = ['int', 'float', 'str', 'bool', 'None', 'Any', ...unions, ...CONTAINER_TYPES];
  const scalars = [...ORDINARY, ...AWKWARD];
  const containers = scalars.flatMap((each) => [`[${each}]`, `{"k": ${each}}`]);
  const values = [...scalars, ...containers, '[]', '{}', '[1, True]', '{1: 1}', '{Word("w"): 1}'];
  const { stdout, stderr } = await run(
    lines(
      ...PRELUDE,
      ...types.flatMap((type, at) => [`@check${at}(value: ${type}) -> Any:`, '  = `value`']),
      FENCE,
      'agreed = 0',
      `for check, kind in [${types.map((type, at) => `(check${at}, ${type})`).join(', ')}]:`,
      `    for value in [${values.join(', ')}]:`,
      '        ours = outcome(lambda: check(value), value)',
      '        theirs = outcome(lambda: TypeAdapter(kind).validate_python(value, strict=True), value)',
      '        agreed += ours == theirs',
      '        if ours != theirs: print(kind, ascii(value)[:20], ascii(ours)[:40], ascii(theirs)[:40])',
      'print(agreed)',
      FENCE,
    ),
  );
  expect([stdout, stderr]).toEqual([`${types.length * values.length}\n`, '']);
});

test('a list or dict of exact scalars is checked without importing Pydantic', async () => {
  const program = lines(
    '[a: list[int]] = `[1]`',
    '[b: dict[str, str]] = `{}`',
    '= `"pydantic" in __import__("sys").modules`',
  );
  expect((await run(program)).stdout).toBe('False\n');
});

test('a float survives the trip, prints as in Python, and is substituted as Pydantic writes it', async () => {
  const floats = [...fc.sample(float, { seed: 2, numRuns: 200 }), '1e15', '1e16', '0.0001', '0.00001', '123.456'];
  const { stdout, stderr } = await run(
    lines(
      ...PRELUDE,
      `> loop [x]: \`[${floats.join(', ')}]\`:`,
      '  > show: `x`',
      '  `print(repr(x))`',
      '  > if: `abs(x) < float("inf")`:',
      '    > show: <x> <`[x, "é"]`>',
      '    `print(to_json(x).decode(), to_json([x, "é"]).decode())`',
    ),
  );
  const printed = stdout.trimEnd().split('\n');
  expect(stderr).toBe('');
  expect(printed.length).toBeGreaterThan(floats.length * 3);
  expect(printed.filter((_, at) => at % 2 === 0)).toEqual(printed.filter((_, at) => at % 2 === 1));
});

test('a record takes positional and named fields, strictly', async () => {
  const { stdout } = await run(
    lines(
      ...PRELUDE,
      '~Peg(label, depth: int = `2`, schema: date = `date(2031, 3, 9)`)',
      '> show: `Peg("a", depth=3)`',
      '> show: `[outcome(make) for make in (lambda: Peg("a", "3"), lambda: Peg("a", label="b"), lambda: Peg("a", x=1))]`',
    ),
  );
  expect(stdout).toBe(lines("label='a' depth=3 schema=datetime.date(2031, 3, 9)", "['refused', 'refused', 'refused']"));
});
