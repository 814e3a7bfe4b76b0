import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { endProcessTree, newTreeMarker, processTreeOptions } from '../../base/platform';
import type { Variables } from './selection';

const KEPT_CHARS = 16 * 1024;

export interface CommandOptions {
  cwd: string;
  env: Variables;
  signal: AbortSignal;
  /** Of each stream, the end is kept. */
  keptChars?: number;
}

export interface CommandResult {
  succeeded: boolean;
  stdout: string;
  stderr: string;
}

/** Runs a command to its end. After an abort it rejects, once the command and its descendants are gone. */
export async function runGuarded(argv: string[], options: CommandOptions): Promise<CommandResult> {
  const { cwd, env, signal, keptChars = KEPT_CHARS } = options;
  signal.throwIfAborted();
  const marker = newTreeMarker();
  const guard = spawn(process.execPath, [join(import.meta.dirname, 'guard.cjs'), ...argv], {
    ...processTreeOptions,
    cwd,
    // In an editor, our Node may be its Electron.
    env: { ...env, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: '1', [marker]: '1' },
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    guard[stream].setEncoding('utf8').on('data', (text: string) => {
      output[stream] = (output[stream] + text).slice(-keptChars);
    });
  }
  const end = (): void => void endProcessTree(guard, marker, 0);
  signal.addEventListener('abort', end);
  const closed = once(guard, 'close').finally(() => signal.removeEventListener('abort', end));
  const [code] = (await closed) as [number | null];
  signal.throwIfAborted();
  return { succeeded: code === 0, ...output };
}
