/** The ways to reach an adapter that is not ours. What they start is the session's to end, also when they reject. */
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { limits } from '../../../base/limits';
import { LOOPBACK } from '../../../base/platform';
import { TIMED_OUT, within } from '../../../base/waiting';
import { DapClient } from '../../client/client';
import type { SessionProcesses } from './processes';

export const ADDRESS_MACRO = '${DAP_ADDR}';
export const PORT_MACRO = '${DAP_PORT}';

const REDIAL_MS = 20;

export interface Link {
  client: DapClient;
  /** Where an adapter that we started listens. Its child sessions connect there too. */
  address?: { host: string; port: number };
  close(): void;
}

export async function overStdio(argv: string[], processes: SessionProcesses): Promise<Link> {
  const { child } = await processes.start(argv, 'dap');
  const { stdin, stdout } = child;
  if (!stdin || !stdout) throw new Error(`The command ${argv[0]} got no pipes.`);
  return { client: new DapClient(stdout, stdin), close: () => stdin.destroy() };
}

/** Listens on loopback, tells the command where, and takes the first connection only. */
export async function byDialIn(argv: string[], processes: SessionProcesses, signal?: AbortSignal): Promise<Link> {
  const server = createServer({ noDelay: true });
  server.maxConnections = 1;
  await once(server.listen(0, LOOPBACK), 'listening');
  const address = `${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const command = argv.map((word) => word.replaceAll(ADDRESS_MACRO, address));
  const accepted = async (): Promise<Link> => linkOver((await once(server, 'connection'))[0] as Socket);
  return runUntilLinked(command, processes, accepted, signal).finally(() => server.close());
}

/** Tells the command a free port of loopback, and dials until it listens there. */
export async function byListening(argv: string[], processes: SessionProcesses, signal?: AbortSignal): Promise<Link> {
  const server = createServer();
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  const command = argv.map((word) => word.replaceAll(PORT_MACRO, String(port)));
  const over = new AbortController();
  const dial = async (): Promise<Link> => {
    for (;;) {
      await delay(REDIAL_MS, undefined, { signal: over.signal });
      const link = await byDialOut(LOOPBACK, port, over.signal).catch(() => undefined);
      if (link) return { ...link, address: { host: LOOPBACK, port } };
    }
  };
  return runUntilLinked(command, processes, dial, signal).finally(() => over.abort());
}

async function runUntilLinked(
  command: string[],
  processes: SessionProcesses,
  link: () => Promise<Link>,
  signal: AbortSignal | undefined,
): Promise<Link> {
  signal?.throwIfAborted();
  const failure = (problem: string): Error => new Error(`The command ${command[0]} ${problem}.`);
  const ended = processes.start(command, 'captured').then(async (tree) => {
    throw failure(`ended with ${await tree.exited} before it connected`);
  });
  const linked = await within(Promise.race([link(), ended]), limits.adapterDialMs, signal);
  if (linked === TIMED_OUT) throw failure(`did not connect within ${limits.adapterDialMs / 1000} s`);
  return linked;
}

/** Connects to an adapter that already listens on this machine. DAP has no encryption, so other hosts are refused. */
export async function byDialOut(host: string, port: number, signal?: AbortSignal): Promise<Link> {
  if (![LOOPBACK, 'localhost', '::1'].includes(host)) {
    throw new Error('Only a program on this machine can be attached to. Forward a remote port first, as with ssh -L.');
  }
  const socket = connect({ host, port, noDelay: true });
  await once(socket, 'connect', { signal }).catch((error: unknown) => {
    socket.destroy();
    throw error;
  });
  return linkOver(socket);
}

function linkOver(socket: Socket): Link {
  return { client: new DapClient(socket, socket), close: () => socket.destroy() };
}
