import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { Effort } from '../../../base/model-traits';
import { type ModelRequest, partsOf } from '../request';
import type { Endpoint } from './endpoint';
import type { SettingName, Settings } from './settings';

export interface Call {
  request: ModelRequest;
  endpoint: Endpoint;
  settings: Settings;
  /** One that the model takes. */
  effort: Effort | undefined;
  fetch: typeof fetch;
}

/** How one call is put to its provider. */
export interface Plan {
  model: LanguageModelV3;
  /** Settings for which the provider's API has no field. */
  refused: (SettingName | false)[];
  /** It can ask the provider to compact the conversation. */
  compacts?: true;
  /** Replace the options that all providers share. */
  options?: Partial<LanguageModelV3CallOptions>;
  /** Fields that the SDK lacks, or would drop for a model that it does not know. They are merged into its body. */
  body?: Record<string, unknown>;
  headers?: Record<string, string | undefined>;
}

/** One wire format. Making an SDK model only makes closures, so each call has its own, with its own `fetch`. */
export type Dialect = (call: Call) => Plan | Promise<Plan>;

/** Only OpenRouter caches whole answers. */
export const CACHE_SETTINGS: SettingName[] = ['response_cache', 'response_cache_ttl'];

/** Whether the program asks for one tool call at a time. */
export function isSerial({ request, settings }: Call): boolean {
  return settings.parallel_tool_calls === false && request.tools.length > 0;
}

/** The media type of the request's first file that is not an image. */
export function documentTypeIn({ messages }: ModelRequest): string | undefined {
  const types = partsOf(messages).flatMap((part) => (part.type === 'file' ? part.mediaType : []));
  return types.find((type) => !type.startsWith('image/'));
}

/** The fields of Chat Completions that go out as the program wrote them. */
export function chatFields({ request, settings, effort }: Call): Record<string, unknown> {
  return {
    logit_bias: settings.logit_bias,
    service_tier: settings.service_tier,
    parallel_tool_calls: request.tools.length > 0 ? settings.parallel_tool_calls : undefined,
    reasoning_effort: effort,
    modalities: settings.output_media && ['text', settings.output_media],
    audio: settings.output_media === 'audio' ? { voice: settings.voice ?? 'alloy', format: 'wav' } : undefined,
  };
}

/** Tokens for each effort, for the models that take a budget. All of them accept this range. */
export const THINKING_BUDGETS: Record<string, number> = {
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 24_576,
};
