import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Masked } from '../../../base/masked';
import type { Clients } from '../clients';
import type { ClientFormat } from '../client-format';

/** The waits that the client is showing. Each one that starts also ends, at the latest with the run. */
export class Progress {
  /** By id: the event that will end it. */
  private readonly open = new Map<string, 'progressEnd' | 'kediWaitEnd'>();

  constructor(
    private readonly clients: Clients,
    private readonly format: ClientFormat,
  ) {}

  start(progressId: string, title: Masked): void {
    if (!this.format.supportsProgress) return;
    this.open.set(progressId, 'progressEnd');
    this.clients.event<DebugProtocol.ProgressStartEvent>('progressStart', { progressId, title });
  }

  /** A wait of the program's own, which can last as long as a stop does. */
  startWait(progressId: string, title: Masked): void {
    if (!this.format.wantsWaits) return this.start(progressId, title);
    this.open.set(progressId, 'kediWaitEnd');
    this.clients.event<DebugProtocol.ProgressStartEvent>('kediWaitStart', { progressId, title });
  }

  end(progressId: string): void {
    const event = this.open.get(progressId);
    this.open.delete(progressId);
    if (event) this.clients.event<DebugProtocol.ProgressEndEvent>(event, { progressId });
  }

  endAll(): void {
    for (const progressId of this.open.keys()) this.end(progressId);
  }
}
