/** From what the SDK read to our reply. */
import type { LanguageModelV3Content, LanguageModelV3Usage } from '@ai-sdk/provider';
import { at, parseJson } from '../../../base/json';
import type { TokenUsage } from '../../protocol/calls';
import { madeIn } from '../media';
import {
  joinedReasoning,
  type Message,
  type ModelRequest,
  partsOf,
  reasoningIn,
  type Reply,
  UnusableReply,
} from '../request';
import { unfenced, withoutThoughts } from './answer-text';
import { wholeReply } from './ending';
import { unmarkIntegers } from './long-integers';
import { madeFile, mediaTokens } from './media';
import { reasoningInBody } from './normalise';
import { assistantTurn } from './prompt';

type Content = LanguageModelV3Content[];
/** What is read of the SDK's result. */
export type Generated = { content: Content; usage?: LanguageModelV3Usage };

/** `answer` is the body as the server sent it. Throws an `UnusableReply` if it holds no whole answer. */
export function replyOf(request: ModelRequest, result: Generated, answer = ''): Reply {
  const body = parseJson(answer);
  const output = request.settings.output_media;
  const made = typeof output === 'string' ? madeFile(output, result.content, body) : undefined;
  const parts = result.content.filter(({ type }) => type !== 'file').map(unmarked);
  const content = withDistinctIds(made ? [...parts, made] : parts, request.messages);
  const written = content.map((part) => (isAnswer(part, content) ? part.text : '')).join('');
  const { thoughts, text } = withoutThoughts(written, request.schema !== undefined);
  const messages = assistantTurn(text === written ? content : withText(content, text));
  const reasoning = joinedReasoning([reasoningIn(messages) ?? reasoningInBody(body), ...thoughts]);
  const usage = result.usage && reportedUsage(result.usage, body);
  const said = [...madeIn(messages).map(({ id }) => id), text].filter(Boolean).join('\n');
  const reply: Reply = {
    model: request.model,
    text: request.schema ? unfenced(text) : said,
    ...(reasoning && { reasoning }),
    toolRequests: content
      .filter((part) => part.type === 'tool-call')
      .map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, arguments: input })),
    messages,
    ...(usage && { usage }),
  };
  const whole = wholeReply(request, reply, body);
  if (output === 'audio' && !made) throw new UnusableReply(`${request.model} answered without speech`, whole);
  return whole;
}

/** An answer that the SDK asked for by way of a tool comes as a text. */
function unmarked(part: LanguageModelV3Content): LanguageModelV3Content {
  if (part.type === 'text') return { ...part, text: unmarkIntegers(part.text) };
  return part.type === 'tool-call' ? { ...part, input: unmarkIntegers(part.input) } : part;
}

/** In Responses, remarks on the work in progress may stand before the final answer. */
function isAnswer(part: LanguageModelV3Content, content: Content): part is Extract<typeof part, { type: 'text' }> {
  const phaseOf = ({ providerMetadata = {} }: LanguageModelV3Content): unknown =>
    Object.values(providerMetadata)[0]?.phase;
  return part.type === 'text' && (phaseOf(part) !== 'commentary' || phaseOf(content.at(-1) ?? part) !== 'final_answer');
}

/** The last text part stands for all, as that is the one that Gemini signs. */
function withText(content: Content, text: string): Content {
  const last = content.findLast((part) => part.type === 'text');
  return content.flatMap((part) => (part.type !== 'text' ? part : part === last ? { ...part, text } : []));
}

/** A result finds its call by the id, so one that is blank, or already in the conversation, is replaced. */
function withDistinctIds(content: Content, earlier: Message[]): Content {
  const used = new Set(partsOf(earlier).map((part) => at(part, 'toolCallId')));
  let serial = 0;
  return content.map((part) => {
    if (part.type !== 'tool-call') return part;
    let id = part.toolCallId;
    // Nine letters and digits, the only form that Mistral takes.
    while (!id.trim() || used.has(id)) id = `call${String(++serial).padStart(5, '0')}`;
    used.add(id);
    return { ...part, toolCallId: id };
  });
}

/** A count that the provider left out reaches us as 0, so a 0 is kept only if the body has such a field. */
function reportedUsage({ inputTokens, outputTokens }: LanguageModelV3Usage, body: unknown): TokenUsage | undefined {
  const reported = JSON.stringify(at(body, 'usage') ?? at(body, 'usageMetadata') ?? {});
  // Not every SDK reads this one.
  const reasoning =
    Number(at(body, 'usage', 'completion_tokens_details', 'reasoning_tokens')) || outputTokens.reasoning;
  const counts: [keyof TokenUsage, number | undefined, RegExp][] = [
    ['input_tokens', inputTokens.total, /"(prompt_tokens|input_?tokens|promptTokenCount)":0/i],
    [
      'cache_read_tokens',
      // Cohere's SDK does not pass this count on.
      inputTokens.cacheRead ?? (Number(at(body, 'usage', 'cached_tokens')) || undefined),
      /"(cached_tokens|cache_?read_?input_?tokens|cachedContentTokenCount)":0/i,
    ],
    [
      'cache_write_tokens',
      inputTokens.cacheWrite,
      /"(cache_write_tokens|cache_creation_input_tokens|cacheWriteInputTokens)":0/,
    ],
    ['output_tokens', outputTokens.total, /"(completion_tokens|output_?tokens|candidatesTokenCount)":0/i],
    ['reasoning_tokens', reasoning, /"(reasoning_tokens|thinking_tokens|thoughtsTokenCount)":0/],
  ];
  const kept = counts.filter(([, count, zero]) => count || (count === 0 && zero.test(reported)));
  return kept.length > 0
    ? { ...Object.fromEntries(kept.map(([name, count]) => [name, count])), ...mediaTokens(body) }
    : undefined;
}
