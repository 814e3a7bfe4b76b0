/** The requests that move or pause a lane. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import type { Movement } from '../../../worker/protocol/messages';
import type { GoToBody } from '../../../worker/protocol/moments';
import { badArgument, callWithoutMoment, nothingStopped, unknownCall } from '../../failures';
import { handler, optionalCount, type Handler, type Handlers } from './handler';

const movementArguments = z.object({ threadId: z.int(), singleThread: z._default(z.boolean(), false) });

function move(movement: Movement): Handler {
  return handler(movementArguments, ({ clients, controls }, { threadId, singleThread }, { afterResponse }) => {
    // The worker goes first and works while we answer. Its next stop cannot overtake: nothing here waits.
    const allThreadsContinued = controls.resume(threadId, movement, singleThread);
    afterResponse(() => clients.event<DebugProtocol.ContinuedEvent>('continued', { threadId, allThreadsContinued }));
    return movement === 'continue' ? { allThreadsContinued } : undefined;
  });
}

const goToArguments = z.object({
  moment: optionalCount,
  call: z.optional(z.int()),
  edge: z.optional(z.enum(['start', 'end'])),
  threadId: z.optional(z.int()),
});

const kediGoTo = handler(goToArguments, async (session, args, { afterResponse }): Promise<GoToBody> => {
  const { calls, clients, controls, debuggee, lanes } = session;
  const { call, edge, threadId: lane = lanes.stopped.at(-1) } = args;
  if ([args.moment, call, edge].filter((each) => each !== undefined).length !== 1)
    throw badArgument('kediGoTo', 'moment', 'or "call" or "edge" is needed, and only one of them');
  if (lane === undefined) throw nothingStopped();
  const moment = call === undefined ? args.moment : calls.log.get(call)?.moment;
  if (call !== undefined && moment === undefined) throw (calls.log.get(call) ? callWithoutMoment : unknownCall)(call);
  const threadId = await controls.goTo(lane, { moment, edge });
  const continued = { threadId, allThreadsContinued: debuggee.isTrace };
  afterResponse(() => clients.event<DebugProtocol.ContinuedEvent>('continued', continued));
  return { threadId };
});

export const executionRequests: Handlers = {
  continue: move('continue'),
  next: move('next'),
  stepIn: move('stepIn'),
  stepOut: move('stepOut'),
  stepBack: move('stepBack'),
  reverseContinue: move('reverseContinue'),
  kediGoTo,
  pause: handler(z.object({ threadId: z.int() }), ({ controls }, { threadId }) => controls.pause(threadId)),
};
