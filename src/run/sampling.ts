import { openChannel } from '../../worker/protocol/channel';
import type { WorkerApi } from '../../worker/protocol/messages';
import type { SampleJob, SampleResults } from '../../worker/protocol/samples';
import { workerDied } from '../failures';
import { WorkerProcess } from './worker-process';

/** In a worker of its own, so the run is left alone and need not be there. No process is left when it settles. */
export async function drawSamples(job: SampleJob, cancelled: AbortSignal, ended: AbortSignal): Promise<SampleResults> {
  const process = new WorkerProcess();
  const end = (): void => void process.end();
  try {
    for (const stream of [process.child.stdout, process.child.stderr]) stream?.resume();
    const worker = openChannel<WorkerApi, object>(process.child, {});
    void process.exited.then((how) => worker.$rejectPendingCalls(({ reject }) => reject(workerDied(how))));
    cancelled.addEventListener('abort', () => void worker.cancelSamples().catch(() => undefined));
    ended.addEventListener('abort', end);
    return await worker.sample(job);
  } finally {
    ended.removeEventListener('abort', end);
    await process.end();
  }
}
