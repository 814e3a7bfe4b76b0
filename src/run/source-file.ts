/** Reading from disk: one source file, and the looks at a path that expect to find nothing at times. */
import { readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import nativePaths, { type PlatformPath } from 'node:path';
import { limits } from '../../base/limits';
import { messageOf } from '../failures';
import { isPythonFile } from '../launch/paths';

export type FileContent =
  | { kind: 'text'; text: string; stamp: string | undefined }
  | { kind: 'missing' }
  | { kind: 'unreadable'; message: string; hint: string };

const utf8 = new TextDecoder('utf-8', { fatal: true });

const DECLARED_ENCODING = /^(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;

interface FileNames {
  paths: PlatformPath;
  /** Throws for a path that leads nowhere. */
  realName(path: string): string;
}

const NATIVE: FileNames = { paths: nativePaths, realName: realpathSync.native };

/** The one name of a file, whatever links or letter case lead to it. A deleted file keeps the name it had. */
export function realPath(path: string, system = NATIVE): string {
  try {
    return system.realName(path);
  } catch {
    const parent = system.paths.dirname(path);
    return parent === path || path.length > limits.pathChars
      ? path
      : system.paths.join(realPath(parent, system), system.paths.basename(path));
  }
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** For a small file of our own. Undefined if it is missing or cannot be read. */
export function textOf(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** While a file keeps a stamp, it keeps its content. One just written has none: the next write may share its time. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string | undefined {
  const clockTickMs = ctimeMs % 1000 === 0 ? 2000 : 50;
  return Date.now() - ctimeMs > clockTickMs ? `${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
}

/**
 * A Python file may name its encoding in its first two lines (PEP 263). Whether the bytes are valid is for Python to
 * say: this text is only shown. An encoding that Node lacks is shown as Latin-1, which keeps every line in place.
 */
function pythonText(bytes: Buffer): string {
  const name = DECLARED_ENCODING.exec(bytes.toString('latin1', 0, 1024))?.[1] ?? 'utf-8';
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(name.replaceAll('_', '-').replace(/^(utf-8)-.*/i, '$1'));
  } catch {
    decoder = new TextDecoder('latin1');
  }
  return decoder.decode(bytes).replace(/\r(?!\n)/g, '\n');
}

export function pythonContent(bytes: Buffer): FileContent {
  return { kind: 'text', stamp: undefined, text: pythonText(bytes) };
}

export function readSourceFile(path: string): FileContent {
  const stats = statOf(path);
  if (!stats?.isFile()) return { kind: 'missing' };
  if (stats.size > limits.sourceBytes) {
    const message = `The file is larger than the limit of ${limits.sourceBytes / 2 ** 20} MiB.`;
    return { kind: 'unreadable', message, hint: 'Split it into modules, or read its data from another file.' };
  }
  try {
    const bytes = readFileSync(path);
    return { kind: 'text', stamp: stampOf(stats), text: isPythonFile(path) ? pythonText(bytes) : utf8.decode(bytes) };
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
      ? { kind: 'unreadable', message: 'The file is not valid UTF-8.', hint: 'Save it with the encoding UTF-8.' }
      : {
          kind: 'unreadable',
          message: `The file cannot be read (${messageOf(error)}).`,
          hint: 'Check its permissions.',
        };
  }
}
