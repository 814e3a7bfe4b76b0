import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Clients } from '../clients';
import type { Dialect } from '../dialect';

/** The waits that the client is showing. Each one that starts also ends, at the latest with the run. */
export class Progress {
  private readonly open = new Set<string>();

  constructor(
    private readonly clients: Clients,
    private readonly dialect: Dialect,
  ) {}

  /** `title` is already masked. */
  start(progressId: string, title: string): void {
    if (!this.dialect.supportsProgress) return;
    this.open.add(progressId);
    this.clients.event<DebugProtocol.ProgressStartEvent>('progressStart', { progressId, title });
  }

  end(progressId: string): void {
    if (!this.open.delete(progressId)) return;
    this.clients.event<DebugProtocol.ProgressEndEvent>('progressEnd', { progressId });
  }

  endAll(): void {
    for (const progressId of this.open) this.end(progressId);
  }
}
