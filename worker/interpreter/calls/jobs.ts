/** When and where a call runs: on the lane that asks or on a job's, and in its turn in the conversation. */
import { DEFAULT_MODEL } from '../../../base/providers';
import { asKediError } from '../../errors';
import type { CallRecord } from '../../protocol/calls';
import type { Value } from '../../python/values';
import { type Circumstances, circumstancesAt } from '../agents/supervision';
import { atSite } from '../failures';
import type { Site } from '../scope';
import { refuseDynamicWorkflow } from '../subagents/members';
import { perform, type Question } from './perform';

export interface StartedCall {
  record: CallRecord;
  values: Promise<Value[]>;
}

/** The call starts on a lane of its own once its inputs exist. If one fails, so does the call, unsent. */
export function queueCall(origin: Site, question: Question): StartedCall {
  const { lanes } = origin.lane.run;
  return start(origin, question, (earlier, work) =>
    lanes.queue(origin, Promise.all([earlier, ...question.draft.inputs.map(({ filled }) => filled)]), work),
  );
}

export function callNow(site: Site, question: Question): StartedCall {
  return start(site, question, async (earlier, work) => {
    if (earlier) await site.lane.waitQuietly(earlier);
    return work(site);
  });
}

/** A subagent's run, which has a conversation of its own and leaves its failure for its parent to place. */
export function callAsChild(site: Site, question: Question, circumstances: Circumstances): Promise<Value[]> {
  const { record, fail } = announce(site.scope.activation.caller as Site, question, circumstances);
  return perform(site, question, circumstances, record).catch(fail);
}

type Schedule = (earlier: Promise<unknown> | undefined, work: (site: Site) => Promise<Value[]>) => Promise<Value[]>;

function announce(
  site: Site,
  question: Question,
  { configuration }: Circumstances,
): { record: CallRecord; fail: (error: unknown) => never } {
  const {
    lane: { run },
    scope,
    at,
  } = site;
  const record: CallRecord = {
    id: ++run.callCount,
    kind: question.kind,
    path: scope.activation.module.source.path,
    line: at.line,
    address: run.callAddresses.next(site),
    captures: question.captures,
    state: 'queued',
    model: configuration.model ?? run.request.model ?? DEFAULT_MODEL,
    attempts: [],
    tools: [],
  };
  run.listener?.callChanged(record);
  const fail = (thrown: unknown): never => {
    const error = asKediError(thrown);
    error.call ??= record.id;
    if (record.state !== 'failed')
      run.listener?.callChanged(Object.assign(record, { state: 'failed', error: error.message }));
    throw error;
  };
  return { record, fail };
}

function start(origin: Site, question: Question, schedule: Schedule): StartedCall {
  const { lane } = origin;
  const { run } = lane;
  const circumstances = circumstancesAt(origin);
  const { configuration } = circumstances;
  refuseDynamicWorkflow(configuration);
  const { record, fail } = announce(origin, question, circumstances);
  const work = (site: Site): Promise<Value[]> =>
    atSite(site, () => perform(site, question, circumstances, record).finally(endReservations).catch(fail));
  const reservations = configuration.tools.map((tool) => tool.reserve?.());
  const endReservations = (): void => reservations.splice(0).forEach((end) => end?.());
  // A call made from within another cannot wait for that one's turn to end.
  const takesTurn = configuration.history.enabled && lane.transactions === 0;
  const values = takesTurn ? run.conversation.join((earlier) => schedule(earlier, work)) : schedule(undefined, work);
  values.catch(fail).catch(endReservations);
  return { record, values };
}
