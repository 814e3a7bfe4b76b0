/** The requests that move or pause a lane. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import type { Movement } from '../../../worker/protocol/messages';
import { handler, type Handler, type Handlers } from './handler';

const movementArguments = z.object({ threadId: z.int(), singleThread: z._default(z.boolean(), false) });

function move(movement: Movement): Handler {
  return handler(movementArguments, ({ clients, controls }, { threadId, singleThread }, { afterResponse }) => {
    // The worker goes first and works while we answer. Its next stop cannot overtake: nothing here waits.
    const allThreadsContinued = controls.resume(threadId, movement, singleThread);
    afterResponse(() => clients.event<DebugProtocol.ContinuedEvent>('continued', { threadId, allThreadsContinued }));
    return movement === 'continue' ? { allThreadsContinued } : undefined;
  });
}

export const executionRequests: Handlers = {
  continue: move('continue'),
  next: move('next'),
  stepIn: move('stepIn'),
  stepOut: move('stepOut'),
  stepBack: move('stepBack'),
  reverseContinue: move('reverseContinue'),
  pause: handler(z.object({ threadId: z.int() }), ({ controls }, { threadId }) => controls.pause(threadId)),
};
