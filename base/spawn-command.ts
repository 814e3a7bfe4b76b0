import type { ChildProcess, SpawnOptions } from 'node:child_process';
import spawn from 'cross-spawn';

/**
 * Starts a command that a user has named or installed. On Windows it may be a `.cmd` or `.bat` shim, such as `npx`,
 * which only cmd.exe can run. Its arguments stay text, and one with a line break, which cmd.exe cannot pass, throws.
 * The MCP SDK starts servers with the same library.
 */
export function spawnCommand([command = '', ...args]: readonly string[], options: SpawnOptions): ChildProcess {
  return spawn(command, args, { windowsHide: true, ...options });
}
