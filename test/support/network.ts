/** Stand-ins on loopback for what lies between a program and its provider: TLS, and proxies that tunnel. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { Project } from './project';

async function portOf(server: Server): Promise<number> {
  server.on('connection', (socket: Socket) => socket.on('error', () => {}).unref());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

function join(socket: Socket, port: number | string): void {
  const onward = connect(Number(port), '127.0.0.1').on('error', () => socket.destroy());
  socket.on('error', () => {}).on('close', () => onward.destroy());
  socket.pipe(onward).pipe(socket);
}

/** Puts TLS in front of a loopback origin. Its new certificate is in `file`, and in `folder` under its hash. */
export async function behindTls(origin: string) {
  const project = new Project();
  const [key, file] = [project.path('key.pem'), project.path('my certificate.pem')];
  const openssl = (...words: string[]) => execFileSync('openssl', words, { encoding: 'utf8', stdio: 'pipe' });
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=loopback -addext';
  openssl(...request.split(' '), 'subjectAltName=IP:127.0.0.1,DNS:localhost', '-keyout', key, '-out', file);
  openssl('x509', '-in', file, '-out', project.path(`${openssl('x509', '-in', file, '-noout', '-hash').trim()}.0`));
  const identity = { key: readFileSync(key), cert: readFileSync(file) };
  const port = await portOf(createTlsServer(identity, (socket) => join(socket, new URL(origin).port)));
  return { origin: `https://127.0.0.1:${port}`, file, folder: project.dir };
}

/** Both proxies note each destination with the credentials given, and lead only to loopback. */
export async function httpTunnel() {
  const seen: string[] = [];
  const server = createHttpServer().on('connect', ({ url, headers }, socket: Socket) => {
    seen.push(`${Buffer.from(headers['proxy-authorization']?.slice(6) ?? '', 'base64').toString()}@${url}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    join(socket, url!.split(':').at(-1)!);
  });
  return { host: `127.0.0.1:${await portOf(server)}`, seen };
}

/** SOCKS 5 (RFC 1928 and 1929), for destinations given by name. */
export async function socksTunnel(password: string) {
  const seen: string[] = [];
  const server = createServer(async (socket) => {
    const answer = async (...bytes: number[]) => {
      socket.write(Buffer.from(bytes));
      return (await once(socket, 'data'))[0] as Buffer;
    };
    await once(socket, 'data');
    const login = await answer(5, 2);
    const [user, given] = [login.subarray(2, 2 + login[1]).toString(), login.subarray(3 + login[1]).toString()];
    if (given !== password) return void socket.end(Buffer.from([1, 1]));
    const request = await answer(1, 0);
    const port = request.readUInt16BE(request.length - 2);
    seen.push(`${user}:${given}@${request.subarray(5, -2).toString()}:${port}`);
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    join(socket, port);
  });
  return { host: `127.0.0.1:${await portOf(server)}`, seen };
}
