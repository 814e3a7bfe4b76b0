/**
 * The bytes of a trace: one line of JSON that names the format, then frames. Each frame is compressed and checked by
 * itself, so every leading part of a trace is a trace. `docs/protocol.md` has the layout.
 */
import { constants, crc32, deflateRawSync, inflateRawSync } from 'node:zlib';
import { limits } from '../../../base/limits';
import type { Block } from '../history/block';
import type { Entry } from '../history/entries';

const FORMAT = 'kedi-trace';
/** New sections, entries and fields need no new version, since a reader passes over what it does not know. */
export const VERSION = 1;
/** Every version starts so. */
export const SIGNATURE = `{"format":"${FORMAT}",`;

/** What a frame holds. The numbers are stored. */
export const SECTION = { run: 1, events: 2, call: 3, output: 4, errors: 5, recorded: 6 } as const;

export const SECTION_OF: Record<Entry['kind'], number> = {
  run: SECTION.run,
  source: SECTION.run,
  lane: SECTION.run,
  loss: SECTION.run,
  end: SECTION.run,
  call: SECTION.call,
  output: SECTION.output,
  error: SECTION.errors,
  recorded: SECTION.recorded,
};

export const HEADER_BYTES = 27;
/** A frame counts as at least this much of the size limit, which so bounds their number too. */
const LEAST_WEIGHT = 256;

export interface FrameHeader {
  section: number;
  /** A call's id, or the first event of the block that this is a piece of. */
  key: number;
  /** The events of that piece. */
  count: number;
  storedBytes: number;
  expandedBytes: number;
  checksum: number;
}

export interface Frame extends FrameHeader {
  /** Of its header in the file. */
  offset: number;
}

/** The message says what is wrong, as a clause. */
export class BadFrame extends Error {}

export const weightOf = ({ storedBytes }: FrameHeader): number => Math.max(LEAST_WEIGHT, HEADER_BYTES + storedBytes);

export function firstLine(hashSeed?: number): Buffer {
  return Buffer.from(`${JSON.stringify({ format: FORMAT, version: VERSION, hashSeed })}\n`);
}

/** A header and its payload. Content that shrinks more than a reader allows is padded with zeros. */
export function encodeFrame(section: number, content: Buffer, key = 0, count = 0): Buffer {
  const deflated = deflateRawSync(content, { level: constants.Z_BEST_SPEED });
  const storedBytes = Math.max(deflated.length, Math.ceil(content.length / limits.traceExpansion));
  const frame = Buffer.alloc(HEADER_BYTES + storedBytes);
  deflated.copy(frame, HEADER_BYTES);
  frame.writeUInt8(section, 0);
  frame.writeUIntLE(key, 1, 6);
  frame.writeUInt32LE(count, 7);
  frame.writeUInt32LE(storedBytes, 11);
  frame.writeUInt32LE(content.length, 15);
  frame.writeUInt32LE(crc32(frame.subarray(HEADER_BYTES)), 19);
  frame.writeUInt32LE(crc32(frame.subarray(0, 23)), 23);
  return frame;
}

/** The header has a checksum of its own, so that a damaged length cannot pass for a file that was cut short. */
export function decodeHeader(bytes: Buffer): FrameHeader {
  if (crc32(bytes.subarray(0, 23)) !== bytes.readUInt32LE(23)) throw new BadFrame('a header fails its checksum');
  const [storedBytes, expandedBytes] = [bytes.readUInt32LE(11), bytes.readUInt32LE(15)];
  if (expandedBytes > limits.traceFrameBytes || expandedBytes > storedBytes * limits.traceExpansion) {
    const allowed = `${limits.traceFrameBytes / 2 ** 20} MiB or ${limits.traceExpansion} times its size`;
    throw new BadFrame(`a part would expand past the limit of ${allowed}`);
  }
  const [section, key, count] = [bytes.readUInt8(0), bytes.readUIntLE(1, 6), bytes.readUInt32LE(7)];
  return { section, key, count, storedBytes, expandedBytes, checksum: bytes.readUInt32LE(19) };
}

export function checkPayload({ checksum }: FrameHeader, payload: Buffer): void {
  if (crc32(payload) !== checksum) throw new BadFrame('a part fails its checksum');
}

/** Never takes more memory than the header has announced. */
export function expand(header: FrameHeader, payload: Buffer): Buffer {
  checkPayload(header, payload);
  let content: Buffer | undefined;
  try {
    content = inflateRawSync(payload, { maxOutputLength: header.expandedBytes || 1 });
  } catch {
    // Refused below, with one that is too short.
  }
  if (content?.length !== header.expandedBytes) throw new BadFrame('a part does not expand to its stated size');
  return content;
}

/** A line of JSON with the piece's texts, then its events. */
export function encodePiece({ bytes, paths, texts, data }: Block): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify({ paths, texts, data })}\n`), bytes]);
}

export function decodePiece({ key, count }: FrameHeader, content: Buffer): Block {
  const end = content.indexOf('\n');
  const { paths, texts, data } = (parseJson(content.subarray(0, Math.max(0, end))) ?? {}) as Record<string, unknown>;
  if (!isTexts(paths) || !isTexts(texts) || !isTexts(data)) throw new BadFrame('statements lack their texts');
  return { first: key, count, bytes: content.subarray(end + 1), paths, texts, data };
}

const isTexts = (list: unknown): list is string[] =>
  Array.isArray(list) && list.every((each) => typeof each === 'string');

export function parseJson(bytes: Buffer): unknown {
  if (!isWithinLimits(bytes)) throw new BadFrame('a part holds too many values, or nests them too deeply');
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw new BadFrame('a part is not JSON');
  }
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Parsed JSON can take fifty times the memory of its text, and whatever walks it recurses. So this looks first. */
export function isWithinLimits(json: Buffer): boolean {
  let [depth, values, isInText] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) isInText = !isInText;
    else if (isInText) at += Number(byte === BACKSLASH);
    else if (byte === COMMA) values++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      values++;
      if (++depth > limits.traceNesting) return false;
    }
  }
  return values <= limits.traceFrameValues && json.length <= limits.traceFrameBytes;
}
