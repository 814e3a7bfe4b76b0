/** What the `kedi` package asks of the worker, by name. `lib/kedi/_worker.py` is the other side. */
import type { PythonPlace, Value } from '../../../python';
import type { Lane } from '../../state';
import { cancelEntry, runEntry } from './calls';
import type { Caller, HostContext } from './context';
import { defineLayer, mask, note } from './layers';
import { defineProgram, defineQuery } from './programs';

type Request = (context: HostContext, caller: Caller, ...given: never[]) => unknown;

const REQUESTS = {
  defineQuery,
  defineProgram,
  run: runEntry,
  cancel: cancelEntry,
  defineLayer,
  mask,
  note,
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
