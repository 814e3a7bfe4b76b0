/** What the `kedi` package asks of the worker, by name. `lib/kedi/_worker.py` is the other side. */
import type { PythonPlace, Value } from '../../../python';
import type { Lane } from '../../state';
import { childOfLane } from '../agents/child';
import { cancelEntry, runEntry } from './calls';
import type { Caller, HostContext } from './context';
import { defineLayer, mask, note } from './layers';
import { defineProgram, defineQuery } from './programs';

type Request = (context: HostContext, caller: Caller, ...given: never[]) => unknown;

function currentSubagent(_: HostContext, { lane }: Caller): string[] | null {
  const child = childOfLane.get(lane);
  return child ? [child.localId, child.conversationId, child.name] : null;
}

const REQUESTS = {
  defineQuery,
  defineProgram,
  run: runEntry,
  cancel: cancelEntry,
  defineLayer,
  mask,
  note,
  currentSubagent,
} satisfies Record<string, Request>;

/** The holds on the result, or on the items of a list, go to Python with it. */
export async function answerRequest(
  context: HostContext,
  lane: Lane,
  [places, name, ...given]: Value[],
): Promise<Value> {
  const request: Request = REQUESTS[name as keyof typeof REQUESTS];
  const caller = { lane, places: places as unknown as PythonPlace[] };
  return (await request(context, caller, ...(given as never[]))) as Value;
}
