/** The model calls of a run under our own adapter. */
import type { CallDetails, CallSummary } from '../../worker/protocol/call-feed';
import { costText, CUT_TEXT, timeText, tokensText } from '../../worker/protocol/calls';
import type { DapClient } from './client';

/** With its texts and attempts. Undefined where there is no such call. */
export async function callWithId(client: DapClient, id: number): Promise<CallDetails | undefined> {
  return (await client.tryRequest('kediModelCalls', { id }))?.calls[0];
}

/** Its model and its state, then its tokens, time and price as far as they are known. */
export function callFacts({ model, state, cut, usage, timeMs, cost, saved }: CallSummary): string[] {
  const facts = [model, state, cut && CUT_TEXT, usage && tokensText(usage), timeMs !== undefined && timeText(timeMs)];
  const prices = [cost !== undefined && costText(cost), saved !== undefined && `${costText(saved)} saved`];
  return [...facts, ...prices].filter((fact) => typeof fact === 'string');
}
