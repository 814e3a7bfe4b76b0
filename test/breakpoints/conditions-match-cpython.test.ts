import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExpressionParser } from '../../grammar/expression';
import { debug, FENCE, joined, lines, PYTHON } from '../support';

const VARIABLES = { big: '2**70', half: '0.5', items: '[1, 2.0, "a", None, (1, 2)]', table: '{"a": 1, 2: "b"}' };

const number = fc.oneof(
  fc.integer({ min: -9, max: 9 }).map(String),
  fc.maxSafeInteger().map(String),
  fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }).map(String),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value.toExponential()),
  fc.constantFrom(
    '0.1',
    '-0.0',
    '2.5',
    '-7.0',
    '1e999',
    'True',
    'False',
    'big',
    'half',
    '9007199254740991',
    'len(items)',
  ),
);
const text = fc.constantFrom('""', '"a"', '"ab"', '"\\uffff"', '"😀"', '"a😀"[-1]', '"é"');
const grouped = (inner: fc.Arbitrary<string>) =>
  fc.oneof(
    inner,
    inner.map((each) => `(${each})`),
  );
const operator = fc.constantFrom('+', '-', '*', '/', '//', '%');
const power = joined(grouped(number), fc.constant('**'), fc.constantFrom('0', '2', '-1', '31', '2.0'));
const sum = fc.oneof(
  number,
  power,
  joined(number, operator, number),
  joined(grouped(joined(number, operator, number)), operator, number),
);
const comparator = fc.constantFrom('<', '<=', '>', '>=', '==', '!=');
const anything = fc.oneof(sum, text, fc.constantFrom('None', 'items[-1][0]', 'table["a"]', 'len("a😀")'));
const expression = fc.oneof(
  sum,
  sum,
  joined(sum, comparator, sum, comparator, anything),
  joined(text, comparator, text),
  joined(anything, fc.constantFrom('in', 'not in'), fc.constantFrom('items', 'table', '"ab😀"', '(1, "a", 2.5)', '[]')),
  joined(anything, fc.constantFrom('and', 'or', 'and not', '=='), anything),
);

const ORACLE = `
import json, sys
variables, expressions = json.loads(sys.stdin.buffer.read())
names = {name: eval(source) for name, source in variables.items()}
def outcome(source):
    try:
        return str(eval(source, names))
    except Exception as error:
        return type(error).__name__
print(json.dumps([outcome(each) for each in expressions]))`;

test('the grammar of conditions is unambiguous', () => {
  expect(() => new ExpressionParser({ validate: true })).not.toThrow();
});

test('the evaluator gives what CPython gives, or the same kind of error', async () => {
  const expressions = fc.sample(expression, { seed: 7, numRuns: 1200 });
  const input = JSON.stringify([VARIABLES, expressions]);
  const expected = JSON.parse(execFileSync(PYTHON, ['-W', 'ignore', '-c', ORACLE], { input, encoding: 'utf8' }));
  const program = lines(FENCE, ...Object.entries(VARIABLES).map((each) => each.join(' = ')), FENCE, '> show: done');
  const breakpoints = expressions.map((each) => ({ line: 7, logMessage: `= {${each}}` }));
  const session = await debug(program, { breakpoints });
  await session.finished();
  const logged = session.output('console').match(/(?<=^= ).*/gm) ?? [];
  const outcomes = logged.map((each) => each.replace(/^<(\w+Error):.*/, '$1'));
  const labelled = (all: string[]) => expressions.map((each, at) => `${each} -> ${all[at]}`);
  expect(labelled(outcomes)).toEqual(labelled(expected));
});
