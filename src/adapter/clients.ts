import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Masked, Outgoing } from '../../base/masked';
import type { Connection } from './connection';

/** The clients that get a session's events. */
export class Clients {
  /** A second client, which has attached to the program. */
  attached: Connection | undefined;
  private readonly congested = new Set<Connection>();

  constructor(
    /** The client with which the session begins and ends. */
    readonly owner: Connection,
    private readonly holdOutput: (isHeld: boolean) => void,
  ) {}

  event<E extends { body?: object } = { body: never }>(name: string, body?: Outgoing<E['body']>): void {
    this.owner.event<E>(name, body);
    this.attached?.event<E>(name, body);
  }

  output(category: 'stdout' | 'stderr' | 'console', output: Masked, data?: unknown): void {
    this.event<DebugProtocol.OutputEvent>('output', { category, output, data });
  }

  /** The program's output waits for the slowest reader. */
  noteCongestion(connection: Connection, isCongested: boolean): void {
    this.congested[isCongested ? 'add' : 'delete'](connection);
    this.holdOutput(this.congested.size > 0);
  }
}
