/** The model calls of a run under our own adapter. */
import type { ListedArtifact } from '../../worker/protocol/artifacts';
import type { CallDetails, CallSummary } from '../../worker/protocol/call-feed';
import { type AttemptRecord, costText, CUT_TEXT, timeText, tokensText } from '../../worker/protocol/calls';
import type { DapClient } from './client';

/** With its texts and attempts. Undefined where there is no such call. */
export async function callWithId(client: DapClient, id: number): Promise<CallDetails | undefined> {
  return (await client.tryRequest('kediModelCalls', { id }))?.calls[0];
}

export const NO_ARTIFACTS = 'No result of a tool has been stored as an artifact so far.';

/** With its uses. */
export async function artifactWithId(client: DapClient, id: number): Promise<ListedArtifact> {
  const [artifact] = (await client.request('kediArtifacts', { id })).artifacts;
  if (!artifact) throw new Error(`There is no artifact ${id}; "artifacts" alone lists them.`);
  return artifact;
}

/** Its model and its state, then its tokens, time and price as far as they are known. */
export function callFacts({ model, state, cut, usage, timeMs, cost, saved }: CallSummary): string[] {
  const facts = [model, state, cut && CUT_TEXT, usage && tokensText(usage), timeMs !== undefined && timeText(timeMs)];
  const prices = [cost !== undefined && costText(cost), saved !== undefined && `${costText(saved)} saved`];
  return [...facts, ...prices].filter((fact) => typeof fact === 'string');
}

/** Its model and where its answer came from, then its status, tokens and time. */
export function attemptFacts({ model, source, status, usage, durationMs }: AttemptRecord): string {
  const facts = [model, source, status && `HTTP ${status}`, usage && tokensText(usage), timeText(durationMs)];
  return facts.filter(Boolean).join(', ');
}
