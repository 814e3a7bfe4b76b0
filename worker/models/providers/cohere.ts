/** Cohere's Chat API, version 2. */
import { createCohere } from '@ai-sdk/cohere';
import { unsupported } from '../../errors';
import type { Message } from '../request';
import { CACHE_SETTINGS, type Call, type Plan, THINKING_BUDGETS } from './dialect';

export function plan({ request, endpoint, settings, effort, fetch }: Call): Plan {
  const { name, baseURL, apiKey } = endpoint;
  // The SDK would send a file's Base64 as the text of a document.
  if (request.messages.some(hasDocument)) throw unsupported('media other than images, with Cohere');
  const isSerial = settings.parallel_tool_calls === false && request.tools.length > 0;
  const thinking =
    effort === 'none' ? { type: 'disabled' } : { type: 'enabled', token_budget: THINKING_BUDGETS[effort!] };
  return {
    // Cohere's own clients take the base URL without the version.
    model: createCohere({ baseURL: baseURL.replace(/(\/v2)?$/, '/v2'), apiKey, fetch })(name),
    refused: [
      ...CACHE_SETTINGS,
      ...(['logit_bias', 'service_tier', 'organization'] as const),
      ...(isSerial ? (['parallel_tool_calls'] as const) : []),
    ],
    body: { thinking: effort && thinking },
  };
}

function hasDocument({ content }: Message): boolean {
  return Array.isArray(content) && content.some((part) => part.type === 'file' && !part.mediaType.startsWith('image/'));
}
