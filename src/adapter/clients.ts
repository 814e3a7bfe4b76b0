import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Connection } from './connection';

/** Those who hear a session's events: the client that owns it, and one that has attached. */
export class Clients extends Set<Connection> {
  event<E extends DebugProtocol.Event>(name: string, body?: E['body']): void {
    for (const connection of this) connection.event(name, body);
  }

  except(connection: Connection): Clients {
    return new Clients([...this].filter((each) => each !== connection));
  }

  output(category: 'stdout' | 'stderr' | 'console', masked: string, data?: unknown): void {
    this.event<DebugProtocol.OutputEvent>('output', { category, output: masked, data });
  }
}
