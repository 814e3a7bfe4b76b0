/** Amazon Bedrock's Converse API. Reasoning is not part of it, so each maker's models take fields of their own. */
import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock';
import { getModelCapabilities } from '@ai-sdk/anthropic/internal';
import { CLAUDE_WITH_BUDGET, type Effort } from '../../../base/model-traits';
import { CACHE_SETTINGS, type Call, isSerial, type Plan, THINKING_BUDGETS } from './dialect';

/** Room for an answer beside a budget for thinking, which counts towards `maxTokens`. */
const ANSWER_TOKENS = 4096;
const WITHOUT_SAMPLING = /openai\.gpt-\d/;

/** The first that matches wins. */
const EFFORT_FIELDS: [RegExp, (effort: Effort) => object][] = [
  [/openai\.gpt-\d|xai\./, (effort) => ({ reasoning: { effort } })],
  [/qwen\./, (effort) => ({ reasoning_config: effort })],
  [
    /nova-2/,
    (effort) => (effort === 'none' ? {} : { reasoningConfig: { type: 'enabled', maxReasoningEffort: effort } }),
  ],
  [/./, (effort) => ({ reasoning_effort: effort })],
];

interface Shaping {
  fields?: object;
  maxTokens?: number;
  refusesSampling?: boolean;
}

export function plan(call: Call): Plan {
  const { request, endpoint, settings, effort, fetch } = call;
  // Given any key, the SDK does not sign. We do, once the body is final.
  const { name, baseURL, apiKey = 'unused' } = endpoint;
  const isClaude = name.includes('claude');
  const { fields, maxTokens, refusesSampling } = isClaude ? claude(call) : otherModel(name, effort);
  const maxOutputTokens = (settings.max_tokens ? undefined : ceilingOf(name)) ?? maxTokens;
  const refused = ['seed', 'presence_penalty', 'frequency_penalty', 'logit_bias', 'organization'] as const;
  const tier = settings.service_tier;
  // Converse has no such choice, and refuses earlier tool calls without the tools, so the SDK would drop those too.
  const keepsTools = settings.tool_choice === 'none' && request.messages.some(({ role }) => role === 'tool');
  const leavesChoiceToClaude = keepsTools && isClaude && request.tools.length > 0;
  return {
    model: createAmazonBedrock({ baseURL, apiKey, fetch })(name),
    refused: [...CACHE_SETTINGS, ...refused, isSerial(call) && !isClaude && 'parallel_tool_calls'],
    options: {
      providerOptions: { anthropic: { disableParallelToolUse: isSerial(call) && !keepsTools } },
      ...(maxOutputTokens && { maxOutputTokens }),
      ...(refusesSampling && { temperature: undefined, topP: undefined }),
      ...(keepsTools && { toolChoice: undefined }),
    },
    body: {
      additionalModelRequestFields: leavesChoiceToClaude ? { ...fields, tool_choice: { type: 'none' } } : fields,
      serviceTier: tier && tier !== 'auto' ? { type: tier } : undefined,
    },
  };
}

/** Without a limit, Bedrock would cut Claude off far below the most that it can write. */
function ceilingOf(name: string): number | undefined {
  const { isKnownModel, maxOutputTokens } = getModelCapabilities(name);
  return isKnownModel ? maxOutputTokens : undefined;
}

function otherModel(name: string, effort: Effort | undefined): Shaping {
  const fields = effort ? EFFORT_FIELDS.find(([names]) => names.test(name))?.[1](effort) : undefined;
  return { fields, refusesSampling: WITHOUT_SAMPLING.test(name) };
}

function claude({ endpoint: { name }, settings, effort }: Call): Shaping {
  const { rejectsSamplingParameters, rejectsThinkingDisabled, supportsBetweenToolsThinking } =
    getModelCapabilities(name);
  const adaptive = (level: Effort): Shaping => ({
    fields: { thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort: level } },
    refusesSampling: true,
  });
  if (!effort) return { refusesSampling: rejectsSamplingParameters };
  if (effort === 'none') {
    if (rejectsThinkingDisabled && !supportsBetweenToolsThinking) return adaptive('low');
    const type = supportsBetweenToolsThinking ? 'between_tools' : 'disabled';
    return { fields: { thinking: { type } }, refusesSampling: rejectsSamplingParameters };
  }
  if (!CLAUDE_WITH_BUDGET.test(name)) return adaptive(effort);
  const budget = THINKING_BUDGETS[effort] ?? ANSWER_TOKENS;
  return {
    fields: { thinking: { type: 'enabled', budget_tokens: budget } },
    maxTokens: budget + (settings.max_tokens ?? ANSWER_TOKENS),
    refusesSampling: true,
  };
}
