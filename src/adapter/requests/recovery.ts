/** The request that retries or skips what failed at an exception stop. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod/mini';
import { handler, type Handlers } from './handler';

const recoverArguments = z.object({
  threadId: z.int(),
  action: z.enum(['retry', 'skip']),
  value: z.optional(z.string()),
});

export const recoveryRequests: Handlers = {
  kediRecover: handler(
    recoverArguments,
    async ({ clients, controls }, { threadId, action, value }, { afterResponse }) => {
      await controls.recover(threadId, { action, value: value?.trim() ? value : undefined });
      const continued = { threadId, allThreadsContinued: false };
      afterResponse(() => clients.event<DebugProtocol.ContinuedEvent>('continued', continued));
      return { allThreadsContinued: false };
    },
  ),
};
