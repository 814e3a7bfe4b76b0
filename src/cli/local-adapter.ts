import { startInProcess } from '../adapter/in-process';
import type { FrontEnd } from '../client/front-end';
import type { LaunchArguments } from '../client/protocol';
import type { WorkerProcess } from '../run/worker-process';
import { hostFrontEnd } from './host';
import { PlainRunSignals } from './plain-run-signals';
import { ProgramOutput, type StdoutUse } from './program-output';

/** Runs a front end against an adapter in this process, and gives the exit code. `stdout` is for a plain run. */
export async function withLocalAdapter(
  config: LaunchArguments,
  frontEnd: FrontEnd,
  worker?: WorkerProcess,
  stdout: StdoutUse = 'report',
): Promise<number> {
  let signals: PlainRunSignals | undefined;
  if (worker?.sharesInput) signals = new PlainRunSignals(worker, (worker.directOutput = new ProgramOutput(stdout)));
  return hostFrontEnd(await startInProcess({ worker }), (host) => frontEnd(host, config), signals);
}
