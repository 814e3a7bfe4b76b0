/** From a model id to the server that answers for it. */
import {
  isProviderPrefix,
  type ProviderPrefix,
  PROVIDERS,
  splitModelId,
  type Traits,
  traitsOf,
  type WireFormat,
} from '../../../base/providers';
import { KediError, unsupported } from '../../errors';
import type { Settings } from './settings';

const DECISION_PREFIXES = ['typesafe', 'laya'];

export interface Endpoint {
  prefix: ProviderPrefix;
  /** The model's name at its provider. */
  name: string;
  /** Without a final slash. */
  baseURL: string;
  apiKey: string | undefined;
  format: WireFormat;
  traits: Traits;
}

export function endpointOf(id: string, settings: Settings, envFile: string | undefined): Endpoint {
  const { prefix, name } = parseModelId(id);
  const { keyVariables, isKeyOptional, baseUrlVariables, defaultBaseUrl, requiredVariables = [] } = PROVIDERS[prefix];
  const missing = (variables: readonly string[]): KediError => {
    const searched = envFile ? `in the environment or in ${envFile}` : 'in the environment, and no .env file was found';
    return new KediError(
      'ModelError',
      `the model '${id}' needs ${variables.join(' or ')}, which is not set ${searched}`,
    );
  };
  const apiKey = (settings.api_key || firstSet(keyVariables))?.trim();
  if (!apiKey && !isKeyOptional) throw missing(keyVariables);
  if (apiKey && /[^ -~]/.test(apiKey)) {
    const source = settings.api_key ? 'the setting api_key' : keyVariables.find((each) => process.env[each]);
    throw new KediError('ModelError', `${source} holds a line break or another character that no key has`);
  }
  const baseURL = settings.base_url || firstSet(baseUrlVariables) || defaultBaseUrl;
  if (!baseURL) throw missing(baseUrlVariables);
  for (const variable of requiredVariables) if (!process.env[variable]) throw missing([variable]);
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    const source = settings.base_url ? 'the setting base_url' : baseUrlVariables.find((each) => process.env[each]);
    throw new KediError('ModelError', `${source} is not a URL that starts with http:// or https://`);
  }
  const { format } = PROVIDERS[prefix];
  const traits = traitsOf(PROVIDERS[prefix], name);
  // Any server may stand behind OpenAI's prefixes, and some ignore the tools beside a schema.
  const isOtherServer = format === 'openai' && defaultBaseUrl && new URL(baseURL).host !== new URL(defaultBaseUrl).host;
  return {
    prefix,
    name,
    apiKey,
    baseURL: baseURL.replace(/\/$/, ''),
    format,
    traits: isOtherServer ? { ...traits, takesSchemaWithTools: false } : traits,
  };
}

function parseModelId(id: string): Pick<Endpoint, 'prefix' | 'name'> {
  const parts = splitModelId(id);
  if (!parts) throw new KediError('ModelError', `the model '${id}' is not of the form provider:name`);
  const { prefix, name } = parts;
  if (isProviderPrefix(prefix)) return { prefix, name };
  if (DECISION_PREFIXES.includes(prefix)) throw unsupported(`the decision model '${id}'`);
  const known = Object.keys(PROVIDERS).join(', ');
  throw new KediError('ModelError', `unknown provider '${prefix}' in the model '${id}'; the providers are ${known}`);
}

function firstSet(variables: readonly string[]): string | undefined {
  return variables.map((variable) => process.env[variable]).find(Boolean);
}
