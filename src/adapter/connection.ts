import type { Readable, Writable } from 'node:stream';
// The package's index would bring in its session classes, whose request handling and shutdown we replace.
import { Event, Response } from '@vscode/debugadapter/lib/messages';
import { ProtocolServer } from '@vscode/debugadapter/lib/protocol';
import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Outgoing } from '../../base/masked';
import type { Secrets } from '../../base/secrets';
import { within } from '../../base/waiting';
import { asFailure, cancelled } from '../failures';
import { encodeFrame, FrameReader, FramingError } from './framing';

/** An answer with nothing in it has no body at all, since Helix rejects `{}`. */
export type Body = object | void;

export interface RequestContext {
  connection: Connection;
  seq: number;
  command: string;
  arguments: unknown;
  /** Runs `action` straight after a successful response, before any other message. */
  afterResponse: (action: () => void) => void;
  /** For a handler that gives a promise: a `cancel` then runs `action`, and the request keeps its true answer. */
  onCancel: (action: () => void) => void;
}

export interface ConnectionListener {
  /** Sees each request first. If it says true, it sends the response itself. */
  intercept?(request: DebugProtocol.Request): boolean;
  /** A body that is not a promise is sent at once, so such requests are answered in order. */
  request(context: RequestContext): Body | Promise<Body>;
  /** The client has fallen behind, or has caught up. */
  congested(isCongested: boolean): void;
  /** No more requests will come. `problem` says why, when the client broke the protocol. */
  lost(problem?: string): void;
}

/** These only read. Any other request would take effect all the same, so it keeps its true answer. */
const CANCELLABLE = ['variables', 'evaluate', 'completions'];

/** How long the last messages wait for a client that may never read them. */
const LAST_WRITE_MS = 1000;

const NO_BYTES = Buffer.alloc(0);

const afterMicrotasks = (action: () => void): void => queueMicrotask(() => process.nextTick(action));

/** Messages in and out. Each request gets exactly one response, whatever its handler does. */
export class Connection extends ProtocolServer {
  private readonly frames = new FrameReader();
  private readonly unanswered = new Set<Promise<void>>();
  /** By `seq`. */
  private readonly cancellers = new Map<number, () => void>();
  /** Our own requests, by `seq`. */
  private readonly asked = new Map<number, (response: DebugProtocol.Response) => void>();
  private isReading = true;
  private isWriting = true;
  private lastSeq = 0;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    /** What to mask in a failure's message. */
    public secrets: Secrets,
    private readonly listener: ConnectionListener,
  ) {
    super();
    this.onDidSendMessage((message) => {
      this.lastSeq = (message as DebugProtocol.ProtocolMessage).seq;
      if (this.isWriting && !output.write(encodeFrame(message))) listener.congested(true);
    });
    output.on('drain', () => listener.congested(false));
    for (const event of ['error', 'close']) {
      output.on(event, () => {
        this.isWriting = false;
        this.onLost();
      });
    }
    input.on('data', (chunk: Buffer) => this.receive(chunk));
    input.on('end', () => {
      this.receive(NO_BYTES, false);
      this.onLost(this.frames.isInsideFrame ? 'the input ended inside a message' : undefined);
    });
    for (const event of ['error', 'close']) input.on(event, () => this.onLost());
  }

  event<E extends { body?: object } = { body: never }>(name: string, body?: Outgoing<E['body']>): void {
    this.sendEvent(new Event(name, body));
  }

  /** A reverse request. The library's own would need a time limit, and a person at a terminal has none. */
  ask<Args extends Outgoing<Args>>(command: string, args: Args): Promise<DebugProtocol.Response> {
    return new Promise((resolve) => {
      // Before the write, during which a client in this process may already answer.
      this.asked.set(this.lastSeq + 1, resolve);
      this.sendRequest(command, args, 0, undefined as never);
    });
  }

  refuse(request: DebugProtocol.Request, error: unknown): void {
    const failure = asFailure(error);
    const message = this.secrets.mask(failure.message);
    const body = { error: { id: failure.id, format: message, ...failure.link } };
    this.sendResponse({ ...(new Response(request) as DebugProtocol.Response), success: false, message, body });
  }

  /** Resolves when the requests that are in progress now have been answered. */
  async answered(): Promise<void> {
    await Promise.all(this.unanswered);
  }

  /** Does nothing to a request that is answered, unknown or not cancellable. */
  cancel(seq: number): void {
    this.cancellers.get(seq)?.();
  }

  stopReading(): void {
    this.isReading = false;
    this.input.pause();
  }

  /** Sends nothing more, and resolves when all that was sent has left. The streams stay open for their owner. */
  close(): Promise<void> {
    this.stopReading();
    if (!this.isWriting) return Promise.resolve();
    this.isWriting = false;
    return new Promise((resolve) => this.output.write('', () => resolve()));
  }

  /** As `close`, for a client that may have stopped reading. */
  async closeWithTimeout(): Promise<void> {
    await within(this.close(), LAST_WRITE_MS);
  }

  override handleMessage(message: DebugProtocol.ProtocolMessage): void {
    if (message.type !== 'response') return super.handleMessage(message);
    const response = message as DebugProtocol.Response;
    this.asked.get(response.request_seq)?.(response);
    this.asked.delete(response.request_seq);
  }

  protected override dispatchRequest(given: DebugProtocol.Request): void {
    if (!Number.isSafeInteger(given.seq)) throw new FramingError('a request has no integer "seq" to answer');
    const command = typeof given.command === 'string' ? given.command : '';
    const request = { ...given, command };
    if (this.listener.intercept?.(request)) return;
    const response: DebugProtocol.Response = new Response(request);
    const { seq } = request;
    const actions: (() => void)[] = [];
    const succeed = (body: Body): void => {
      this.sendResponse(body ? { ...response, body } : response);
      for (const action of actions) action();
    };
    const fail = (error: unknown): void => this.refuse(request, error);
    let result: Body | Promise<Body>;
    try {
      const afterResponse = (action: () => void): void => void actions.push(action);
      const onCancel = (action: () => void): void => void this.cancellers.set(seq, action);
      const context = { seq, command, arguments: request.arguments as unknown, afterResponse, onCancel };
      result = this.listener.request({ connection: this, ...context });
    } catch (error) {
      return fail(error);
    }
    if (!(result instanceof Promise)) return succeed(result);
    const outcome = CANCELLABLE.includes(command) && !this.cancellers.has(seq) ? this.cancellable(seq, result) : result;
    const answer: Promise<void> = outcome.then(succeed, fail).finally(() => {
      this.unanswered.delete(answer);
      this.cancellers.delete(seq);
    });
    this.unanswered.add(answer);
  }

  private cancellable(seq: number, result: Promise<Body>): Promise<Body> {
    const cancellation = new Promise<never>((_, reject) => this.cancellers.set(seq, () => reject(cancelled())));
    return Promise.race([result, cancellation]);
  }

  /** With `yields`, a request that has to wait does all it can without I/O before the next one is read. */
  private receive(chunk: Buffer, yields = true): void {
    // A response and the events that follow it then cost one system call.
    this.output.cork();
    try {
      for (const message of this.frames.read(chunk)) {
        const waiting = this.unanswered.size;
        if (this.isReading) this.handleMessage(message as DebugProtocol.ProtocolMessage);
        // A launch thus starts Python before the breakpoints that came with it have the program parsed.
        if (yields && this.unanswered.size > waiting) return afterMicrotasks(() => this.receive(NO_BYTES));
      }
    } catch (error) {
      if (!(error instanceof FramingError)) throw error;
      this.onLost(error.message);
    } finally {
      this.output.uncork();
    }
  }

  private onLost(problem?: string): void {
    if (!this.isReading) return;
    this.stopReading();
    this.listener.lost(problem);
  }
}
