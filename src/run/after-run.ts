import { openChannel } from '../../worker/protocol/channel';
import type { Evaluation, ExpressionQuery, KeptValues } from '../../worker/protocol/evaluation';
import type { PythonChoice, RunRequest, WorkerApi } from '../../worker/protocol/messages';
import type { Provenance, ProvenanceQuery } from '../../worker/protocol/provenance';
import type { KeptHistory } from '../../worker/protocol/trace/messages';
import { workerDied } from '../failures';
import { WorkerProcess } from './worker-process';

/** Answers from the values and the history that a run has left. Its processes are gone, so each question gets a worker of its own. */
export class AfterRun {
  private latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly kept: KeptValues,
    private readonly place: Pick<RunRequest, 'cwd' | 'env'>,
    private readonly choosePython: () => Promise<PythonChoice>,
  ) {}

  evaluate(query: ExpressionQuery): Promise<Evaluation> {
    return this.inTurn(async () => {
      const python = await this.choosePython();
      return inNewWorker((worker) => {
        void worker.startPython(python, this.place);
        return worker.evaluateKept(this.kept, query, python);
      });
    });
  }

  provenance(history: KeptHistory, query: ProvenanceQuery): Promise<Provenance> {
    return this.inTurn(() => inNewWorker((worker) => worker.provenanceKept(history, this.kept.secrets, query)));
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.latest.then(work);
    this.latest = result.catch(() => undefined);
    return result;
  }
}

/** No process is left when it settles. */
async function inNewWorker<Result>(
  ask: (worker: ReturnType<typeof openChannel<WorkerApi, object>>) => Promise<Result>,
): Promise<Result> {
  const process = new WorkerProcess();
  try {
    for (const stream of [process.child.stdout, process.child.stderr]) stream?.resume();
    const worker = openChannel<WorkerApi, object>(process.child, {});
    void process.exited.then((how) => worker.$rejectPendingCalls(({ reject }) => reject(workerDied(how))));
    return await ask(worker);
  } finally {
    await process.end();
  }
}
