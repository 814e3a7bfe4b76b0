/** The model providers that Kedi names, and the variables that each reads. The names are Pydantic AI's. */

/** For a program that names no model, when neither the launch nor the environment does. */
export const DEFAULT_MODEL = 'openai/gpt-6-luna';

/** The variables that name the default model. The first that is set wins. */
export const MODEL_VARIABLES = ['KEDI_ADAPTER_MODEL', 'MODEL_NAME'] as const;

export type WireFormat = 'openai' | 'compatible' | 'anthropic' | 'google';

/** From least to most. `none` turns reasoning off. */
export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** What a model takes at one provider. */
export interface Traits {
  /** Whether its answer can be held to a JSON Schema. */
  hasSchemaOutput: boolean;
  /** Whether it is known to call tools in a request that has such a schema too. */
  takesSchemaWithTools: boolean;
  /** Whether that schema must do without `Any`, tuples, dicts and recursion. */
  needsClosedSchema: boolean;
  /** Whether it can be made to call a tool, and whether it still can once it is given an effort. */
  takesForcedTool: boolean;
  takesForcedToolWithEffort: boolean;
  /** Whether it refuses its own reasoning once the instructions, tools or messages before that have changed. */
  bindsReasoning: boolean;
  /** Empty for a model that does not reason. */
  efforts: readonly Effort[];
}

/** Holds for the models whose names match, or for all without a pattern. */
export type ModelRule = Partial<Traits> & { names?: RegExp };

const DEFAULT_TRAITS: Traits = {
  hasSchemaOutput: true,
  takesSchemaWithTools: false,
  needsClosedSchema: false,
  takesForcedTool: true,
  takesForcedToolWithEffort: true,
  bindsReasoning: false,
  efforts: EFFORTS,
};

/** What holds for a model whoever serves it. A provider's own rules come first. */
const FAMILY_RULES: readonly ModelRule[] = [
  { names: /claude-(3|4|[a-z]+-4)/i, takesForcedTool: true, bindsReasoning: false },
  {
    names: /claude/i,
    needsClosedSchema: true,
    takesForcedTool: false,
    takesForcedToolWithEffort: false,
    bindsReasoning: true,
  },
  // These refuse to be forced while they reason, which most do unasked.
  { names: /deepseek-(reasoner|flash|v[4-9])|gpt-oss|kimi|\bmuse|qwen-3-coder|qwen3\.8/i, takesForcedTool: false },
  { names: /deepseek/i, takesForcedToolWithEffort: false },
];

export interface Provider {
  format: WireFormat;
  /** For each trait, the first rule that matches and gives it wins. */
  models?: readonly ModelRule[];
  /** The first that is set holds the key. */
  keyVariables: readonly string[];
  isKeyOptional?: boolean;
  /** The first that is set holds the base URL. One must be, if there is no default. */
  baseUrlVariables: readonly string[];
  defaultBaseUrl?: string;
  /** Needed besides the key and the base URL. */
  requiredVariables?: readonly string[];
}

function provider(stem: string, defaultBaseUrl: string, format: WireFormat = 'compatible'): Provider {
  return { format, keyVariables: [`${stem}_API_KEY`], baseUrlVariables: [`${stem}_BASE_URL`], defaultBaseUrl };
}

/** Another spelling, whose own variable for the base URL comes first. */
function alias(stem: string, original: Provider): Provider {
  return { ...original, baseUrlVariables: [`${stem}_BASE_URL`, ...original.baseUrlVariables] };
}

const WITH_TOOLS: ModelRule = { takesSchemaWithTools: true };

const openai: Provider = { ...provider('OPENAI', 'https://api.openai.com/v1', 'openai'), models: [WITH_TOOLS] };
const google: Provider = {
  ...provider('GOOGLE', 'https://generativelanguage.googleapis.com', 'google'),
  keyVariables: ['GOOGLE_API_KEY', 'GEMINI_API_KEY'],
  models: [{ names: /gemini-[12]\b/, takesSchemaWithTools: false }, WITH_TOOLS],
};

const providers = {
  openai,
  'openai-chat': alias('OPENAI_CHAT', openai),
  'openai-responses': alias('OPENAI_RESPONSES', openai),
  anthropic: {
    ...provider('ANTHROPIC', 'https://api.anthropic.com', 'anthropic'),
    models: [{ names: /claude-(3|[a-z]+-4(-0)?(-\d{8})?$)/, hasSchemaOutput: false }, WITH_TOOLS],
  },
  google,
  'google-gla': alias('GOOGLE_GLA', google),
  groq: {
    ...provider('GROQ', 'https://api.groq.com'),
    models: [{ names: /gpt-oss|kimi-k2|llama-4/, hasSchemaOutput: true }, { hasSchemaOutput: false }],
  },
  openrouter: provider('OPENROUTER', 'https://openrouter.ai/api/v1'),
  ollama: { ...provider('OLLAMA', 'http://localhost:11434/v1'), isKeyOptional: true },
  deepseek: { ...provider('DEEPSEEK', 'https://api.deepseek.com'), models: [{ hasSchemaOutput: false }] },
  mistral: provider('MISTRAL', 'https://api.mistral.ai/v1'),
  xai: provider('XAI', 'https://api.x.ai/v1'),
  together: provider('TOGETHER', 'https://api.together.xyz/v1'),
  fireworks: provider('FIREWORKS', 'https://api.fireworks.ai/inference/v1'),
  cerebras: provider('CEREBRAS', 'https://api.cerebras.ai/v1'),
  azure: {
    format: 'openai',
    keyVariables: ['AZURE_OPENAI_API_KEY'],
    baseUrlVariables: ['AZURE_BASE_URL', 'AZURE_OPENAI_ENDPOINT'],
    requiredVariables: ['OPENAI_API_VERSION'],
    models: [WITH_TOOLS],
  },
} satisfies Record<string, Provider>;

export type ProviderPrefix = keyof typeof providers;

export const PROVIDERS: Readonly<Record<ProviderPrefix, Provider>> = providers;

export function isProviderPrefix(prefix: string): prefix is ProviderPrefix {
  return Object.hasOwn(PROVIDERS, prefix);
}

export function traitsOf({ models = [] }: Provider, name: string): Traits {
  const matching = [...models, ...FAMILY_RULES].filter(({ names }) => names?.test(name) ?? true);
  return matching.reduceRight<Traits>((traits, rule) => ({ ...traits, ...rule }), DEFAULT_TRAITS);
}

/** Splits at the first `:` or `/`, so that the name keeps any others. Undefined unless both parts are there. */
export function splitModelId(id: string): { prefix: string; name: string } | undefined {
  const [, prefix, name] = /^([^:/]+)[:/](.+)$/s.exec(id) ?? [];
  return prefix && name ? { prefix, name } : undefined;
}
