/** The providers whose address and credentials take more than a variable each. */
import type { AccountKind } from '../../../../base/providers';
import { KediError } from '../../../errors';
import type { Endpoint } from '../endpoint';
import type { Settings } from '../settings';

type Headers = Record<string, string | undefined>;

export interface Access {
  endpoint: Endpoint;
  /** Replace those of the SDK. */
  headers?: Headers;
  /** Gives the headers to send. Nothing in the request may change afterwards. */
  sign?: (url: URL, headers: Headers, body: string) => Promise<Headers>;
}

export interface AccountContext {
  model: string;
  settings: Settings;
  /** Must hear of each credential that a file or a server gave, before any text can hold it. */
  addSecret: (value: string) => void;
}

type Account = (endpoint: Endpoint, context: AccountContext) => Access | Promise<Access>;

const ACCOUNTS: Record<AccountKind, () => Promise<{ access: Account }>> = {
  aws: () => import('./aws'),
  'google-cloud': () => import('./google-cloud'),
  gateway: () => import('./gateway'),
};

/** Other calls may share the wait for a credential, so `signal` ends only this one's. */
export async function accessTo(endpoint: Endpoint, context: AccountContext, signal?: AbortSignal): Promise<Access> {
  const { account } = endpoint.provider;
  if (!account) return { endpoint };
  const { access } = await ACCOUNTS[account]();
  signal?.throwIfAborted();
  let cancel = (): void => {};
  const cancelled = new Promise<never>((_, reject) => (cancel = () => reject(signal?.reason as Error)));
  signal?.addEventListener('abort', cancel);
  try {
    return await Promise.race([access(endpoint, context), cancelled]);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof KediError) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    throw new KediError('ModelError', `could not get credentials for the model '${context.model}': ${message || code}`);
  } finally {
    signal?.removeEventListener('abort', cancel);
  }
}
