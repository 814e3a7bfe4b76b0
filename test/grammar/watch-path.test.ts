import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatWatchStep, parseWatchPath } from '../../grammar/watch-path';

test('a watch is a name with fields, indexes and keys', () => {
  expect(parseWatchPath(' şehir [ 20 ]["id"] . 名前\n')).toEqual({
    name: 'şehir',
    steps: [
      { kind: 'index', index: 20 },
      { kind: 'key', key: 'id' },
      { kind: 'field', name: '名前' },
    ],
  });
  expect(parseWatchPath('$call2.in[-1]')).toEqual({
    name: '$call2',
    steps: [
      { kind: 'field', name: 'in' },
      { kind: 'index', index: -1 },
    ],
  });
});

test.each([
  [String.raw`'it\'s "x"'`, `it's "x"`],
  [String.raw`"\\\n\t\a\0\101"`, '\\\n\t\x07\0A'],
  [String.raw`"\x41\u00e9\U0001F600"`, 'Aé😀'],
  [String.raw`"\d"`, '\\d'],
  ['""', ''],
])('the key %s is read as Python reads it', (literal, key) => {
  expect(parseWatchPath(`d[${literal}]`)?.steps).toEqual([{ kind: 'key', key }]);
});

test.each([
  ...['', 'f()', 'a = 1', 'a + b', 'a b', 'a[1:2]', 'a[i]', 'a[1.5]', 'a[01]', 'a.', 'a.0', '1', '"a"', 'a["b]'],
  ...['a["\\x4"]', 'a["\\U00110000"]', 'a[9007199254740993]'],
])('%j is no plain path', (text) => expect(parseWatchPath(text)).toBeUndefined());

test('a formatted step reads back', () => {
  const step = fc.oneof(
    fc.stringMatching(/^[a-zé_]\w{0,8}$/).map((name) => ({ kind: 'field', name })),
    fc.maxSafeNat().map((index) => ({ kind: 'index', index })),
    fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' })).map((key) => ({ kind: 'key', key })),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 3 }), (steps) => {
      expect(parseWatchPath(`a${steps.map(formatWatchStep).join('')}`)).toEqual({ name: 'a', steps });
    }),
    { seed: 7, numRuns: 1000 },
  );
});
