import type { DebugProtocol } from '@vscode/debugprotocol';
import { alreadyLaunched } from '../../failures';
import type { AttachFields } from '../../launch/schema';
import type { Connection, RequestContext } from '../connection';
import type { Debuggee } from '../program/debuggee';
import type { Forwarder } from './forwarder';

/** What a client may send before it says whether it launches or attaches, and a run has to get too. */
const CONFIGURATION = /^(?:set\w*Breakpoints|configurationDone|kediModelCalls|kediWaits)$/;

/** A session's `attach`, if it has one. Until that succeeds the session answers, and from then on the run does. */
export class Attachment {
  private initializeArguments: unknown;
  private readonly configuration: DebugProtocol.Request[] = [];
  /** Configuration that came while the run was being reached. To answer it here, we would parse the program too. */
  private held: DebugProtocol.Request[] | undefined;
  private attaching: Promise<Forwarder> | undefined;
  private forwarder: Forwarder | undefined;

  constructor(
    private readonly owner: Connection,
    private readonly debuggee: Debuggee,
  ) {}

  /** Sees each request first, and says whether the run will answer it. */
  intercept(request: DebugProtocol.Request): boolean {
    if (this.forwarder) return this.forwarder.forward(request);
    if (request.command === 'initialize') this.initializeArguments ??= request.arguments;
    if (!this.debuggee.isIdle || !CONFIGURATION.test(request.command)) return false;
    (this.held ?? this.configuration).push(request);
    return this.held !== undefined;
  }

  get isBegun(): boolean {
    return this.attaching !== undefined;
  }

  async attach(fields: AttachFields, { afterResponse }: RequestContext): Promise<void> {
    const { owner, debuggee } = this;
    if (this.attaching || !debuggee.isIdle) throw alreadyLaunched();
    debuggee.endEarlyWorker();
    this.held = [];
    this.attaching = import('./forwarder').then(({ Forwarder }) =>
      Forwarder.attach(owner, fields, this.initializeArguments),
    );
    const forwarder = await this.attaching.catch((error: unknown) => {
      this.attaching = undefined;
      this.dispatchHeld();
      throw error;
    });
    afterResponse(() => {
      this.forwarder = forwarder;
      forwarder.start(this.configuration, () => void debuggee.terminate());
      this.dispatchHeld();
    });
  }

  holdOutput(hold: boolean): void {
    this.forwarder?.hold(hold);
  }

  async detach(endsProgram?: boolean): Promise<void> {
    const forwarder = await this.attaching?.catch(() => undefined);
    await forwarder?.detach(endsProgram);
  }

  private dispatchHeld(): void {
    const { held = [] } = this;
    this.held = undefined;
    for (const request of held) this.owner.handleMessage(request);
  }
}
