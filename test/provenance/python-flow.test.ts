import fc from 'fast-check';
import { expect, test } from 'vitest';
import { flowOf, type Inputs } from '../../worker/inspector/provenance/python-flow';

/** A `?` follows a name that is read only on some paths. */
const shown = (inputs: Inputs | undefined) =>
  [...(inputs ?? [])]
    .map(([name, isSure]) => (isSure ? name : `${name}?`))
    .sort()
    .join(' ');
const flow = (source: string) => flowOf(source, (name) => name === 'price');

test.each([
  ['a + b.c + "d" # e', 'a b'],
  ['g(a, key=b)', 'a b g'],
  ['f"{a!r:>9} {{b}} c {d[e]=}" + r"{z}"', 'a d e'],
  ['a if b else c', 'a? b c?'],
  ['a and (b or c)', 'a b? c?'],
  ['[x * k for x, _ in rows if x > least]', 'k least rows'],
  ['sorted(rows, key=lambda row: row[by])', 'by rows sorted'],
  ['price(a) + b', 'b price()'],
  ['args.topic or args["n"]', 'args.topic args?'],
  ['t = a\nu = b\nreturn t', 'a'],
  ['if c:\n    return a\nreturn b', 'a? b? c?'],
  ['out = []\nfor x in xs:\n    out.append(x + k)\nprint(z)\nreturn out', 'k? xs?'],
  ['def g(a):\n    return a + k\nreturn g(b)', 'b k?'],
])('the result of %j comes from %s', (source, inputs) => expect(shown(flow(source).result)).toBe(inputs));

test.each([
  ['a = b; c = d', 'b'],
  ['a **= b', 'a b'],
  ['a: int = b', 'b'],
  ['a, b = b, a', 'b'],
  ['c = a = b', 'b'],
  ['if c: a = b', 'b c'],
  ['if c:\n    a = b\nelse:\n    a = d', 'b? c d?'],
  ['for x in xs:\n    a += x', 'a xs'],
  ['print((a := b), c)', 'b'],
])('in %j, a is assigned from %s', (source, inputs) => expect(shown(flow(source).assigned.get('a'))).toBe(inputs));

test('changes in place and arguments are told apart', () => {
  const { changed, calls } = flow('rows[k].append(price(a, unit=b))\nseen[j] = v\nother.count(z)');
  expect([...changed].map(([name, inputs]) => [name, shown(inputs)])).toEqual([
    ['rows', 'k price() rows'],
    ['seen', 'j seen v'],
  ]);
  expect([...calls.get('price')![0]!].map(([key, inputs]) => [key, shown(inputs)])).toEqual([
    [0, 'a'],
    ['unit', 'b'],
  ]);
});

test('text that is no Python is left for CPython to refuse', () => {
  const words = `a price args append for in if else lambda def with as del return while f"{ }" " ( ) [ ] = := : ; , . * +`;
  const word = fc.constantFrom(...words.split(' '), '\n', '\n  ');
  const property = fc.property(fc.array(word, { maxLength: 30, size: 'max' }), (each) => {
    const { result, all } = flow(each.join(' '));
    expect([...all.keys()]).toEqual(expect.arrayContaining([...result.keys()]));
  });
  fc.assert(property, { seed: 19, numRuns: 3000 });
});
