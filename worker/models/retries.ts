import { setTimeout as delay } from 'node:timers/promises';
import { type Reply, RequestFailure } from './request';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;

/** Sends one request until it is answered: to each model in turn, and again after each transient failure. */
export async function sendWithRetries(
  models: string[],
  retries: number,
  send: (model: string) => Promise<Reply>,
  signal?: AbortSignal,
): Promise<Reply> {
  let failure: unknown;
  for (const model of models) {
    for (let retry = 0; ; retry++) {
      try {
        return await send(model);
      } catch (error) {
        // After a timeout or a lost connection the provider may have answered, and billed, so neither is repeated.
        if (!(error instanceof RequestFailure) || !isTransient(error.status)) throw error;
        failure = error;
        const waitMs = error.retryAfterMs ?? FIRST_WAIT_MS * 2 ** retry;
        if (retry >= retries || waitMs > LONGEST_WAIT_MS) break;
        await delay(waitMs, undefined, { signal });
      }
    }
  }
  throw failure;
}

function isTransient(status = 0): boolean {
  return status === 408 || status === 429 || status >= 500;
}
