import { type DapClient, RequestFailed } from './client';
import type { ResultOf, Variable } from './protocol';

/** Sends an entry to the adapter's console, where it may run code. Undefined if it gives no value. */
export async function runInConsole(
  client: DapClient,
  expression: string,
  frameId: number,
  cancelled: AbortSignal,
): Promise<Variable | undefined> {
  cancelled.throwIfAborted();
  const response = await client.send('evaluate', { expression, frameId, context: 'repl' }, cancelled);
  if (!response.success) throw new RequestFailed(response);
  const { result, ...rest } = response.body as ResultOf<'evaluate'>;
  return result ? { ...rest, name: expression, value: result } : undefined;
}
