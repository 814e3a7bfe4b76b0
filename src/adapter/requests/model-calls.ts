/** Our own requests, for front ends that show the run's model calls and its waits. They work in any state of the session. */
import * as z from 'zod/mini';
import type { ModelCallsBody } from '../../../worker/protocol/call-feed';
import { page } from '../stops/paging';
import { flag, handler, type Handlers, optionalCount } from './handler';

const modelCallsArguments = z.object({
  id: z.optional(z.int()),
  start: optionalCount,
  count: optionalCount,
  subscribe: flag,
  details: flag,
  stops: flag,
});

export const modelCallRequests: Handlers = {
  kediModelCalls: handler(modelCallsArguments, ({ calls: feed, lanes }, args): ModelCallsBody => {
    const { id, start, count, subscribe, details, stops } = args;
    const { calls: kept, forgotten } = feed.log.freeze();
    const calls =
      id === undefined
        ? page(kept, start, count).flatMap((call) => (call ? feed.summary(call) : []))
        : [feed.details(id)];
    if (subscribe !== undefined) feed.subscription = subscribe ? (details ? 'details' : 'summary') : undefined;
    return { calls, total: forgotten + kept.length, stops: stops ? feed.stopsOf(lanes.stopped) : undefined };
  }),

  kediWaits: handler(z.object({}), ({ dialect }) => {
    dialect.wantsWaits = true;
    return undefined;
  }),
};
