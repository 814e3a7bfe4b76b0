import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MaskedStream, OUTPUT_MARKER, Secrets } from '../../base/secrets';

const KEY = 'sk-9fQ2xLm7Vb4Rt8Zc1Kp6Wd3';

/** Secrets from a tiny alphabet, so that they overlap, and a text in pieces made of their parts. */
const scenes = fc
  .array(fc.string({ unit: fc.constantFrom(...'aab .\n'), minLength: 1, maxLength: 12, size: 'max' }), { maxLength: 3 })
  .chain((values) => {
    const parts = values.flatMap((value) => [value, value.slice(0, 7), value.slice(-7)]);
    const text = fc.array(fc.constantFrom(...parts, ...'ab .…', '...'), { maxLength: 12 }).map((all) => all.join(''));
    return fc.record({ values: fc.constant(values), text, size: fc.integer({ min: 1, max: 9 }) });
  });
const check = (holds: (scene: { values: string[]; text: string; size: number }) => void) =>
  fc.assert(fc.property(scenes, holds), { seed: 84, numRuns: 1000 });

test('a stream is masked as its whole text is, wherever it is cut', () =>
  check(({ values, text, size }) => {
    const secrets = new Secrets(values);
    const stream = new MaskedStream(secrets);
    let streamed = '';
    for (let at = 0; at < text.length; at += size) streamed += stream.write(text.slice(at, at + size));
    expect(streamed + stream.end()).toBe(secrets.mask(text, OUTPUT_MARKER));
  }));

test('no secret survives, a clip is the start of the masked text, and blanking moves nothing', () =>
  check(({ values, text, size }) => {
    const secrets = new Secrets(values);
    for (const value of values) if (value.length >= 4) expect(secrets.mask(text, '#')).not.toContain(value);
    expect(secrets.mask(text).startsWith(secrets.clip(text, size))).toBe(true);
    expect(secrets.blank(text).replace(/./g, '*')).toBe(text.replace(/./g, '*'));
  }));

test.for([
  [['abcd', 'cdef', 'redact'], 'abcdef ABCD', '<redacted> ABCD'],
  [['x'], 'x max x_1 (x)', '<redacted> max x_1 (<redacted>)'],
  [['p"é\'\\q'], String.raw`p\"\u00e9'\\q p"é\'\\q p"\xc3\xa9\'\\q`, '<redacted> <redacted> <redacted>'],
  [['first line\n  second line'], '\tfirst line\r\nsecond line', '\t<redacted>\r\n<redacted>'],
  [['a b/c!(d)'], 'a%20b/c%21%28d%29 a+b%2Fc%21%28d%29 a%20b%2Fc%21%28d%29', '<redacted> <redacted> <redacted>'],
  [[`${KEY}\n`], KEY, '<redacted>'],
  [[KEY], `'${KEY.slice(0, 9)}...${KEY.slice(-9)}'`, "'<redacted>...<redacted>'"],
] as [string[], string, string][])('%j is masked in %j', ([values, text, masked]) => {
  expect(new Secrets(values).mask(text)).toBe(masked);
});

test('only what could begin a secret is held back', () => {
  const stream = new MaskedStream(new Secrets([KEY]));
  expect(['Wait...', ' a sk', 'y', ' sk-'].map((piece) => stream.write(piece))).toEqual(['Wait...', ' a ', 'sky', ' ']);
  expect(stream.end()).toBe('sk-');
});

test('long secrets and thousands of them hide only themselves, and only past the limit is everything hidden', () => {
  const many = (count: number) => Array.from({ length: count }, (_, at) => `${at.toString(36)}:`.padEnd(12, 'z'));
  const long = 'e7Kq'.repeat(50_000);
  const secrets = new Secrets([long, ...many(9000)]);
  expect(secrets.mask(`hello ${long} 5a:zzzzzzzzz.`)).toBe('hello <redacted> <redacted>.');
  expect(secrets.clip(`hello ${long}`, 20)).toBe('hello <redacted>');
  expect(new Secrets(many(10_001)).mask('hello')).toBe('<redacted>');
});
