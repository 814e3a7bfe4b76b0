/**
 * HTTP under the program's proxy and certificate settings. Node's own `fetch` ignores the first, reads the second only
 * as Node starts, and gives up after five silent minutes, which a reasoning model or an MCP stream may need.
 */
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import type { SecureContext } from 'node:tls';
import type { buildConnector, Dispatcher } from 'undici';
import { CERTIFICATE_VARIABLES, trustedCertificates } from './certificates';
import { bare, PROXY_VARIABLES, proxyFor } from './proxies';

const SOCKS_PORT = 1080;

let prepared: { settings: string; dispatcher: Promise<Dispatcher> } | undefined;

/** Its connections are kept until a setting changes. It follows no redirect, and waits as long as its caller does. */
export function prepareNetwork(): Promise<Dispatcher> {
  const names = Object.keys(process.env).filter(
    (name) => PROXY_VARIABLES.test(name) || CERTIFICATE_VARIABLES.test(name),
  );
  const settings = JSON.stringify(names.map((name) => [name, process.env[name]]));
  if (prepared?.settings !== settings) prepared = { settings, dispatcher: createDispatcher() };
  return prepared.dispatcher;
}

async function createDispatcher(): Promise<Dispatcher> {
  const [{ Agent, buildConnector, Pool, ProxyAgent }, tls] = await Promise.all([import('undici'), import('node:tls')]);
  let trust: { secureContext?: SecureContext } | undefined;
  // Reading a bundle of authorities takes tens of milliseconds, so it is done once, and only for TLS.
  const trustFor = ({ protocol }: URL): NonNullable<typeof trust> => {
    if (protocol !== 'https:') return {};
    if (trust) return trust;
    const ca = trustedCertificates(() => tls.rootCertificates);
    return (trust = ca ? { secureContext: tls.createSecureContext({ ca }) } : {});
  };

  const factory = (origin: string | URL): Dispatcher => {
    const target = new URL(origin);
    const proxy = proxyFor(target)?.url;
    const requestTls = trustFor(target);
    if (!proxy) return new Pool(target, { connect: requestTls });
    if (proxy.protocol.startsWith('socks')) {
      return new Pool(target, { connect: throughSocks(proxy, buildConnector(requestTls)) });
    }
    const user = `${unescape(proxy.username)}:${unescape(proxy.password)}`;
    return new ProxyAgent({
      uri: proxy.origin,
      token: user === ':' ? undefined : `Basic ${Buffer.from(user).toString('base64')}`,
      requestTls,
      proxyTls: trustFor(proxy),
      // Many proxies tunnel only to port 443, so plain HTTP is forwarded.
      proxyTunnel: false,
    });
  };
  return new Agent({ factory }).compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
}

/** As with httpx, the proxy looks up the host's name, under `socks5:` too. */
function throughSocks(proxy: URL, secure: buildConnector.connector): buildConnector.connector {
  const open = async (host: string, port: number): Promise<Socket> => {
    const { SocksClient } = await import('socks');
    const { socket } = await SocksClient.createConnection({
      command: 'connect',
      destination: { host, port },
      proxy: {
        type: 5,
        host: bare(proxy.hostname),
        port: Number(proxy.port || SOCKS_PORT),
        userId: unescape(proxy.username),
        password: unescape(proxy.password),
      },
    });
    return socket.setNoDelay();
  };
  return (options, done) => {
    const isSecure = options.protocol === 'https:';
    open(bare(options.hostname), Number(options.port || (isSecure ? 443 : 80))).then(
      (socket) => (isSecure ? secure({ ...options, httpSocket: socket }, done) : done(null, socket)),
      // The library's own error carries the password.
      (error: unknown) => done(new Error(`SOCKS: ${(error as Error).message}`), null),
    );
  };
}
