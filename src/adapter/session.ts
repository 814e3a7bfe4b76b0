import type { Readable, Writable } from 'node:stream';
import { Secrets } from '../../base/secrets';
import { alreadyListening } from '../failures';
import { secretValues } from '../launch/environment';
import { Sources } from '../run/sources';
import type { WorkerProcess } from '../run/worker-process';
import type { AttachServer } from './attach/attach-server';
import { Attachment } from './attach/attachment';
import { Breakpoints } from './breakpoints/breakpoints';
import { CallFeed } from './calls/feed';
import { CallRows } from './calls/rows';
import { Clients } from './clients';
import { type Body, Connection, type RequestContext } from './connection';
import { ClientFormat } from './client-format';
import { Reporter } from './program/reporter';
import { Controls } from './program/controls';
import { Debuggee } from './program/debuggee';
import { Loader } from './program/loader';
import { Terminal } from './program/terminal';
import { Tracing } from './program/tracing';
import { Reruns } from './rerun/reruns';
import { Lanes } from './stops/lanes';

/** Creates the parts of one session and gives each the others that it needs. The handlers in `requests/` act on them. */
export class Session {
  readonly secrets = new Secrets(secretValues(process.env));
  readonly format = new ClientFormat();
  readonly clients: Clients;
  readonly terminal: Terminal;
  readonly reporter: Reporter;
  readonly controls: Controls;
  readonly attachment: Attachment;
  readonly sources: Sources;
  readonly breakpoints: Breakpoints;
  readonly calls: CallFeed;
  readonly lanes: Lanes;
  readonly debuggee: Debuggee;
  readonly reruns: Reruns;
  /** Resolves when the session is over, with the client's breach of the protocol if that ended it. */
  readonly closed: Promise<string | undefined>;
  isInitialized = false;
  private readonly ending = new AbortController();
  /** Aborts when the session begins to shut down. */
  readonly ended = this.ending.signal;
  private attachServer: Promise<AttachServer | undefined> | undefined;
  private resolveClosed!: (problem?: string) => void;

  constructor(
    input: Readable,
    output: Writable,
    private readonly handle: (session: Session, context: RequestContext) => Body | Promise<Body>,
    earlyWorker?: WorkerProcess,
    givenSecrets: string[] = [],
  ) {
    const { secrets, format } = this;
    secrets.add(givenSecrets);
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
    const owner: Connection = new Connection(input, output, secrets, {
      intercept: (request) => this.attachment.intercept(request),
      request: (context) => handle(this, context),
      congested: (isCongested) => clients.noteCongestion(owner, isCongested),
      lost: (problem) => void this.abandon(problem),
    });
    const clients = (this.clients = new Clients(owner, (isHeld) => {
      this.debuggee.holdOutput(isHeld);
      this.attachment.holdOutput(isHeld);
    }));
    const sources = (this.sources = new Sources(secrets, (path) => this.breakpoints.verifyAgain(path)));
    const calls = (this.calls = new CallFeed(clients, format, secrets));
    const lanes = (this.lanes = new Lanes(clients, () => new CallRows(calls.log.freeze(), secrets)));
    const terminal = (this.terminal = new Terminal(clients, secrets, () => void this.debuggee.terminate()));
    const reporter = (this.reporter = new Reporter({ clients, terminal, lanes, calls, format, secrets }));
    const reruns = (this.reruns = new Reruns(calls.answers, reporter, clients));
    const loader = new Loader(sources, format, reporter, reruns, givenSecrets);
    const onStart = (): void => {
      reruns.started();
      this.controls.sendConfiguration();
    };
    const onChange = (path: string): void => this.controls.sendBreakpoints(path);
    const say = (text: string): void => reporter.say('stderr', text);
    const newTracing = (): Tracing => new Tracing({ sources, secrets, callLog: () => calls.log, say });
    calls.onUpdate = (call) => this.debuggee.tracing?.add({ kind: 'call', call });
    this.debuggee = new Debuggee({ newTracing, loader, terminal, reporter, secrets, onStart }, earlyWorker);
    this.breakpoints = new Breakpoints({ clients, format, sources, secrets, onChange });
    this.controls = new Controls(this.debuggee, lanes, this.breakpoints, loader);
    this.attachment = new Attachment(owner, this.debuggee);
  }

  /** Lets a second client attach, and gives the port. */
  listen(port: number): Promise<number> {
    if (this.attachServer) throw alreadyListening();
    const { clients, debuggee, controls, lanes, format, secrets } = this;
    const answer = (context: RequestContext): Body | Promise<Body> => this.handle(this, context);
    const onDetach = (): void => {
      this.calls.subscription = undefined;
      this.reporter.endAllProgress();
      controls.detach();
    };
    const parts = { clients, debuggee, controls, lanes, format, secrets, answer, onDetach };
    const created = import('./attach/attach-server').then(({ AttachServer }) => new AttachServer(parts));
    const listening = created.then((server) => server.listen(port));
    this.attachServer = listening.then(
      () => created,
      () => (this.attachServer = undefined),
    );
    return listening;
  }

  /**
   * Ends a program that we launched, leaves one that we attached to unless told otherwise, and answers what is in
   * progress, so that one last response can follow.
   */
  async shutDown(endsAttached?: boolean): Promise<void> {
    this.clients.owner.stopReading();
    this.ending.abort();
    const answered = this.clients.owner.answered();
    if (this.attachment.isBegun) await this.attachment.detach(endsAttached);
    await this.debuggee.terminate();
    await answered;
    await (await this.attachServer)?.close();
  }

  async close(): Promise<void> {
    await this.clients.owner.close();
    this.resolveClosed();
  }

  /** Ends a session whose client will send no `disconnect`. */
  async abandon(problem?: string): Promise<void> {
    await this.shutDown();
    await this.clients.owner.closeWithTimeout();
    this.resolveClosed(problem);
  }
}
