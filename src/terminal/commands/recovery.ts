import type { RecoverRequest } from '../../../worker/protocol/recovery';
import type { Session } from '../session';
import type { Command, Wait } from './command';

async function recover({ target, liveStop }: Session, request: RecoverRequest): Promise<Wait> {
  await target.recover(liveStop.threadId, request);
  return {};
}

export const recoveryCommands: Command[] = [
  {
    name: 'retry',
    summary: 'At an error, run the failed statement or call again',
    details: ['Change a variable or run a "!" line first, if that is the cure. A model call makes a new request.'],
    run: (session) => recover(session, { action: 'retry' }),
  },
  {
    name: 'skip',
    parameters: '[VALUE]',
    summary: 'At an error, go on without the failed statement or call',
    details: ['VALUE stands in for its result: an expression for a statement, and an answer for a model call.'],
    run: (session, value) => recover(session, { action: 'skip', value }),
  },
];
