import type { DebugProtocol } from '@vscode/debugprotocol';
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { limits } from '../../../base/limits';
import { LOOPBACK } from '../../../base/platform';
import { Secrets } from '../../../base/secrets';
import { cannotListen, tokenNeeded } from '../../failures';
import { Connection, type ConnectionListener, type Exchange } from '../connection';
import { removeToken, tokenPath, writeToken } from './token-file';

/** Someone who has shown the token. */
export interface Visit {
  connection: Connection;
  /** The arguments of its `initialize`, unchecked. */
  introduction: unknown;
  /** Its `attach`, which is still to be answered. */
  exchange: Exchange;
  /** Sends what is left, and closes its socket. */
  end: () => Promise<void>;
}

export interface DoorHost {
  capabilities: DebugProtocol.Capabilities;
  /** Gives what serves the visitor from now on, or throws to turn it away. */
  admit(visit: Visit): ConnectionListener;
}

/**
 * A loopback port that speaks DAP to whoever sends its token in an `attach`. Until then a socket learns only the
 * capabilities, which are the same for every run, and is dropped if it lingers.
 */
export class Door {
  private readonly token = randomBytes(32).toString('hex');
  private readonly server = createServer({ noDelay: true }, (socket) => this.greet(socket));
  /** In the order in which they came. */
  private readonly strangers = new Set<Socket>();
  port = 0;

  private constructor(private readonly host: DoorHost) {}

  /** Port 0 takes a free one. */
  static async open(port: number, host: DoorHost): Promise<Door> {
    const door = new Door(host);
    try {
      await once(door.server.listen(port, LOOPBACK), 'listening');
      door.port = (door.server.address() as AddressInfo).port;
      writeToken(tokenPath(door.port), door.token);
    } catch (error) {
      door.server.close();
      throw cannotListen(port, error);
    }
    return door;
  }

  /** Those who were admitted stay. */
  close(): void {
    if (!this.server.listening) return;
    removeToken(tokenPath(this.port));
    this.server.close();
    for (const socket of this.strangers) socket.destroy();
  }

  private greet(socket: Socket): void {
    const [oldest] = this.strangers;
    if (oldest && this.strangers.size >= limits.socketsBeforeToken) {
      // Its `close` may come only after more have arrived.
      this.strangers.delete(oldest);
      oldest.destroy();
    }
    this.strangers.add(socket);
    const patience = setTimeout(() => socket.destroy(), limits.attachMs);
    const forget = (): void => {
      clearTimeout(patience);
      this.strangers.delete(socket);
    };
    socket.on('close', forget);

    let introduction: unknown;
    let visitor: ConnectionListener | undefined;
    const end = (): Promise<void> => connection.leave().then(() => void socket.destroySoon());
    // With the run's secrets, a masked reply would tell a stranger that a guess was right.
    const connection: Connection = new Connection(socket, socket, new Secrets([]), {
      congested: (isCongested) => (visitor ? visitor.congested(isCongested) : socket.destroy()),
      lost: (problem) => (visitor ? visitor.lost(problem) : socket.destroy()),
      request: (exchange) => {
        if (visitor) return visitor.request(exchange);
        if (exchange.command === 'initialize') {
          introduction = exchange.arguments;
          return this.host.capabilities;
        }
        if (exchange.command !== 'attach' || !this.isToken(exchange.arguments)) throw tokenNeeded();
        visitor = this.host.admit({ connection, introduction, exchange, end });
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
