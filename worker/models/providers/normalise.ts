/**
 * Rewrites a reply's body into the strict form that the SDKs demand: what a server left out is filled in, and what
 * nothing here reads is dropped. Signatures and other unknown fields stay. A body is known by its shape.
 *
 * Errors and refusals are dropped too, so that the SDK still counts the tokens. `ending.ts` reads the original.
 */
import { at, firstText, isRecord, parseJson, recordsIn } from '../../../base/json';
import { joinedReasoning } from '../request';
import { markIntegers, unmarkIntegers } from './long-integers';

type Fields = Record<string, unknown>;

const THOUGHT_PARTS: unknown[] = ['thinking', 'reasoning', 'reasoning_text', 'reasoning.text', 'reasoning.summary'];

export function normalised(answer: string): string {
  const body = parseJson(markIntegers(answer));
  const strict = isRecord(body) && normaliserOf(body)?.(body);
  return strict ? unmarkIntegers(JSON.stringify(strict)) : answer;
}

function normaliserOf(body: Fields): ((body: Fields) => Fields) | undefined {
  if (Array.isArray(body.choices)) return chatCompletion;
  if (Array.isArray(body.output)) return openaiResponse;
  if (isRecord(body.output)) return bedrockResponse;
  if ('candidates' in body || 'promptFeedback' in body || 'usageMetadata' in body) return geminiResponse;
  if ('content' in body || 'stop_reason' in body) return anthropicMessage;
  return at(body, 'message', 'content') !== undefined || (isRecord(body.message) && 'finish_reason' in body)
    ? cohereResponse
    : undefined;
}

/** The reasoning in the original body, for the fields that an SDK does not pass on. */
export function reasoningInBody(body: unknown): string | undefined {
  const message = at(body, 'choices', 0, 'message');
  const items = recordsIn(at(body, 'output')).filter(({ type }) => type === 'reasoning');
  return (
    joinedReasoning([firstText(at(message, 'reasoning_content'), at(message, 'reasoning'))]) ??
    ifText(at(body, 'message', 'tool_plan')) ??
    thoughtsIn(at(message, 'content')) ??
    thoughtsIn(at(message, 'reasoning_details')) ??
    joinedReasoning(items.map(({ content }) => thoughtsIn(content)))
  );
}

function chatCompletion(body: Fields): Fields {
  const choices = recordsIn(body.choices);
  const [choice = {}] = choices;
  const [message = {}] = recordsIn(choice.message ?? choice.delta);
  // Some gateways to Claude put the text in one choice and the tool calls in the next.
  const calls = choices.map((each) => recordsIn(at(each, 'message', 'tool_calls'))).find(({ length }) => length > 0);
  const legacyCalls = recordsIn(message.function_call).flatMap((call) => (call.name ? { function: call } : []));
  const strict = {
    ...message,
    role: 'assistant',
    content: textIn(message.content ?? choice.text),
    reasoning_content: ifText(message.reasoning_content) ?? thoughtsIn(message.content),
    reasoning: ifText(message.reasoning),
    tool_calls: (calls ?? legacyCalls).map(chatToolCall),
    annotations: undefined,
    refusal: undefined,
  };
  return {
    ...body,
    ...{ id: idOf(body.id), object: 'chat.completion', model: ifText(body.model) ?? '', created: 0 },
    ...{ error: undefined, citations: undefined, provider: undefined },
    choices: [{ index: 0, message: strict, finish_reason: ifText(choice.finish_reason) ?? 'stop' }],
    usage: chatUsage(body.usage),
  };
}

function chatUsage(usage: unknown): Fields {
  const inputDetails = counts(at(usage, 'prompt_tokens_details'), 'cached_tokens');
  return {
    // DeepSeek's package reads the cached tokens only under this name.
    prompt_cache_hit_tokens: inputDetails.cached_tokens,
    ...counts(usage, 'prompt_tokens', 'completion_tokens', 'total_tokens'),
    prompt_tokens_details: inputDetails,
    completion_tokens_details: counts(at(usage, 'completion_tokens_details'), 'reasoning_tokens'),
  };
}

function chatToolCall(call: Fields): Fields {
  const [{ name, arguments: given } = call] = recordsIn(call.function);
  return { ...call, id: idOf(call.id), type: 'function', function: { name, arguments: argumentText(given) } };
}

function openaiResponse(body: Fields): Fields {
  const output = recordsIn(body.output).flatMap((item): Fields | [] => {
    const id = ifText(item.id) ?? '';
    switch (item.type ?? 'message') {
      case 'message': {
        const content = [{ type: 'output_text', text: textIn(item.content), annotations: [] }];
        return { ...item, type: 'message', role: 'assistant', id, content };
      }
      case 'function_call':
        return { ...item, id, call_id: idOf(item.call_id ?? id), arguments: argumentText(item.arguments) };
      case 'reasoning':
        return {
          ...item,
          id,
          summary: recordsIn(item.summary).map((part) => ({ type: 'summary_text', text: textIn(part.text) })),
        };
      default:
        return [];
    }
  });
  return {
    ...body,
    ...{ id: idOf(body.id), object: 'response', model: ifText(body.model), created_at: undefined, error: undefined },
    output,
    incomplete_details: ifText(at(body, 'incomplete_details', 'reason')) ? body.incomplete_details : undefined,
    usage: counts(body.usage, 'input_tokens', 'output_tokens'),
  };
}

function anthropicMessage(body: Fields): Fields {
  const content = partsIn(body.content).flatMap((block): Fields | [] => {
    switch (block.type ?? 'text') {
      case 'text':
        return { type: 'text', text: textIn(block.text) };
      case 'thinking':
        return { ...block, thinking: textIn(block.thinking), signature: block.signature ?? '' };
      case 'tool_use':
        return { ...block, id: idOf(block.id), input: argumentObject(block.input) };
      default:
        return block.type === 'redacted_thinking' ? block : [];
    }
  });
  return { ...body, type: 'message', content, usage: counts(body.usage, 'input_tokens', 'output_tokens') };
}

function geminiResponse(body: Fields): Fields {
  const [{ content, finishReason } = {}] = recordsIn(body.candidates);
  const parts = partsIn(at(content, 'parts')).map((part) => {
    const { functionCall: call } = part;
    return isRecord(call) ? { ...part, functionCall: { ...call, args: argumentObject(call.args) } } : part;
  });
  // Without its `continuationToken`, the SDK cannot follow an unfinished answer with further requests, unseen.
  return { ...body, candidates: [{ content: { role: 'model', parts }, finishReason }] };
}

function bedrockResponse(body: Fields): Fields {
  const content = partsIn(at(body, 'output', 'message', 'content')).map((block) => {
    const { toolUse: use, citationsContent: cited } = block;
    if (isRecord(cited)) return { text: textIn(cited.content) };
    if (!isRecord(use)) return block;
    return { toolUse: { ...use, toolUseId: idOf(use.toolUseId), input: argumentObject(use.input) } };
  });
  return {
    ...body,
    output: { message: { role: 'assistant', content } },
    stopReason: body.stopReason ?? 'end_turn',
    usage: counts(body.usage, 'inputTokens', 'outputTokens', 'totalTokens'),
  };
}

function cohereResponse(body: Fields): Fields {
  const message = body.message as Fields;
  const usage = (name: string): Fields => counts(at(body, 'usage', name), 'input_tokens', 'output_tokens');
  return {
    ...body,
    message: {
      ...message,
      role: 'assistant',
      content: partsIn(message.content).filter(({ type }) => type === 'text' || type === 'thinking'),
      tool_calls: recordsIn(message.tool_calls).map(chatToolCall),
      citations: undefined,
    },
    finish_reason: body.finish_reason ?? 'COMPLETE',
    usage: { ...counts(body.usage), billed_units: usage('billed_units'), tokens: usage('tokens') },
  };
}

/** Content is a text, a part, or a list of either. */
function partsIn(content: unknown): Fields[] {
  return recordsIn([content].flat().map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)));
}

function textIn(content: unknown): string {
  const parts = partsIn(content).filter((part) => !isThought(part));
  return parts.map(({ text }) => ifText(text) ?? ifText(at(text, 'value')) ?? '').join('');
}

function thoughtsIn(content: unknown): string | undefined {
  const parts = partsIn(content).filter(isThought);
  return joinedReasoning(parts.map((part) => textIn(part.thinking ?? part.text ?? part.summary ?? part.reasoning)));
}

function isThought({ type, thought }: Fields): boolean {
  return THOUGHT_PARTS.includes(type) || thought === true;
}

/** Without nulls, and with 0 for the required counts that are missing. `reply.ts` does not report those. */
function counts(usage: unknown, ...required: string[]): Fields {
  const given = Object.entries(isRecord(usage) ? usage : {}).filter(([, count]) => count !== null);
  return { ...Object.fromEntries(required.map((name) => [name, 0])), ...Object.fromEntries(given) };
}

/** A blank one is replaced in `reply.ts`. */
function idOf(id: unknown): string {
  return typeof id === 'number' ? String(id) : (ifText(id) ?? '');
}

function argumentText(given: unknown): string {
  return ifText(given) ?? unmarkIntegers(JSON.stringify(given ?? {}));
}

function argumentObject(given: unknown): unknown {
  return (typeof given === 'string' ? parseJson(markIntegers(given.trim() || '{}')) : undefined) ?? given ?? {};
}

function ifText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
