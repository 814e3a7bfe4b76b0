/** The requests about money: asking a call again, taking one of those answers, and the totals. */
import * as z from 'zod/mini';
import { limits } from '../../../base/limits';
import type { Outgoing } from '../../../base/masked';
import { EFFORTS } from '../../../base/model-traits';
import { isProviderPrefix, PROVIDERS, splitModelId } from '../../../base/providers';
import { costText, counted, OWN_SERVER, sumOfKnown } from '../../../worker/protocol/calls';
import type { CostsBody } from '../../../worker/protocol/costs';
import { DEFAULT_SAMPLES, type SampleBody, type SampleJob } from '../../../worker/protocol/samples';
import { cannotSample, cannotSet, Failure, messageOf, unknownCall } from '../../failures';
import type { LaunchFields } from '../../launch/schema';
import { tracePlace } from '../../launch/trace-place';
import { drawSamples } from '../../run/sampling';
import { groupsOf, shownSamples } from '../calls/sample-groups';
import type { Session } from '../session';
import { invalidate, set } from './changes';
import { flag, handler, type Handlers } from './handler';

const words = z.optional(z.string().check(z.regex(/\S/, 'must not be empty')));
const sampleArguments = z.object({
  id: z.int(),
  count: z._default(
    z.int().check(z.gte(1, 'must be at least 1'), z.lte(limits.samples, `must be at most ${limits.samples}`)),
    DEFAULT_SAMPLES,
  ),
  model: words,
  effort: z.optional(z.enum(EFFORTS, `must be one of ${EFFORTS.join(', ')}`)),
  prompt: words,
  instructions: z.optional(z.string()),
  dryRun: flag,
});

export const sampleRequests: Handlers = {
  kediSample: handler(
    sampleArguments,
    async (session, { dryRun, ...asked }, { onCancel }): Promise<Outgoing<SampleBody>> => {
      const { calls, secrets, debuggee, ended } = session;
      // A restart may replace these while the answers are on their way.
      const { log, sampled } = calls;
      const cancellation = new AbortController();
      onCancel(() => cancellation.abort());
      const job = await jobFor(session, asked);
      const { call, count, model = call.model } = job;
      const about = { id: call.id, model: secrets.mask(model), notice: secrets.mask(noticeOf(job)) };
      const none = { ...about, requests: count, samples: [], groups: [], summary: secrets.mask(''), timeMs: 0 };
      if (dryRun) return none;
      if (cancellation.signal.aborted || ended.aborted) return { ...none, requests: 0 };

      const began = performance.now();
      const results = await drawSamples(job, cancellation.signal, ended).catch((error: unknown) => {
        throw error instanceof Failure ? error : cannotSample(call.id, messageOf(error));
      });
      const { drawn } = results;
      secrets.add(results.secrets);
      for (const { attempt } of drawn) log.totals.addSample(call, attempt);
      const samples = shownSamples(call, drawn, secrets);
      const groups = groupsOf(call, drawn, samples, secrets);
      const cost = sumOfKnown(samples.map((each) => each.cost));
      if (cost && log === calls.log) debuggee.inspector?.addCost(cost).catch(() => undefined);
      sampled.set(
        call.id,
        groups.map(({ samples: [first = 0] }) => drawn[first]?.attempt.answer),
      );
      const summary = secrets.mask(groups.map((group) => `${group.label} ${group.count}`).join(', '));
      return {
        ...about,
        requests: drawn.length,
        samples,
        groups,
        summary,
        cost,
        timeMs: Math.round(performance.now() - began),
      };
    },
  ),

  kediTakeSample: handler(z.object({ id: z.int(), group: z.int() }), async (session, { id, group }) => {
    const { lanes, calls, format } = session;
    const answer = calls.sampled.get(id)?.[group];
    if (answer === undefined) throw cannotSet(`The latest samples of call ${id} have no such answer.`);
    const stop = lanes.callStops.find((each) => each.id === id);
    const [frame] = stop ? lanes.stopOf(stop.threadId).frames : [];
    if (!stop || !frame)
      throw cannotSet(
        `A sample can be taken only at a model_input, model_rejected or model_result stop of call ${id}.`,
      );
    const scope = frame.scopes.findIndex(({ name }) => name === stop.boundary);
    await set(session, frame, { scope, target: 'answer', text: JSON.stringify(answer) });
    if (format.supportsInvalidated) invalidate(session);
  }),

  kediCosts: handler(z.object({}), ({ calls: { log }, format, secrets }): Outgoing<CostsBody> => {
    const { total, samples, byLine, byModel } = log.totals.rows;
    return {
      total,
      samples,
      byLine: byLine.map(({ path, line, ...row }) => ({
        ...row,
        source: format.sourceOut(path),
        line: format.lineOut(line),
      })),
      byModel: byModel.map((row) => ({ ...row, model: secrets.mask(row.model) })),
      text: secrets.mask(log.totals.describe() ?? 'The program has made no model call so far.'),
    };
  }),
};

async function jobFor(
  { calls, debuggee, secrets }: Session,
  { id, ...asked }: Omit<z.output<typeof sampleArguments>, 'dryRun'>,
): Promise<SampleJob> {
  const call = calls.log.get(id);
  if (!call) throw unknownCall(id);
  if (call.dropped) throw cannotSample(id, 'its texts are no longer kept');
  if (call.prompt === undefined) throw cannotSample(id, 'it has not started, so it has no prompt');
  const { rest, place: ofRun } = calls.lastRequests.of(id);
  const omitted = rest ? [] : (call.request?.omits ?? []);
  const lacking = omitted.filter((part) => part !== OWN_SERVER);
  if (lacking.length > 0) {
    const why = debuggee.isTrace
      ? 'which a trace does not hold. Debug the program with this trace as "replay", and sample there'
      : 'which are no longer kept';
    throw cannotSample(id, `its request had ${lacking.join(' and ')}, ${why}`);
  }
  if (omitted.length > 0 && !asked.model)
    throw cannotSample(
      id,
      'it had settings of its own for the server or the key, which are not kept. Name a model to ask',
    );
  const place = (!debuggee.isTrace && ofRun) || (await tracePlace(debuggee.fields as LaunchFields, secrets));
  const prefix = splitModelId(asked.model ?? call.model)?.prefix ?? '';
  const unread =
    isProviderPrefix(prefix) && PROVIDERS[prefix].baseUrlVariables.find((name) => place.unread?.includes(name));
  if (unread)
    throw cannotSample(
      id,
      `${place.envFile} sets ${unread}, and for a trace that file chooses no server. If you trust it, set that variable and its key in your environment or in the launch's "env"`,
    );
  return { ...asked, call, rest, place };
}

/** Only the same model's own price says anything about the next. */
function noticeOf({ call, count, model = call.model }: SampleJob): string {
  const each = call.attempts.findLast((attempt) => attempt.model === model && attempt.cost !== undefined)?.cost;
  return `Sending ${counted(count, 'request')} to ${model}${each === undefined ? '' : `, about ${costText(each * count)}`}.`;
}
