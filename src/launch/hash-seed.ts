/** The seed of Python's string hashes. It decides the order of a set, and so the words of a prompt built from one. */
import { closeSync, openSync, readSync } from 'node:fs';
import { statOf } from '../run/source-file';

/** Of a recording that names none. */
const DEFAULT_SEED = '1';
const HEADER_BYTES = 1024;

/** A restart may reuse answers, so the runs of a session share one. */
let seed = String(1 + Math.floor(Math.random() * (2 ** 32 - 1)));

export const sessionSeed = (): string => seed;

/** For a session that takes over the answers of another. */
export function adoptSessionSeed(other: string): void {
  seed = other;
}

/** For a launch whose environment sets none. Undefined where no answer outlives the run. */
export function hashSeedFor(recording: { path: string } | undefined, isDebugging: boolean): string | undefined {
  if (recording) return recordedSeed(recording.path) ?? DEFAULT_SEED;
  return isDebugging ? seed : undefined;
}

/** Python starts before the worker has read the recording, which is when any fault of the file is reported. */
function recordedSeed(path: string): string | undefined {
  if (!statOf(path)?.isFile()) return undefined;
  const start = Buffer.alloc(HEADER_BYTES);
  try {
    const descriptor = openSync(path, 'r');
    const size = readSync(descriptor, start);
    closeSync(descriptor);
    const [header = ''] = start.toString('utf8', 0, size).trim().split('\n');
    const { hashSeed } = JSON.parse(header) as { hashSeed?: unknown };
    return typeof hashSeed === 'number' && hashSeed === hashSeed >>> 0 ? String(hashSeed) : undefined;
  } catch {
    return undefined;
  }
}
