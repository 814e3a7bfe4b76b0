/**
 * Any bytes as text, and back again. As with Python's `surrogateescape`, a byte that is not part of valid UTF-8 stands
 * as a lone surrogate, which valid UTF-8 never gives. Node has no such codec, and a call of its own for each character of
 * binary data is several times slower than these loops.
 */
import { isUtf8 } from 'node:buffer';

const ESCAPE_BASE = 0xdc00;

export class LosslessDecoder {
  /** The start of a character whose other bytes have not come yet. */
  private unfinished: Buffer = Buffer.alloc(0);

  write(chunk: Buffer): string {
    const bytes = this.unfinished.length > 0 ? Buffer.concat([this.unfinished, chunk]) : chunk;
    let end = bytes.length;
    for (let at = Math.max(0, end - 3); at < bytes.length; at++) {
      if (at + lengthAfter(bytes[at] as number) > bytes.length) end = at;
    }
    this.unfinished = bytes.subarray(end);
    return decode(bytes.subarray(0, end));
  }

  end(): string {
    return decode(this.unfinished);
  }
}

export function encode(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  const bytes = Buffer.allocUnsafe(3 * text.length);
  let size = 0;
  for (let at = 0; at < text.length; at++) {
    const point = text.codePointAt(at) as number;
    const length = (point & ~0xff) === ESCAPE_BASE ? 1 : lengthOf(point);
    bytes[size++] = length === 1 ? point : (0xf00 >> length) | (point >> (6 * length - 6));
    for (let left = length - 1; left > 0; left--) bytes[size++] = 0x80 | ((point >> (6 * left - 6)) & 0x3f);
    if (point > 0xffff) at++;
  }
  return bytes.subarray(0, size);
}

function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const units = new Uint16Array(bytes.length);
  let size = 0;
  for (let at = 0; at < bytes.length;) {
    const first = bytes[at] as number;
    const point = first < 0xc0 ? undefined : characterAt(bytes, at);
    at += point === undefined ? 1 : lengthAfter(first);
    if (point === undefined) units[size++] = first < 0x80 ? first : ESCAPE_BASE + first;
    else if (point <= 0xffff) units[size++] = point;
    else {
      units[size++] = 0xd800 + ((point - 0x10000) >> 10);
      units[size++] = 0xdc00 + (point & 0x3ff);
    }
  }
  return Buffer.from(units.buffer, 0, 2 * size).toString('utf16le');
}

/** The character of several bytes that starts here, if it is whole and valid. */
function characterAt(bytes: Buffer, at: number): number | undefined {
  const first = bytes[at] as number;
  const length = lengthAfter(first);
  let point = first & (0xff >> length);
  for (let next = at + 1; next < at + length; next++) {
    const byte = bytes[next] ?? 0;
    if ((byte & 0xc0) !== 0x80) return undefined;
    point = (point << 6) | (byte & 0x3f);
  }
  const isSurrogate = point >= 0xd800 && point <= 0xdfff;
  return point > 0x10ffff || isSurrogate || lengthOf(point) !== length ? undefined : point;
}

function lengthOf(point: number): number {
  return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
}

/** How many bytes a character has that starts with this one. */
function lengthAfter(first: number): number {
  return first < 0xc0 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}
