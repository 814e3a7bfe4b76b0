import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';

const PATIENCE = { timeout: 10_000, interval: 20 };

/** The letter that `ps` shows. Not for Windows. */
function stateOf(pid: number): string | undefined {
  if (existsSync('/proc/self')) return /.*\) (\w) /s.exec(readFileSync(`/proc/${pid}/stat`, 'latin1'))?.[1];
  return execFileSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' })[0];
}

/** A zombie has ended: it only waits for a parent, which in a container may never come. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform === 'win32' || stateOf(pid) !== 'Z';
  } catch {
    return false;
  }
}

/** No event tells of the end of a process that is not our child, so this looks until they are gone. */
export async function expectAllGone(pids: number[]): Promise<void> {
  expect(pids.filter((pid) => pid > 0)).toHaveLength(Math.max(1, pids.length));
  await expect.poll(() => pids.filter(isRunning), PATIENCE).toEqual([]);
}

/** A process's other threads run on until one of them has taken the signal, so this waits for that. */
export async function suspend(pid: number): Promise<void> {
  process.kill(pid, 'SIGSTOP');
  await expect.poll(() => stateOf(pid), PATIENCE).toBe('T');
}
