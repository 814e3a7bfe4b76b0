import fc from 'fast-check';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { delimiter } from 'node:path';
import { fetch } from 'undici';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { prepareNetwork } from '../../base/network/dispatcher';
import { proxyFor } from '../../base/network/proxies';
import { listen, Project, run } from '../support';
import { behindTls, httpTunnel, socksTunnel } from '../support/network';
import { ask, serve } from './servers';

const set = (env: Record<string, string | undefined>) => Object.entries(env).forEach((pair) => vi.stubEnv(...pair));
const said = async () => (await ask('openai-chat:m')).text;

beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/_proxy$|^SSL_CERT|CA_CERTS$/i.test(name)) set({ [name]: undefined });
});
afterEach(() => void vi.unstubAllEnvs());

async function secureModel() {
  const { origin, env } = await serve();
  const secure = await behindTls(origin);
  set({ OPENAI_CHAT_BASE_URL: secure.origin });
  return { ...secure, env, plain: origin };
}

test('SSL_CERT_FILE, or else SSL_CERT_DIR, names the authorities, and NODE_EXTRA_CA_CERTS adds to them', async () => {
  const { file, folder, plain } = await secureModel();
  const other = await behindTls(plain);
  await expect(said()).rejects.toThrow(/self.signed certificate.*SSL_CERT_FILE/);
  set({ SSL_CERT_DIR: [`${folder}-gone`, other.folder, folder].join(delimiter) });
  expect(await said()).toBe('Hello');
  set({ SSL_CERT_FILE: other.file });
  await expect(said()).rejects.toThrow(/self.signed certificate/);
  set({ NODE_EXTRA_CA_CERTS: file });
  expect(await said()).toBe('Hello');
  set({ SSL_CERT_FILE: file, NODE_EXTRA_CA_CERTS: undefined });
  expect(await said()).toBe('Hello');
});

test('a certificate setting that leads nowhere is named, and does not trouble plain HTTP', async () => {
  const { plain } = await secureModel();
  const project = new Project({ 'notes.txt': 'none here' });
  set({ SSL_CERT_DIR: project.dir });
  await expect(said()).rejects.toThrow(/SSL_CERT_DIR names .* holds no certificate under a name/);
  set({ SSL_CERT_FILE: project.path('notes.txt') });
  await expect(said()).rejects.toThrow(/SSL_CERT_FILE names .* holds no certificate in PEM form/);
  set({ SSL_CERT_FILE: project.path('gone.pem') });
  await expect(said()).rejects.toThrow(/SSL_CERT_FILE names .*gone.pem, which cannot be read/);
  set({ OPENAI_CHAT_BASE_URL: plain });
  expect(await said()).toBe('Hello');
});

test("a program's .env sends TLS through a SOCKS proxy, which is given the host's name", async () => {
  const { origin, file, env } = await secureModel();
  const proxy = await socksTunnel('p@ss word');
  const named = origin.replace('127.0.0.1', 'localhost');
  const files = {
    'main.kedi': '[answer] << Say hello\n= <answer>\n',
    '.env': `ALL_PROXY=socks5://me:p%40ss%20word@${proxy.host}\nSSL_CERT_FILE='${file}'\n`,
  };
  const outcome = await run(files, { model: 'openai-chat:m', env: { ...env, OPENAI_CHAT_BASE_URL: named } });
  expect(outcome).toMatchObject({ stdout: expect.stringContaining('Hello'), stderr: '' });
  expect(proxy.seen).toEqual([`me:p@ss word@${new URL(named).host}`]);
});

test('ALL_PROXY tunnels TLS and forwards plain HTTP, and a proxy that fails is named without its password', async () => {
  const { origin, file, plain } = await secureModel();
  const [tunnel, socks] = [await httpTunnel(), await socksTunnel('right')];
  set({ SSL_CERT_FILE: file, ALL_PROXY: `me:p%40ss@${tunnel.host}` });
  expect(await said()).toBe('Hello');
  expect(tunnel.seen).toEqual([`me:p@ss@${new URL(origin).host}`]);
  set({ ALL_PROXY: `socks5h://me:hush@${socks.host}` });
  await expect(said()).rejects.toThrow(/^(?!.*hush).*Authentication failed.*proxy in ALL_PROXY/);
  set({ ALL_PROXY: `socks4://me:hush@${socks.host}` });
  await expect(said()).rejects.toThrow(/ALL_PROXY must start with one of http:\/\/, https:\/\/, socks5:\/\/, socks5h/);
  set({ ALL_PROXY: 'http://me:hush@' });
  await expect(said()).rejects.toThrow(/ALL_PROXY is not the URL of a proxy$/);
  const forwarder = await serve({ text: 'By proxy' });
  set({ ALL_PROXY: forwarder.origin, OPENAI_CHAT_BASE_URL: plain });
  expect(await said()).toBe('By proxy');
});

test.skipIf(process.platform === 'win32')(
  "a scheme's own proxy comes first, and a lower-case name even if empty",
  () => {
    const chosen = () => ['http://a.test', 'https://a.test'].map((url) => proxyFor(new URL(url))?.variable);
    set({ HTTP_PROXY: 'one:1' });
    expect(chosen()).toEqual(['HTTP_PROXY', undefined]);
    set({ ALL_PROXY: 'two:2' });
    expect(chosen()).toEqual(['HTTP_PROXY', 'ALL_PROXY']);
    set({ http_proxy: '', https_proxy: 'three:3' });
    expect(chosen()).toEqual(['ALL_PROXY', 'https_proxy']);
  },
);

test.each([
  ['x.test, *', 'https://a.test http://10.0.0.1', ''],
  ['A.test', 'https://a.test http://b.a.test:81', 'https://ba.test'],
  ['.a.test', 'https://b.a.test', 'https://a.test'],
  ['*.a.test', 'https://b.a.test', 'https://a.test'],
  ['a.test:81', 'http://a.test:81 http://b.a.test:81', 'http://a.test http://a.test:82'],
  ['https://a.test', 'https://a.test', 'http://a.test https://b.a.test'],
  ['localhost', 'http://localhost:81', 'http://a.localhost http://127.0.0.1'],
  ['10.0.0.1,10.0.0.2:81', 'http://10.0.0.1:9 http://10.0.0.2:81', 'http://110.0.0.1 http://10.0.0.2'],
  ['10.1.0.0/16', 'http://10.1.200.3', 'http://10.2.0.0 http://a.test'],
  ['::1,[::2]:81,fd00::/8', 'http://[::1]:9 http://[::2]:81 http://[fd12::3]', 'http://[::2] http://[fe00::]'],
  [',a.test/path,10.0.0.0/99,a.test:port,[', '', 'http://a.test http://10.0.0.0'],
])('NO_PROXY=%s exempts "%s" and not "%s"', (NO_PROXY, direct, proxied) => {
  set({ ALL_PROXY: 'proxy.test:1', NO_PROXY });
  const urls = `${direct} ${proxied}`.trim().split(' ');
  expect(urls.filter((url) => !proxyFor(new URL(url))).join(' ')).toBe(direct);
});

test('no entry of NO_PROXY spoils the others', () => {
  const junk = fc.stringMatching(/^[[\]:/.*%a1 ,]*$/);
  const check = (entry: string) => {
    set({ ALL_PROXY: 'proxy.test:1', NO_PROXY: `${entry},10.0.0.1` });
    expect(proxyFor(new URL('http://10.0.0.1'))).toBeUndefined();
  };
  fc.assert(fc.property(junk, check), { seed: 1 });
});

test.each(['directly', 'through a proxy'])('a stream that is quiet for an hour is kept, %s', async (way) => {
  let finish!: () => void;
  const server = createServer((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': open\n');
    finish = () => response.end('data: late\n');
  });
  const origin = await listen(server);
  if (way !== 'directly') set({ HTTP_PROXY: origin });
  const response = await fetch(origin, { dispatcher: await prepareNetwork() });
  // Undici keeps a clock of its own. A timer starts at one tick, and can fire at the next.
  const { tick } = createRequire(import.meta.url)('undici/lib/util/timers');
  for (let minutes = 0; minutes < 60; minutes++) tick(60_000);
  finish();
  expect(await response.text()).toBe(': open\ndata: late\n');
});
