/** How each kind of shell is given a command line, and how a word is quoted for it. */
import { isWindows } from './platform';

export interface Shell {
  path: string;
  /** What precedes the command line. */
  flags: string[];
  escape: string;
  /** It does not split its arguments as other Windows programs do, so they must reach it as they are. */
  isCmd: boolean;
  /** In quotes within which nothing expands. */
  strong(word: string): string;
  /** The argument that runs a line. */
  commandOf(line: string, startsQuoted: boolean): string;
}

const POSIX: Omit<Shell, 'path'> = {
  flags: ['-c'],
  escape: '\\',
  isCmd: false,
  strong: (word) => `'${word.replaceAll("'", "'\\''")}'`,
  commandOf: (line) => line,
};

const POWERSHELL: Omit<Shell, 'path'> = {
  flags: ['-Command'],
  escape: '`',
  isCmd: false,
  strong: (word) => `'${word.replaceAll("'", "''")}'`,
  commandOf: (line, startsQuoted) => (startsQuoted ? `& ${line}` : line),
};

const CMD: Omit<Shell, 'path'> = {
  flags: ['/d', '/s', '/c'],
  escape: '^',
  isCmd: true,
  strong: (word) => `"${word}"`,
  commandOf: (line) => `"${line}"`,
};

export function shellAt(path: string): Shell {
  const name = /([^\\/]*?)(?:\.exe)?$/i.exec(path)?.[1]?.toLowerCase();
  return { path, ...(name === 'cmd' ? CMD : name === 'pwsh' || name === 'powershell' ? POWERSHELL : POSIX) };
}

/** The one that VS Code's terminal would start. */
export function defaultShell(): Shell {
  return shellAt(isWindows ? 'powershell.exe' : process.env.SHELL || '/bin/sh');
}

export function quotedFor(shell: Shell, word: string, quoting: 'escape' | 'strong' | 'weak'): string {
  if (quoting === 'escape') return word.replace(/[ "']/g, (character) => shell.escape + character);
  return quoting === 'weak' ? `"${word}"` : shell.strong(word);
}
