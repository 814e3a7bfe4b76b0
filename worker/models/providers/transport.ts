/**
 * One HTTP request to a model. It calls the AI SDK's provider directly, below `generateText`: that layer retries,
 * downloads URLs, prints warnings, parses answers and falls back to a hosted gateway, and none of these is wanted.
 */
import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { isRecord } from '../../../base/json';
import type { WireFormat } from '../../../base/providers';
import { KediError } from '../../errors';
import { ModelError, type ModelRequest, type Reply, RequestFailure, type Wire } from '../request';
import { accessTo } from './accounts/account';
import type { Dialect, Plan } from './dialect';
import { endpointOf } from './endpoint';
import { failedReply } from './failed-generation';
import { unreadableFailure } from './failure';
import { markIntegers, unmarkIntegers } from './long-integers';
import { normalised } from './normalise';
import { post } from './post';
import { promptOf } from './prompt';
import { checkedSettings, effortOf, isAskedFor, type Settings } from './settings';
import { shaped } from './shaping';

const DIALECTS: Record<WireFormat, () => Promise<{ plan: Dialect }>> = {
  openai: () => import('./openai'),
  compatible: () => import('./compatible'),
  anthropic: () => import('./anthropic'),
  google: () => import('./google'),
  vertex: () => import('./vertex'),
  bedrock: () => import('./bedrock'),
  cohere: () => import('./cohere'),
};
const loaded: Partial<Record<WireFormat, Dialect>> = {};

/** The APIs whose body says whether to stream. Some servers do unless it says no. */
const STREAM_IN_BODY = /\/(chat|chat\/completions|responses|messages)$/;

/** The others give a tool's arguments within a string, which the SDK passes on unread. */
const ARGUMENTS_AS_JSON: WireFormat[] = ['anthropic', 'google', 'vertex', 'bedrock'];

export interface SendOptions {
  wire: Wire;
  /** Once it aborts, the request rejects with its reason. */
  signal?: AbortSignal;
  /** The `.env` that was read, for the message about a missing key. */
  envFile?: string;
  /** Hears of each credential that is in no variable, to mask it. */
  addSecret?: (value: string) => void;
}

/** Throws a `RequestFailure` once the request is on its way, and another `KediError` if it cannot be sent. */
export async function sendRequest(request: ModelRequest, options: SendOptions): Promise<Reply> {
  const { wire, signal, envFile, addSecret = () => {} } = options;
  const { model } = request;
  const settings = checkedSettings(request);
  const access = await accessTo(endpointOf(model, settings, envFile), { model, settings, addSecret }, signal);
  const { endpoint, sign } = access;
  const { format } = endpoint.provider;
  const dialect = (loaded[format] ??= (await DIALECTS[format]()).plan);
  const call = { request, endpoint, settings, effort: effortOf(request, settings, endpoint.traits) };
  const shape = shaped(call);

  const send: typeof fetch = async (target, init) => {
    const url = new URL(target instanceof Request ? target.url : target);
    const body = JSON.parse(init?.body as string) as Record<string, unknown>;
    shape.completeBody(body);
    if (STREAM_IN_BODY.test(url.pathname)) body.stream = false;
    const headers = headersOf(
      init?.headers as Record<string, string>,
      plan.headers,
      access.headers,
      settings.extra_headers,
    );
    const text = unmarkIntegers(JSON.stringify([plan.body, settings.extra_body].reduce(merged, body)));
    const answer = await post({
      model,
      url,
      headers: sign ? await sign(url, headers, text) : headers,
      body: text,
      seconds: settings.timeout,
      wire,
      signal,
    });
    const strict = normalised(answer);
    return new Response(ARGUMENTS_AS_JSON.includes(format) ? markIntegers(strict) : strict);
  };

  const plan: Plan = await dialect({ ...call, request: shape.request, settings: shape.settings, fetch: send });
  if (settings.compaction_mode && !plan.compacts) {
    const paths = "it needs Anthropic's Messages or OpenAI's Responses, as with anthropic: or openai-responses:";
    throw new KediError('CompactionSettingsError', `native compaction is not supported for '${model}': ${paths}`);
  }
  const refused = plan.refused.find((name) => name && isAskedFor(settings, name));
  if (refused) {
    throw new ModelError(`the provider '${endpoint.prefix}' cannot take the setting '${refused}'`);
  }
  try {
    const result = await plan.model.doGenerate({ ...sharedOptions(shape.request, shape.settings), ...plan.options });
    return shape.replyFrom(result, wire.answer);
  } catch (error) {
    signal?.throwIfAborted();
    const failed = wire.status === 400 && failedReply(request, wire.answer ?? '', shape);
    if (failed) return failed;
    if (error instanceof RequestFailure && error.status === 401 && endpoint.missingKey) {
      throw new RequestFailure(`${error.message} (${endpoint.missingKey})`, error.status);
    }
    if (error instanceof KediError) throw error;
    if (wire.answer !== undefined) throw unreadableFailure(model, wire.answer);
    throw new ModelError(`${model} cannot take this request: ${(error as Error).message}`);
  }
}

function sharedOptions(request: ModelRequest, settings: Settings): LanguageModelV3CallOptions {
  const { schema, tools } = request;
  return {
    prompt: promptOf(request),
    responseFormat: schema && { type: 'json', schema },
    ...(tools.length > 0 && {
      tools: tools.map(({ parameters, name, description }) => ({
        type: 'function',
        name,
        description,
        inputSchema: parameters,
      })),
      toolChoice: { type: settings.tool_choice ?? 'auto' },
    }),
    temperature: settings.temperature,
    topP: settings.top_p,
    maxOutputTokens: settings.max_tokens,
    seed: settings.seed,
    presencePenalty: settings.presence_penalty,
    frequencyPenalty: settings.frequency_penalty,
    stopSequences: settings.stop_sequences,
  };
}

/** Later ones win, whatever their case. An undefined header is not sent. */
function headersOf(...layers: Plan['headers'][]): Record<string, string | undefined> {
  const entries = layers.flatMap((layer = {}) => Object.entries(layer));
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}

function merged(base: unknown, addition: unknown): unknown {
  if (addition === undefined) return base;
  if (!isRecord(base) || !isRecord(addition)) return addition;
  const changed = Object.entries(addition).map(([name, value]) => [name, merged(base[name], value)] as const);
  return { ...base, ...Object.fromEntries(changed) };
}
