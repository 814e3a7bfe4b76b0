/** Anthropic's Messages API. */
import { createAnthropic } from '@ai-sdk/anthropic';
import type { JSONObject } from '@ai-sdk/provider';
import { CLAUDE_WITH_BUDGET } from '../../../base/model-traits';
import { CACHE_SETTINGS, type Call, type Plan, THINKING_BUDGETS } from './dialect';

export function plan({ endpoint, settings, effort, fetch }: Call): Plan {
  const { name, baseURL, apiKey, isToken } = endpoint;
  const credential = isToken ? { authToken: apiKey } : { apiKey };
  const { service_tier: tier, parallel_tool_calls: isParallel } = settings;
  const anthropic = {
    ...thinking(name, effort),
    ...compaction(settings),
    disableParallelToolUse: isParallel === false || undefined,
  };
  const refused = ['seed', 'presence_penalty', 'frequency_penalty', 'logit_bias', 'organization'] as const;
  return {
    // Anthropic's own clients take the base URL without the version.
    model: createAnthropic({ baseURL: baseURL.replace(/(\/v1)?$/, '/v1'), ...credential, fetch })(name),
    refused: [...CACHE_SETTINGS, ...refused, (tier === 'flex' || tier === 'priority') && 'service_tier'],
    compacts: true,
    options: { providerOptions: { anthropic } },
    body: { service_tier: tier === 'default' ? 'standard_only' : tier },
  };
}

/** The SDK adds the beta header that this needs. */
function compaction({ compaction_mode: mode, compaction_threshold: value }: Call['settings']): JSONObject {
  const edit = { type: 'compact_20260112', ...(value && { trigger: { type: 'input_tokens', value } }) };
  return mode ? { contextManagement: { edits: [edit] } } : {};
}

function thinking(name: string, effort: string | undefined): JSONObject {
  if (!effort) return {};
  if (effort === 'none') return { thinking: { type: 'disabled' } };
  if (CLAUDE_WITH_BUDGET.test(name)) return { thinking: { type: 'enabled', budgetTokens: THINKING_BUDGETS[effort] } };
  // Unless asked for a summary, the newer models send their thinking without its text.
  return { thinking: { type: 'adaptive', display: 'summarized' }, effort };
}
