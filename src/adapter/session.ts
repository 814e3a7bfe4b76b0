import type { Readable, Writable } from 'node:stream';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { Secrets } from '../../base/secrets';
import { alreadyListening } from '../failures';
import { secretValues } from '../launch/environment';
import { Sources } from '../run/sources';
import type { WorkerProcess } from '../run/worker-process';
import { Attachment } from './attach/attachment';
import type { Listener } from './attach/listener';
import { Breakpoints } from './breakpoints/breakpoints';
import { CallFeed } from './calls/feed';
import { CallRows } from './calls/rows';
import { Clients } from './clients';
import { type Body, Connection, type Exchange } from './connection';
import { Dialect } from './dialect';
import { Announcer } from './program/announcer';
import { Controls } from './program/controls';
import { Debuggee } from './program/debuggee';
import { Progress } from './program/progress';
import { Terminal } from './program/terminal';
import { Lanes } from './stops/lanes';

/** The parts of one session, wired together. The handlers in `requests/` act on them. */
export class Session {
  readonly secrets = new Secrets(secretValues(process.env));
  readonly dialect = new Dialect();
  /** The client with which the session begins and ends. */
  readonly owner: Connection;
  readonly clients = new Clients();
  readonly progress = new Progress(this.clients, this.dialect);
  readonly announcer = new Announcer(this);
  readonly controls = new Controls(this);
  readonly terminal = new Terminal(this);
  readonly attachment = new Attachment(this);
  readonly sources: Sources;
  readonly breakpoints: Breakpoints;
  readonly calls: CallFeed;
  readonly lanes: Lanes;
  readonly debuggee: Debuggee;
  /** Resolves when the session is over, with the client's breach of the protocol if that ended it. */
  readonly closed: Promise<string | undefined>;
  isInitialized = false;
  private listener: Promise<Listener> | undefined;
  private readonly congested = new Set<Connection>();
  private resolveClosed!: (problem?: string) => void;

  constructor(
    input: Readable,
    output: Writable,
    private readonly handle: (session: Session, exchange: Exchange) => Body | Promise<Body>,
    earlyWorker?: WorkerProcess,
    readonly givenSecrets: string[] = [],
  ) {
    this.secrets.add(givenSecrets);
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
    this.owner = new Connection(input, output, this.secrets, {
      intercept: (request) => this.attachment.intercept(request),
      request: (exchange) => this.answer(exchange),
      congested: (isCongested) => this.noteCongestion(this.owner, isCongested),
      lost: (problem) => void this.abandon(problem),
    });
    this.clients.add(this.owner);
    this.sources = new Sources(this.secrets, (path) => this.breakpoints.verifyAgain(path));
    this.breakpoints = new Breakpoints(this, {
      fileChanged: (path) => this.controls.sendBreakpoints(path),
      verdictChanged: (breakpoint) =>
        this.clients.event<DebugProtocol.BreakpointEvent>('breakpoint', { reason: 'changed', breakpoint }),
    });
    this.calls = new CallFeed(this);
    this.lanes = new Lanes(this.clients, () => new CallRows(this.calls.log.freeze(), this.secrets));
    this.debuggee = new Debuggee(this, earlyWorker);
  }

  answer(exchange: Exchange): Body | Promise<Body> {
    return this.handle(this, exchange);
  }

  /** The program's output waits for the slowest reader. */
  noteCongestion(connection: Connection, isCongested: boolean): void {
    this.congested[isCongested ? 'add' : 'delete'](connection);
    this.debuggee.holdOutput(this.congested.size > 0);
    this.attachment.holdOutput(this.congested.size > 0);
  }

  /** Opens the session to guests, and gives the port. */
  async listen(port: number): Promise<number> {
    if (this.listener) throw alreadyListening();
    this.listener = import('./attach/listener').then(({ Listener }) => Listener.open(this, port));
    try {
      return (await this.listener).port;
    } catch (error) {
      this.listener = undefined;
      throw error;
    }
  }

  /**
   * Ends a program that we launched, leaves one that we attached to unless told otherwise, and answers what is in
   * progress, so that one last response can follow.
   */
  async windDown(endsAttached?: boolean): Promise<void> {
    this.owner.stopReading();
    const answered = this.owner.answered();
    if (this.attachment.isBegun) await this.attachment.detach(endsAttached);
    await this.debuggee.terminate();
    await answered;
    await (await this.listener)?.close();
  }

  async close(): Promise<void> {
    await this.owner.close();
    this.resolveClosed();
  }

  /** Ends a session whose client will send no `disconnect`. */
  async abandon(problem?: string): Promise<void> {
    await this.windDown();
    await this.owner.leave();
    this.resolveClosed(problem);
  }
}
