import type { CallDetails, CallSummary } from '../../worker/protocol/call-feed';
import type { CallChange } from '../../worker/protocol/calls';
import type { CostedAttempt } from '../../worker/protocol/cost-sums';

/** What the list and the totals need of a call. It holds none of its long texts. */
export interface ListedCall extends CallSummary {
  changes?: Omit<CallChange, 'original'>[];
  attempts?: (CostedAttempt & { model: string })[];
}

export function listed(call: CallDetails): ListedCall {
  const { id, kind, source, line, captures, state, cut, model, lane, label, differs } = call;
  const { startedMs, spans, usage, timeMs, answered, cost, saved } = call;
  return {
    ...{ id, kind, source, line, captures, state, cut, model, lane, label, differs },
    ...{ startedMs, spans, usage, timeMs, answered, cost, saved },
    changes: call.changes?.map((change) => ({ ...change, original: undefined })),
    attempts: call.attempts?.map(({ model, source, durationMs, status, errors, usage, cost }) => ({
      ...{ model, source, durationMs, status, usage, cost },
      // The sums ask only whether there were any.
      errors: errors && [],
    })),
  };
}
