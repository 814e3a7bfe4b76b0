import type { DebugProtocol } from '@vscode/debugprotocol';
import { limits } from '../../../base/limits';
import { masked, type Masked } from '../../../base/masked';
import type { Secrets } from '../../../base/secrets';
import type { ApprovalRequest } from '../../../worker/protocol/messages';
import { redactedJson } from '../../../worker/protocol/shown-text';
import type { LaunchFields } from '../../launch/schema';
import type { PythonSettings } from '../../python/selection';
import type { Peer } from '../attach/token-server';
import type { Clients } from '../clients';
import type { Connection } from '../connection';

const NO_TERMINAL = masked`This client cannot open a terminal, so the output comes here and the program gets no input.\n`;

/**
 * Where a program's input comes from, if anywhere. That is either the client itself, or a terminal of the client's in
 * which our `relay` command runs. A relay also takes the program's output, masked like any other.
 */
export class Terminal {
  /** The client offered `runInTerminal`. */
  canOpen = false;
  /** The client answers `kediReadInput` itself. */
  isClient = false;
  /** Settles when the last relay has been sent everything. */
  closed: Promise<void> | undefined;
  private relay: Peer | undefined;
  private reading: Promise<string | null> | undefined;
  /** A read that a restart left waiting. It will get the next line that is typed, which is the new run's. */
  private inherited: Promise<string | null> | undefined;

  constructor(
    private readonly clients: Clients,
    private readonly secrets: Secrets,
    /** Called after Ctrl-C in the relay's terminal, or when that is closed. Not after `close`. */
    private readonly onRelayLost: () => void,
  ) {}

  /** Gets the terminal that a launch asks for ready, and says whether the program has one. */
  async open(
    kind: LaunchFields['console'],
    cwd: string,
    python: PythonSettings,
    signal: AbortSignal,
  ): Promise<boolean> {
    this.inherited = this.reading;
    if (kind === 'internalConsole') {
      this.close();
    } else if (!this.canOpen) {
      this.clients.output('console', NO_TERMINAL);
    } else if (!this.relay) {
      const { startRelay } = await import('./relay');
      const place = { kind: kind === 'externalTerminal' ? 'external' : 'integrated', cwd, python } as const;
      this.relay = await startRelay(this.clients, place, signal, this.onRelayLost);
    }
    return this.peer !== undefined;
  }

  /** Says whether a relay took the text. */
  write(category: 'stdout' | 'stderr', output: Masked): boolean {
    this.relay?.connection.event<DebugProtocol.OutputEvent>('output', { category, output });
    return this.relay !== undefined;
  }

  /** The next input, or a person's answer about `approval`. Null when there is none. */
  async read(approval?: ApprovalRequest): Promise<string | null> {
    const reading = (approval ? undefined : this.inherited) ?? this.ask(approval);
    this.reading = reading;
    this.inherited = undefined;
    const text = await reading;
    if (this.reading === reading) this.reading = undefined;
    return text;
  }

  private async ask(approval?: ApprovalRequest): Promise<string | null> {
    const response = await this.peer?.ask('kediReadInput', { question: approval && this.questionAbout(approval) });
    const { text } = (response?.body ?? {}) as { text?: unknown };
    return typeof text === 'string' ? text : null;
  }

  /** Ends the relay, which exits with the program's exit code. */
  close(exitCode = 0): void {
    const { relay } = this;
    if (!relay) return;
    this.relay = this.reading = this.inherited = undefined;
    relay.connection.event<DebugProtocol.ExitedEvent>('exited', { exitCode });
    this.clients.noteCongestion(relay.connection, false);
    this.closed = relay.end();
  }

  private get peer(): Connection | undefined {
    return this.relay?.connection ?? (this.isClient ? this.clients.owner : undefined);
  }

  private questionAbout({ tool, risk, arguments: given }: ApprovalRequest): Masked {
    const call = this.secrets.maskUpTo(`${tool} with ${redactedJson(given)}`, limits.approvalChars);
    return masked`The model wants to run the ${this.secrets.mask(risk)} tool ${call}\nAllow it? [y]es, [a]lways in this run, [N]o: `;
  }
}
