/** The providers that speak Chat Completions. Each package is loaded when its provider is first called. */
import { unsupported } from '../../errors';
import { CACHE_SETTINGS, type Call, chatFields, documentTypeIn, type Plan } from './dialect';
import type { Endpoint } from './endpoint';
import type { SettingName } from './settings';

const REFUSED: SettingName[] = [...CACHE_SETTINGS, 'organization'];
const GROQ_TIERS = { auto: 'auto', default: 'on_demand', flex: 'flex', priority: 'performance' };
/** Strict mode forbids dicts and optional fields. */
const NOT_STRICT = { strictJsonSchema: false };

/** What differs from the plan that these providers share. */
type OwnPlan = Pick<Plan, 'model'> & Partial<Plan>;

const PLANS = {
  generic,
  groq,
  mistral,
  deepseek,
  cerebras,
  openrouter,
};

export async function plan(call: Call): Promise<Plan> {
  const own = await PLANS[call.endpoint.provider.sdk ?? 'generic'](call);
  return { refused: REFUSED, body: chatFields(call), ...own };
}

type SdkOptions = Pick<Endpoint, 'baseURL' | 'apiKey'> & Pick<Call, 'fetch'>;

function access({ endpoint: { baseURL, apiKey }, fetch }: Call): SdkOptions {
  return { baseURL, apiKey, fetch };
}

async function generic(call: Call): Promise<OwnPlan> {
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const sdk = createOpenAICompatible({ ...access(call), name: 'compatible', supportsStructuredOutputs: true });
  return { model: sdk.chatModel(call.endpoint.name), options: { providerOptions: { compatible: NOT_STRICT } } };
}

async function groq(call: Call): Promise<OwnPlan> {
  const { createGroq } = await import('@ai-sdk/groq');
  const { name, baseURL } = call.endpoint;
  const tier = call.settings.service_tier;
  // Groq's own clients take the base URL without a path.
  const sdk = createGroq({
    ...access(call),
    baseURL: new URL(baseURL).pathname === '/' ? `${baseURL}/openai/v1` : baseURL,
  });
  return {
    model: sdk(name),
    refused: [...REFUSED, 'logit_bias'],
    options: { providerOptions: { groq: NOT_STRICT } },
    body: { ...chatFields(call), service_tier: tier && GROQ_TIERS[tier] },
  };
}

async function mistral(call: Call): Promise<OwnPlan> {
  const { createMistral } = await import('@ai-sdk/mistral');
  return { model: createMistral(access(call))(call.endpoint.name) };
}

async function deepseek(call: Call): Promise<OwnPlan> {
  const { createDeepSeek } = await import('@ai-sdk/deepseek');
  // The package would leave such a file out.
  const documentType = documentTypeIn(call.request);
  if (documentType) throw unsupported(`${documentType} for DeepSeek`);
  // It would also leave these out, with only a warning.
  const { temperature, top_p, seed, presence_penalty, frequency_penalty } = call.settings;
  const sampling = { temperature, top_p, seed, presence_penalty, frequency_penalty };
  const isOff = call.effort === 'none';
  return {
    model: createDeepSeek(access(call))(call.endpoint.name),
    options: { providerOptions: { deepseek: isOff ? { thinking: { type: 'disabled' } } : {} } },
    body: { ...chatFields(call), ...sampling, ...(isOff && { reasoning_effort: undefined }) },
  };
}

async function cerebras(call: Call): Promise<OwnPlan> {
  const { createCerebras } = await import('@ai-sdk/cerebras');
  const model = createCerebras(access(call))(call.endpoint.name);
  return { model, options: { providerOptions: { cerebras: NOT_STRICT } } };
}

async function openrouter(call: Call): Promise<OwnPlan> {
  const { createOpenRouter } = await import('@openrouter/ai-sdk-provider');
  // The package would warn on the program's stderr about unsigned reasoning, which `signatures.ts` sends back anyway.
  Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
  const { endpoint, settings, effort } = call;
  return {
    model: createOpenRouter(access(call)).chat(endpoint.name, { structuredOutputs: { strict: false } }),
    refused: ['organization'],
    body: { ...chatFields(call), reasoning_effort: undefined, reasoning: effort && { effort } },
    headers: {
      ...endpoint.headers,
      'x-openrouter-cache': settings.response_cache?.toString(),
      'x-openrouter-cache-ttl': settings.response_cache_ttl?.toString(),
    },
  };
}
