import type { LanguageModelV3Content, LanguageModelV3GenerateResult, LanguageModelV3Usage } from '@ai-sdk/provider';
import type { TokenUsage } from '../../protocol/calls';
import { type Reply, RequestFailure } from '../request';
import { unmarkIntegers } from './long-integers';
import { assistantTurn } from './prompt';

export function replyOf(model: string, result: LanguageModelV3GenerateResult): Reply {
  const { finishReason, usage } = result;
  if (finishReason.unified === 'content-filter') {
    throw new RequestFailure(`${model} withheld its answer: ${finishReason.raw ?? 'content filter'}`);
  }
  if (finishReason.raw === 'error') throw new RequestFailure(`${model} broke off its answer with an error`);
  const content = result.content.map(unmarked);
  const counts = reportedUsage(usage);
  return {
    model,
    text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    toolRequests: content
      .filter((part) => part.type === 'tool-call')
      .map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, arguments: input })),
    messages: assistantTurn(content),
    ...(counts && { usage: counts }),
  };
}

/** An answer that the SDK asked for by way of a tool comes as a text. */
function unmarked(part: LanguageModelV3Content): LanguageModelV3Content {
  if (part.type === 'text') return { ...part, text: unmarkIntegers(part.text) };
  return part.type === 'tool-call' ? { ...part, input: unmarkIntegers(part.input) } : part;
}

/** The SDK gives 0 for a count that the provider left out, so a 0 is kept only if the answer has such a field. */
function reportedUsage({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): TokenUsage | undefined {
  const reported = JSON.stringify(raw ?? {});
  const counts: [keyof TokenUsage, number | undefined, RegExp][] = [
    ['input_tokens', inputTokens.total, /"(prompt_tokens|input_tokens|promptTokenCount)":0/],
    ['cache_read_tokens', inputTokens.cacheRead, /"(cached_tokens|cache_read_input_tokens|cachedContentTokenCount)":0/],
    ['cache_write_tokens', inputTokens.cacheWrite, /"(cache_write_tokens|cache_creation_input_tokens)":0/],
    ['output_tokens', outputTokens.total, /"(completion_tokens|output_tokens|candidatesTokenCount)":0/],
    ['reasoning_tokens', outputTokens.reasoning, /"(reasoning_tokens|thoughtsTokenCount)":0/],
  ];
  const kept = counts.filter(([, count, zero]) => count || (count === 0 && zero.test(reported)));
  return kept.length > 0 ? Object.fromEntries(kept.map(([name, count]) => [name, count])) : undefined;
}
