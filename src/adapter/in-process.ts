import { PassThrough, type Readable } from 'node:stream';
import { DapClient } from '../client/client';
import { WorkerProcess } from '../run/worker-process';
import type { ServeOptions } from './serve';

export interface InProcessAdapter {
  client: DapClient;
  /** What the client reads. Pausing it slows the program down. */
  fromAdapter: Readable;
  /** Ends the session as a lost client does, and resolves when none of its processes is left. It may be called again. */
  end(): Promise<void>;
}

/** Starts our own adapter in this process, with a client that has sent nothing yet. */
export async function startInProcess(options: ServeOptions = {}): Promise<InProcessAdapter> {
  // The worker boots while the adapter loads.
  const worker = options.worker ?? new WorkerProcess();
  const { serveDap } = await import('./serve');
  const toAdapter = new PassThrough();
  const fromAdapter = new PassThrough();
  const served = serveDap(toAdapter, fromAdapter, { ...options, worker }).finally(() => fromAdapter.end());
  return {
    client: new DapClient(fromAdapter, toAdapter),
    fromAdapter,
    async end() {
      fromAdapter.resume();
      toAdapter.end();
      await served;
    },
  };
}
