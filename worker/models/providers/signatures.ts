/**
 * Brings what a provider has signed back to it unchanged. The AI SDK carries the signatures of each provider's own
 * format. This adds the fields that gateways put in Chat Completions, and leaves out reasoning that has gone stale.
 */
import { createHash, type Hash } from 'node:crypto';
import type { LanguageModelV3Content, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { at, isRecord, parseJson, recordsIn } from '../../../base/json';
import { type Message, type ModelRequest, partsOf, withoutReasoning } from '../request';
import type { Endpoint } from './endpoint';

/** OpenRouter's, LiteLLM's and Google's. */
const MESSAGE_FIELDS = ['reasoning_details', 'thinking_blocks', 'extra_content'];
const CALL_FIELDS = ['extra_content', 'provider_specific_fields'];

type Fields = Record<string, unknown>;
type Options = SharedV3ProviderOptions | undefined;

/** Kept among the provider options of a message or a part, under a name that no SDK reads. Recordings store it. */
interface Note {
  /** The model that signed. No other gets what the note holds. */
  owner: string;
  /** Of the message or the tool call, as they came. */
  fields?: Fields;
  /** A digest of the instructions, tools and messages that the message's reasoning followed. */
  follows?: string;
  /** The call of the output tool that a text came as. */
  answerCall?: { id: string; options: Options };
}

export const ownerOf = ({ prefix, name }: Endpoint): string => `${prefix}:${name}`;

export function noteOf(options: Options, owner: string): Note | undefined {
  const note = options?.kedi as Note | undefined;
  return note?.owner === owner ? note : undefined;
}

export function withNote(options: Options, note: Note): SharedV3ProviderOptions {
  return { ...options, kedi: JSON.parse(JSON.stringify(note)) as SharedV3ProviderOptions[string] };
}

/** The signatures of one request and its reply. */
export class Signatures {
  /** Without the reasoning that the model would refuse. */
  readonly request: ModelRequest;
  private readonly owner: string;
  /** Only for a model that ties its reasoning to all that came before it. */
  private readonly conversation: Hash | undefined;
  private received: { message?: Fields; calls: (Fields | undefined)[] } = { calls: [] };

  constructor(request: ModelRequest, endpoint: Endpoint) {
    this.owner = ownerOf(endpoint);
    this.request = request;
    if (!endpoint.traits.bindsReasoning) return;
    const conversation = createHash('sha256').update(JSON.stringify([request.system, request.tools]));
    const messages = request.messages.map((message) => {
      const isCurrent =
        message.role !== 'assistant' || noteOf(message.providerOptions, this.owner)?.follows === digestOf(conversation);
      const sent = isCurrent ? message : withoutReasoning(message);
      conversation.update(JSON.stringify([sent.role, sent.content]));
      return sent;
    });
    this.conversation = conversation;
    this.request = { ...request, messages };
  }

  /** Adds the signed fields to a body that the SDK wrote. In Chat Completions it has one message for each reply. */
  addTo(body: Fields): void {
    const written = recordsIn(body.messages).filter(({ role }) => role === 'assistant');
    const replies = this.request.messages.filter((message) => message.role === 'assistant');
    for (const [turn, { providerOptions, content }] of replies.entries()) {
      const message = written[turn];
      if (!message || typeof content === 'string') continue;
      Object.assign(message, noteOf(providerOptions, this.owner)?.fields);
      const calls = content.filter((part) => part.type === 'tool-call');
      for (const [index, call] of recordsIn(message.tool_calls).entries())
        Object.assign(call, noteOf(calls[index]?.providerOptions, this.owner)?.fields);
    }
  }

  /** Takes the signed fields from the provider's own text. */
  read(answer: string): void {
    if (![...MESSAGE_FIELDS, ...CALL_FIELDS].some((name) => answer.includes(name))) return;
    const message = at(parseJson(answer), 'choices', 0, 'message');
    if (!isRecord(message)) return;
    const calls = recordsIn(message.tool_calls).map((call) => picked(call, CALL_FIELDS));
    this.received = { message: picked(message, MESSAGE_FIELDS), calls };
  }

  /** OpenRouter's details name the calls that they sign, so with them every call counts as signed. */
  onCalls(content: LanguageModelV3Content[]): LanguageModelV3Content[] {
    const { owner, received } = this;
    let index = 0;
    return content.map((part) => {
      if (part.type !== 'tool-call') return part;
      const fields = received.calls[index++];
      if (!fields && !received.message) return part;
      return { ...part, providerMetadata: withNote(part.providerMetadata, { owner, fields }) };
    });
  }

  onMessage(message: Message): Message {
    const { owner, conversation, received } = this;
    const hasReasoning = partsOf([message]).some(({ type }) => type === 'reasoning');
    if (!received.message && !(conversation && hasReasoning)) return message;
    const note = { owner, fields: received.message, follows: conversation && digestOf(conversation) };
    return { ...message, providerOptions: withNote(message.providerOptions, note) };
  }
}

const digestOf = (conversation: Hash): string => conversation.copy().digest('hex').slice(0, 16);

/** Undefined unless one of them holds something. */
function picked(source: Fields, names: string[]): Fields | undefined {
  const held = names.filter((name) => Object.keys(source[name] ?? {}).length > 0);
  return held.length > 0 ? Object.fromEntries(held.map((name) => [name, source[name]])) : undefined;
}
