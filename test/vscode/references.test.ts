import fc from 'fast-check';
import { expect, test } from 'vitest';
import { referenceAt, referencesInFrame, scanLines } from '../../extensions/vscode/src/values/references';
import { FENCE } from '../support';

const pathsIn = (...lines: string[]) => scanLines(lines).flatMap(({ references }) => references.map((r) => r.path));

test.each([
  ['>> The capital of <country> is [capital].', ['country', 'capital']],
  ['[ rows : list[str] ] = < a > \\<b\\> # <c>', ['rows', 'a']],
  ['> show: <greet(<name>, `n + 1e3`)>', ['name', 'n']],
  ['`rows[2]["id"].x if f"a b" in order.items.keys() else len(z).real`', ['rows[2]["id"].x', 'order.items', 'z']],
  ['@greet(name: str, count) -> str:', ['name', 'count']],
])('only names of values are found in %s', (line, paths) => {
  expect(pathsIn(line)).toEqual(paths);
});

test('a fence holds Python, and a block comment holds nothing', () => {
  expect(pathsIn('###', '<a>', '###', '[b] = ```', 'return c  # d', FENCE, 'e <f>')).toEqual(['b', 'c', 'f']);
});

test('a hover reads a path as far as the step under the pointer', () => {
  const [line] = scanLines(['see `order.lines[0].price`']);
  expect([1, 6, 12, 17, 22].map((column) => referenceAt(line, column)?.path)).toEqual([
    undefined,
    'order',
    'order.lines',
    'order.lines[0]',
    'order.lines[0].price',
  ]);
});

test("inline values keep to the lines that the stopped frame has passed, and out of other procedures'", () => {
  const lines = scanLines(['[a] = 1', '@f(a):', '  [b] = <a><a>', '', '  = <b>', '[c] = <a>', '[d] = 2']);
  const shown = (stopped: number) => referencesInFrame(lines, stopped).map(({ line, path }) => `${line}${path}`);
  expect(shown(4)).toEqual(['1a', '2b', '2a', '4b']);
  expect(shown(5)).toEqual(['0a', '5c', '5a']);
});

test('every reference stands in its line where it says', () => {
  const line = fc.string({ unit: fc.constantFrom(...'ab1 .<>[]():,`"\\#@é') });
  fc.assert(
    fc.property(fc.array(line), (lines) =>
      scanLines(lines).every(({ references }, index) =>
        references.every(({ path, column }) => lines[index].startsWith(path, column)),
      ),
    ),
    { seed: 1 },
  );
});
