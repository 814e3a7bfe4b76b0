/** The requests that compare this run's calls with those of another. They work in any state of the session. */
import * as z from 'zod/mini';
import type { Outgoing } from '../../../base/masked';
import type { CallPlace, CompareBody } from '../../../worker/protocol/comparison';
import { compareRuns } from '../../compare/runs';
import { badArgument, cannotCompareWith, messageOf, noPreviousRun } from '../../failures';
import { CallLog, type KeptCall } from '../../run/call-log';
import { runOf } from '../calls/previous-run';
import { page } from '../stops/paging';
import { flag, handler, type Handlers, optionalCount } from './handler';

type Texts = CompareBody['totals']['cost'];

const text = z.optional(z.string());
const number = z.optional(z.number());
const timed = { startedMs: z._default(z.number(), 0), durationMs: z._default(z.number(), 0) };

/** What is compared of the details that an earlier session sent. */
const givenCall = z.object({
  id: z.int().check(z.gte(1)),
  address: z.string(),
  source: z.object({ name: z._default(z.string(), '') }),
  line: z.int(),
  kind: z.enum(['template', 'raw', 'claim', 'subagent']),
  state: z.enum(['queued', 'running', 'done', 'failed', 'unfinished']),
  model: z.string(),
  captures: z.array(z.string()),
  system: text,
  prompt: text,
  schema: text,
  answer: text,
  error: text,
  dropped: text,
  attempts: z._default(
    z.array(
      z.object({
        ...timed,
        model: z.string(),
        source: z.enum(['live', 'replayed']),
        answer: text,
        cost: number,
        usage: z.optional(z.object({ input_tokens: number, output_tokens: number })),
      }),
    ),
    [],
  ),
  tools: z._default(
    z.array(
      z.object({ ...timed, id: z.string(), name: z.string(), arguments: z.unknown(), result: text, error: text }),
    ),
    [],
  ),
});

const compareWithArguments = z.object({ trace: text, calls: z.optional(z.array(givenCall)), append: flag });

export const comparisonRequests: Handlers = {
  kediCompareWith: handler(compareWithArguments, async ({ calls: feed, format }, { trace, calls, append }) => {
    if (trace !== undefined && !calls) return feed.compareWith(await callsInTrace(format.pathIn(trace)));
    if (trace !== undefined || !calls)
      throw badArgument('kediCompareWith', 'calls', 'or "trace" must be given, not both');
    const log = (append && feed.previous?.log) || new CallLog();
    for (const { source, line, ...call } of calls)
      log.update(ended({ ...call, path: source.name, line: format.lineIn(line) }));
    feed.compareWith(log);
  }),

  kediCompare: handler(z.object({ start: optionalCount, count: optionalCount }), (session, { start, count }) => {
    const { calls: feed, debuggee, format } = session;
    if (!feed.previous) throw noPreviousRun();
    const current = runOf(feed.log.freeze(), !debuggee.isTrace && !debuggee.isOver);
    const { totals, differences } = compareRuns(feed.previous.run, current, (each) => feed.text(each));
    const placeOut = (place?: CallPlace): Outgoing<CallPlace> | undefined =>
      place && { id: place.id, file: feed.text(place.file), line: format.lineOut(place.line) };
    const textsOut = ({ before, after }: Texts): Outgoing<Texts> => ({
      before: feed.text(before),
      after: feed.text(after),
    });
    const shown = page(differences, start, count).map((make) => {
      const { name, before, after, changes } = make();
      const parts = changes.map((change) => ({ part: change.part, ...textsOut(change) }));
      return { name: feed.text(name), before: placeOut(before), after: placeOut(after), changes: parts };
    });
    const body = { differences: shown, total: differences.length, totals: { ...totals, cost: textsOut(totals.cost) } };
    return body satisfies Outgoing<CompareBody>;
  }),
};

const ended = (call: KeptCall): KeptCall =>
  call.state === 'queued' || call.state === 'running' ? { ...call, state: 'unfinished' } : call;

async function callsInTrace(path: string): Promise<CallLog> {
  const { TraceFile } = await import('../../../worker/protocol/trace/reader');
  let trace: InstanceType<typeof TraceFile> | undefined;
  try {
    trace = new TraceFile(path);
    const log = new CallLog();
    for (const call of trace.calls()) log.update(call);
    return log;
  } catch (error) {
    throw cannotCompareWith(messageOf(error));
  } finally {
    trace?.close();
  }
}
