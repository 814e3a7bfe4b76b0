/** Writes a trace as its run goes. All that it stores has passed the masker here. */
import { limits } from '../../base/limits';
import type { Secrets } from '../../base/secrets';
import type { Block } from '../../worker/protocol/history/block';
import type { Entry, StoredCall } from '../../worker/protocol/history/entries';
import { maskBlock } from '../../worker/protocol/history/masking';
import { mediaBudgets, mediaChars, withoutBase64, withoutRoom } from '../../worker/protocol/media';
import { redactedCall } from '../../worker/protocol/shown-text';
import * as format from '../../worker/protocol/trace/frames';
import { type Frame, SECTION } from '../../worker/protocol/trace/frames';
import { withoutTexts } from '../run/call-log';
import { FrameFile } from './frame-file';
import { chooseLosses, type Loss, lossIn, outdatedIn, totalWeight } from './losses';
import { EntryMasker } from './masking';

/** How long an entry waits for others. With the worker's own interval, this is what a kill can lose. */
const FLUSH_MS = 200;
const BATCH_CHARS = 512 * 1024;
/** Masking a long trace again takes seconds, so it gives way to the session this often. */
const SLICE_MS = 10;
/** A full trace is cut to this share of the limit, so that it is not rewritten for each new frame. */
const KEPT_SHARE = 3 / 4;
const TOO_LARGE = 'The texts of this call were too large for the trace.';

export interface WriterOptions {
  /** Absolute. */
  path: string;
  secrets: Secrets;
  hashSeed?: number;
  /** Called once, with the reason. The trace keeps what it has, and takes no more. */
  onFailure(reason: string): void;
  maxBytes?: number;
}

export class TraceWriter {
  /** Undefined once it is closed, or has failed. */
  private file: FrameFile | undefined;
  private readonly maxBytes: number;
  private readonly masker: EntryMasker;
  private pending: Entry[] = [];
  private pendingChars = 0;
  /** A call changes often, and only its latest state is written. */
  private readonly pendingCalls = new Map<number, StoredCall>();
  /** What is left for the bytes of media, which would otherwise crowd out the statements. */
  private mediaRoom: number = mediaBudgets.runChars;
  private timer: NodeJS.Timeout | undefined;
  private readonly losses = new Set<Loss>();
  /** The block whose pieces are coming. */
  private block = { first: -1, bytes: 0 };
  /** The file may hold a secret that was not known when it was written. */
  private needsMasking = false;
  private masking: Generator<void> | undefined;

  constructor(private readonly options: WriterOptions) {
    this.maxBytes = options.maxBytes ?? limits.traceBytes;
    this.masker = new EntryMasker(options.secrets);
    this.guarded(() => (this.file = this.newFile()), true);
  }

  add(entry: Entry): void {
    if (!this.file) return;
    if (entry.kind === 'call') this.pendingCalls.set(entry.call.id, entry.call);
    else this.pending.push(entry);
    if (entry.kind === 'output') this.pendingChars += entry.text.length;
    if (this.pendingChars > BATCH_CHARS) this.guarded(() => this.writePending());
    else this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  addPiece(piece: Block): void {
    this.guarded(() => {
      const content = format.encodePiece(maskBlock(piece, this.options.secrets));
      if (piece.first !== this.block.first) this.block = { first: piece.first, bytes: 0 };
      // Half of what a reader takes, since a marker may be longer than the secret that it replaces later.
      if ((this.block.bytes += content.length) > limits.traceFrameBytes / 2) this.noteLoss('statements');
      else this.append(format.encodeFrame(SECTION.events, content, piece.first, piece.count));
      this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
    });
  }

  /** What has been written is masked again, into a new file that then takes the place of this one. */
  secretsChanged(): void {
    // Only the copying finds a secret that was printed in two parts.
    this.guarded(() => this.writePending());
    this.needsMasking = true;
    setImmediate(() => this.maskInSlices());
  }

  /** Writes what waits. The first time, this gives the trace its name. */
  flush(): void {
    this.guarded(() => {
      this.writePending();
      this.file?.publish();
      this.file?.requireName();
    });
  }

  /** Gives the file's size, or undefined after a failure. */
  close(): number | undefined {
    this.guarded(() => this.finishMasking());
    this.flush();
    this.guarded(() => {
      const { frames, weight } = this.file as FrameFile;
      const outdated = outdatedIn(frames);
      if (totalWeight(outdated) > weight / 2) Array.from(this.rewrite(new Set(outdated)));
    });
    const bytes = this.file?.bytes;
    this.release();
    return bytes;
  }

  private writePending(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const entries = this.pending.splice(0).map((entry) => this.masker.mask(entry));
    this.pendingChars = 0;
    for (const call of this.pendingCalls.values()) {
      const entry = this.masker.mask({ kind: 'call', call: redactedCall(this.withStoredMedia(call)) });
      const [frame] = this.framesOf([entry]);
      if (frame) this.append(frame);
    }
    this.pendingCalls.clear();
    // The run's section comes last, so that a trace which has its end has all the rest.
    const sections = [...new Set(entries.map(({ kind }) => format.SECTION_OF[kind]))].sort((a, b) => b - a);
    for (const section of sections) {
      const own = entries.filter(({ kind }) => format.SECTION_OF[kind] === section);
      for (const frame of this.framesOf(own)) this.append(frame);
    }
    if (this.pending.length > 0) this.writePending();
  }

  /** Every state of a call is written whole, so the bytes wait for its last. */
  private withStoredMedia(call: StoredCall): StoredCall {
    const { state, media } = call;
    if (state === 'running')
      return { ...call, media: media?.map((each) => withoutBase64(each, 'the call had not ended')) };
    if (mediaChars(media) > this.mediaRoom) return { ...call, media: withoutRoom(media) };
    this.mediaRoom -= mediaChars(media);
    return call;
  }

  /** For entries of one section, or for one call. Leaves out an entry that no reader would take. */
  private *framesOf(entries: Entry[]): Generator<Buffer> {
    const [first] = entries;
    if (!first) return;
    const section = format.SECTION_OF[first.kind];
    const content = entries.length <= 4096 ? Buffer.from(JSON.stringify(entries)) : undefined;
    if (entries.length > 1 && !(content && content.length <= 2 * BATCH_CHARS && format.isWithinLimits(content))) {
      yield* this.framesOf(entries.slice(0, entries.length >> 1));
      yield* this.framesOf(entries.slice(entries.length >> 1));
    } else if (content && (entries.length > 1 || format.isWithinLimits(content))) {
      if (first.kind !== 'call') yield format.encodeFrame(section, content);
      else if (first.call.id <= limits.traceCalls) yield format.encodeFrame(section, content, first.call.id);
      else this.noteLoss('calls');
    } else if (first.kind === 'call' && first.call.dropped !== TOO_LARGE) {
      yield* this.framesOf([{ kind: 'call', call: { ...withoutTexts(first.call), dropped: TOO_LARGE } }]);
    } else this.noteLoss(lossIn(section));
  }

  private append(frame: Buffer): void {
    this.makeRoom(format.weightOf(format.decodeHeader(frame)));
    this.file?.append(frame);
  }

  private makeRoom(weight: number): void {
    const isFull = (): boolean => (this.file as FrameFile).weight + weight > this.maxBytes;
    if (!isFull()) return;
    this.finishMasking();
    const { dropped, losses } = chooseLosses((this.file as FrameFile).frames, this.maxBytes * KEPT_SHARE - weight);
    Array.from(this.rewrite(dropped));
    for (const loss of losses) this.noteLoss(loss);
    if (isFull()) throw new Error(`its sources alone fill the limit of ${this.maxBytes / 2 ** 20} MiB`);
  }

  private noteLoss(what: Loss): void {
    if (!this.losses.has(what)) this.add({ kind: 'loss', what });
    this.losses.add(what);
  }

  private maskInSlices(): void {
    this.guarded(() => {
      if (!this.maskUntil(performance.now() + SLICE_MS)) setImmediate(() => this.maskInSlices());
    });
  }

  private finishMasking(): void {
    this.maskUntil(Infinity);
  }

  /** Says whether all is masked. */
  private maskUntil(deadline: number): boolean {
    while (this.masking ?? this.needsMasking) {
      if (performance.now() > deadline) return false;
      if (!this.masking) {
        this.needsMasking = false;
        this.masking = this.rewrite(new Set(outdatedIn((this.file as FrameFile).frames)), true);
      }
      if (!this.masking.next().done) continue;
      this.masking = undefined;
      // A marker may be longer than its secret.
      this.makeRoom(0);
    }
    return true;
  }

  /** Copies the frames, with those that are added on the way, and then puts the copy in the file's place. */
  private *rewrite(dropped: Set<Frame>, masksAgain = false): Generator<void> {
    const old = this.file as FrameFile;
    const copy = this.newFile();
    const masker = new EntryMasker(this.options.secrets);
    try {
      for (const frame of old.frames) {
        if (dropped.has(frame)) continue;
        const bytes = old.read(frame);
        for (const each of masksAgain ? this.maskedAgain(frame, bytes, masker) : [bytes]) copy.append(each);
        yield;
      }
      for (const frame of this.framesOf(masker.rest())) copy.append(frame);
      // Windows replaces no file that is open.
      old.close();
      copy.publish();
      this.file = copy;
    } finally {
      if (this.file !== copy) copy.close();
    }
  }

  private maskedAgain(frame: Frame, bytes: Buffer, masker: EntryMasker): Iterable<Buffer> {
    const content = format.expand(frame, bytes.subarray(format.HEADER_BYTES));
    if (frame.section !== SECTION.events)
      return this.framesOf((format.parseJson(content) as Entry[]).map((entry) => masker.maskAgain(entry)));
    const piece = maskBlock(format.decodePiece(frame, content), this.options.secrets);
    return [format.encodeFrame(frame.section, format.encodePiece(piece), frame.key, frame.count)];
  }

  private newFile(): FrameFile {
    return new FrameFile(this.options.path, format.firstLine(this.options.hashSeed));
  }

  /** A trace that cannot be written must not end its run. */
  private guarded(action: () => void, isStart = false): void {
    if (!this.file && !isStart) return;
    try {
      action();
    } catch (error) {
      this.release();
      this.options.onFailure((error as Error).message);
    }
  }

  private release(): void {
    clearTimeout(this.timer);
    this.masking?.return(undefined);
    this.file?.close();
    this.file = undefined;
  }
}
