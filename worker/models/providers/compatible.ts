/** The providers that speak Chat Completions, each with its own small differences. */
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { ProviderPrefix } from '../../../base/providers';
import { promptWithSchema } from './prompt';
import { CACHE_SETTINGS, type Call, chatFields, type Plan } from './dialect';

/** These reject a message that carries `reasoning_content`. */
const WITHOUT_REASONING: ProviderPrefix[] = ['mistral', 'groq', 'cerebras'];
const GROQ_TIERS = { auto: 'auto', default: 'on_demand', flex: 'flex', priority: 'performance' };

export function plan(call: Call): Plan {
  const { request, endpoint, settings, effort, fetch } = call;
  const { prefix, name, baseURL, apiKey } = endpoint;
  const provider = createOpenAICompatible({
    name: 'compatible',
    baseURL: prefix === 'groq' && new URL(baseURL).pathname === '/' ? `${baseURL}/openai/v1` : baseURL,
    apiKey,
    fetch,
    supportsStructuredOutputs: true,
    transformRequestBody: WITHOUT_REASONING.includes(prefix) ? withoutReasoning : undefined,
  });
  const options = { providerOptions: { compatible: { strictJsonSchema: false } } };
  const body = chatFields(call);
  const common: Plan = { model: provider.chatModel(name), refused: [...CACHE_SETTINGS, 'organization'], options, body };
  switch (prefix) {
    case 'openrouter':
      return {
        ...common,
        refused: ['organization'],
        body: { ...body, reasoning_effort: undefined, reasoning: effort && { effort } },
        headers: {
          'x-openrouter-cache': settings.response_cache?.toString(),
          'x-openrouter-cache-ttl': settings.response_cache_ttl?.toString(),
        },
      };
    case 'mistral':
      return { ...common, options: { ...options, seed: undefined }, body: { ...body, random_seed: settings.seed } };
    case 'groq':
      return {
        ...common,
        refused: [...common.refused, 'logit_bias'],
        body: { ...body, service_tier: settings.service_tier && GROQ_TIERS[settings.service_tier] },
      };
    case 'deepseek': {
      // Its JSON mode takes no schema.
      const jsonMode = request.schema && {
        responseFormat: { type: 'json' } as const,
        prompt: promptWithSchema(request),
      };
      return { ...common, options: { ...options, ...jsonMode }, body: { ...body, ...deepseekThinking(effort) } };
    }
    default:
      return common;
  }
}

/** Thinking has a switch of its own, and DeepSeek reads `xhigh` as `high`. */
function deepseekThinking(effort: string | undefined): Plan['body'] {
  if (effort === 'none') return { thinking: { type: 'disabled' }, reasoning_effort: undefined };
  return { reasoning_effort: effort === 'xhigh' ? 'max' : effort };
}

function withoutReasoning(body: Record<string, unknown>): Record<string, unknown> {
  const messages = (body.messages as object[]).map((message) => ({ ...message, reasoning_content: undefined }));
  return { ...body, messages };
}
