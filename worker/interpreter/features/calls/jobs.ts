/** When and where a call runs: on the lane that asks or on a job's, and in its turn in the conversation. */
import { DEFAULT_MODEL } from '../../../../base/providers';
import { asKediError } from '../../../errors';
import type { CallRecord } from '../../../protocol/calls';
import type { Value } from '../../../python/values';
import { atSite } from '../../core/failures';
import type { Site } from '../../state/lane';
import type { Place } from '../../state/scope';
import { type CallEnvironment, environmentAt } from '../agents/agent';
import { refuseDynamicWorkflow } from '../agents/contributions';
import type { CallContext } from './context';
import { perform, type Question } from './perform';

export interface StartedCall {
  record: CallRecord;
  values: Promise<Value[]>;
}

/** The call starts on a lane of its own once its inputs exist. If one fails, so does the call, unsent. */
export function queueCall(calls: CallContext, origin: Site, question: Question): StartedCall {
  return start(calls, origin, question, (earlier, work) =>
    calls.lanes.queue(origin, Promise.all([earlier, ...question.draft.inputs.map(({ filled }) => filled)]), work),
  );
}

export function callNow(calls: CallContext, site: Site, question: Question): StartedCall {
  return start(calls, site, question, async (earlier, work) => {
    if (earlier) await site.lane.waitQuietly(earlier);
    return work(site);
  });
}

/** A subagent's run, which has a conversation of its own and leaves its failure for its parent to place. */
export function callAsChild(
  calls: CallContext,
  site: Site,
  question: Question,
  environment: CallEnvironment,
): Promise<Value[]> {
  const { record, fail } = announce(calls, site.scope.activation.caller as Place, question, environment);
  return perform(calls, site, question, environment, record).catch(fail);
}

type Schedule = (earlier: Promise<unknown> | undefined, work: (site: Site) => Promise<Value[]>) => Promise<Value[]>;

function announce(
  calls: CallContext,
  site: Place,
  question: Question,
  { configuration }: CallEnvironment,
): { record: CallRecord; fail: (error: unknown) => never } {
  const { scope, at } = site;
  const record: CallRecord = {
    id: ++calls.callCount,
    kind: question.kind,
    path: scope.activation.module.source.path,
    line: at.line,
    address: calls.addresses.next(site),
    captures: question.captures,
    state: 'queued',
    model: configuration.model ?? calls.request.model ?? DEFAULT_MODEL,
    attempts: [],
    tools: [],
  };
  calls.listener?.callChanged(record);
  const fail = (thrown: unknown): never => {
    const error = asKediError(thrown);
    error.call ??= record.id;
    if (record.state !== 'failed')
      calls.listener?.callChanged(Object.assign(record, { state: 'failed', error: error.message }));
    throw error;
  };
  return { record, fail };
}

function start(calls: CallContext, origin: Site, question: Question, schedule: Schedule): StartedCall {
  const { lane } = origin;
  const environment = environmentAt(origin);
  const { configuration } = environment;
  refuseDynamicWorkflow(configuration);
  const { record, fail } = announce(calls, origin, question, environment);
  const work = (site: Site): Promise<Value[]> =>
    atSite(site, () => perform(calls, site, question, environment, record).finally(endReservations).catch(fail));
  const reservations = configuration.tools.map((tool) => tool.reserve?.());
  const endReservations = (): void => reservations.splice(0).forEach((end) => end?.());
  // A call made from within another cannot wait for that one's turn to end.
  const takesTurn = configuration.history.enabled && lane.transactions === 0;
  const values = takesTurn ? calls.conversation.join((earlier) => schedule(earlier, work)) : schedule(undefined, work);
  values.catch(fail).catch(endReservations);
  return { record, values };
}
