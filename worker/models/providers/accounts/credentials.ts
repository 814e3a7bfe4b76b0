/** What every account gives, and what the clouds' credential libraries need from us. */
import { prepareNetwork } from '../../../../base/network/dispatcher';
import { ModelError } from '../../request';
import type { Endpoint } from '../endpoint';
import { textWithinLimit } from '../post';
import type { Settings } from '../settings';

const TIMEOUT_MS = 60_000;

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

export interface TokenRequest {
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

/** Goes under the program's proxy and certificates, as a model's request does, but into no record. */
export async function requestToken(url: URL, { method, headers, body }: TokenRequest): Promise<Response> {
  const network = await prepareNetwork();
  const target = { origin: url.origin, path: url.pathname + url.search, method: method as 'GET' | 'POST' };
  const answer = await network.request({ ...target, headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const fields = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Response((await textWithinLimit(url.host, answer.body)) || null, {
    status: answer.statusCode,
    headers: fields,
  });
}

/** Keeps a source of credentials, and with it the tokens that it holds, for as long as its inputs stay the same. */
export function keptSource<Source>(): (inputs: unknown, create: () => Source) => Source {
  let kept: { inputs: string; source: Source } | undefined;
  return (inputs, create) => {
    const key = JSON.stringify(inputs);
    if (kept?.inputs !== key) kept = { inputs: key, source: create() };
    return kept.source;
  };
}

export function variablesMatching(names: RegExp): [string, string | undefined][] {
  return Object.entries(process.env).filter(([name]) => names.test(name));
}

/** A region becomes part of a host's name, where any other character could send the credentials elsewhere. */
export function checkedRegion(region: string): string {
  if (/^[a-z\d]+(-[a-z\d]+)*$/i.test(region)) return region;
  throw new ModelError(`'${region}' is not the name of a region`);
}
