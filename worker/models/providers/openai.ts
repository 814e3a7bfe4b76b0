/** OpenAI's Chat Completions and Responses, at OpenAI, at Azure or at any server that speaks them. */
import { createOpenAI } from '@ai-sdk/openai';
import { partsOf, type ToolDefinition } from '../request';
import { CACHE_SETTINGS, type Call, chatFields, type Plan } from './dialect';
import { isAskedFor, type SettingName } from './settings';

const CHAT_ONLY_SETTINGS: SettingName[] = [
  'seed',
  'presence_penalty',
  'frequency_penalty',
  'stop_sequences',
  'logit_bias',
];
const CHAT_ONLY_MODELS = /audio|-search/;

export function plan(call: Call): Plan {
  const { endpoint, settings, effort } = call;
  const { name, provider } = endpoint;
  const isResponses = usesResponses(call);
  const { headers, ...access } = provider.hasDeployments ? atDeployment(call, isResponses) : direct(call);
  // The header is ours to set, as a server may need no key and the SDK would look for one in the environment.
  const sdk = createOpenAI({ ...access, apiKey: '' });
  const refused = [...CACHE_SETTINGS, ...(provider.headerVariables ? [] : (['organization'] as const))];
  // Strict mode forbids dicts and optional fields. The effort tells the SDK whether sampling settings may be sent.
  const openai = { strictJsonSchema: false, reasoningEffort: effort };
  const fields = chatFields(call);
  // It would drop them for the models that reason only when asked, too.
  const sampling = { temperature: settings.temperature, top_p: settings.top_p };
  if (!isResponses) {
    const limit = endpoint.traits.needsMaxCompletionTokens ? settings.max_tokens : undefined;
    return {
      model: sdk.chat(name),
      refused,
      headers,
      options: { providerOptions: { openai }, ...(limit && { maxOutputTokens: undefined }) },
      body: { ...fields, ...sampling, max_completion_tokens: limit },
    };
  }
  return {
    model: sdk.responses(name),
    refused: provider.responses === 'always' ? [...refused, ...CHAT_ONLY_SETTINGS] : refused,
    headers,
    compacts: true,
    // Unstored, a request refers to no earlier one by its id, and can be recorded and replayed.
    options: { providerOptions: { openai: { ...openai, store: false } } },
    body: {
      ...responsesTools(call),
      ...sampling,
      service_tier: settings.service_tier,
      parallel_tool_calls: fields.parallel_tool_calls,
      reasoning: effort && { effort },
      context_management: settings.compaction_mode && [
        { type: 'compaction', compact_threshold: settings.compaction_threshold },
      ],
    },
  };
}

/** With no attachment to name and no tool to call first, a model that is asked for an image must draw. */
function responsesTools({ request: { tools, messages }, settings }: Call): object {
  const own = tools.map(responsesTool);
  if (settings.output_media !== 'image') return { tools: own.length > 0 ? own : undefined };
  const drawing = { type: 'image_generation' };
  const hasChoice = own.length > 0 || partsOf(messages.slice(-1)).some(({ type }) => type === 'file');
  return { tools: [...own, drawing], tool_choice: hasChoice ? undefined : drawing };
}

/** Unless told not to, Responses makes a tool strict, and so its optional parameters required. */
function responsesTool({ name, description, parameters }: ToolDefinition): object {
  return { type: 'function', name, description, parameters, strict: false };
}

/** Where there is a choice, Chat Completions is kept for what only it can do. Reasoning models heed none of that. */
function usesResponses({ endpoint: { name, provider, traits }, settings }: Call): boolean {
  if (settings.output_media === 'image') return true;
  if (provider.responses !== 'preferred') return provider.responses === 'always';
  if (CHAT_ONLY_MODELS.test(name)) return false;
  return traits.efforts.length > 0 || !CHAT_ONLY_SETTINGS.some((setting) => isAskedFor(settings, setting));
}

type Access = Pick<Plan, 'headers'> & { baseURL: string; fetch: typeof fetch };

function direct({ endpoint: { baseURL, apiKey, headers }, settings, fetch }: Call): Access {
  return {
    // The address of one of Azure's serverless models is given without its version.
    baseURL: baseURL.replace(/\.models\.ai\.azure\.com$/i, '$&/v1'),
    fetch,
    headers: {
      ...headers,
      ...(settings.organization && { 'openai-organization': settings.organization }),
      authorization: apiKey ? `Bearer ${apiKey}` : undefined,
    },
  };
}

/** Azure's own package has no path for Responses with a dated API version. */
function atDeployment({ endpoint: { name, baseURL, apiKey }, fetch }: Call, isResponses: boolean): Access {
  const query = new URLSearchParams({ 'api-version': process.env.OPENAI_API_VERSION ?? '' }).toString();
  return {
    baseURL: isResponses ? `${baseURL}/openai` : `${baseURL}/openai/deployments/${encodeURIComponent(name)}`,
    fetch: (url, init) => fetch(`${url as string}?${query}`, init),
    // Azure would read a bearer token as one of Entra ID's.
    headers: { authorization: undefined, 'api-key': apiKey },
  };
}
