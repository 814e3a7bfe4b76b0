import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MaskedStream, OUTPUT_MARKER, Secrets } from '../../base/secrets';
import { isSensitiveName, secretsIn } from '../../base/sensitive-names';

const KEY = 'sk-9fQ2xLm7Vb4Rt8Zc1Kp6Wd3';
const words = (text: string) => text.split(/\s+/);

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

test('too many secrets, or too long, hide everything', () => {
  const many = (count: number, size: number) => Array.from({ length: count }, (_, at) => `${at}`.padEnd(size, 'z'));
  for (const values of [many(257, 9), many(1, 8193), many(9, 8000)]) {
    expect(new Secrets(values).mask('hello')).toBe('<redacted>');
  }
  expect(new Secrets(many(256, 256)).mask('hello')).toBe('hello');
});

test('the name of a credential is sensitive, and that of a count of tokens is not', () => {
  const hidden = words(`key Auth headers environ environment my_Pass-word dsn token tokens access_token refreshToken
    input_tokens_api_key token_usage_secret token_details write_tokens new_tokens ${'n'.repeat(513)}`);
  const shown = words(`keys author input_tokens cache_creation_input_tokens input_audio_tokens prompt_tokens_details
    total_tokens_limit max_output_tokens token_usage token_count tokens_remaining promptTokenCount thoughtsTokenCount`);
  expect([...hidden, ...shown].filter(isSensitiveName)).toEqual(hidden);
});

test("a key and a URL's password are secrets, but a number, switch or name beside a like word is none", () => {
  const harmless = { GIT_AUTHOR_NAME: 'Ann', KEYTIMEOUT: '20', MAX_TOKENS: '4096', USE_AUTH: 'true', A_KEY: '' };
  const found = secretsIn({ ...harmless, STRIPE_KEY: 'one', CACHE: 'redis://me@corp:p%40ss@host/0' });
  expect(found.map(({ value }) => value)).toEqual(['one', 'p%40ss', 'p@ss']);
});
