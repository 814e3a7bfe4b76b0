/** The model providers that Kedi names, and the variables that each reads. The names are Pydantic AI's. */
import { CLAUDE, efforts, type ModelRule, WITHOUT_REASONING } from './model-traits';

/** For a program that names no model, when neither the launch nor the environment does. */
export const DEFAULT_MODEL = 'openai/gpt-6-luna';

/** The variables that name the default model. The first that is set wins. */
export const MODEL_VARIABLES = ['KEDI_ADAPTER_MODEL', 'MODEL_NAME'] as const;

export type WireFormat = 'openai' | 'compatible' | 'anthropic' | 'google' | 'vertex' | 'bedrock' | 'cohere';

export type AccountKind = 'aws' | 'google-cloud' | 'gateway';

export interface Provider {
  format: WireFormat;
  /** For Chat Completions, the provider's own AI SDK package. Without one, the generic package is used. */
  sdk?: 'groq' | 'mistral' | 'deepseek' | 'cerebras' | 'openrouter';
  /** When OpenAI's Responses is used in place of Chat Completions. */
  responses?: 'always' | 'preferred';
  /** For each trait, the first rule that matches and gives it wins. */
  models?: readonly ModelRule[];
  /** The first that is set holds the key. */
  keyVariables: readonly string[];
  isKeyOptional?: boolean;
  /** The one of `keyVariables` that goes out as a bearer token, where the format has another header for keys. */
  tokenVariable?: string;
  /** By header, the variable that fills it. */
  headerVariables?: Readonly<Record<string, string>>;
  /** The first that is set holds the base URL. One must be, if there is no default and no account. */
  baseUrlVariables: readonly string[];
  defaultBaseUrl?: string;
  /** Finds the base URL and the credentials that no variable gives. */
  account?: AccountKind;
  /** Its path at the gateway. */
  route?: string;
  /** Needed besides the key and the base URL. */
  requiredVariables?: readonly string[];
  /** Whether paths name a deployment and an API version, as in Azure's older API. */
  hasDeployments?: boolean;
  /** What is different at the base URLs that match. */
  variant?: { urls: RegExp; changes: Partial<Provider> };
}

const WITH_TOOLS: ModelRule = { takesSchemaWithTools: true };

function provider(stem: string, defaultBaseUrl: string | undefined, rest: Partial<Provider> = {}): Provider {
  const variables = { keyVariables: [`${stem}_API_KEY`], baseUrlVariables: [`${stem}_BASE_URL`] };
  return { format: 'compatible', ...variables, defaultBaseUrl, ...rest };
}

/** Another spelling, whose own variable for the base URL comes first. */
function alias(stem: string, original: Provider): Provider {
  return { ...original, baseUrlVariables: [`${stem}_BASE_URL`, ...original.baseUrlVariables] };
}

/** Any server may stand behind OpenAI's prefixes. Some need no key, and some ignore the tools beside a schema. */
function openai(responses: Provider['responses']): Provider {
  return provider('OPENAI', 'https://api.openai.com/v1', {
    format: 'openai',
    responses,
    headerVariables: { 'openai-organization': 'OPENAI_ORG_ID', 'openai-project': 'OPENAI_PROJECT_ID' },
    models: [WITH_TOOLS],
    variant: {
      urls: /^https?:\/\/(?!(\w+\.)?api\.openai\.com(:\d+)?(\/|$))/i,
      changes: { isKeyOptional: true, models: [], responses: responses === 'always' ? responses : undefined },
    },
  });
}

const google = provider('GOOGLE', 'https://generativelanguage.googleapis.com', {
  format: 'google',
  keyVariables: ['GOOGLE_API_KEY', 'GEMINI_API_KEY'],
  baseUrlVariables: ['GOOGLE_BASE_URL', 'GOOGLE_GEMINI_BASE_URL'],
  models: [
    { names: /gemma/, hasSchemaOutput: false },
    { names: /gemma-4/, efforts: ['minimal', 'high'] },
    { names: /gemini-[12]\b/, takesSchemaWithTools: false },
    WITH_TOOLS,
  ],
});
const mistral = provider('MISTRAL', 'https://api.mistral.ai/v1', {
  sdk: 'mistral',
  models: [
    { names: /^mistral-large-(4|latest)/, efforts: efforts('low', 'high') },
    { names: /^(mistral|magistral)-(small|medium)(-(latest|3.*|2[6-9]\d\d))?$/, efforts: ['none', 'high'] },
    { names: /glm-/, efforts: ['low', 'high'] },
    { efforts: [] },
  ],
});
const azure = provider('AZURE', undefined, {
  format: 'openai',
  keyVariables: ['AZURE_OPENAI_API_KEY'],
  baseUrlVariables: ['AZURE_BASE_URL', 'AZURE_OPENAI_ENDPOINT'],
  requiredVariables: ['OPENAI_API_VERSION'],
  hasDeployments: true,
  models: [
    { names: /llama|deepseek|stral|cohere|kimi|qwen|glm|phi-/i, hasSchemaOutput: false },
    // A deployment may have any name, and the reasoning model behind it refuses `max_tokens`.
    { names: /^(?!gpt-[34]|.*stral)/i, needsMaxCompletionTokens: true },
    WITH_TOOLS,
  ],
  variant: {
    urls: /(\/v1|\.models\.ai\.azure\.com)\/*$/i,
    changes: { requiredVariables: [], hasDeployments: false },
  },
});

/** Ollama refuses an effort for a model that does not think. */
const AT_OLLAMA: ModelRule[] = [
  { names: /gpt-oss/, efforts: efforts('low', 'high') },
  WITHOUT_REASONING,
  { names: /qwen3|qwq|deepseek-(r1|v[34])|magistral|gemma4|glm|think/i, efforts: ['none', ...efforts('low', 'high')] },
  { efforts: [] },
];

const direct = {
  openai: openai('preferred'),
  'openai-chat': alias('OPENAI_CHAT', openai(undefined)),
  'openai-responses': alias('OPENAI_RESPONSES', openai('always')),
  anthropic: provider('ANTHROPIC', 'https://api.anthropic.com', {
    format: 'anthropic',
    keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    tokenVariable: 'ANTHROPIC_AUTH_TOKEN',
    models: [...CLAUDE, { ...WITH_TOOLS, efforts: ['none', ...efforts('low', 'max')] }],
  }),
  google,
  'google-gla': alias('GOOGLE_GLA', google),
  google_genai: alias('GOOGLE_GENAI', google),
  groq: provider('GROQ', 'https://api.groq.com', {
    sdk: 'groq',
    models: [
      { names: /gpt-oss|kimi-k2|llama-4|qwen3\.8/, hasSchemaOutput: true },
      { names: /gpt-oss/, efforts: efforts('low', 'high') },
      { names: /qwen3/, efforts: ['none'] },
      { hasSchemaOutput: false, efforts: [] },
    ],
  }),
  openrouter: provider('OPENROUTER', 'https://openrouter.ai/api/v1', {
    sdk: 'openrouter',
    headerVariables: { 'http-referer': 'OPENROUTER_APP_URL', 'x-title': 'OPENROUTER_APP_TITLE' },
    // For other makers' models, it depends on the host that a request is routed to.
    models: [{ names: /^(?!~?(openai|anthropic|google|x-ai)\/)/, hasSchemaOutput: false }],
  }),
  ollama: provider('OLLAMA', 'http://localhost:11434/v1', {
    isKeyOptional: true,
    // Ollama's cloud takes a schema and does not hold the answer to it.
    models: [{ names: /[-:]cloud$/, hasSchemaOutput: false }, ...AT_OLLAMA],
    variant: {
      urls: /^https?:\/\/(\w+\.)?ollama\.com\b/i,
      changes: { models: [{ hasSchemaOutput: false }, ...AT_OLLAMA] },
    },
  }),
  deepseek: provider('DEEPSEEK', 'https://api.deepseek.com', {
    sdk: 'deepseek',
    models: [{ hasSchemaOutput: false, efforts: ['none', ...efforts('low', 'high'), 'max'] }],
  }),
  mistral,
  mistralai: alias('MISTRALAI', mistral),
  // xAI's package always asks for strict schemas, Together's sends none, and Fireworks' only wraps the generic one.
  xai: provider('XAI', 'https://api.x.ai/v1', {
    models: [
      { names: /^grok-3-mini/, efforts: ['none', 'low', 'high'] },
      { names: /^grok-(4\.[5-7]|build-latest)/, efforts: efforts('low', 'high') },
      { names: /^grok-(3$|4-(0709|(1-)?fast)|4\.3|latest)/, efforts: ['none', ...efforts('low', 'high')] },
      { efforts: [] },
    ],
  }),
  together: provider('TOGETHER', 'https://api.together.xyz/v1', {
    models: [{ names: /^(?!openai\/|google\/)/, hasSchemaOutput: false }],
  }),
  fireworks: provider('FIREWORKS', 'https://api.fireworks.ai/inference/v1'),
  cerebras: provider('CEREBRAS', 'https://api.cerebras.ai/v1', {
    sdk: 'cerebras',
    models: [
      { names: /^(?!gpt-oss)/, hasSchemaOutput: false },
      { names: /^gpt-oss/, efforts: efforts('low', 'high') },
      { names: /^kimi-k3/, efforts: ['low', 'high', 'max'] },
      { names: /^(zai|qwen-3\.8)/, efforts: ['none'] },
      { efforts: [] },
    ],
  }),
  huggingface: provider('HUGGINGFACE', 'https://router.huggingface.co/v1', {
    keyVariables: ['HF_TOKEN'],
    models: [{ hasSchemaOutput: false }],
  }),
  litellm: provider('LITELLM', undefined, {
    baseUrlVariables: ['LITELLM_BASE_URL', 'OPENAI_BASE_URL'],
    isKeyOptional: true,
  }),
  vllm: provider('VLLM', undefined, { isKeyOptional: true }),
  azure,
  azure_openai: alias('AZURE_OPENAI', azure),
  'azure-responses': alias('AZURE_RESPONSES', { ...azure, responses: 'always' }),
  cohere: provider('COHERE', 'https://api.cohere.com', {
    format: 'cohere',
    keyVariables: ['CO_API_KEY', 'COHERE_API_KEY'],
    baseUrlVariables: ['COHERE_BASE_URL', 'CO_BASE_URL', 'CO_API_URL'],
    models: [
      { names: /reasoning/, efforts: efforts('none', 'xhigh') },
      { hasSchemaOutput: false, efforts: [] },
    ],
  }),
  bedrock: {
    format: 'bedrock',
    account: 'aws',
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    isKeyOptional: true,
    baseUrlVariables: ['BEDROCK_BASE_URL', 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME', 'AWS_ENDPOINT_URL'],
    models: [
      { hasSchemaOutput: false },
      { names: /^(?!.*(claude|nova|zai\.|xai\.))/, takesForcedTool: false },
      { names: /nova-2/, efforts: ['none', ...efforts('low', 'high')] },
      { names: /glm-5\.3/, efforts: efforts('low', 'max') },
      { names: /zai\.|deepseek\.v3\.2/, efforts: ['none', 'high'] },
      { names: /xai\./, efforts: efforts('low', 'xhigh') },
      { names: /qwen\.(qwq|qwen3(?!-coder))/, efforts: ['none', 'low', 'high'] },
      { names: /^(?!.*(claude|openai\.gpt))/, efforts: [] },
    ],
  },
  'google-cloud': {
    ...google,
    format: 'vertex',
    account: 'google-cloud',
    isKeyOptional: true,
    baseUrlVariables: ['GOOGLE_CLOUD_BASE_URL', 'GOOGLE_VERTEX_BASE_URL'],
    defaultBaseUrl: undefined,
  },
} satisfies Record<string, Provider>;

/** A provider as Pydantic AI's gateway serves it. */
function gateway(route: string, { format, sdk, responses, models }: Provider): Provider {
  const keyVariables = ['PYDANTIC_AI_GATEWAY_API_KEY', 'PAIG_API_KEY'];
  const baseUrlVariables = ['PYDANTIC_AI_GATEWAY_BASE_URL', 'PAIG_BASE_URL'];
  return { format, sdk, responses, models, account: 'gateway', route, keyVariables, baseUrlVariables };
}

const providers = {
  ...direct,
  'gateway/openai': gateway('openai', direct.openai),
  'gateway/openai-chat': gateway('openai', direct['openai-chat']),
  'gateway/chat': gateway('openai', direct['openai-chat']),
  'gateway/openai-responses': gateway('openai', direct['openai-responses']),
  'gateway/responses': gateway('openai', direct['openai-responses']),
  'gateway/anthropic': gateway('anthropic', direct.anthropic),
  'gateway/groq': gateway('groq/openai/v1', direct.groq),
  'gateway/bedrock': gateway('bedrock', direct.bedrock),
  'gateway/converse': gateway('bedrock', direct.bedrock),
  'gateway/google-cloud': gateway('google-vertex', direct['google-cloud']),
  'gateway/google': gateway('google-vertex', direct['google-cloud']),
  'gateway/doubleword': gateway('doubleword', { ...direct['openai-chat'], models: [] }),
};

export type ProviderPrefix = keyof typeof providers;

export const PROVIDERS: Readonly<Record<ProviderPrefix, Provider>> = providers;

export function isProviderPrefix(prefix: string): prefix is ProviderPrefix {
  return Object.hasOwn(PROVIDERS, prefix);
}

/** The provider as it is at one base URL. */
export function providerAt(provider: Provider, baseUrl: string | undefined): Provider {
  return baseUrl && provider.variant?.urls.test(baseUrl) ? { ...provider, ...provider.variant.changes } : provider;
}

/** Splits at the first `:` or `/` after any `gateway/`; the name keeps the others. Undefined unless both are there. */
export function splitModelId(id: string): { prefix: string; name: string } | undefined {
  const [, prefix, name] = /^((?:gateway\/)?[^:/]+)[:/](.+)$/s.exec(id) ?? [];
  return prefix && name ? { prefix, name } : undefined;
}
