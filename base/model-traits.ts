/** What models take, by family. Where a provider differs, its row in `providers.ts` says so. */

/** From least to most. `none` turns reasoning off. */
export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** What `> effort:` takes. */
export const DIRECTIVE_EFFORTS = efforts('minimal', 'max');

/** Kedi reads `max` as `xhigh`. */
export const canonicalEffort = (effort: string): string => (effort === 'max' ? 'xhigh' : effort);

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
  /** Whether the name of a tool may hold a hyphen. */
  takesHyphens: boolean;
  /** Whether it takes `temperature` and `top_p`, and whether it does with an effort. With reasoning off, all do. */
  takesSampling: boolean;
  takesSamplingWithEffort: boolean;
  /** Whether Chat Completions must say `max_completion_tokens` for `max_tokens`. */
  needsMaxCompletionTokens: boolean;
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
  takesHyphens: true,
  takesSampling: true,
  takesSamplingWithEffort: true,
  needsMaxCompletionTokens: false,
  efforts: EFFORTS,
};

export function efforts(from: Effort, to: Effort): Effort[] {
  return EFFORTS.slice(EFFORTS.indexOf(from), EFFORTS.indexOf(to) + 1);
}

// A family's patterns allow for what hosts put before a name, such as `openai/` or `us.anthropic.`.
const GPT: ModelRule[] = [
  { names: /\b(gpt-[34]|chatgpt-|gpt-5-chat|gpt-audio|o1-(mini|preview))/, efforts: [] },
  { names: /\bgpt-5\.\d-chat/, efforts: ['medium'] },
  { names: /\bgpt-5-pro/, efforts: ['high'] },
  { names: /\bgpt-5\.\d-pro/, efforts: efforts('medium', 'xhigh') },
  { names: /\b(gpt-oss|gpt-5(\.1)?-codex(?!-max))|(^|\/)o[134]\b/, efforts: efforts('low', 'high') },
  { names: /\bgpt-5(?!\.)/, efforts: efforts('minimal', 'high') },
  { names: /\bgpt-(5\.\d-codex|6[.\d]*-astra|6\.\d-sol)/, efforts: efforts('low', 'xhigh') },
  { names: /\bgpt-5\.1/, efforts: ['none', ...efforts('low', 'high')] },
  { names: /\bgpt-[56]/, efforts: ['none', ...efforts('low', 'xhigh')] },
  // These do not reason unasked.
  { names: /\bgpt-5(-chat|\.[1-4](-mini|-nano)?([-\d]{11})?$)/, takesSampling: true },
  { names: /\bgpt-[56]|(^|\/)o[134]\b/, takesSampling: false, takesSamplingWithEffort: false },
];
/** Up to Claude 4.5, a model takes a budget of tokens and not a level. Every level has a figure. */
export const CLAUDE_WITH_BUDGET = /claude-(3|[a-z]+-4([-.][015])?(-latest|[-@]\d{8}.*)?$)/;
export const CLAUDE: ModelRule[] = [
  { names: /claude-3(?![-.]7)/, efforts: [] },
  { names: /claude-(3|[a-z]+-4(-0)?([-@]\d{8}.*)?$)/, hasSchemaOutput: false },
  { names: CLAUDE_WITH_BUDGET, efforts: efforts('none', 'xhigh') },
  { names: /claude-[a-z]+-4[-.]6/, efforts: ['none', ...efforts('low', 'high'), 'max'] },
  // These always think.
  { names: /claude-(fable|mythos|opus-5[-.][5-9]|sonnet-5[-.][6-9])/, efforts: efforts('low', 'max') },
  { names: /claude-/, efforts: ['none', ...efforts('low', 'max')] },
];
const GEMINI: ModelRule[] = [
  { names: /gemini-(1|2\.0)|gemma-?[23]/, efforts: [] },
  { names: /gemini-2\.5-pro/, efforts: efforts('minimal', 'xhigh') },
  { names: /gemini-2\.5/, efforts: efforts('none', 'xhigh') },
  { names: /gemini-3-pro-preview/, efforts: ['low', 'high'] },
  { names: /gemini-3\.1-flash(-lite)?-image/, efforts: ['minimal', 'high'] },
  { names: /gemini-4-(hydrogen|neon)/, efforts: efforts('low', 'xhigh') },
  { names: /gemini-(3\.1-pro|3\.[78]-flash|4-)/, efforts: efforts('low', 'high') },
  { names: /gemini-helium/, efforts: efforts('minimal', 'xhigh') },
  { names: /gemini-/, efforts: efforts('minimal', 'high') },
];
export const WITHOUT_REASONING: ModelRule = {
  names: /llama-?[234]|qwen-?2|qwen-?3.*(coder|instruct)|mixtral|codestral|ministral|phi-?3/i,
  efforts: [],
};
/** What holds for a model whoever serves it. A provider's own rules come first. */
const FAMILY_RULES: readonly ModelRule[] = [
  ...GPT,
  ...CLAUDE,
  ...GEMINI,
  { names: /r1-distill/i, efforts: EFFORTS },
  WITHOUT_REASONING,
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
  { names: /\b(command|cohere)\b/i, takesHyphens: false },
];

/** `models` are the provider's own rules. */
export function traitsOf({ models = [] }: { models?: readonly ModelRule[] }, name: string): Traits {
  const matching = [...models, ...FAMILY_RULES].filter(({ names }) => names?.test(name) ?? true);
  return matching.reduceRight<Traits>((traits, rule) => ({ ...traits, ...rule }), DEFAULT_TRAITS);
}
