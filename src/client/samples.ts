/** Asking a call again, and the words for samples and costs that the terminal and the MCP tool share. */
import { costText, counted, timeText } from '../../worker/protocol/calls';
import type { CostRow } from '../../worker/protocol/costs';
import type { SampleArguments, SampleBody, SampleGroup } from '../../worker/protocol/samples';
import { type DapClient, RequestFailed } from './client';

/** Once `cancelled` aborts, it gives the samples so far. */
export async function requestSamples(
  client: DapClient,
  args: SampleArguments,
  cancelled: AbortSignal,
): Promise<SampleBody> {
  cancelled.throwIfAborted();
  const response = await client.send('kediSample', args, cancelled);
  if (!response.success) throw new RequestFailed(response);
  return response.body as SampleBody;
}

const listed = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(', ');

export function samplesHeading({ id, model, requests, timeMs, cost }: SampleBody): string {
  return listed(
    `${counted(requests, 'sample')} of call ${id} from ${model}`,
    timeText(timeMs),
    cost !== undefined && costText(cost),
  );
}

export function groupFacts({ count, outcome, isCurrent, timeMs, cost }: SampleGroup): string {
  const state = outcome === 'tools' ? 'asks for tools, which were not run' : outcome;
  const measures = [`${timeText(timeMs)} each`, cost !== undefined && costText(cost)];
  return listed(counted(count, 'time'), state, ...measures, isCurrent && "the call's own answer");
}

/** The price, the requests, and what reuse saved. */
export function costCells({ requests, cost, unpriced, reused, saved }: CostRow): [string, string, string] {
  return [
    cost === undefined ? '' : costText(cost),
    listed(requests > 0 && counted(requests, 'request'), unpriced > 0 && `${unpriced} without a price`),
    listed(reused > 0 && `${reused} reused`, saved !== undefined && `${costText(saved)} saved`),
  ];
}
