/** Cohere's Chat API, version 2. */
import { createCohere } from '@ai-sdk/cohere';
import { unsupported } from '../../errors';
import { CACHE_SETTINGS, type Call, documentTypeIn, isSerial, type Plan, THINKING_BUDGETS } from './dialect';

export function plan(call: Call): Plan {
  const { request, endpoint, effort, fetch } = call;
  const { name, baseURL, apiKey } = endpoint;
  // The SDK would send a file's Base64 as the text of a document.
  if (documentTypeIn(request)) throw unsupported('media other than images, with Cohere');
  const thinking =
    effort === 'none' ? { type: 'disabled' } : { type: 'enabled', token_budget: THINKING_BUDGETS[effort!] };
  return {
    // Cohere's own clients take the base URL without the version.
    model: createCohere({ baseURL: baseURL.replace(/(\/v2)?$/, '/v2'), apiKey, fetch })(name),
    refused: [...CACHE_SETTINGS, 'logit_bias', 'service_tier', 'organization', isSerial(call) && 'parallel_tool_calls'],
    body: { thinking: effort && thinking },
  };
}
