/** Google's Gemini API. */
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { JSONObject } from '@ai-sdk/provider';
import { isRecord } from '../../../base/json';
import type { JsonSchema, ToolDefinition } from '../request';
import { CACHE_SETTINGS, type Call, isSerial, type Plan, THINKING_BUDGETS } from './dialect';
import { promptWithSchema } from './prompt';

const BEFORE_GEMINI_3 = /gemini-[12]\b/;
const DEFAULT_VOICE = 'Kore';

export function plan(call: Call): Plan {
  const { request, endpoint, settings, effort, fetch } = call;
  const { name, baseURL, apiKey } = endpoint;
  const google = {
    thinkingConfig: thinking(name, effort),
    serviceTier: { auto: undefined, default: 'standard', flex: 'flex', priority: 'priority' }[
      settings.service_tier ?? 'auto'
    ],
  };
  const provider = createGoogleGenerativeAI({
    // Google's own clients take the base URL without the version.
    baseURL: /\/v1(alpha|beta)?$/.test(baseURL) ? baseURL : `${baseURL}/v1beta`,
    apiKey,
    fetch,
  });
  return {
    model: provider(name),
    refused: [...CACHE_SETTINGS, 'logit_bias', 'organization', isSerial(call) && 'parallel_tool_calls'],
    options: { providerOptions: { google }, ...schemaOptions(call) },
    body: {
      tools: request.tools.length > 0 ? [{ functionDeclarations: request.tools.map(declarationOf) }] : undefined,
      generationConfig: mediaConfig(call),
    },
  };
}

function mediaConfig({ settings: { output_media, voice = DEFAULT_VOICE } }: Call): object | undefined {
  if (output_media !== 'audio') return output_media && { responseModalities: ['TEXT', 'IMAGE'] };
  return {
    responseModalities: ['AUDIO'],
    speechConfig: { voiceConfig: { prebuiltVoiceConfig: { voiceName: voice } } },
  };
}

/** The SDK would turn the schema into OpenAPI's, which loses the values of dicts and the members of tuples. */
function declarationOf({ name, description, parameters }: ToolDefinition): object {
  return { name, description, parametersJsonSchema: parameters };
}

function thinking(name: string, effort: string | undefined): JSONObject | undefined {
  if (!effort) return undefined;
  if (effort === 'none') return { thinkingBudget: 0 };
  const amount = BEFORE_GEMINI_3.test(name) ? { thinkingBudget: THINKING_BUDGETS[effort] } : { thinkingLevel: effort };
  return { ...amount, includeThoughts: true };
}

/** The schema goes in the prompt where Gemini cannot take it. */
function schemaOptions({ request }: Call): Plan['options'] {
  if (!request.schema) return {};
  return fitsGemini(request.schema) ? {} : { responseFormat: { type: 'json' }, prompt: promptWithSchema(request) };
}

/** Gemini's schemas have no dicts, no recursion and no enums of mixed types. */
function fitsGemini(root: JsonSchema): boolean {
  const definitions = isRecord(root.$defs) ? root.$defs : {};
  const verdicts = new Map<string, boolean>();
  const fitsReference = (reference: string): boolean => {
    if (!verdicts.has(reference)) {
      // Met again on the way down, it is recursive.
      verdicts.set(reference, false);
      const definition = definitions[reference.replace('#/$defs/', '')];
      verdicts.set(reference, definition !== undefined && fits(definition));
    }
    return verdicts.get(reference) === true;
  };
  const fits = (node: unknown): boolean => {
    if (Array.isArray(node)) return node.every(fits);
    if (!isRecord(node)) return true;
    if (typeof node.$ref === 'string') return fitsReference(node.$ref);
    if (node.additionalProperties || (node.type === 'object' && !node.properties) || node.prefixItems) return false;
    if (Array.isArray(node.enum) && new Set(node.enum.map((member) => typeof member)).size > 1) return false;
    return fits([Object.values(node.properties ?? {}), node.items, node.anyOf, node.oneOf, node.allOf]);
  };
  return fits(root);
}
