import type { CallDetails, CallSummary } from '../../../worker/protocol/call-feed';
import { counted } from '../../../worker/protocol/calls';
import { callFacts, callWithId } from '../../client/model-calls';
import type { Session } from '../session';
import type { Call } from '../sessions';
import { fitting, PAGE_CHARS, PAGE_ROWS, textPage } from '../text';
import { placeText } from '../views';

function summaryLine(session: Session, call: CallSummary): string {
  const { id, captures, answered } = call;
  const facts = [captures.length > 0 && `captures ${captures.join(' ')}`, ...callFacts(call), answered];
  return [`call ${id} at ${placeText(session, call)}`, ...facts.filter(Boolean)].join(', ');
}

function detailsText({ system, prompt, schema, answer, error, dropped, tools, ...call }: CallDetails): string {
  // Reasoning can fill pages, so it comes last.
  const attempts = call.attempts?.map((attempt) => ({ ...attempt, reasoning: undefined }));
  const thoughts = call.attempts?.map(({ reasoning }, at) => [`reasoning of attempt ${at + 1}`, reasoning] as const);
  return [...Object.entries({ error, dropped, system, prompt, answer, schema, attempts, tools }), ...(thoughts ?? [])]
    .filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => `${name}:\n${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
}

export async function modelCalls({ session, input }: Call): Promise<string[]> {
  const { client } = session.target;
  if (!session.isKedi) throw new Error(`The ${session.adapterId} adapter does not support the action model_calls.`);
  const { callId, start = 0, count = PAGE_ROWS } = input;
  if (callId !== undefined) {
    const call = await callWithId(client, callId);
    if (!call) throw new Error(`There is no call ${callId}; without "callId" this action lists them.`);
    return [summaryLine(session, call), ...textPage(detailsText(call), start)];
  }
  const { calls, total } = await client.request('kediModelCalls', { start, count: count + 1 });
  if (total === 0) return ['No model calls so far.'];
  const shown = fitting(
    calls.slice(0, count).map((call) => summaryLine(session, call)),
    PAGE_CHARS,
  );
  return [
    `${counted(total, 'model call')}. "callId" gives one's prompt, answer and attempts.`,
    ...shown,
    ...(shown.length < calls.length ? [`[more: repeat with start=${start + shown.length}]`] : []),
  ];
}
