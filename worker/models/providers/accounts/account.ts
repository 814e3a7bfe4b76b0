/** The providers whose address and credentials take more than a variable each. */
import type { AccountKind } from '../../../../base/providers';
import { unlessAborted } from '../../../../base/waiting';
import { KediError } from '../../../errors';
import { ModelError } from '../../request';
import type { Endpoint } from '../endpoint';
import type { Access, AccountContext } from './credentials';

type Account = (endpoint: Endpoint, context: AccountContext) => Access | Promise<Access>;

const ACCOUNTS: Record<AccountKind, () => Promise<{ access: Account }>> = {
  aws: () => import('./aws'),
  'google-cloud': () => import('./google-cloud'),
  gateway: () => Promise.resolve({ access: gatewayAccess }),
};

/** Other calls may share the wait for a credential, so `signal` ends only this one's. */
export async function accessTo(endpoint: Endpoint, context: AccountContext, signal?: AbortSignal): Promise<Access> {
  const { account } = endpoint.provider;
  if (!account) return { endpoint };
  const { access } = await ACCOUNTS[account]();
  signal?.throwIfAborted();
  try {
    return await unlessAborted(Promise.resolve(access(endpoint, context)), signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof KediError) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    throw new ModelError(`could not get credentials for the model '${context.model}': ${message || code}`);
  }
}

/** Pydantic AI's gateway passes each provider's own format on, under one key. */
function gatewayAccess(endpoint: Endpoint, { model }: AccountContext): Access {
  const baseURL = endpoint.baseURL || baseUrlInKey(endpoint.apiKey ?? '', model);
  return {
    endpoint: { ...endpoint, baseURL: `${baseURL}/${endpoint.provider.route}` },
    headers: { authorization: `Bearer ${endpoint.apiKey}`, 'x-api-key': undefined },
  };
}

function baseUrlInKey(key: string, model: string): string {
  const region = /^pylf_v\d+_([a-z]+)_[\w-]+$/.exec(key)?.[1];
  if (!region) {
    throw new ModelError(
      `the model '${model}' needs PYDANTIC_AI_GATEWAY_BASE_URL, since the gateway's key names no region`,
    );
  }
  return `https://${region.startsWith('staging') ? 'gateway.pydantic.info' : `gateway-${region}.pydantic.dev`}/proxy`;
}
