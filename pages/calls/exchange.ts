/** What passed between a call's prompt and its answer, as a conversation. */
import { parseJson } from '../../base/json';
import { type Child, element } from '../elements';
import { artifactEventText } from '../../worker/protocol/artifacts';
import type { CallDetails } from '../../worker/protocol/call-feed';
import { argumentsBesideCode, type AttemptRecord, costText, type ToolCallRecord } from '../../worker/protocol/calls';
import { conversationOf } from '../../worker/protocol/conversation';
import type { MakeSection } from './sections';
import { timeText, tokensText } from './words';

/** `answer` is shown below, so the last request does not repeat it. */
export function exchangeOf(call: CallDetails, answer: string | undefined, section: MakeSection): Child[] {
  const { attempts = [], tools = [] } = call;
  const [first] = attempts;
  if (first && attempts.length + tools.length === 1 && !first.errors && !first.compaction && first.answer === answer) {
    return [section('Reasoning', first.reasoning)];
  }
  return conversationOf(call).flatMap((turn) => {
    if (turn.kind === 'tool') return toolSection(turn.tool, call.state, section);
    const { attempt, number } = turn;
    const isRepeated = number === attempts.length && !attempt.errors && attempt.answer === answer;
    return [
      section(`History compacted in request ${number}`, attempt.compaction, { className: 'turn' }),
      requestSection(isRepeated ? { ...attempt, answer: undefined } : attempt, number, section),
    ];
  });
}

function toolSection(tool: ToolCallRecord, state: CallDetails['state'], section: MakeSection): Child {
  const { name, snippet, parent, edits = [], approval, result, error, raised, source, durationMs } = tool;
  const given = JSON.stringify(argumentsBesideCode(tool));
  const asked = [
    ...(snippet && given === '{}' ? [] : [`${name}(${given})`]),
    ...edits.map((edit) => `changed by ${edit.by} to ${JSON.stringify(edit.arguments)}`),
  ];
  const decision = approval?.decision !== 'not needed' && approval?.decision;
  const open = state === 'running' ? state : 'unfinished';
  const time = source ?? (durationMs === undefined ? open : timeText(durationMs));
  const facts = [
    parent !== undefined && 'from code',
    time,
    decision,
    decision && approval?.reason,
    raised && 'its exception went to the model',
    ...(tool.artifacts ?? []).map(artifactEventText),
  ];
  const className = parent === undefined ? 'turn tool' : 'turn tool nested';
  if (!snippet) {
    const lines = result === undefined ? asked : [...asked, `→ ${result}`];
    return section(`Tool ${name}`, lines.join('\n'), { facts, problem: error, className });
  }
  const lead = element(
    'div',
    {},
    section('Arguments', asked.join('\n') || undefined),
    section('Code', snippet.code),
    section('Output', snippet.output || undefined),
    section('Result', result),
  );
  return section(`Tool ${name}`, undefined, { facts, lead, problem: error ?? mistakeIn(result), className });
}

/** Code mode sends a mistake in the code as a result. Masking or cutting may have left that no longer JSON. */
function mistakeIn(result = ''): string | undefined {
  const { error, line } = (parseJson(result) ?? {}) as { error?: string; line?: number };
  return error && line ? `Line ${line}: ${error}` : error;
}

function requestSection(attempt: AttemptRecord, number: number, section: MakeSection): Child {
  const { model, source, status, durationMs, usage, cost, reasoning, answer, errors } = attempt;
  const isLive = source === 'live';
  return section(`Request ${number}`, answer || undefined, {
    facts: [
      model,
      status && `HTTP ${status}`,
      isLive ? timeText(durationMs) : source,
      usage && tokensText(usage),
      isLive && cost !== undefined && costText(cost),
    ],
    lead: section(`Reasoning in request ${number}`, reasoning, { className: 'reasoning' }),
    problem: errors?.join('\n'),
    className: 'turn',
  });
}
