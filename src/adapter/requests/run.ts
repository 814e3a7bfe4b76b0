/** The requests about a run's files, model calls and waits. They work in any state of the session. */
import { basename } from 'node:path';
import * as z from 'zod/mini';
import type { Outgoing } from '../../../base/masked';
import type { ModelCallsBody } from '../../../worker/protocol/call-feed';
import { alreadyATrace, nothingToSave, sourceNotLoaded } from '../../failures';
import { findCalls } from '../calls/search';
import { page } from '../stops/paging';
import { flag, handler, type Handlers, optionalCount, sourceArgument } from './handler';

const modelCallsArguments = z.object({
  id: z.optional(z.int()),
  ids: z.optional(z.array(z.int())),
  start: optionalCount,
  count: optionalCount,
  subscribe: flag,
  details: flag,
  stops: flag,
});

export const runRequests: Handlers = {
  loadedSources: handler(z.object({}), ({ sources, format }) => ({
    sources: sources.paths.map((path) => format.sourceOut(path)),
  })),

  modules: handler(
    z.object({ startModule: optionalCount, moduleCount: optionalCount }),
    ({ sources, format, secrets }, { startModule, moduleCount }) => {
      const modules = sources.paths.map((path, at) => ({
        id: at + 1,
        name: secrets.mask(basename(path, '.kedi')),
        path: format.sourceOut(path).path,
      }));
      return { modules: page(modules, startModule, moduleCount), totalModules: modules.length };
    },
  ),

  source: handler(z.object({ source: z.optional(sourceArgument) }), ({ sources, format }, { source }) => {
    const content = source?.path ? sources.textOf(format.pathIn(source.path)) : undefined;
    if (content === undefined) throw sourceNotLoaded(source?.path ?? 'a source with no path');
    return { content };
  }),

  kediModelCalls: handler(modelCallsArguments, ({ calls: feed, lanes }, args): Outgoing<ModelCallsBody> => {
    const { id, ids, start, count, subscribe, details, stops } = args;
    const { calls: kept, forgotten } = feed.log.freeze();
    const calls =
      id === undefined
        ? page(ids?.map((each) => feed.log.get(each)) ?? kept, start, count).flatMap((call) =>
            call ? feed.summary(call) : [],
          )
        : [feed.details(id)];
    if (subscribe !== undefined) feed.subscription = subscribe ? (details ? 'details' : 'summary') : undefined;
    return { calls, total: forgotten + kept.length, stops: stops ? lanes.callStops : undefined };
  }),

  kediArtifacts: handler(z.object({ id: z.optional(z.int()) }), ({ calls }, { id }) => calls.artifacts(id)),

  kediShowStop: handler(z.object({ threadId: z.int() }), ({ lanes }, { threadId }) => {
    const { stop } = lanes.stopOf(threadId);
    if (stop) lanes.announce(stop);
  }),

  kediFindCalls: handler(z.object({ query: z.string() }), ({ calls, secrets }, { query }) =>
    findCalls(calls, query, secrets),
  ),

  kediSaveTrace: handler(z.object({ path: z.string() }), async ({ debuggee, secrets }, { path }) => {
    if (debuggee.isTrace) throw alreadyATrace();
    if (!debuggee.tracing) throw nothingToSave();
    const saved = await debuggee.tracing.save(path);
    return { ...saved, notes: saved.notes.map((note) => secrets.mask(note)) };
  }),

  kediWaits: handler(z.object({}), ({ format }) => void (format.wantsWaits = true)),
};
