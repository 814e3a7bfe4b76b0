/** The token of each port that we listen on, in a file that only this user can read. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { kediHome } from '../../launch/paths';
import { textOf } from '../../run/source-file';

export function tokenPath(port: number): string {
  return join(kediHome(process.env), 'debugger', 'tokens', String(port));
}

/** For the process that holds the port. Whatever a killed run left there goes first, with its permissions. */
export function writeToken(path: string, token: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  removeToken(path);
  writeFileSync(path, token, { flag: 'wx', mode: 0o600 });
}

export function readToken(path: string): string | undefined {
  return textOf(path);
}

export function removeToken(path: string): void {
  rmSync(path, { force: true });
}
