/** Gemini on Google Cloud's Vertex AI: the same format at other paths. */
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { Call, Plan } from './dialect';
import { plan as geminiPlan } from './google';

export function plan(call: Call): Plan {
  const { endpoint, settings, fetch } = call;
  const { name, baseURL, scope, apiKey = '' } = endpoint;
  const resource = resourceOf(name);
  const path = scope && !resource.startsWith('projects/') ? `${scope}/${resource}` : resource;
  const url = `${/\/v1(beta1)?$/.test(baseURL) ? baseURL : `${baseURL}/v1beta1`}/${path}:generateContent`;
  // The name selects the SDK's rules for Vertex, which is all that its package for Vertex adds to credentials.
  const provider = createGoogleGenerativeAI({
    name: 'google.vertex.chat',
    apiKey,
    fetch: (_, init) => fetch(url, init),
  });
  const tier = settings.service_tier;
  return {
    ...geminiPlan(call),
    model: provider(name),
    headers: { 'x-vertex-ai-llm-shared-request-type': tier === 'flex' || tier === 'priority' ? tier : undefined },
  };
}

/** A name is Google's model, `publisher/model`, or a resource already. */
function resourceOf(name: string): string {
  if (/^(projects|publishers|models)\//.test(name)) return name;
  return name.includes('/') ? `publishers/${name.replace('/', '/models/')}` : `publishers/google/models/${name}`;
}
