import { createHash, generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { MaskedStream, Secrets } from '../../base/secrets';
import { ordinaryText } from '../../bench/ordinary-text';

const secrets = new Secrets();
const body = (size: number) =>
  [1, 2, 3]
    .map((part) => createHash('sha512').update(`${size}.${part}`).digest('base64').replace(/\W/g, ''))
    .join('')
    .slice(0, size);
const json = (data: object) => Buffer.from(JSON.stringify(data)).toString('base64url');

function streamed(text: string, size: number) {
  const stream = new MaskedStream(secrets);
  let shown = '';
  for (let at = 0; at < text.length; at += size) shown += stream.write(text.slice(at, at + size));
  return shown + stream.end();
}

function expectHidden(text: string, secret: string) {
  const parts = secret.match(/[A-Za-z\d]{6}/g)!;
  const cuts = Array.from({ length: Math.min(text.length, 300) }, (_, at) => secrets.clip(text, at));
  for (const shown of [
    secrets.mask(text),
    secrets.blank(text),
    ...cuts,
    ...[1, 7, 65].map((size) => streamed(text, size)),
  ]) {
    expect(parts.filter((part) => shown.includes(part))).toEqual([]);
  }
  for (const shown of [secrets.mask(text), streamed(text, 1)]) expect(shown).toMatch(/^before[^]*after$/);
}

test.for([
  ['sk-proj-', `${body(74)}T3BlbkFJ${body(74)}`],
  ['sk-ant-api03-', `${body(93)}AA`],
  ['sk-or-v1-', body(64)],
  ['ghp_', body(36)],
  ['github_pat_', `${body(22)}_${body(59)}`],
  ['xoxb-', `1234567890-1234567890123-${body(24)}`],
  ['npm_', body(36)],
  ['gsk_', body(52)],
  ['hf_', body(60).replace(/\d/g, '').slice(0, 34)],
  ['sk_live_', body(24)],
  ['AIza', body(35)],
  ['AKIA', 'Q7XK2MZP4WJ5RT3B'],
  [`${json({ alg: 'HS256' })}.`, `${json({ sub: body(400) })}.${body(43)}`],
  ['Bearer ', body(32)],
  ['/v1?page=2&api_key=', body(20)],
  ['postgres://app:', body(12), '@db/shop'],
  ['https://', body(30), '@example.com'],
])('a credential after %s is masked whole, cut and streamed', ([start, secret, end = '']) => {
  for (const [open, close] of [
    [' ', '. '],
    ['="', '", '],
    ['\\n', '\\n'],
  ]) {
    expectHidden(`before${open}${start}${secret}${end}${close}after`, secret);
  }
});

test('a private key is masked however its lines are written, and a public one is not', () => {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
  const secret = pem.replace(/-----.*/g, '');
  const rows = pem.split('\n');
  for (const text of [pem, rows.join('\r\n'), JSON.stringify(pem), JSON.stringify(rows), rows.join('\nINFO root: ')]) {
    expectHidden(`before ${text} after`, secret);
  }
  const open = publicKey.export({ type: 'spki', format: 'pem' }) as string;
  expect(secrets.mask(pem + open)).toContain(open);
});

test('10 MB of prose, code and JSON, with UUIDs and hashes, pass unchanged and are not held back', () => {
  const text = ordinaryText(10e6);
  expect(
    secrets
      .find(text)
      .map((span) => text.slice(...span))
      .slice(0, 5),
  ).toEqual([]);
  expect(streamed(text, 65_536) === text).toBe(true);
  for (const piece of ['Name', 'step_1', 'report.txt', 'http://localhost:8000', 'key=']) {
    expect(new MaskedStream(secrets).write(piece)).toBe(piece);
  }
});
