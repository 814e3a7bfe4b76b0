import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Secrets } from '../../../base/secrets';
import { MAIN_LANE } from '../../../worker/protocol/messages';
import { alreadyAttached, notWhenAttached, sessionEnded } from '../../failures';
import { ATTACHED_CAPABILITIES } from '../capabilities';
import type { Clients } from '../clients';
import type { Body, ConnectionListener, RequestContext } from '../connection';
import type { ClientFormat } from '../client-format';
import type { Controls } from '../program/controls';
import type { Debuggee } from '../program/debuggee';
import type { Lanes } from '../stops/lanes';
import { TokenServer, type Peer } from './token-server';

/** These would start a program, or a session, of the attached client's choosing. */
const OWNERS_REQUESTS = ['initialize', 'launch', 'attach', 'restart', 'restartFrame', 'kediListen'];

/** As after SIGTERM, so that a script which started the run does not take it for a success. */
const ENDED_BY_CLIENT = 143;

interface Parts {
  clients: Clients;
  debuggee: Debuggee;
  controls: Controls;
  lanes: Lanes;
  format: ClientFormat;
  secrets: Secrets;
  answer: ConnectionListener['request'];
  /** Clears all that the last client asked for. */
  onDetach: () => void;
}

/** Lets one client at a time debug a session's program. While there is none, nothing stops it. */
export class AttachServer {
  private readonly server = new TokenServer(ATTACHED_CAPABILITIES, (peer) => this.accept(peer));
  private client: Peer | undefined;

  constructor(private readonly parts: Parts) {}

  /** Gives the port. */
  async listen(port: number): Promise<number> {
    await this.server.listen(port);
    this.parts.onDetach();
    return this.server.port;
  }

  async close(): Promise<void> {
    this.server.close();
    await this.client?.end();
  }

  private accept(client: Peer): ConnectionListener {
    if (this.client) throw alreadyAttached();
    const { clients, debuggee, controls, lanes, format, secrets } = this.parts;
    // It would wait for a `terminated` that has been sent already.
    if (debuggee.isOver) throw sessionEnded();
    const { connection, initializeArguments, context } = client;
    this.client = client;
    connection.secrets = secrets;
    format.adopt(initializeArguments ?? {});
    context.afterResponse(() => {
      clients.attached = connection;
      connection.event('initialized');
      for (const threadId of lanes.running)
        connection.event<DebugProtocol.ThreadEvent>('thread', { reason: 'started', threadId });
      controls.attach();
    });
    return {
      request: (request) => this.answer(client, request),
      congested: (isCongested) => clients.noteCongestion(connection, isCongested),
      lost: () => this.detach(client),
    };
  }

  private answer(client: Peer, context: RequestContext): Body | Promise<Body> {
    const { command, afterResponse } = context;
    if (OWNERS_REQUESTS.includes(command)) throw notWhenAttached(command);
    if (command === 'disconnect') afterResponse(() => this.detach(client));
    const endsProgram =
      command === 'terminate' ||
      (command === 'disconnect' && isSet(context, 'terminateDebuggee') && !isSet(context, 'restart'));
    if (endsProgram) return this.parts.debuggee.terminate(ENDED_BY_CLIENT);
    if (command === 'disconnect') return undefined;
    if (command === 'configurationDone' && isSet(client.context, 'stopOnEntry')) this.parts.controls.pause(MAIN_LANE);
    return this.parts.answer(context);
  }

  private detach(client: Peer): void {
    if (this.client !== client) return;
    this.client = undefined;
    this.parts.clients.attached = undefined;
    this.parts.clients.noteCongestion(client.connection, false);
    this.parts.onDetach();
    void client.end();
  }
}

function isSet({ arguments: args }: RequestContext, flag: string): boolean {
  return (args as Record<string, unknown> | null | undefined)?.[flag] === true;
}
