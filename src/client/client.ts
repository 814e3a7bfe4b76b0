import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { limits } from '../../base/limits';
import { encodeFrame, FrameReader, FramingError } from '../adapter/framing';
import type { ArgumentsOf, BodyOf, Command, EventName, EventOf, ResultOf, ReverseRequests } from './protocol';

/** The adapter answered a request with a failure. The message is the adapter's own. */
export class RequestFailed extends Error {
  constructor(readonly response: Dap.Response) {
    // `message` may be only a heading, as Delve's "Failed to launch".
    const { format, variables = {} } = (response as Partial<Dap.ErrorResponse>).body?.error ?? {};
    const whole = format?.replace(/\{(\w+)\}/g, (hole, name: string) =>
      Object.hasOwn(variables, name) ? String(variables[name]) : hole,
    );
    super(whole ?? response.message ?? `The adapter refused "${response.command}".`);
  }
}

/** Our adapter has refused to move, because a source was edited. */
export const isAfterEdit = (error: unknown): boolean =>
  error instanceof RequestFailed && error.message.includes('was changed or deleted after it was loaded');

/** A client, with what its owner needs of the streams. */
export interface AdapterLink {
  client: DapClient;
  /** What the client reads. Pausing it slows the program down. */
  fromAdapter: Readable;
  /** Ends the session as a lost client does, and resolves when none of its processes is left. It may be called again. */
  end(): Promise<void>;
}

type Listener = (message: Dap.ProtocolMessage) => void;

/**
 * A client of any debug adapter, over a pair of streams that the caller owns. Listeners get each message as it is
 * read, so pausing `input` slows the adapter down. Once `input` closes, every wait rejects.
 */
export class DapClient {
  /** Settles when the adapter is ready for breakpoints. */
  readonly initialized: Promise<unknown>;
  /** Gives the reason once nothing more can arrive. */
  readonly closed: Promise<Error>;
  private readonly listeners = new Set<Listener>();
  private readonly pending = new Map<number, AsyncQueue<Dap.Response>>();
  private readonly handlers = new Map<string, (args: never) => Promise<unknown>>();
  private closedBy: Error | undefined;
  private seq = 0;

  constructor(
    input: Readable,
    private readonly output: Writable,
  ) {
    const frames = new FrameReader(limits.adapterMessageBytes);
    input.on('data', (chunk: Buffer) => {
      try {
        for (const message of frames.read(chunk)) this.receive(message as Dap.ProtocolMessage);
      } catch (error) {
        if (!(error instanceof FramingError)) throw error;
        input.destroy(error);
      }
    });
    // A failed write means that the adapter is gone, which `input` tells after its last message.
    output.on('error', () => undefined);
    this.closed = finished(input, { writable: false })
      .then(() => new Error('The debug adapter has ended.'))
      .catch((cause: unknown) => new Error(`The debug adapter failed: ${(cause as Error).message}`, { cause }));
    void this.closed.then((reason) => {
      this.closedBy = reason;
      for (const response of this.pending.values()) response.close(reason);
    });
    this.initialized = this.collect('initialized').take();
    this.initialized.catch(() => undefined);
  }

  /** Gives the response's body, or rejects with `RequestFailed`. */
  async request<C extends Command>(command: C, ...[args]: ArgumentsOf<C>): Promise<ResultOf<C>> {
    const response = await this.send(command, args);
    if (!response.success) throw new RequestFailed(response);
    return response.body as ResultOf<C>;
  }

  /** The same, but a refusal gives undefined. */
  async tryRequest<C extends Command>(command: C, ...[args]: ArgumentsOf<C>): Promise<ResultOf<C> | undefined> {
    const response = await this.send(command, args);
    return response.success ? (response.body as ResultOf<C>) : undefined;
  }

  /** Sends any request, custom ones included, and gives the whole response even when it is a failure. `signal` sends a `cancel`. */
  async send(command: string, args?: unknown, signal?: AbortSignal): Promise<Dap.Response> {
    if (this.closedBy) throw this.closedBy;
    const response = new AsyncQueue<Dap.Response>();
    // Before the write, during which an adapter in this process may already answer.
    this.pending.set(this.seq + 1, response);
    const requestId = this.post(command, args);
    const cancel = (): void => void this.post('cancel', { requestId });
    signal?.addEventListener('abort', cancel);
    return response.take().finally(() => signal?.removeEventListener('abort', cancel));
  }

  /** Sends a request whose response only `onMessage` will get, and gives its `seq`. */
  post(command: string, args?: unknown): number {
    const seq = ++this.seq;
    this.write({ seq, type: 'request', command, arguments: args });
    return seq;
  }

  /** Answers the adapter's requests of one name. Any other is refused, so that the adapter does not wait for ever. */
  serve<C extends keyof ReverseRequests>(
    command: C,
    handler: (args: ReverseRequests[C][0]) => Promise<ReverseRequests[C][1]>,
  ): void {
    this.handlers.set(command, handler);
  }

  /** Gives the function that ends the subscription. */
  onMessage(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  on<E extends EventName>(name: E, listener: (body: BodyOf<E>) => void): () => void {
    return this.onEvents([name], (event) => listener(event.body as BodyOf<E>));
  }

  /** Keeps the events of these names from now on, until they are taken. */
  collect<E extends EventName>(...names: E[]): AsyncQueue<EventOf<E>> {
    const events = new AsyncQueue<EventOf<E>>();
    this.onEvents(names, (event) => events.put(event as unknown as EventOf<E>));
    void this.closed.then((reason) => events.close(reason));
    return events;
  }

  private onEvents(names: string[], listener: (event: Dap.Event) => void): () => void {
    return this.onMessage((message) => {
      if (message.type === 'event' && names.includes((message as Dap.Event).event)) listener(message as Dap.Event);
    });
  }

  private receive(message: Dap.ProtocolMessage): void {
    for (const listener of this.listeners) listener(message);
    if (message.type === 'response') {
      const response = message as Dap.Response;
      this.pending.get(response.request_seq)?.put(response);
      this.pending.delete(response.request_seq);
    } else if (message.type === 'request') {
      void this.answer(message as Dap.Request);
    }
  }

  private async answer({ seq, command, arguments: args }: Dap.Request): Promise<void> {
    const handler = this.handlers.get(command);
    const answered =
      handler?.(args as never) ?? Promise.reject(new Error(`This client does not support "${command}".`));
    const outcome = await answered.then(
      (body) => ({ success: true, body }),
      (error: unknown) => ({ success: false, message: (error as Error).message, body: {} }),
    );
    this.write({ seq: ++this.seq, type: 'response', request_seq: seq, command, ...outcome });
  }

  private write(message: Dap.Request | Dap.Response): void {
    this.output.write(encodeFrame(message));
  }
}

/** Items in the order they came, for readers that may ask before or after each arrives. */
export class AsyncQueue<Item> {
  private readonly unread: Item[] = [];
  private readonly readers: { resolve(item: Item): void; reject(reason: Error): void }[] = [];
  private closedBy: Error | undefined;

  put(item: Item): void {
    const reader = this.readers.shift();
    if (reader) reader.resolve(item);
    else this.unread.push(item);
  }

  /** What is unread can still be taken. After that, `take` rejects with `reason`. */
  close(reason: Error): void {
    this.closedBy = reason;
    for (const reader of this.readers.splice(0)) reader.reject(reason);
  }

  async take(): Promise<Item> {
    if (this.unread.length > 0) return this.unread.shift() as Item;
    if (this.closedBy) throw this.closedBy;
    return new Promise((resolve, reject) => this.readers.push({ resolve, reject }));
  }
}
