import { PassThrough } from 'node:stream';
import { type AdapterLink, DapClient } from '../client/client';
import { WorkerProcess } from '../run/worker-process';
import type { ServeOptions } from './serve';

/** Starts our own adapter in this process, with a client that has sent nothing yet. */
export async function startInProcess(options: ServeOptions = {}): Promise<AdapterLink> {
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
