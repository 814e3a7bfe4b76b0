import { startInProcess } from '../adapter/in-process';
import type { FrontEnd } from '../client/front-end';
import type { LaunchArguments } from '../client/protocol';
import { WorkerProcess } from '../run/worker-process';
import { hostFrontEnd } from './host';

/** Runs a front end against an adapter in this process, and gives the exit code. */
export async function withLocalAdapter(
  config: LaunchArguments,
  loadFrontEnd: () => Promise<FrontEnd>,
  { sharesInput = false } = {},
): Promise<number> {
  const worker = new WorkerProcess(sharesInput);
  const [adapter, frontEnd] = await Promise.all([startInProcess({ worker }), loadFrontEnd()]);
  return hostFrontEnd(adapter, (host) => frontEnd(host, config));
}
