import type { DebugProtocol } from '@vscode/debugprotocol';
import { join } from 'node:path';
import { limits } from '../../../base/limits';
import { isSensitiveName } from '../../../base/sensitive-names';
import { VALUE_MARKER } from '../../../base/secrets';
import type { ApprovalRequest } from '../../../worker/protocol/messages';
import { maskedText } from '../../../worker/protocol/shown-text';
import { noTerminal, sessionEnded, unknownCommand } from '../../failures';
import type { LaunchFields } from '../../launch/schema';
import type { Door, Visit } from '../attach/door';
import type { Connection, ConnectionListener } from '../connection';
import type { Session } from '../session';

/**
 * Where a program's input comes from, if anywhere. That is either the client itself, or a terminal of the client's in
 * which our `relay` command runs. A relay also takes the program's output, masked like any other.
 */
export class Terminal {
  /** The client offered `runInTerminal`. */
  canOpen = false;
  /** The client answers `kediReadInput` itself. */
  isClient = false;
  private relay: Visit | undefined;
  private reading: Promise<string | null> | undefined;
  /** A read that a restart left waiting. It will get the next line that is typed, which is the new run's. */
  private inherited: Promise<string | null> | undefined;
  private cancelOpening: (() => void) | undefined;

  constructor(private readonly session: Session) {}

  /** Gets the terminal that a launch asks for ready, and says whether the program has one. */
  async open({ console: kind }: LaunchFields, cwd: string): Promise<boolean> {
    this.inherited = this.reading;
    if (kind === 'internalConsole' && this.relay) await this.close();
    if (kind === 'internalConsole') return this.isClient;
    if (this.canOpen) this.relay ??= await this.startRelay(kind === 'externalTerminal', cwd);
    else {
      const output = 'This client cannot open a terminal, so the output comes here and the program gets no input.\n';
      this.session.clients.event<DebugProtocol.OutputEvent>('output', { category: 'console', output });
    }
    return this.peer !== undefined;
  }

  /** Says whether a relay took the text. */
  write(category: 'stdout' | 'stderr', output: string): boolean {
    this.relay?.connection.event<DebugProtocol.OutputEvent>('output', { category, output });
    return this.relay !== undefined;
  }

  /** The next input, or a person's answer about `approval`. Null when there is none. */
  async read(approval?: ApprovalRequest): Promise<string | null> {
    const reading = (this.reading = (approval ? undefined : this.inherited) ?? this.ask(approval));
    this.inherited = undefined;
    return reading.finally(() => this.reading === reading && (this.reading = undefined));
  }

  private async ask(approval?: ApprovalRequest): Promise<string | null> {
    const response = await this.peer?.ask('kediReadInput', { question: approval && this.questionAbout(approval) });
    const { text } = (response?.body ?? {}) as { text?: unknown };
    return typeof text === 'string' ? text : null;
  }

  /** A relay leaves with the program's exit code. */
  async close(exitCode = 0): Promise<void> {
    const { relay } = this;
    this.relay = undefined;
    if (relay) this.reading = this.inherited = undefined;
    this.cancelOpening?.();
    relay?.connection.event<DebugProtocol.ExitedEvent>('exited', { exitCode });
    if (relay) this.session.noteCongestion(relay.connection, false);
    await relay?.end();
  }

  private get peer(): Connection | undefined {
    return this.relay?.connection ?? (this.isClient ? this.session.owner : undefined);
  }

  private questionAbout({ tool, risk, arguments: given }: ApprovalRequest): string {
    const shown = JSON.stringify(given, (name, value: unknown) => (isSensitiveName(name) ? VALUE_MARKER : value));
    const call = maskedText(this.session.secrets, `${tool} with ${shown}`, limits.approvalChars);
    return `The model wants to run the ${risk} tool ${call}\nAllow it? [y]es, [a]lways in this run, [N]o: `;
  }

  private async startRelay(isExternal: boolean, cwd: string): Promise<Visit> {
    const [{ Door }, { tokenPath }] = await Promise.all([import('../attach/door'), import('../attach/token-file')]);
    const { session } = this;
    let door: Door | undefined;
    let timer: NodeJS.Timeout | undefined;
    const arrival = new Promise<Visit>((resolve, reject) => {
      this.cancelOpening = () => reject(sessionEnded());
      timer = setTimeout(() => reject(noTerminal('nothing started in it')), limits.terminalReadyMs);
      const admit = (visit: Visit): ConnectionListener => {
        visit.exchange.afterResponse(() => resolve(visit));
        return {
          request: ({ command }) => {
            throw unknownCommand(command);
          },
          congested: (isCongested) => session.noteCongestion(visit.connection, isCongested),
          // Ctrl-C was pressed there, or the terminal was closed.
          lost: () => void (this.relay === visit && session.debuggee.terminate()),
        };
      };
      Door.open(0, { capabilities: {}, admit })
        .then(async (opened) => {
          door = opened;
          const response = await session.owner.ask('runInTerminal', {
            kind: isExternal ? 'external' : 'integrated',
            title: 'Kedi',
            cwd,
            args: [process.execPath, join(import.meta.dirname, 'main.cjs'), 'relay', tokenPath(opened.port)],
            // An editor's own executable is a Node only with this variable.
            ...(process.env.ELECTRON_RUN_AS_NODE && { env: { ELECTRON_RUN_AS_NODE: '1' } }),
          } satisfies DebugProtocol.RunInTerminalRequestArguments);
          if (!response.success) throw noTerminal(response.message ?? 'the client refused');
        })
        .catch(reject);
    });
    return arrival.finally(() => {
      clearTimeout(timer);
      door?.close();
    });
  }
}
