import { type ChildProcessWithoutNullStreams, spawn, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { DapClient } from '../../src/client/client';

export interface SpawnedAdapter {
  client: DapClient;
  /** Its stderr is the caller's to read or to `resume()`. */
  process: ChildProcessWithoutNullStreams;
  /** The exit code once its streams have closed; null after a signal. */
  exited: Promise<number | null>;
}

/** Starts an adapter that speaks DAP on its standard streams. No shell reads the command. */
export function spawnAdapter(command: string, args: string[], options: SpawnOptionsWithoutStdio = {}): SpawnedAdapter {
  const child = spawn(command, args, options);
  const client = new DapClient(child.stdout, child.stdin);
  child.on('error', (error) => child.stdout.destroy(error));
  return { client, process: child, exited: new Promise((resolve) => child.on('close', resolve)) };
}
