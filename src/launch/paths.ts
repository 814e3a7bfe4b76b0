import { homedir } from 'node:os';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { badTraceName, notLocalFile, relativeKediHome } from '../failures';

/** An absolute native path for a path or `file:` URI from a client. `~` expands, and links are left as they are. */
export function resolvePath(given: string, base: string): string {
  if (/^file:/i.test(given)) return pathOfUri(given);
  const isFromHome = given === '~' || given.startsWith('~/') || given.startsWith(`~${sep}`);
  return isFromHome ? join(homedir(), given.slice(1)) : resolve(base, given);
}

/** The user's folder for Kedi's tools. */
export function kediHome({ KEDI_HOME }: Record<string, string | undefined>): string {
  if (KEDI_HOME && !isAbsolute(KEDI_HOME)) throw relativeKediHome();
  return KEDI_HOME || join(homedir(), '.kedi');
}

export function isKediFile(path: string): boolean {
  return /\.kedi$/i.test(path);
}

export function isPythonFile(path: string): boolean {
  return /\.pyw?$/i.test(path);
}

export function isTraceFile(path: string): boolean {
  return /\.keditrace$/i.test(path);
}

/** Of a trace to write. Only by its extension would it be known for one again. */
export function tracePath(given: string, base: string): string {
  const path = resolvePath(given, base);
  if (!isTraceFile(path)) throw badTraceName(path);
  return path;
}

function pathOfUri(uri: string): string {
  try {
    // Windows would take a host for a network share.
    if (new URL(uri).host === '') return fileURLToPath(uri);
  } catch {
    // A malformed URI is refused like a remote one.
  }
  throw notLocalFile(uri);
}
