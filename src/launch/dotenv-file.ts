/** Finds and reads a `.env`. No failure here quotes the file, which holds secrets that nothing masks yet. */
import { isUtf8 } from 'node:buffer';
import { constants, openSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { limits } from '../../base/limits';
import { badDotenv, dotenvTooLarge, Failure } from '../failures';
import { statOf } from '../run/source-file';

/** The nearest file or named pipe. A directory of that name is a virtual environment. */
export function findDotenv(cwd: string): string | undefined {
  for (let folder = realpathSync(cwd); ; folder = dirname(folder)) {
    const file = join(folder, '.env');
    const stats = statOf(file);
    if (stats?.isFile() || stats?.isFIFO()) return file;
    if (dirname(folder) === folder) return undefined;
  }
}

export async function readDotenv(file: string, pipeWaitMs: number = limits.dotenvPipeMs): Promise<string> {
  const bytes = await bytesOf(file, pipeWaitMs).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof Failure) throw error;
    if (error.name !== 'AbortError') throw badDotenv(file, `cannot be read (${error.code})`);
    throw badDotenv(file, `is a named pipe that was not written and closed within ${pipeWaitMs / 1000} s`);
  });
  if (!isUtf8(bytes)) throw badDotenv(file, 'is not saved as UTF-8');
  if (bytes.includes(0)) throw badDotenv(file, 'holds a NUL character, as a file saved as UTF-16 does');
  return new TextDecoder().decode(bytes);
}

async function bytesOf(file: string, pipeWaitMs: number): Promise<Buffer> {
  const stats = statSync(file);
  if (stats.size > limits.dotenvBytes) throw dotenvTooLarge(file);
  if (!stats.isFIFO()) return readFileSync(file);

  // A file stream would wait in a thread that nothing can interrupt, and keep the process from exiting.
  const { Socket } = await import('node:net');
  const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of new Socket({ fd, writable: false, signal: AbortSignal.timeout(pipeWaitMs) })) {
    size += (chunk as Buffer).length;
    if (size > limits.dotenvBytes) throw dotenvTooLarge(file);
    chunks.push(chunk as Buffer);
  }
  return Buffer.concat(chunks);
}
