import { expect, test } from 'vitest';
import { ask, FENCE, lines, texts } from '../support';

test('types, descriptions and constraints travel in the schema alone, and answers are read leniently', async () => {
  const { stdout, stderr, bodies, users } = await ask(
    [
      FENCE,
      'from typing import Annotated',
      'from kedi import Constraints',
      'Stars = Annotated[int, "out of five", Constraints(le=5)]',
      FENCE,
      '~Stay(nights: Annotated[int, "whole nights"], from_day: date, note: str = `"none"`)',
      '>> It was [stay: Stay], for [stars: list[Stars]] and [_price: float].',
      '',
      'Tags \\[sic\\]: [tags: set[str]], [pet: str | None], [again: bool], [counts: dict[str, int]].',
      '> show: `stay, stars, _price, tags, pet, again, counts`',
    ],
    [
      {
        fields: {
          stay: { nights: '3', from_day: '2031-03-09', extra: 1 },
          ...{ stars: ['4'], _price: 2, tags: ['a'], pet: null, again: 'yes', counts: { k: 1 }, unasked: 0 },
        },
      },
    ],
  );
  expect([stdout, stderr]).toEqual([
    "(Stay(nights=3, from_day=datetime.date(2031, 3, 9), note='none'), [4], 2.0, {'a'}, None, True, {'k': 1})\n",
    '',
  ]);
  expect(users[0][0]).toMatch(/It was \[stay], for \[stars] and \[_price]\.\n\nTags \[sic]: \[tags], /);
  expect(bodies[0].response_format.json_schema.schema).toMatchObject({
    required: ['stay', 'stars', '_price', 'tags', 'pet', 'again', 'counts'],
    properties: { stars: { items: { description: 'out of five', maximum: 5 } }, tags: { uniqueItems: true } },
    $defs: { Stay: { properties: { nights: { description: 'whole nights' } }, required: ['nights', 'from_day'] } },
  });
});

test('scalars keep their exact value, and a capture keeps its contract', async () => {
  const { stdout, stderr } = await ask(
    ['>> [a: int] [b: float] [c]', '>> [big: int]', '> show: `a, b, c, big`', '[a] := text'],
    [{ text: '{"a": 1.0, "b": 2, "c": " x "}' }, { text: '{"big": 12345678901234567890123}' }],
  );
  expect(stdout).toBe("(1, 2.0, ' x ', 12345678901234567890123)\n");
  expect(stderr).toMatch(/TypeError: a must be int/);
});

test('a bad answer goes back once with its errors, and a second one fails the call, showing both', async () => {
  const { stderr, users, bodies } = await ask(['>> It is [size].'], texts('large, I think', '{"size": 7}'));
  expect(bodies).toHaveLength(2);
  expect(JSON.stringify(bodies[1].messages)).toContain('large, I think');
  expect(users[1][1]).toContain('not JSON');
  expect(stderr).toMatch(/main\.kedi:1:1[^]*attempt 1.*large, I think[^]*attempt 2.*"size": 7[^]*valid string/);
});

test('a raw call wraps a type that is not an object, and sends the bare prompt', async () => {
  const { stdout, users, systems } = await ask(
    ['[xs: list[int]] << Two primes', '[d: dict[str, int]] << Ages', '> show: <xs> <d>'],
    [{ fields: { response: [2, 3] } }, { fields: { Ann: 4 } }],
  );
  expect([stdout, users, systems]).toEqual(['[2,3] {"Ann":4}\n', [['Two primes'], ['Ages']], [undefined, undefined]]);
});

test('references attach each distinct content once, and wait for a pending capture', async () => {
  const { users, stderr } = await ask(
    [
      '~Peg(label)',
      '@peg() -> Peg:',
      '  = `Peg("<a>")`',
      '[poem] << Write',
      '[same] = roses',
      '>> Compare <<poem>>, <<same>> and <<peg()>>.',
    ],
    texts('roses', 'ok'),
    { KEDI_PARALLEL: '1' },
  );
  expect(stderr).toBe('');
  expect(users[1][0]).toBe(
    lines(
      '<attachments>',
      '<document id="poem" type="text/plain">\nroses\n</document>',
      '<document id="peg_result_1" type="application/json">\n{"label":"<a>"}\n</document>',
      '</attachments>\n',
    ) + 'Compare poem, poem and peg_result_1.',
  );
});

test.each([
  ['a value with no text form', ['[n: Any] = `None`', '>> Say <n>'], /None has no text form/],
  ['a reference to None', ['[n: Any] = `None`', '>> Say <<n>>'], /cannot attach None/],
  ['an unknown type', ['>> [x: Colour]'], /unknown type/],
  ['a prompt past the context limit', ['>> <`"x" * 153_617`>'], /over the 153616 that fit/],
  ['an outside agent', ['> agent: codex', '>> hi'], /:2:1[^]*outside agent 'codex'/],
  ['an agent named as an adapter', ['> adapter: codex', '>> hi'], /:1:1[^]*must be one of pydantic/],
  ['an unknown effort', ['> effort: huge', '>> hi'], /effort must be one of/],
])('%s fails before anything is sent', async (_, program, message) => {
  expect(await ask(program, [])).toMatchObject({ exitCode: 1, bodies: [], stderr: expect.stringMatching(message) });
});
