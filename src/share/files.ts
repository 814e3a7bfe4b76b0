/** What `report` and `export` need to write their files. */
import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { extname, win32 } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** Of a path in a trace, which any platform may have written. */
export const fileNameOf = (path: string): string => win32.basename(path);

/**
 * Only the user can read the file, and an older one stays until this one is whole. The ending that it must have keeps
 * a slip from replacing the trace or a program.
 */
export async function writeWhole(path: string, endings: string[], parts: Iterable<string>): Promise<void> {
  if (!endings.includes(extname(path).toLowerCase()))
    throw new Error(`--out takes a name that ends in ${endings.join(' or ')}, not ${path}`);
  const partial = `${path}.${randomUUID()}`;
  try {
    await pipeline(parts, createWriteStream(partial, { mode: 0o600, flags: 'wx' }));
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new Error(`cannot write ${path} (${code === 'ENOENT' ? 'its folder does not exist' : code})`, {
      cause: error,
    });
  }
}

/** Those that end a script element, or that a terminal acts on. JSON itself escapes the other controls. */
const UNSAFE_IN_JSON = /[<\x7f-\x9f\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** The same data, safe to put in a page or on a terminal. */
export const inertJson = (json: string): string =>
  json.replace(UNSAFE_IN_JSON, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
