/** From a model id to the server that answers for it. */
import { type Traits, traitsOf } from '../../../base/model-traits';
import {
  isProviderPrefix,
  type Provider,
  providerAt,
  type ProviderPrefix,
  PROVIDERS,
  splitModelId,
} from '../../../base/providers';
import { refused } from '../../../base/refusals';
import { KediError, unsupported } from '../../errors';
import { ModelError } from '../request';
import type { Settings } from './settings';

export interface Endpoint {
  prefix: ProviderPrefix;
  /** The model's name at its provider. */
  name: string;
  /** Without a final slash. Empty until the provider's account has found it. */
  baseURL: string;
  /** The project and location that a path at Google Cloud starts with. */
  scope?: string;
  apiKey: string | undefined;
  /** What to tell the user if a server that might have needed no key asks for one. */
  missingKey?: string;
  /** Whether the key is a bearer token, in a format that has another header for keys. */
  isToken: boolean;
  /** Those that variables give. */
  headers: Record<string, string | undefined>;
  /** As it is at this base URL. */
  provider: Provider;
  traits: Traits;
}

export function endpointOf(id: string, settings: Settings, envFile: string | undefined): Endpoint {
  const { prefix, name } = parseModelId(id);
  const { baseUrlVariables, defaultBaseUrl } = PROVIDERS[prefix];
  const baseURL = settings.base_url || firstSet(baseUrlVariables) || defaultBaseUrl || '';
  const provider = providerAt(PROVIDERS[prefix], baseURL);
  const { keyVariables, isKeyOptional, headerVariables = {}, requiredVariables = [] } = provider;
  const missing = (variables: readonly string[]): KediError => {
    const searched = envFile ? `in the environment or in ${envFile}` : 'in the environment, and no .env file was found';
    return new ModelError(`the model '${id}' needs ${variables.join(' or ')}, which is not set ${searched}`);
  };
  const apiKey = (settings.api_key || firstSet(keyVariables))?.trim();
  if (!apiKey && !isKeyOptional) throw missing(keyVariables);
  const keySource = settings.api_key ? 'the setting api_key' : keyVariables.find((each) => process.env[each]);
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw new ModelError(`${keySource} holds a line break or another character that no key has`);
  }
  if (!baseURL && !provider.account) throw missing(baseUrlVariables);
  for (const variable of requiredVariables) if (!process.env[variable]) throw missing([variable]);
  if (baseURL && !(/^https?:\/\//i.test(baseURL) && URL.canParse(baseURL))) {
    const source = settings.base_url ? 'the setting base_url' : baseUrlVariables.find((each) => process.env[each]);
    throw new ModelError(`${source} is not a URL that starts with http:// or https://`);
  }
  const headers = Object.entries(headerVariables).map(([header, variable]) => [header, firstSet([variable])] as const);
  return {
    prefix,
    name,
    apiKey,
    missingKey: apiKey || provider.account ? undefined : missing(keyVariables).message,
    isToken: keySource !== undefined && keySource === provider.tokenVariable,
    headers: Object.fromEntries(headers),
    baseURL: baseURL.replace(/\/+$/, ''),
    provider,
    traits: traitsOf(provider, name),
  };
}

function parseModelId(id: string): Pick<Endpoint, 'prefix' | 'name'> {
  const parts = splitModelId(id);
  if (!parts) throw new ModelError(`the model '${id}' is not of the form provider:name`);
  const { prefix, name } = parts;
  if (isProviderPrefix(prefix)) return { prefix, name };
  const feature = refused.model(id);
  if (feature) throw unsupported(feature);
  if (prefix === 'acp') throw new ModelError(`'${id}' is an outside agent, which only a run under > agent: acp: asks`);
  const known = Object.keys(PROVIDERS).join(', ');
  throw new ModelError(`unknown provider '${prefix}' in the model '${id}'; the providers are ${known}`);
}

function firstSet(variables: readonly string[]): string | undefined {
  return variables.map((variable) => process.env[variable]).find(Boolean);
}
