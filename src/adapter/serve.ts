import type { Readable, Writable } from 'node:stream';
import { notInitialized, unknownCommand } from '../failures';
import type { WorkerProcess } from '../run/worker-process';
import { changeRequests } from './requests/changes';
import { comparisonRequests } from './requests/comparison';
import { configurationRequests } from './requests/configuration';
import { contentRequests } from './requests/contents';
import { executionRequests } from './requests/execution';
import type { Handler } from './requests/handler';
import { inspectionRequests } from './requests/inspection';
import { lifecycleRequests } from './requests/lifecycle';
import { provenanceRequests } from './requests/provenance';
import { recoveryRequests } from './requests/recovery';
import { runRequests } from './requests/run';
import { sampleRequests } from './requests/samples';
import { tableRequests } from './requests/tables';
import { Session } from './session';

export interface ServeOptions {
  /** A worker that was started early, to boot while the client connects. The session ends it. */
  worker?: WorkerProcess;
  /** Aborting ends the program and the session, as a lost client does. */
  signal?: AbortSignal;
  /** Values to mask that no launch will name, such as those of an `envFile` that `env` replaced. */
  secrets?: string[];
}

const HANDLERS = new Map(
  Object.entries({
    ...lifecycleRequests,
    ...configurationRequests,
    ...executionRequests,
    ...changeRequests,
    ...recoveryRequests,
    ...inspectionRequests,
    ...contentRequests,
    ...runRequests,
    ...comparisonRequests,
    ...sampleRequests,
    ...tableRequests,
    ...provenanceRequests,
  }),
);

/** Hands a request to the handler of its name, and refuses any other. */
const answer: Handler = (session, context) => {
  const { command } = context;
  const handle = HANDLERS.get(command);
  if (!handle) throw unknownCommand(command);
  if (!session.isInitialized && command !== 'initialize') throw notInitialized(command);
  return handle(session, context);
};

/**
 * Serves one debug session, and gives the adapter's exit status: 0, or 1 if the client broke the protocol. By then no
 * process of the session is left and every message has been written. The streams are left open.
 *
 * `terminate` ends the program and keeps the session. `disconnect`, the end of either stream, a broken frame and the
 * signal end both.
 */
export async function serveDap(input: Readable, output: Writable, options: ServeOptions = {}): Promise<number> {
  const session = new Session(input, output, answer, options.worker, options.secrets);
  const abandon = (): void => void session.abandon();
  if (options.signal?.aborted) abandon();
  options.signal?.addEventListener('abort', abandon);
  const problem = await session.closed;
  options.signal?.removeEventListener('abort', abandon);
  if (problem === undefined) return 0;
  await new Promise((resolve) => process.stderr.write(`kedi-debugger: broken DAP input: ${problem}.\n`, resolve));
  return 1;
}
