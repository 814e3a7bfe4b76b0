import type { DebugProtocol } from '@vscode/debugprotocol';
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { limits } from '../../../base/limits';
import { LOOPBACK } from '../../../base/platform';
import { Secrets } from '../../../base/secrets';
import { cannotListen, tokenNeeded } from '../../failures';
import { kediHome } from '../../launch/paths';
import { Connection, type ConnectionListener, type RequestContext } from '../connection';

/** A client that has sent the token. */
export interface Peer {
  connection: Connection;
  /** The arguments of its `initialize`, unchecked. */
  initializeArguments: unknown;
  /** Its `attach`, which is still to be answered. */
  context: RequestContext;
  /** Sends what is left, and closes its socket. */
  end: () => Promise<void>;
}

/** Gives the listener for a peer's further requests, or throws to refuse the peer. */
type Accept = (peer: Peer) => ConnectionListener;

/** The file with a port's token, which only this user can read. */
export const tokenPath = (port: number): string => join(kediHome(process.env), 'debugger', 'tokens', String(port));

/**
 * A loopback port that speaks DAP to whoever sends its token in an `attach`. Until then a socket learns only the
 * capabilities, which are the same for every run, and is closed after a time limit.
 */
export class TokenServer {
  private readonly token = randomBytes(32).toString('hex');
  private readonly server = createServer({ noDelay: true }, (socket) => this.onSocket(socket));
  /** In the order in which they came. */
  private readonly withoutToken = new Set<Socket>();
  port = 0;

  constructor(
    private readonly capabilities: DebugProtocol.Capabilities,
    private readonly accept: Accept,
  ) {}

  /** Port 0 takes a free one. */
  async listen(port: number): Promise<void> {
    try {
      await once(this.server.listen(port, LOOPBACK), 'listening');
      this.port = (this.server.address() as AddressInfo).port;
      const path = tokenPath(this.port);
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      // A file that a killed run left may have other permissions.
      rmSync(path, { force: true });
      writeFileSync(path, this.token, { flag: 'wx', mode: 0o600 });
    } catch (error) {
      this.server.close();
      throw cannotListen(port, error);
    }
  }

  /** Accepted peers stay connected. */
  close(): void {
    if (!this.server.listening) return;
    rmSync(tokenPath(this.port), { force: true });
    this.server.close();
    for (const socket of this.withoutToken) socket.destroy();
  }

  private onSocket(socket: Socket): void {
    const [oldest] = this.withoutToken;
    if (oldest && this.withoutToken.size >= limits.socketsBeforeToken) {
      // Its `close` may come only after more have arrived.
      this.withoutToken.delete(oldest);
      oldest.destroy();
    }
    this.withoutToken.add(socket);
    const timer = setTimeout(() => socket.destroy(), limits.attachMs);
    const forget = (): void => {
      clearTimeout(timer);
      this.withoutToken.delete(socket);
    };
    socket.on('close', forget);

    let initializeArguments: unknown;
    let listener: ConnectionListener | undefined;
    const end = (): Promise<void> => connection.closeWithTimeout().then(() => void socket.destroySoon());
    // With the run's secrets, a masked reply would tell a client without the token that a guess was right.
    const connection: Connection = new Connection(socket, socket, new Secrets([]), {
      congested: (isCongested) => (listener ? listener.congested(isCongested) : socket.destroy()),
      lost: (problem) => (listener ? listener.lost(problem) : socket.destroy()),
      request: (context) => {
        if (listener) return listener.request(context);
        if (context.command === 'initialize') {
          initializeArguments = context.arguments;
          return this.capabilities;
        }
        if (context.command !== 'attach' || !this.isToken(context.arguments)) throw tokenNeeded();
        listener = this.accept({ connection, initializeArguments, context, end });
        forget();
        return undefined;
      },
    });
  }

  private isToken(args: unknown): boolean {
    const { token } = (args ?? {}) as { token?: unknown };
    const given = Buffer.from(typeof token === 'string' ? token : '');
    return given.length === this.token.length && timingSafeEqual(given, Buffer.from(this.token));
  }
}
