import fc from 'fast-check';
import { expect, test } from 'vitest';
import { secretBytes } from '../../base/secret-bytes';
import { Secrets } from '../../base/secrets';
import { Masking } from '../../src/mcp/masking';

const utf32 = (text: string) => Buffer.from(Uint32Array.from([...text], (each) => each.codePointAt(0)!).buffer);
const ENCODINGS = [(text: string) => Buffer.from(text), (text: string) => Buffer.from(text, 'utf16le'), utf32];

test('every byte of a secret is found amid any bytes, at any alignment and in each encoding', () => {
  const secrets = fc.string({ unit: fc.constantFrom(...'aZ9-é東😀'), minLength: 8 });
  const noise = fc.uint8Array({ maxLength: 40 });
  fc.assert(
    fc.property(secrets, fc.constantFrom(...ENCODINGS), noise, noise, (secret, encode, before, after) => {
      const bytes = encode(secret);
      const hidden = secretBytes(new Secrets([secret]), Buffer.concat([before, bytes, after]));
      expect(hidden.subarray(before.length, before.length + bytes.length)).not.toContain(0);
      expect(secretBytes(new Secrets([secret]), Buffer.concat([before, after]))).not.toContain(1);
    }),
    { seed: 22 },
  );
});

test('a printed list of bytes does not spell a secret, even when it is cut short', () => {
  const masking = new Masking(new Secrets(['hush-hush-1']));
  expect(masking.value(`[${[...Buffer.from('ahush-hush-1b')].join(', ')}]`)).toBe(`[97, ${'**, '.repeat(11)}98]`);
  expect(masking.value(`[${[...Buffer.from('hush-hu')].join(',')},...+4 more]`)).toBe(`[${'**,'.repeat(7)}...+4 more]`);
  expect(masking.value('[1, 2, 3, 104, 2000]')).toBe('[1, 2, 3, 104, 2000]');
});

test("nor does an array in a native debugger's formats, or a pointer into a secret", () => {
  const masking = new Masking(new Secrets(['hush-of-the-process']));
  const listed = (each: (code: number, at: number) => string, joint: string) =>
    masking.value([...Buffer.from('hush-of-the-process!')].map(each).join(joint));
  expect(listed((code) => `${code} '${String.fromCharCode(code)}'`, ', ')).toBe(`${'**, '.repeat(19)}33 '!'`);
  expect(listed((code, at) => `[${at}] = 0x${code.toString(16)}`, '\n  ')).toMatch(
    /^(\[\d+] = \*\*\s+){19}\[19] = 0x21$/,
  );
  expect(masking.value('{at = 0x4040 <copy+5> "of-the-process"}')).toBe('{at = 0x4040 <copy+5> "<redacted>"}');
  expect(masking.value('"process"')).toBe('"process"');
});
