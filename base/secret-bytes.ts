/** Finds secrets in raw memory, where a text may be UTF-8, UTF-16 or UTF-32 and start at any byte. */
import type { Secrets } from './secrets';

/** How many bytes on either side of a stretch are searched with it. A private key fits, with its header. */
export const SECRET_REACH = 8192;
const WIDEST_UNIT_BYTES = 4;

/** A secret is recognised by its start, so before a stretch there must be room for the longest. */
export const reachBefore = (secrets: Secrets): number => Math.max(SECRET_REACH, WIDEST_UNIT_BYTES * secrets.longest);

const UTF8_CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g;

/** A text, and for each of its code units and its end, the byte at which that starts. */
interface Reading {
  text: string;
  starts: number[];
}

/** For each byte, 1 if it is part of a secret. */
export function secretBytes(secrets: Secrets, bytes: Buffer): Uint8Array {
  const hidden = new Uint8Array(bytes.length);
  const wide = [2, 4].flatMap((width) => Array.from({ length: width }, (_, first) => asWide(bytes, width, first)));
  for (const { text, starts } of [asUtf8(bytes), ...wide]) {
    for (const [start, end] of secrets.find(text)) hidden.fill(1, starts[start], starts[end]);
  }
  return hidden;
}

function asUtf8(bytes: Buffer): Reading {
  const reading: Reading = { text: '', starts: [] };
  for (const { 0: raw, index } of bytes.toString('latin1').matchAll(UTF8_CHARACTER)) {
    append(reading, raw < '\x80' ? raw : bytes.toString('utf8', index, index + raw.length), index);
  }
  reading.starts.push(bytes.length);
  return reading;
}

function asWide(bytes: Buffer, width: number, first: number): Reading {
  const reading: Reading = { text: '', starts: [] };
  let at = first;
  for (; at + width <= bytes.length; at += width) {
    const code = bytes.readUIntLE(at, width);
    append(reading, code <= 0x10ffff ? String.fromCodePoint(code) : '\ufffd', at);
  }
  reading.starts.push(at);
  return reading;
}

function append(reading: Reading, character: string, at: number): void {
  reading.text += character;
  for (let unit = 0; unit < character.length; unit++) reading.starts.push(at);
}
