import type { CallDetails, CallSummary } from '../../../worker/protocol/call-feed';
import { counted } from '../../../worker/protocol/calls';
import { conversationOf, type Turn } from '../../../worker/protocol/conversation';
import { differsText, foundText, toolWords } from '../../client/call-words';
import { attemptFacts, callFacts, callWithId } from '../../client/model-calls';
import { asTextLine } from '../../client/plain-text';
import type { Session } from '../session';
import type { Call } from '../sessions';
import { fitting, PAGE_CHARS, PAGE_ROWS, textPage } from '../text';
import { placeText } from '../views';

function summaryLine(session: Session, call: CallSummary): string {
  const { id, captures, answered } = call;
  const facts = [
    captures.length > 0 && `captures ${captures.join(' ')}`,
    ...callFacts(call),
    answered,
    differsText(call),
  ];
  return [`call ${id} at ${placeText(session, call)}`, ...facts.filter(Boolean)].join(', ');
}

/** Indented, so that no line of the text reads as a turn of its own. */
const block = (title: string, text: string): string => `${title}:\n${text.trimEnd()}`.replaceAll('\n', '\n    ');

function turnText(turn: Turn, accepted: string | undefined): string {
  if (turn.kind === 'tool') {
    const { heading, notes, result, problem } = toolWords(turn.tool);
    const { code, output } = turn.tool.snippet ?? {};
    const ran = [code && block('code', code), output && block('output', output)];
    return [`tool ${heading}`, ...notes, ...ran, result && `result: ${result}`, problem].filter(Boolean).join('\n  ');
  }
  const { compaction, reasoning, answer, errors = [] } = turn.attempt;
  const said = [
    compaction && `history compacted to: ${compaction}`,
    reasoning && `reasoning: ${reasoning}`,
    answer !== accepted && answer && `reply: ${answer}`,
  ];
  const lines = [
    `attempt ${turn.number}: ${attemptFacts(turn.attempt)}`,
    ...said,
    ...errors.map((error) => `error: ${error}`),
  ];
  return lines.filter(Boolean).join('\n  ');
}

function detailsText(call: CallDetails): string {
  const { system, prompt, schema, answer, error, dropped } = call;
  const conversation = conversationOf(call)
    .map((turn) => turnText(turn, answer))
    .join('\n');
  // The conversation can fill pages, so it comes last.
  return Object.entries({ error, dropped, system, prompt, answer, schema, conversation })
    .flatMap(([name, text]) => (text ? `${name}:\n${text}` : []))
    .join('\n');
}

export async function modelCalls({ session, input }: Call): Promise<string[]> {
  const { client } = session.target;
  const { callId, query = '', start = 0, count = PAGE_ROWS } = input;
  if (callId !== undefined) {
    const call = await callWithId(client, callId);
    if (!call) throw new Error(`There is no call ${callId}; without "callId" this action lists them.`);
    return [summaryLine(session, call), ...textPage(detailsText(call), start)];
  }
  const found = await client.request('kediFindCalls', { query });
  if (found.total === 0) return ['No model calls so far.'];
  const { calls } = await client.request('kediModelCalls', { ids: found.ids.slice(start, start + count) });
  const shown = fitting(
    calls.map((call) => `${summaryLine(session, call)}${call.label ? `: ${asTextLine(call.label)}` : ''}`),
    PAGE_CHARS,
  );
  const heading = query ? foundText(found) : `${counted(found.total, 'model call')}.`;
  return [
    `${heading} "callId" gives one's prompt, answer and attempts.`,
    ...shown,
    ...(start + shown.length < found.ids.length ? [`[more: repeat with start=${start + shown.length}]`] : []),
  ];
}
