import { counted } from '../../worker/protocol/calls';
import type { DapClient } from './client';

/** Saves the session's run, and gives the lines that say so. */
export async function saveTraceTo(client: DapClient, given: string): Promise<string[]> {
  const { path, bytes, calls, notes } = await client.request('kediSaveTrace', { path: given });
  return [`Saved ${path}: ${Math.ceil(bytes / 1024)} KiB, with ${counted(calls, 'model call')}.`, ...notes];
}
