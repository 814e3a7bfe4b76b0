import type { DebugProtocol } from '@vscode/debugprotocol';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import { alreadyAttached, notWhenAttached } from '../../failures';
import { ATTACHED_CAPABILITIES } from '../capabilities';
import type { Body, ConnectionListener, Exchange } from '../connection';
import type { Session } from '../session';
import { Door, type Visit } from './door';

/** These would start a program, or a session, of the guest's choosing. */
const OWNERS_REQUESTS = ['initialize', 'launch', 'attach', 'restart', 'kediListen'];

/** As after SIGTERM, so that a script which started the run does not take it for a success. */
const ENDED_BY_GUEST = 143;

/** Lets one guest at a time debug a session's program. While there is none, nothing stops it. */
export class Listener {
  private door!: Door;
  private guest: Visit | undefined;

  private constructor(private readonly session: Session) {}

  static async open(session: Session, port: number): Promise<Listener> {
    const listener = new Listener(session);
    listener.door = await Door.open(port, {
      capabilities: ATTACHED_CAPABILITIES,
      admit: (visit) => listener.admit(visit),
    });
    session.letGo();
    return listener;
  }

  get port(): number {
    return this.door.port;
  }

  async close(): Promise<void> {
    this.door.close();
    await this.guest?.end();
  }

  private admit(guest: Visit): ConnectionListener {
    if (this.guest) throw alreadyAttached();
    const { session } = this;
    const { connection, introduction, exchange } = guest;
    this.guest = guest;
    connection.secrets = session.secrets;
    session.dialect.adopt(introduction ?? {});
    exchange.afterResponse(() => {
      session.clients.add(connection);
      connection.event('initialized');
      for (const threadId of session.lanes.running)
        connection.event<DebugProtocol.ThreadEvent>('thread', { reason: 'started', threadId });
      session.takeHold();
    });
    return {
      request: (request) => this.answer(guest, request),
      congested: (isCongested) => session.noteCongestion(connection, isCongested),
      lost: () => this.detach(guest),
    };
  }

  private answer(guest: Visit, exchange: Exchange): Body | Promise<Body> {
    const { command, afterResponse } = exchange;
    if (OWNERS_REQUESTS.includes(command)) throw notWhenAttached(command);
    if (command === 'disconnect') afterResponse(() => this.detach(guest));
    if (command === 'terminate' || (command === 'disconnect' && isSet(exchange, 'terminateDebuggee')))
      return this.session.debuggee.terminate(ENDED_BY_GUEST).then(() => undefined);
    if (command === 'disconnect') return undefined;
    if (command === 'configurationDone' && isSet(guest.exchange, 'stopOnEntry')) this.session.debuggee.pause(MAIN_LANE);
    return this.session.answer(exchange);
  }

  private detach(guest: Visit): void {
    if (this.guest !== guest) return;
    this.guest = undefined;
    this.session.clients.delete(guest.connection);
    this.session.noteCongestion(guest.connection, false);
    this.session.letGo();
    void guest.end();
  }
}

function isSet({ arguments: args }: Exchange, flag: string): boolean {
  return (args as Record<string, unknown> | null | undefined)?.[flag] === true;
}
