import { openChannel } from '../../worker/protocol/channel';
import type { Evaluation, ExpressionQuery, KeptValues } from '../../worker/protocol/evaluation';
import type { PythonChoice, RunRequest, WorkerApi } from '../../worker/protocol/messages';
import { workerDied } from '../failures';
import { WorkerProcess } from './worker-process';

/** Evaluates on the values that a run has left. Its processes are gone, so each expression gets a worker of its own. */
export class AfterRun {
  private latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly kept: KeptValues,
    private readonly place: Pick<RunRequest, 'cwd' | 'env'>,
    private readonly choosePython: () => Promise<PythonChoice>,
  ) {}

  /** One at a time. No process is left when it settles. */
  evaluate(query: ExpressionQuery): Promise<Evaluation> {
    const evaluation = this.latest.then(() => this.inNewWorker(query));
    this.latest = evaluation.catch(() => undefined);
    return evaluation;
  }

  private async inNewWorker(query: ExpressionQuery): Promise<Evaluation> {
    const python = await this.choosePython();
    const process = new WorkerProcess();
    try {
      for (const stream of [process.child.stdout, process.child.stderr]) stream?.resume();
      const worker = openChannel<WorkerApi, object>(process.child, {});
      void process.exited.then((how) => worker.$rejectPendingCalls(({ reject }) => reject(workerDied(how))));
      void worker.startPython(python, this.place);
      return await worker.evaluateKept(this.kept, query, python);
    } finally {
      await process.end();
    }
  }
}
