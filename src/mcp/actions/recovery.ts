/** The actions that go on from an error. */
import type { RecoverRequest } from '../../../worker/protocol/recovery';
import type { Run } from '../sessions';
import { waitAndReport } from './running';

export function recovering(action: RecoverRequest['action']): Run {
  return async (call) => {
    const { session, input } = call;
    const stop = await session.currentStop();
    if (session.stopsSeen.has(stop))
      return waitAndReport(call, session.recover(input.threadId ?? stop.threadId, { action, value: input.value }));
    return [
      'The program had reached a stop that you have not seen, so nothing was done.',
      ...(await waitAndReport(call)),
    ];
  };
}
