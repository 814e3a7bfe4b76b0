import { StringDecoder } from 'node:string_decoder';
import { masked, type Masked } from '../../base/masked';
import { MaskedStream, OUTPUT_MARKER, type Secrets } from '../../base/secrets';
import { drainMarker, followsOutput, type WorkerEvent } from '../../worker/protocol/messages';
import { originMarker, type OutputOrigin } from '../../worker/protocol/output-origin';
import { MarkedPipe } from './marked-pipe';
import { TaggedOutput } from './tagged-output';

export const STREAMS = ['stdout', 'stderr'] as const;
export type StreamName = (typeof STREAMS)[number];

/** What is left of the worker's events once the timeline has dealt with text and secrets. */
export type ProgramEvent = Exclude<WorkerEvent, { kind: 'output' | 'secrets' }>;

export interface TimelineListener {
  /** Never empty. */
  output(category: StreamName | 'console', text: Masked, origin?: OutputOrigin): void;
  /** The same two streams as they were written, not masked. */
  bytes?(stream: StreamName, bytes: Buffer): void;
  event(event: ProgramEvent): void;
}

/** Puts the worker's two pipes and its events, which arrive apart, back into the order in which they happened. */
export class Timeline {
  /** Off while the listener needs the two streams only as `bytes`. */
  makesText = true;
  private readonly decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  private readonly pipes: Record<StreamName, MarkedPipe>;
  private readonly tagged: TaggedOutput;
  private readonly masks: Record<StreamName, MaskedStream>;
  private readonly events: Exclude<WorkerEvent, { kind: 'secrets' }>[] = [];
  private readonly waiters: (() => void)[] = [];

  constructor(
    nonce: string,
    private readonly secrets: Secrets,
    private readonly listener: TimelineListener,
  ) {
    this.tagged = new TaggedOutput(originMarker(nonce), (bytes, origin) => this.print('stdout', bytes, origin));
    this.pipes = {
      stdout: new MarkedPipe(drainMarker(nonce), (bytes) => this.tagged.write(bytes)),
      stderr: new MarkedPipe(drainMarker(nonce), (bytes) => this.print('stderr', bytes)),
    };
    this.masks = { stdout: new MaskedStream(secrets), stderr: new MaskedStream(secrets) };
  }

  write(stream: StreamName, chunk: Buffer): void {
    this.pipes[stream].write(chunk);
    this.advance();
  }

  report(event: WorkerEvent): void {
    // A secret does not queue: the sooner it is known, the less can leak.
    if (event.kind === 'secrets') this.secrets.add(event.added);
    else this.events.push(event);
    this.advance();
  }

  /** Resolves when no event is waiting for the output before it. */
  caughtUp(): Promise<void> {
    return new Promise((resolve) => {
      this.waiters.push(resolve);
      this.advance();
    });
  }

  /** Releases the text that is still held. Nothing may be written afterwards. */
  end(): void {
    this.events.length = 0;
    this.advance();
    for (const stream of STREAMS) {
      this.pipes[stream].end();
      if (stream === 'stdout') this.tagged.end();
      this.emit(stream, masked`${this.masks[stream].write(this.decoders[stream].end())}${this.masks[stream].end()}`);
    }
  }

  private advance(): void {
    for (let event = this.events[0]; event; event = this.events[0]) {
      const isMarked = followsOutput(event);
      if (isMarked && !STREAMS.every((stream) => this.pipes[stream].isAtMarker)) return;
      this.events.shift();
      if (event.kind !== 'output') this.listener.event(event);
      else if (event.category === 'console') this.emit('console', this.secrets.mask(event.text, OUTPUT_MARKER));
      else this.print(event.category, Buffer.from(event.text));
      if (isMarked) for (const stream of STREAMS) this.pipes[stream].passMarker();
    }
    for (const resolve of this.waiters.splice(0)) resolve();
  }

  private print(stream: StreamName, bytes: Buffer, origin?: OutputOrigin): void {
    if (bytes.length === 0) return;
    this.listener.bytes?.(stream, bytes);
    if (this.makesText) this.emit(stream, this.masks[stream].write(this.decoders[stream].write(bytes)), origin);
  }

  private emit(category: StreamName | 'console', text: Masked, origin?: OutputOrigin): void {
    if (text) this.listener.output(category, text, origin);
  }
}
