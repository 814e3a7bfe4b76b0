/** One request to a model and its reply, as plain JSON that no provider has shaped yet. */
import type { JSONValue, ModelMessage } from 'ai';
import { KediError } from '../errors';
import type { Route, TokenUsage, ToolCallRecord } from '../protocol/calls';

export type Json = JSONValue;
export type JsonSchema = Record<string, Json>;
/** Media parts hold their bytes in Base64. */
export type Message = ModelMessage;
export type Part = Exclude<Message['content'], string>[number];

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface ModelRequest {
  /** As the program wrote it: `openai:name`. */
  model: string;
  system?: string;
  messages: Message[];
  /** Present when the answer must be a JSON object. */
  schema?: JsonSchema;
  tools: ToolDefinition[];
  effort?: string;
  /** By their names in `> settings:`, without those that are Kedi's own. `CREDENTIAL_SETTINGS` may be among them. */
  settings: Record<string, Json>;
  /** The digest of the outside agent that it goes to. */
  agent?: string;
}

/** Settings that may hold a key. They are never shown or stored. */
export const CREDENTIAL_SETTINGS = ['api_key', 'extra_headers'];

export interface ToolRequest {
  id: string;
  name: string;
  /** As the model wrote them, so not always JSON. */
  arguments: string;
}

export interface Reply {
  /** The one that answered, which after a fallback is not the one that was asked first. */
  model: string;
  /** Unparsed and untrimmed, but without the reasoning before it or a code fence around its JSON. */
  text: string;
  /** As much as the provider shows. */
  reasoning?: string;
  /** The text ends at a token limit. */
  cut?: true;
  /** Why the provider itself turned the text down. It is repaired without being judged. */
  rejection?: string;
  toolRequests: ToolRequest[];
  /** The assistant's turn, to send back when the exchange goes on. It holds no tool result. */
  messages: Message[];
  /** Only what the provider reported. */
  usage?: TokenUsage;
  /** The tools that an outside agent ran itself on the way to this reply. */
  agentTools?: Omit<ToolCallRecord, 'startedMs' | 'durationMs'>[];
  /** In US dollars, as an outside agent reported it. */
  cost?: number;
}

/** The assistant's turn when it holds nothing but text. */
export function plainAnswer(text: string): Message[] {
  return [{ role: 'assistant', content: [{ type: 'text', text }] }];
}

/** The parts of these messages, in order. Content that is a string counts as a text part. */
export function partsOf(messages: Message[]): Part[] {
  return messages.flatMap(({ content }): Part[] =>
    typeof content === 'string' ? [{ type: 'text', text: content }] : content,
  );
}

/** Undefined if none of the parts holds any. */
export function reasoningIn(messages: Message[]): string | undefined {
  return joinedReasoning(partsOf(messages).map((part) => (part.type === 'reasoning' ? part.text : undefined)));
}

/** The options go too, as some SDKs keep a copy of the reasoning on each part. */
export function withoutReasoning({ role, content }: Extract<Message, { role: 'assistant' }>): Message {
  if (typeof content === 'string') return { role, content };
  const parts = content.filter(({ type }) => type !== 'reasoning');
  return { role, content: parts.map((part) => ({ ...part, providerOptions: undefined })) };
}

export function joinedReasoning(pieces: (string | undefined)[]): string | undefined {
  return pieces.flatMap((piece) => piece?.trim() || []).join('\n\n') || undefined;
}

/** What crossed the wire in one attempt, without headers. The transport fills it in as far as it gets. */
export interface Wire {
  route?: Route;
  body?: string;
  status?: number;
  answer?: string;
}

export class ModelError extends KediError {
  constructor(message: string) {
    super('ModelError', message);
  }
}

/** A request that a provider refused, or that never reached it. */
export class RequestFailure extends ModelError {
  constructor(
    message: string,
    readonly status?: number,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** A reply that came, and was paid for, but holds no whole answer. Like any failure, it is not recorded. */
export class UnusableReply extends RequestFailure {
  constructor(
    message: string,
    readonly reply: Reply,
    status?: number,
  ) {
    super(message, status);
  }
}

const USABLE_CONTEXT = 0.85;
const RESERVED_TOKENS = 16_384;

/**
 * Refuses a request that would not fit the context, before it is paid for. Kedi counts a token a byte, and no media.
 * A provider that compacts the conversation makes room itself, for all but the newest message.
 */
export function requireRoom({ messages, tools, settings }: ModelRequest, contextLimit: number): void {
  const allowed = Math.floor(contextLimit * USABLE_CONTEXT) - RESERVED_TOKENS;
  const counted = settings.compaction_mode ? messages.slice(-1) : messages;
  const parts = partsOf(counted).filter(({ type }) => type !== 'image' && type !== 'file');
  const texts = parts.map((part) => (part.type === 'text' ? part.text : JSON.stringify(part)));
  texts.push(...tools.map((tool) => JSON.stringify(tool)));
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (bytes <= allowed) return;
  throw new ModelError(
    `the prompt, history and tools come to ${bytes} bytes, over the ${allowed} that fit; shorten them or raise context_limit in > settings:`,
  );
}
