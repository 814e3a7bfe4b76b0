/**
 * Reads a trace, which may be a stranger's. It opens no other file, and trusts no size or shape that it has not checked.
 * Memory holds the sources and an index; statements, calls and output are read when they are asked for.
 */
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { limits } from '../../../base/limits';
import { type Block, type BlockStore, joinPieces } from '../history/block';
import type { EndEntry, Entry, RunEntry, SourceEntry, StoredCall } from '../history/entries';
import type { EventId } from '../history/events';
import { BadFrame, checkPayload, decodeHeader, decodePiece, expand, type Frame, HEADER_BYTES } from './frames';
import { parseJson, SECTION, SECTION_OF, SIGNATURE, VERSION, weightOf } from './frames';
import { ENTRY_SCHEMAS } from './schemas';

const FIRST_LINE_BYTES = 1024;
const READ_AHEAD_BYTES = 256 * 1024;
const SIZE_LIMIT = `${limits.traceBytes / 2 ** 20} MiB`;

/** What the size limit has taken, by the word in a `loss` entry. */
const LOSSES = new Map([
  ['statements', 'Some statements'],
  ['output', 'Some output'],
  ['errors', 'Some errors'],
  ['calls', 'Some model calls'],
]);

/** The message is a sentence for the user. */
class UnreadableTrace extends Error {
  override name = 'UnreadableTrace';
}

export class TraceFile implements BlockStore {
  readonly run: RunEntry;
  readonly sources = new Map<string, SourceEntry>();
  readonly lanes = new Map<number, string>();
  /** Undefined if the run was killed, or still goes on. */
  ending: EndEntry | undefined;
  /** What the user should know of its gaps. */
  readonly notes: string[] = [];
  readonly starts: EventId[] = [];
  end: EventId = 0;
  private descriptor = -1;
  private readonly blocks: { pieces: Frame[]; expandedBytes: number }[] = [];
  /** The last frame of each call. */
  private readonly callFrames = new Map<number, Frame>();
  private readonly otherFrames: Frame[] = [];

  /** Checks the version and every checksum. Like each method, it throws an error whose message is fit for the user. */
  constructor(readonly path: string) {
    try {
      // Without O_NONBLOCK, opening a named pipe would wait for a writer.
      this.descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      const stats = fstatSync(this.descriptor);
      if (!stats.isFile()) throw new UnreadableTrace(`${path} is not a regular file, so it cannot be a trace.`);
      this.index(this.readFirstLine(), stats.size);
      this.run = this.readRun();
    } catch (error) {
      this.close();
      throw this.explained(error);
    }
  }

  get callIds(): number[] {
    return [...this.callFrames.keys()].sort((a, b) => a - b);
  }

  read(index: number): Block {
    const pieces = this.blocks[index]?.pieces ?? [];
    return this.reading(() => joinPieces(pieces.map((frame) => decodePiece(frame, this.contentOf(frame)))));
  }

  /** Its last state. One that was under way when the trace ends is `unfinished`. */
  call(id: number): StoredCall | undefined {
    const frame = this.callFrames.get(id);
    if (!frame) return undefined;
    return this.reading(() => {
      const [entry] = this.entriesIn(frame);
      if (entry?.kind !== 'call' || entry.call.id !== id) throw new BadFrame(`model call ${id} is not in its place`);
      const { call } = entry;
      return call.state === 'queued' || call.state === 'running' ? { ...call, state: 'unfinished' } : call;
    });
  }

  *calls(): Generator<StoredCall> {
    for (const id of this.callIds) yield this.call(id) as StoredCall;
  }

  /** In the order in which they were written. */
  *entries<Kind extends Exclude<Entry['kind'], 'call'>>(kind: Kind): Generator<Extract<Entry, { kind: Kind }>> {
    for (const frame of this.otherFrames) {
      if (frame.section !== SECTION_OF[kind]) continue;
      for (const entry of this.reading(() => this.entriesIn(frame)))
        if (entry.kind === kind) yield entry as Extract<Entry, { kind: Kind }>;
    }
  }

  close(): void {
    if (this.descriptor >= 0) closeSync(this.descriptor);
    this.descriptor = -1;
  }

  /** Gives where the frames start. */
  private readFirstLine(): number {
    const start = this.bytesAt(0, FIRST_LINE_BYTES);
    if (start.toString('latin1', 0, SIGNATURE.length) !== SIGNATURE) {
      const why = start.length === 0 ? 'it is empty' : 'it does not start as one';
      throw new UnreadableTrace(`${this.path} is not a Kedi trace: ${why}. The option --trace writes one.`);
    }
    const length = start.indexOf('\n') + 1;
    if (start[length - 2] === 0x0d) throw new BadFrame('it was copied as text, which changed its line ends');
    const { version } = parseJson(start.subarray(0, length)) as { version?: unknown };
    if (version === VERSION) return length;
    if (typeof version !== 'number' || version < VERSION) throw new BadFrame('it names no version');
    throw new UnreadableTrace(
      `${this.path} is a trace of version ${version}, and this release reads up to version ${VERSION}. Update kedi-debugger.`,
    );
  }

  /** A last frame that is not whole was being written when the run was killed, and is left out. */
  private index(start: number, size: number): void {
    const tooLarge = (): Error => new UnreadableTrace(`The trace ${this.path} is past the limit of ${SIZE_LIMIT}.`);
    if (size > limits.traceBytes) throw tooLarge();
    let ahead = { offset: 0, bytes: Buffer.alloc(0) as Buffer };
    const bytesAt = (offset: number, length: number): Buffer => {
      if (offset + length > ahead.offset + ahead.bytes.length)
        ahead = { offset, bytes: this.bytesAt(offset, Math.max(length, READ_AHEAD_BYTES)) };
      return ahead.bytes.subarray(offset - ahead.offset, offset - ahead.offset + length);
    };
    for (let offset = start, weight = 0; offset + HEADER_BYTES <= size;) {
      const frame = { ...decodeHeader(bytesAt(offset, HEADER_BYTES)), offset };
      offset += HEADER_BYTES + frame.storedBytes;
      if (offset > size) return;
      if ((weight += weightOf(frame)) > limits.traceBytes) throw tooLarge();
      checkPayload(frame, bytesAt(frame.offset + HEADER_BYTES, frame.storedBytes));
      if (frame.section === SECTION.events) this.addPiece(frame);
      else if (frame.section !== SECTION.call) this.otherFrames.push(frame);
      else if (frame.key >= 1 && frame.key <= limits.traceCalls) this.callFrames.set(frame.key, frame);
      else throw new BadFrame('a model call has an impossible number');
    }
  }

  private addPiece(frame: Frame): void {
    const { key: first, count, expandedBytes } = frame;
    let block = this.blocks.at(-1);
    if (!block || first !== this.starts.at(-1)) {
      if (first < Math.max(this.end, this.starts.at(-1) ?? 0)) throw new BadFrame('its statements are out of order');
      this.blocks.push((block = { pieces: [], expandedBytes: 0 }));
      this.starts.push(first);
      this.end = first;
    }
    block.pieces.push(frame);
    block.expandedBytes += expandedBytes;
    this.end += count;
    if (block.expandedBytes > limits.traceFrameBytes || count > expandedBytes)
      throw new BadFrame('a block of statements is too large');
  }

  private readRun(): RunEntry {
    const frames = this.otherFrames.filter(({ section }) => section === SECTION.run);
    if (frames.reduce((sum, { expandedBytes }) => sum + expandedBytes, 0) > limits.traceBytes)
      throw new BadFrame(`its sources would expand past the limit of ${SIZE_LIMIT}`);
    let run: RunEntry | undefined;
    const losses = new Set<string>();
    for (const frame of frames) {
      for (const entry of this.entriesIn(frame)) {
        if (entry.kind === 'run') run ??= entry;
        else if (entry.kind === 'source') this.sources.set(entry.path, entry);
        else if (entry.kind === 'lane') this.lanes.set(entry.lane, entry.name);
        else if (entry.kind === 'loss') losses.add(entry.what);
        else if (entry.kind === 'end') this.ending = entry;
      }
    }
    if (!run) throw new BadFrame('it ends before it names its program');
    if (!this.ending)
      this.notes.push('The trace has no end: its run was killed or goes on, or the file was cut short.');
    else if (this.ending.how === 'saved') this.notes.push('The trace was saved before its run had ended.');
    else if (this.ending.how === 'stopped') this.notes.push('The run was ended before its program had finished.');
    for (const [what, subject] of LOSSES)
      if (losses.has(what)) this.notes.push(`${subject} did not fit in the trace. The oldest went first.`);
    return run;
  }

  private entriesIn(frame: Frame): Entry[] {
    const items = parseJson(this.contentOf(frame));
    if (!Array.isArray(items)) throw new BadFrame('a part is not a list of entries');
    return items.flatMap((item: { kind?: unknown } | null) => {
      if (typeof item?.kind !== 'string') throw new BadFrame('an entry has no kind');
      if (!Object.hasOwn(ENTRY_SCHEMAS, item.kind)) return [];
      const { data, error } = ENTRY_SCHEMAS[item.kind as Entry['kind']].safeParse(item);
      const field = error?.issues[0]?.path.slice(0, 4).join('.');
      if (!data) throw new BadFrame(`an entry of the kind "${item.kind}" has no valid "${field}"`);
      return data;
    });
  }

  private contentOf(frame: Frame): Buffer {
    return expand(frame, this.bytesAt(frame.offset + HEADER_BYTES, frame.storedBytes));
  }

  /** Fewer at the end of the file. */
  private bytesAt(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(this.descriptor, bytes, 0, length, offset));
  }

  private reading<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      throw this.explained(error);
    }
  }

  private explained(error: unknown): Error {
    if (error instanceof UnreadableTrace) return error;
    const { message } = error as Error;
    if (error instanceof BadFrame) return new UnreadableTrace(`The trace ${this.path} is damaged: ${message}.`);
    return new UnreadableTrace(`Cannot read the trace ${this.path}: ${message}.`);
  }
}
