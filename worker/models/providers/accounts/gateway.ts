/** Pydantic AI's gateway, which passes each provider's own format on, under one key. */
import { KediError } from '../../../errors';
import type { Endpoint } from '../endpoint';
import type { Access, AccountContext } from './account';

export function access(endpoint: Endpoint, { model }: AccountContext): Access {
  const baseURL = endpoint.baseURL || baseUrlInKey(endpoint.apiKey ?? '', model);
  return {
    endpoint: { ...endpoint, baseURL: `${baseURL}/${endpoint.provider.route}` },
    headers: { authorization: `Bearer ${endpoint.apiKey}`, 'x-api-key': undefined },
  };
}

function baseUrlInKey(key: string, model: string): string {
  const region = /^pylf_v\d+_([a-z]+)_[\w-]+$/.exec(key)?.[1];
  if (!region) {
    throw new KediError(
      'ModelError',
      `the model '${model}' needs PYDANTIC_AI_GATEWAY_BASE_URL, since the gateway's key names no region`,
    );
  }
  return `https://${region.startsWith('staging') ? 'gateway.pydantic.info' : `gateway-${region}.pydantic.dev`}/proxy`;
}
