/** A loopback proxy that stands in for every host. It keeps what it is sent and passes nothing on. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen } from '../../support';

export interface Received {
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** The names on the proxy's certificate. A request to any other fails in its handshake. */
const HOSTS = [
  ...['openai', 'anthropic', 'groq', 'deepseek', 'cohere', 'googleapis', 'openai.azure'].map((name) => `*.${name}.com`),
  ...['mistral', 'x', 'fireworks', 'cerebras', 'together'].map((name) => `api.${name}.ai`),
  ...['openrouter.ai', 'api.together.xyz', 'router.huggingface.co', '*.pydantic.dev', '*.eu-west-1.amazonaws.com'],
  'models.test',
];

export function makeCertificates(python: string) {
  const folder = mkdtempSync(join(tmpdir(), 'kedi-certificates-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  execFileSync(python, ['-m', 'trustme', '--quiet', '--dir', folder, '--identities', ...HOSTS]);
  const [key, cert] = ['server.key', 'server.pem'].map((name) => readFileSync(join(folder, name)));
  return { folder, key, cert, authority: join(folder, 'client.pem') };
}

/** It grants access tokens, and refuses all else with a status that no client retries. */
export async function startProxy({ key, cert, authority }: ReturnType<typeof makeCertificates>) {
  const received: Received[] = [];
  const answer =
    (scheme: string): RequestListener =>
    async (request, response) => {
      const { href: url, pathname } = new URL(request.url!, `${scheme}://${request.headers.host}`);
      received.push({ url, headers: request.headers, body: await text(request) });
      const isGrant = pathname.endsWith('/token');
      const grant = { access_token: 'granted-token', token_type: 'Bearer', expires_in: 3600 };
      response.writeHead(isGrant ? 200 : 400, { 'content-type': 'application/json' });
      response.end(JSON.stringify(isGrant ? grant : { error: { message: 'Received' } }));
    };
  const tls = createTlsServer({ key, cert }, answer('https'));
  const proxy = createServer(answer('http')).on('connect', (_, socket) => {
    onTestFinished(() => void socket.destroy());
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    tls.emit('connection', socket);
  });
  const origin = await listen(proxy);
  const env = {
    HTTP_PROXY: origin,
    HTTPS_PROXY: origin,
    SSL_CERT_FILE: authority,
    // The clients of AWS and Google each have a variable of their own.
    AWS_CA_BUNDLE: authority,
    REQUESTS_CA_BUNDLE: authority,
  };
  return { received, env };
}
