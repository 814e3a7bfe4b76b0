/** Between our messages and the form that the AI SDK's providers take and give. */
import type { LanguageModelV3Content, LanguageModelV3Message, LanguageModelV3Prompt } from '@ai-sdk/provider';
import type { AssistantContent } from 'ai';
import { isRecord } from '../../../base/json';
import { unsupported } from '../../errors';
import { type Message, type ModelRequest, type Part, partsOf } from '../request';
import { keptArguments, markedArguments } from './long-integers';

type AssistantPart = Exclude<AssistantContent, string>[number];

export function promptOf({ system, messages }: ModelRequest): LanguageModelV3Prompt {
  const prompt = messages.map(providerMessage);
  return system ? [{ role: 'system', content: system }, ...prompt] : prompt;
}

function providerMessage(message: Message): LanguageModelV3Message {
  if (message.role === 'system' || message.role === 'tool') return message as LanguageModelV3Message;
  return { ...message, content: partsOf([message]).map(providerPart) } as LanguageModelV3Message;
}

/** A media URL goes to the provider as it is. Nothing here downloads it. */
function providerPart(part: Part): object {
  if (part.type === 'tool-call') return { ...part, input: markedArguments(part.input) };
  if (part.type !== 'image' && part.type !== 'file') return part;
  const data = part.type === 'image' ? part.image : part.data;
  if (typeof data === 'string' && data.startsWith('data:')) throw unsupported('media given as a data URL');
  return {
    type: 'file',
    data: typeof data === 'string' && /^[a-z][a-z\d+.-]*:/i.test(data) ? new URL(data) : data,
    mediaType: part.mediaType ?? 'image/*',
    filename: part.type === 'file' ? part.filename : undefined,
    providerOptions: part.providerOptions,
  };
}

/** Keeps the signatures of reasoning and of tool calls, without which providers refuse the next request. */
export function assistantTurn(content: LanguageModelV3Content[]): Message[] {
  const parts = content.flatMap((part): AssistantPart[] => {
    const signed = part.providerMetadata && { providerOptions: part.providerMetadata };
    if (part.type === 'reasoning') return [{ type: 'reasoning', text: part.text, ...signed }];
    if (part.type === 'text' && part.text) return [{ type: 'text', text: part.text, ...signed }];
    if (part.type === 'file') return [{ type: 'file', data: part.data, mediaType: part.mediaType, ...signed }];
    if (part.type !== 'tool-call') return [];
    const { toolCallId, toolName, input } = part;
    return [{ type: 'tool-call', toolCallId, toolName, input: argumentsOf(input), ...signed }];
  });
  // The round trip drops the undefined members of the providers' metadata.
  return parts.length > 0 ? [{ role: 'assistant', content: JSON.parse(JSON.stringify(parts)) as AssistantPart[] }] : [];
}

/** Providers take only an object back, whatever the model wrote. */
export function argumentsOf(text: string): object {
  const value = keptArguments(text);
  return text.trimStart().startsWith('{') && isRecord(value) ? value : {};
}

/** For a provider whose JSON mode cannot take the request's schema. */
export function promptWithSchema(request: ModelRequest): LanguageModelV3Prompt {
  const rule = `Answer with one JSON object that fits this JSON Schema:\n${JSON.stringify(request.schema)}`;
  return promptOf({ ...request, system: request.system ? `${request.system}\n\n${rule}` : rule });
}
