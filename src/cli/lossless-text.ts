/**
 * Any bytes as text, and back again. As with Python's `surrogateescape`, a byte that is not part of valid UTF-8 stands
 * as a lone surrogate, which valid UTF-8 never gives.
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
    if (point < 0x80 || (point & ~0xff) === ESCAPE_BASE) bytes[size++] = point & 0xff;
    else size += bytes.write(String.fromCodePoint(point), size);
    if (point > 0xffff) at++;
  }
  return bytes.subarray(0, size);
}

function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const units = Buffer.allocUnsafe(2 * bytes.length);
  let size = 0;
  for (let at = 0; at < bytes.length;) {
    const first = bytes[at] as number;
    const end = at + lengthAfter(first);
    if (first >= 0xc0 && ((bytes[at + 1] ?? 0) & 0xc0) === 0x80 && isUtf8(bytes.subarray(at, end))) {
      size += units.write(bytes.toString('utf8', at, end), size, 'utf16le');
      at = end;
    } else {
      size = units.writeUInt16LE(first < 0x80 ? first : ESCAPE_BASE + first, size);
      at++;
    }
  }
  return units.toString('utf16le', 0, size);
}

/** How many bytes a character has that starts with this one. */
function lengthAfter(first: number): number {
  return first < 0xc0 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}
