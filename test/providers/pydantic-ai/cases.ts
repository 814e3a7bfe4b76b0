/** The calls, and the models and variables with which each is made. */
import type { ModelRequest } from '../../../worker/models/request';

export const SYSTEM = 'Be brief';
export const IMAGE = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const objectWith = (name: string) => ({ type: 'object', properties: { [name]: { type: 'string' } }, required: [name] });
const schema = objectWith('capital');
const tools = [{ name: 'look_up', description: 'Finds a city.', parameters: objectWith('country') }];

export interface Call extends Partial<ModelRequest> {
  image?: string;
  /** Pydantic AI is told to use the provider's JSON Schema output. It refuses where it knows of none. */
  isNative?: boolean;
}

export const CALLS = {
  text: {},
  typed: { schema },
  native: { schema, isNative: true },
  tools: { tools },
  'typed with tools': { schema, tools },
  'native with tools': { schema, tools, isNative: true },
  'least effort': { effort: 'minimal' },
  'most effort': { effort: 'xhigh' },
  'no thinking': { settings: { thinking: false } },
  sampling: { settings: { temperature: 0.5, max_tokens: 2000 } },
  image: { image: IMAGE },
} satisfies Record<string, Call>;

export type CallName = keyof typeof CALLS;

export interface Setup {
  model: string;
  env: Record<string, string>;
  /** Tells apart the set-ups of one model. */
  variant?: string;
  /** Pydantic AI's name for the model, where Kedi or LangChain spells it in another way. */
  theirModel?: string;
  /** All of them, by default. */
  calls?: CallName[];
}

/** Each value names its variable, so a request shows which one was read. */
const keys = (...names: string[]) => Object.fromEntries(names.map((name) => [name, `value-of-${name}`]));

const BASE = 'https://models.test';
const OPENAI = keys('OPENAI_API_KEY');
const ANTHROPIC = keys('ANTHROPIC_API_KEY');
const GOOGLE = keys('GOOGLE_API_KEY', 'GEMINI_API_KEY');
const AZURE_V1 = { ...keys('AZURE_OPENAI_API_KEY'), AZURE_OPENAI_ENDPOINT: 'https://mine.openai.azure.com/openai/v1/' };
const AZURE = { ...AZURE_V1, AZURE_OPENAI_ENDPOINT: 'https://mine.openai.azure.com', OPENAI_API_VERSION: '2025-04-01' };
const AWS = {
  ...keys('AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'),
  AWS_DEFAULT_REGION: 'eu-west-1',
};
const GATEWAY = { PYDANTIC_AI_GATEWAY_API_KEY: 'pylf_v1_eu_stand-in' };
/** The test writes this file. */
export const SERVICE_ACCOUNT = 'service-account.json';

const all = (env: Setup['env'], ...models: string[]): Setup[] => models.map((model) => ({ model, env }));
/** For what changes only where a request goes, and with which key. */
const one = (model: string, variant: string, env: Setup['env']): Setup => ({ model, variant, env, calls: ['text'] });
const spelling = (model: string, theirModel: string, env: Setup['env']): Setup => ({
  model,
  theirModel,
  env,
  calls: ['text'],
});

export const SETUPS: Setup[] = [
  ...all(OPENAI, 'openai:gpt-6-luna', 'openai-chat:gpt-6-luna', 'openai-chat:gpt-4o', 'openai-responses:gpt-5'),
  ...['5.1', '5.4-mini', '5.5'].map((version): Setup => ({
    model: `openai:gpt-${version}`,
    env: OPENAI,
    calls: ['sampling'],
  })),
  one('openai:gpt-4o', 'a base URL', { ...OPENAI, OPENAI_BASE_URL: `${BASE}/v1` }),
  one('openai-chat:local', 'no key', { OPENAI_BASE_URL: `${BASE}/v1` }),
  one('openai:gpt-4o', 'a project', { ...OPENAI, ...keys('OPENAI_ORG_ID', 'OPENAI_PROJECT_ID') }),

  ...all(ANTHROPIC, 'anthropic:claude-haiku-4-5', 'anthropic:claude-sonnet-4-6', 'anthropic:claude-opus-5-5'),
  one('anthropic:claude-haiku-4-5', 'a base URL', { ...ANTHROPIC, ANTHROPIC_BASE_URL: `${BASE}/claude` }),
  one('anthropic:claude-haiku-4-5', 'a token', keys('ANTHROPIC_AUTH_TOKEN')),
  one('anthropic:claude-haiku-4-5', 'a key and a token', { ...ANTHROPIC, ...keys('ANTHROPIC_AUTH_TOKEN') }),

  ...all(GOOGLE, 'google:gemini-2.5-flash', 'google:gemini-3.1-pro-preview', 'google-cloud:gemini-3.8-flash'),
  one('google:gemini-3.8-flash', 'a base URL', { ...keys('GEMINI_API_KEY'), GOOGLE_GEMINI_BASE_URL: `${BASE}/gemini` }),
  one('google-cloud:gemini-3.8-flash', 'a service account', {
    GOOGLE_APPLICATION_CREDENTIALS: SERVICE_ACCOUNT,
    GOOGLE_CLOUD_PROJECT: 'mine',
  }),
  spelling('google-gla:gemini-3.8-flash', 'google:gemini-3.8-flash', GOOGLE),
  spelling('google_genai:gemini-3.8-flash', 'google:gemini-3.8-flash', GOOGLE),

  ...all(AZURE, 'azure:gpt-5'),
  ...all(AZURE_V1, 'azure-responses:gpt-5'),
  { model: 'azure:my-deployment', env: AZURE, calls: ['sampling'] },
  one('azure:gpt-5', 'the v1 API', AZURE_V1),
  one('azure-responses:gpt-5', 'a dated API', AZURE),
  spelling('azure_openai:gpt-5', 'azure:gpt-5', AZURE),

  ...all(AWS, 'bedrock:global.anthropic.claude-sonnet-4-6', 'bedrock:global.amazon.nova-2-lite-v1:0'),
  one('bedrock:openai.gpt-oss-120b-1:0', 'a token', { ...AWS, ...keys('AWS_BEARER_TOKEN_BEDROCK') }),

  ...all(keys('GROQ_API_KEY'), 'groq:openai/gpt-oss-120b', 'groq:qwen/qwen3.8-27b', 'groq:llama-3.3-70b-versatile'),
  one('groq:openai/gpt-oss-120b', 'a base URL', { ...keys('GROQ_API_KEY'), GROQ_BASE_URL: BASE }),
  ...all(keys('OPENROUTER_API_KEY'), 'openrouter:openai/gpt-6-luna', 'openrouter:anthropic/claude-sonnet-4.6'),
  { model: 'openrouter:meta-llama/llama-3.3-70b-instruct', env: keys('OPENROUTER_API_KEY'), calls: ['native'] },
  ...all(keys('DEEPSEEK_API_KEY'), 'deepseek:deepseek-v4-pro'),
  ...all(keys('MISTRAL_API_KEY'), 'mistral:mistral-large-latest', 'mistral:mistral-small-latest'),
  spelling('mistralai:mistral-large-latest', 'mistral:mistral-large-latest', keys('MISTRAL_API_KEY')),
  ...all(keys('TOGETHER_API_KEY'), 'together:meta-llama/Llama-3.3-70B-Instruct-Turbo'),
  ...all(keys('FIREWORKS_API_KEY'), 'fireworks:accounts/fireworks/models/gpt-oss-120b'),
  ...all(keys('CEREBRAS_API_KEY'), 'cerebras:gpt-oss-120b'),
  { model: 'cerebras:qwen-3.8-27b', env: keys('CEREBRAS_API_KEY'), calls: ['native'] },
  ...all(keys('CO_API_KEY'), 'cohere:command-a-03-2025'),
  ...all({ HF_TOKEN: 'hf_stand-in' }, 'huggingface:Qwen/Qwen3-32B'),

  ...all({ OLLAMA_BASE_URL: 'http://models.test/v1' }, 'ollama:qwen3'),
  ...all({ VLLM_BASE_URL: `${BASE}/v1`, ...keys('VLLM_API_KEY') }, 'vllm:Qwen/Qwen3-32B'),
  ...all({ OPENAI_BASE_URL: `${BASE}/v1` }, 'litellm:openai/gpt-5'),

  ...Object.entries({
    'gpt-5': ['openai', 'openai-chat', 'chat', 'openai-responses', 'responses'],
    'claude-sonnet-4-6': ['anthropic'],
    'gemini-3.8-flash': ['google-cloud', 'google'],
    'openai/gpt-oss-120b': ['groq', 'doubleword'],
    'global.anthropic.claude-sonnet-4-6': ['bedrock', 'converse'],
  }).flatMap(([name, routes]) => routes.map((route) => one(`gateway/${route}:${name}`, '', GATEWAY))),
];

/** The prefixes for which Pydantic AI makes no request that could be compared, with the reason. */
export const NOT_COMPARED = {
  xai: "Pydantic AI speaks gRPC to xAI, and we speak xAI's HTTP API.",
};
