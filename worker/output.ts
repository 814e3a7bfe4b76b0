import { writeSync } from 'node:fs';
import { originTag, type OutputOrigin } from './protocol/output-origin';

const RETRY_MS = 1;
/** The longest write that POSIX keeps whole among other processes' writes to a pipe. */
const ATOMIC_BYTES = 512;
const nap = new Int32Array(new SharedArrayBuffer(4));

/**
 * Writes all of `data` before anything else happens, so that it keeps its place among Python's writes to the same
 * descriptor, and so that a slow reader slows the program instead of filling our memory.
 */
export function writeAll(descriptor: 1 | 2, data: Buffer): void {
  for (let written = 0; written < data.length;) {
    try {
      written += writeSync(descriptor, data, written);
    } catch (error) {
      // A child of the program can switch the shared pipe to non-blocking.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(nap, 0, 0, RETRY_MS);
    }
  }
}

/** Writes to standard output, behind a tag that tells the supervisor where the text came from. */
export function writeTagged(marker: Buffer, text: string, origin: OutputOrigin): void {
  const bytes = Buffer.from(text);
  const tag = originTag(marker, origin, bytes.length);
  // A long write may be split anywhere, and nothing must come into the tag.
  const writes = tag.length + bytes.length <= ATOMIC_BYTES ? [Buffer.concat([tag, bytes])] : [tag, bytes];
  for (const data of writes) writeAll(1, data);
}
