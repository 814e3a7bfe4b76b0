import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../base/secrets';
import { Masking } from '../../src/mcp/masking';
import { OutputBuffer } from '../../src/mcp/output-buffer';

const piece = fc.tuple(
  fc.constantFrom('stdout', 'stderr', 'console' as const),
  fc.string({ unit: fc.constantFrom('a', 'b', '\r', '\n', 'é', '😀', '\x1b'), maxLength: 30, size: 'max' }),
);

/** Each UTF-16 unit of an excerpt with the stream that its marks give it. */
function unmarked(text: string): string[] {
  const runs = [...text.matchAll(/\[(\w+)\]\n([^[]+)/g)];
  expect(runs.map(([whole]) => whole).join('')).toBe(text);
  for (const [index, [, stream]] of runs.entries()) expect(stream).not.toBe(runs[index - 1]?.[1]);
  expect(text).not.toMatch(/\p{Surrogate}/u);
  return runs.flatMap(([, stream, run]) => run.split('').map((unit) => stream + unit));
}

test('the buffer keeps the latest output exactly, marks only changes of stream, and accounts for the rest', () => {
  const sizes = [fc.integer({ min: 8, max: 300 }), fc.integer({ min: 12, max: 80 }), fc.nat(200)] as const;
  const property = fc.property(fc.array(piece, { maxLength: 30 }), ...sizes, (pieces, capacity, pageChars, from) => {
    const buffer = new OutputBuffer(capacity);
    for (const [stream, text] of pieces) buffer.append(stream, text);
    const written = pieces.flatMap(([stream, text]) => text.split('').map((unit) => stream + unit));
    expect(buffer.end).toBe(written.length);
    expect(buffer.end - buffer.dropped).toBeLessThanOrEqual(capacity);
    if (written.length <= capacity) expect(buffer.dropped).toBe(0);
    else expect(buffer.end - buffer.dropped).toBeGreaterThanOrEqual(capacity * 0.75 - 1);

    const paged: string[] = [];
    for (let at = 0; at < buffer.end;) {
      const { text, end } = buffer.head(at, pageChars);
      expect(text.length).toBeLessThanOrEqual(pageChars);
      expect(end).toBeGreaterThan(at);
      paged.push(...unmarked(text));
      at = end;
    }
    expect(paged).toEqual(written.slice(buffer.dropped));

    const tail = buffer.tail(from, pageChars);
    expect(tail.text.length).toBeLessThanOrEqual(pageChars);
    expect(tail.start).toBeGreaterThanOrEqual(Math.min(from, buffer.end));
    expect(unmarked(tail.text)).toEqual(written.slice(tail.start));
  });
  fc.assert(property, { seed: 9, numRuns: 300 });
});

test("another adapter's values hide known secrets and sensitive entries, in rows, previews and raw bodies", () => {
  const masking = new Masking(new Secrets(['sk-"known"-1234']));
  expect(masking.value(`{'password': 'a, b', 'user': 'sk-"known"-1234'}`)).toBe(
    `{'password': <redacted>, 'user': '<redacted>'}`,
  );
  expect(masking.value(`Login(api_key='cut sho`)).toBe('Login(api_key=<redacted>');
  expect(masking.value(`main.Login {Secret: "x", Tries: 3}`)).toBe('main.Login {Secret: <redacted>, Tries: 3}');
  expect(masking.value(`{'credentials': ['a', 'b'], 'key': 'city'}`)).toBe(
    `{'credentials': <redacted>, 'key': 'city'}`,
  );
  expect(masking.value(`{Password: *"ab", Secret: []uint8 len: 1, [7]}`)).toBe(
    '{Password: <redacted>, Secret: <redacted>',
  );
  const tokens = masking.row({ name: 'tokens', value: `['fox', 'Zu41xq7Lm02']`, variablesReference: 7 });
  expect(tokens).toMatchObject({ value: `['fox', <redacted>]`, variablesReference: 7 });
  expect(masking.row({ name: '1', value: `'Zu41xq7Lm02'` }, 7).value).toBe('<redacted>');
  const paths = ['password', 'login.api_key', 'login["secret"][0]', 'rows[key]', 'len(rows)'];
  expect(paths.map((path) => masking.result(path, { value: `'a'` }).value === '<redacted>')).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
  const variables = [
    { name: 'secret', value: 'abc', variablesReference: 4 },
    { name: 'text', value: 'is sk-"known"-1234' },
  ];
  expect(JSON.parse(masking.json({ variables })).variables).toEqual([
    { name: 'secret', value: '<redacted>', variablesReference: 0 },
    { name: 'text', value: 'is <redacted>' },
  ]);
});
