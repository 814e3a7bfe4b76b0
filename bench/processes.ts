/** Running commands, and weighing the processes that they start. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { promisify } from 'node:util';

export type CommandLine = [command: string, ...args: string[]];
export type Variables = Record<string, string>;

/** Gives what the command printed. It must exit with 0. */
export async function runToEnd([command, ...args]: CommandLine, env: Variables = {}): Promise<string> {
  return (await promisify(execFile)(command, args, { env: { ...process.env, ...env } })).stdout;
}

/** Ends a wait for a line that never comes. */
const DIALOGUE_TIMEOUT_MS = 60_000;

export interface Dialogue {
  type(line: string): void;
  /** Reads on to the next line that matches, on either output stream. */
  readUntil(pattern: RegExp): Promise<RegExpExecArray>;
}

/** Talks to a command through pipes. Afterwards its input is closed, and it must end by itself. */
export async function converse<Result>(
  [command, ...args]: CommandLine,
  work: (dialogue: Dialogue) => Promise<Result>,
): Promise<Result> {
  const child = spawn(command, args, { timeout: DIALOGUE_TIMEOUT_MS });
  const output = new PassThrough();
  for (const stream of [child.stdout, child.stderr]) stream.pipe(output, { end: false });
  const closed = once(child, 'close').finally(() => output.end());
  const lines = createInterface(output)[Symbol.asyncIterator]();
  const readUntil = async (pattern: RegExp): Promise<RegExpExecArray> => {
    for (let line; !(line = await lines.next()).done;) {
      const match = pattern.exec(line.value);
      if (match) return match;
    }
    throw new Error(`${[command, ...args].join(' ')} ended without printing ${pattern}.`);
  };
  try {
    return await work({ type: (line) => void child.stdin.write(`${line}\n`), readUntil });
  } catch (error) {
    child.kill();
    throw error;
  } finally {
    child.stdin.end();
    await closed;
  }
}

/** What a row needs that reports `peakMemory`. */
export const MEMORY = { unit: 'MiB' as const, platforms: ['linux' as const] };

/**
 * A process and its descendants, also those in sessions of their own. Linux lists a child under the thread that
 * started it, and debugpy does not start its launcher from the main one.
 */
export function processTree(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return [pid, ...children.flatMap((child) => processTree(Number(child)))];
}

/** The sum of the peak resident sizes, in MiB. A page that processes share counts once for each. */
export function peakMemory(pids: number[]): number {
  return sumOf(pids, /^VmHWM:\s*(\d+)/m);
}

/** What the processes hold now that no file backs, in MiB: their data, without their executables and libraries. */
export function dataMemory(pids: number[]): number {
  return sumOf(pids, /^RssAnon:\s*(\d+)/m);
}

function sumOf(pids: number[], field: RegExp): number {
  const kibibytes = (pid: number): number => Number(field.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  return pids.reduce((sum, pid) => sum + kibibytes(pid), 0) / 1024;
}
