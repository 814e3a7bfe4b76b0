import { startInProcess } from '../adapter/in-process';
import type { FrontEnd } from '../client/front-end';
import type { LaunchArguments } from '../client/protocol';
import type { WorkerProcess } from '../run/worker-process';
import { hostFrontEnd } from './host';

/** Runs a front end against an adapter in this process, and gives the exit code. */
export async function withLocalAdapter(
  config: LaunchArguments,
  frontEnd: FrontEnd,
  worker?: WorkerProcess,
): Promise<number> {
  return hostFrontEnd(await startInProcess({ worker }), (host) => frontEnd(host, config));
}
