import type { DebugProtocol } from '@vscode/debugprotocol';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import { alreadyAttached, notWhenAttached, sessionEnded } from '../../failures';
import { ATTACHED_CAPABILITIES, DEFAULT_FILTERS } from '../capabilities';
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
    listener.letGo();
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
    // It would wait for a `terminated` that has been sent already.
    if (session.debuggee.isOver) throw sessionEnded();
    const { connection, introduction, exchange } = guest;
    this.guest = guest;
    connection.secrets = session.secrets;
    session.dialect.adopt(introduction ?? {});
    exchange.afterResponse(() => {
      session.clients.add(connection);
      connection.event('initialized');
      for (const threadId of session.lanes.running)
        connection.event<DebugProtocol.ThreadEvent>('thread', { reason: 'started', threadId });
      this.takeHold();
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
    const endsProgram =
      command === 'terminate' ||
      (command === 'disconnect' && isSet(exchange, 'terminateDebuggee') && !isSet(exchange, 'restart'));
    if (endsProgram) return this.session.debuggee.terminate(ENDED_BY_GUEST).then(() => undefined);
    if (command === 'disconnect') return undefined;
    if (command === 'configurationDone' && isSet(guest.exchange, 'stopOnEntry')) this.session.controls.pause(MAIN_LANE);
    return this.session.answer(exchange);
  }

  private detach(guest: Visit): void {
    if (this.guest !== guest) return;
    this.guest = undefined;
    this.session.clients.delete(guest.connection);
    this.session.noteCongestion(guest.connection, false);
    this.letGo();
    void guest.end();
  }

  /** A guest starts as any client does. */
  private takeHold(): void {
    const { breakpoints, controls } = this.session;
    breakpoints.filters = DEFAULT_FILTERS;
    controls.isAttended = true;
    controls.sendFilters();
  }

  /** Forgets all that a guest asked for, and lets the program run with nothing to stop it. */
  private letGo(): void {
    const { breakpoints, calls, controls, lanes, progress } = this.session;
    breakpoints.clear();
    calls.subscription = undefined;
    progress.endAll();
    controls.isAttended = false;
    controls.forgetPause();
    controls.sendFilters();
    for (const lane of lanes.stopped) controls.release(lane);
  }
}

function isSet({ arguments: args }: Exchange, flag: string): boolean {
  return (args as Record<string, unknown> | null | undefined)?.[flag] === true;
}
