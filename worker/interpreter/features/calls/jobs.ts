/** When and where a call runs: on the lane that asks or on a job's, and in its turn in the conversation. */
import { DEFAULT_MODEL } from '../../../../base/providers';
import { asKediError } from '../../../errors';
import type { CallRecord } from '../../../protocol/calls';
import type { Value } from '../../../python';
import { raiseAt, remedyAt } from '../../core/failures';
import type { FailedCall, Lane, Place, Site } from '../../state';
import { environmentAt } from '../agents/agent';
import { agentNameOf } from '../directives/agent-connection';
import { conversationAt } from './conversation';
import { redraft } from './drafts';
import { type Call, type CallContext, perform, type Question } from './perform';

/** A queued call starts on a lane of its own once its inputs exist. If one fails, so does the call, unsent. */
export function startCall(
  calls: CallContext,
  origin: Site,
  question: Question,
  isQueued: boolean,
): { record: CallRecord; values: Promise<Value[]> } {
  const { lane } = origin;
  const environment = environmentAt(origin);
  const { configuration } = environment;
  const call = announce(calls, origin, { ...question, environment });
  const fail = (thrown: unknown): never => markFailed(calls, call, thrown);
  const reservations = configuration.tools.map((tool) => tool.reserve?.());
  const endReservations = (): void => reservations.splice(0).forEach((end) => end?.());
  const work = (site: Site): Promise<Value[]> => performWithRemedies(calls, site, call, endReservations);
  const schedule = (earlier?: Promise<unknown>): Promise<Value[]> => {
    if (!isQueued) return earlier ? lane.waitQuietly(earlier).then(() => work(origin)) : work(origin);
    return calls.lanes.queue(
      origin,
      Promise.all([earlier, ...question.draft.inputs.map(({ filled }) => filled)]),
      work,
    );
  };
  // A call made from within another cannot wait for that one's turn to end.
  const isWithin = isWithinCall(lane) || origin.scope.activation.entry?.isWithinCall;
  const takesTurn = configuration.history.enabled && !isWithin && !lane.isAside;
  const values = takesTurn ? conversationAt(origin, calls.conversation).join(schedule) : schedule();
  values.catch(fail).catch(endReservations);
  return { record: call.record, values };
}

/** Nothing that waits for the call hears of a failure that gets a remedy. */
async function performWithRemedies(calls: CallContext, site: Site, call: Call, ended: () => void): Promise<Value[]> {
  const { record } = call;
  site.lane.site = site;
  for (let changed: ReadonlySet<string> | undefined; ;) {
    const attempt = async (): Promise<Value[]> => {
      if (changed) await redraft(site, call.draft, changed);
      return perform(calls, site, call);
    };
    try {
      return await attempt()
        .finally(ended)
        .catch((thrown: unknown) => markFailed(calls, call, thrown));
    } catch (error) {
      if (calls.lanes.interrupts.isInterrupt(error)) return raiseAt(site, error);
      const remedy = await remedyAt<FailedCall>(site, error, { kind: 'call', record, format: () => call.format(site) });
      if (remedy.action === 'skip') return skip(calls, record, remedy.answer);
      ({ changed } = remedy);
      calls.listener?.callChanged(Object.assign(record, { state: 'running', error: undefined }));
    }
  }
}

function skip({ listener }: CallContext, record: CallRecord, answer?: { text: string; values: Value[] }): Value[] {
  if (!answer) return [];
  const changes = [...(record.changes ?? []), { what: 'answer', at: 'exception' }];
  listener?.callChanged(Object.assign(record, { state: 'done', error: undefined, answer: answer.text, changes }));
  return answer.values;
}

/** Also on a thread that a tool has started. */
function isWithinCall({ transactions, owner }: Lane): boolean {
  return transactions > 0 || (owner !== undefined && isWithinCall(owner));
}

/** A subagent's run, which has a conversation of its own and leaves its failure for its parent to place. */
export function callAsChild(calls: CallContext, site: Site, asked: Omit<Call, 'record'>): Promise<Value[]> {
  const call = announce(calls, site.scope.activation.caller as Place, asked);
  return perform(calls, site, call).catch((thrown: unknown) => markFailed(calls, call, thrown));
}

function announce(calls: CallContext, place: Place, asked: Omit<Call, 'record'>): Call {
  const { configuration } = asked.environment;
  const record: CallRecord = {
    id: ++calls.callCount,
    kind: asked.kind,
    path: place.scope.activation.module.source.path,
    line: place.at.line,
    address: calls.addresses.next(place),
    captures: asked.captures,
    state: 'queued',
    model: agentNameOf(configuration) ?? configuration.model ?? calls.request.model ?? DEFAULT_MODEL,
    attempts: [],
    tools: [],
  };
  place.scope.activation.calls?.push(record);
  calls.listener?.callMade(place, record);
  calls.listener?.callChanged(record);
  return { ...asked, record };
}

function markFailed({ listener }: CallContext, { record }: Call, thrown: unknown): never {
  const error = asKediError(thrown);
  error.call ??= record.id;
  if (record.state !== 'failed')
    listener?.callChanged(Object.assign(record, { state: 'failed', error: error.message }));
  throw error;
}
