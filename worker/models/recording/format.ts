/**
 * Version 1 of the recording format, which `docs/protocol.md` describes. Every later release must open it, so a
 * change that an older reader would misread needs a new version, read beside this one.
 */
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { isRecord } from '../../../base/json';
import { splitModelId } from '../../../base/providers';
import { withoutBytes } from '../media';
import { CREDENTIAL_SETTINGS, type Json, type ModelRequest, plainAnswer, reasoningIn, type Reply } from '../request';
import type { Identity, Moment } from './matching';
import type { ServerUse } from './store';

export const HEADER = { format: 'kedi-recording', version: 1 } as const;
export const headerSchema = z.object({ format: z.literal(HEADER.format), version: z.int().check(z.positive()) });

/** Keeps the seed of Python's hashes, which a launch reads back. */
export function headerLine(seed = ''): string {
  return `${JSON.stringify({ ...HEADER, hashSeed: /^\d+$/.test(seed) ? Number(seed) : undefined })}\n`;
}

/** How each kind of line starts as we write it, and so how a torn one does. */
export const ENTRY_STARTS = ['{"request":', '{"tool":', '{"server":'];

const object = z.record(z.string(), z.unknown());
const count = z.optional(z.number());

const agentToolSchema = z.object({
  id: z.string(),
  name: z.string(),
  approval: z.optional(z.object({ decision: z.literal('denied'), reason: z.string() })),
  result: z.optional(z.string()),
  error: z.optional(z.string()),
});

/** An answer. `matching.ts` explains the fields from `occurrence` to `busy`. */
export const entrySchema = z.object({
  /** As `storedRequest` writes it. For an outside agent, `agent` is a digest of its command, `cwd` and `env`. */
  request: z.object({ model: z.string(), messages: z.array(object) }),
  occurrence: z.int().check(z.positive()),
  address: z.optional(z.string()),
  during: z.optional(z.string()),
  busy: count,
  reply: z.object({
    model: z.string(),
    text: z.string(),
    /** Left out if `messages` holds just that. */
    reasoning: z.optional(z.string()),
    /** The text ends at the program's `max_tokens`. */
    cut: z.optional(z.literal(true)),
    /** Why the provider itself turned `text` down. */
    rejection: z.optional(z.string()),
    toolRequests: z.optional(z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() }))),
    /** The assistant's turn, if it is more than `text`. An integer past 2^53 is `{"$integer": "digits"}`. */
    messages: z.optional(z.array(object)),
    /** What an outside agent ran, and the cost that it reported. */
    agentTools: z.optional(z.array(agentToolSchema)),
    cost: z.optional(z.number().check(z.nonnegative())),
  }),
  usage: z.optional(z.record(z.string(), count)),
});

const index = z.int().check(z.nonnegative());
const flag = z.optional(z.literal(true));

/** Of two lines for the same use, the last wins. */
const resultSchema = z.object({
  tool: z.string(),
  /** From `nameOf`. Where it ends in `artifact` or `expired`, the text names what the call stored, or found expired. */
  answer: z.string(),
  index,
  arguments: object,
  /** `error` is the class of what the tool raised, `isFatal` if that failed the call. `attempts` counts runs of the body. */
  result: z.object({ text: z.string(), isJson: flag, error: z.optional(z.string()), isFatal: flag, attempts: count }),
});

const listSchema = z.object({
  /** A digest of its name and arguments. When those change, the call's address and the server's place find the list. */
  server: z.string(),
  address: z.string(),
  index,
  tools: z.array(z.object({ name: z.string(), description: z.string(), parameters: object })),
});

/** Undefined for what is neither a tool's result nor a server's list. */
export function toolSchemaFor(value: unknown): typeof resultSchema | typeof listSchema | undefined {
  if (!isRecord(value) || 'request' in value) return undefined;
  if ('tool' in value) return resultSchema;
  return 'server' in value ? listSchema : undefined;
}

export type Fields = Record<string, Json>;

export interface Entry extends Identity, Moment {
  request: Fields;
  reply: Fields;
  usage?: Reply['usage'];
}

/** One call of a tool: the one at `index` of the answer that is named. */
export interface ResultEntry {
  tool: string;
  answer: string;
  index: number;
  arguments: Fields;
  result: Fields;
}

/** The tools that an MCP server offered to one call. */
export interface ListEntry extends Omit<ServerUse, 'name'> {
  tools: Fields[];
}

export type ToolEntry = ResultEntry | ListEntry;

/** By which results name their answer. It outlasts an edit of the answer's text, and of the lines around it. */
export function nameOf({ request, occurrence, reply }: Entry): string {
  const ids = (reply.toolRequests as Fields[]).map(({ id }) => id ?? null);
  return keyOf({ request, occurrence, ids }).slice(0, 16);
}

const UNMATCHED_SETTINGS = [...CREDENTIAL_SETTINGS, 'timeout'];

/** What decides the answer, in one spelling and without the parts that are empty. */
export function storedRequest({
  model,
  agent,
  system,
  messages,
  schema,
  tools,
  effort,
  settings,
}: ModelRequest): Fields {
  const id = splitModelId(model);
  const kept = Object.entries(settings).filter(([name]) => !UNMATCHED_SETTINGS.includes(name));
  return asFields({
    model: id ? `${id.prefix}:${id.name}` : model,
    messages: JSON.parse(withoutBytes(JSON.stringify(messages), messages)) as Json,
    agent,
    system: system || undefined,
    schema,
    tools: tools.length > 0 ? tools : undefined,
    effort,
    settings: kept.length > 0 ? Object.fromEntries(kept) : undefined,
  });
}

export function storedReply(reply: Reply): Fields {
  const { model, text, reasoning, cut, rejection, toolRequests, messages, agentTools, cost } = reply;
  const { turn } = asFields({ turn: messages });
  return asFields({
    model,
    text,
    reasoning: reasoning === reasoningIn(messages) ? undefined : reasoning,
    cut,
    rejection,
    toolRequests: toolRequests.length > 0 ? toolRequests : undefined,
    agentTools: agentTools?.length ? agentTools : undefined,
    cost,
    messages: isDeepStrictEqual(turn, plainAnswer(text)) ? undefined : turn,
  });
}

/** `fields` has passed `entrySchema`. */
export function replyFrom(fields: Fields, usage: Entry['usage']): Reply {
  const {
    model,
    text,
    toolRequests = [],
    messages = plainAnswer(text),
    reasoning = reasoningIn(messages),
    cut,
    rejection,
    agentTools,
    cost,
  } = fields as unknown as Pick<Reply, 'model' | 'text'> & Partial<Reply>;
  return { model, text, reasoning, cut, rejection, toolRequests, messages, agentTools, cost, ...(usage && { usage }) };
}

/** The same for two values exactly when they differ at most in the order of their keys. */
function canonicalText(value: Json | undefined): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalText).join()}]`;
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${canonicalText(value[name])}`).join()}}`;
}

/** Equal for requests that match. */
export function keyOf(request: Fields): string {
  return createHash('sha256').update(canonicalText(request)).digest('base64');
}

/** As it would come back from the file: a copy, with nothing undefined in it. */
export const asFields = (value: object): Fields => JSON.parse(JSON.stringify(value)) as Fields;
