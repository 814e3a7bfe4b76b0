import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debugToStop, fenced, lines, stopWithValues } from '../support';

const AWKWARD = [...'a \'"\\\n\r\t\0\x1b\x7f\x85\xa0\xadé\u200b\u2028\u202e🌊', '\ud800', '\u{e0001}'];
const fromPython = (text: string) =>
  `"".join(map(chr, [${[...text].map((character) => character.codePointAt(0)).join(', ')}]))`;

test('a string shows as its repr, and is copied bare', async () => {
  const random = fc.sample(fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 8 }), { seed: 17, numRuns: 60 });
  const texts = ['', 'None', "it's", ...random];
  const { session, stop } = await stopWithValues({
    texts: `[${texts.map(fromPython).join(', ')}]`,
    written: 'list(map(repr, texts))',
    long: '"a\\n" * 5000',
  });
  const [shown, written] = await Promise.all(
    ['texts', 'written'].map(async (name) => session.children(await stop.evaluate(name))),
  );
  expect(shown.map(({ value }) => value)).toEqual(written.map((row) => (row as { kediText?: string }).kediText));
  for (const [at, text] of texts.entries()) {
    const { result } = await stop.evaluate(`texts[${at}]`, { context: 'clipboard' });
    expect(result).toBe(text.replaceAll('\ud800', '\\ud800'));
  }
  expect(await stop.watch('long')).toBe(`'${'a\\n'.repeat(512)}'<truncated>`);
});

test('quoting neither uncovers a secret nor spells one out', async () => {
  const env = { A_KEY: `Zq'x"\\Vb\tKw7Lm02`, B_KEY: 'Hj41xqWv\\nDf93kdZc' };
  const program = lines(
    ...fenced('import os'),
    '[texts: Any] = `["is " + os.environ["A_KEY"], "is " + os.environ["B_KEY"].replace("\\\\n", "\\n")]`',
    '[keyed: Any] = `{(texts[0], 1): "x" * 34 + os.environ["A_KEY"], texts[1]: 2}`',
    '> show: end',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [6], env });
  expect(await stop.watch('texts')).toBe("list (2 items) ['is <redacted>', 'is <redacted>']");
  await session.descendants(await stop.scopes());
  expect(JSON.stringify(session.log)).not.toMatch(/Zq\\*'x|Kw7Lm02|Hj41xq|Df93kd/);
});

test('a collapsed row has a short preview, also where the snapshot had no room for its children', async () => {
  const { session, stop } = await stopWithValues({
    row: '{"id": 0, "city": "Oslo"}',
    mixed: '[(1,), {2}, set(), {3: None, "password": "sesame"}, []]',
    wordy: '["word " * 50] * 50',
    rows: '[{"id": n, "city": "Oslo"} for n in range(5000)]',
  });
  const locals = await stop.locals();
  expect(locals).toMatchObject({
    row: "dict (2 items) {'id': 0, 'city': 'Oslo'}",
    mixed: "list (5 items) [(1,), {2}, set(), {3: None, 'password': <redacted>}, []]",
    wordy: `list (50 items) [${`'${'word '.repeat(8).trim()}…', `.repeat(2)}…]`,
  });
  expect(locals.rows.length).toBeLessThan(150);
  const { variablesReference } = await stop.evaluate('rows');
  const { variables } = await session.request('variables', { variablesReference, count: 1000 });
  expect(variables.map(({ value }) => value)).toEqual(
    Array.from({ length: 1000 }, (_, n) => `dict (2 items) {'id': ${n}, 'city': 'Oslo'}`),
  );
});
