/** Bedrock's region, address and credentials, from the places where boto3 looks. */
import type { defaultProvider } from '@aws-sdk/credential-provider-node';
import { parseKnownFiles } from '@smithy/core/config';
import { ModelError } from '../../request';
import type { Endpoint } from '../endpoint';
import {
  type Access,
  type AccountContext,
  checkedRegion,
  keptSource,
  requestToken,
  type TokenRequest,
  variablesMatching,
} from './credentials';

type Chain = ReturnType<typeof defaultProvider>;
type Credentials = Awaited<ReturnType<Chain>>;
type Section = Record<string, string | undefined>;

const keptChain = keptSource<Chain>();

export async function access(endpoint: Endpoint, { model, addSecret }: AccountContext): Promise<Access> {
  const { env } = process;
  const profileName = env.AWS_DEFAULT_PROFILE || env.AWS_PROFILE || undefined;
  const sections: Record<string, Section | undefined> = await parseKnownFiles({ ignoreCache: true });
  // The chain would go on to the machine's own role, which is another identity.
  if (profileName && !sections[profileName]) {
    throw new ModelError(`the AWS profile '${profileName}' is in neither the config nor the credentials file`);
  }
  const profile = sections[profileName ?? 'default'] ?? {};
  for (const secret of [profile.aws_secret_access_key, profile.aws_session_token]) if (secret) addSecret(secret);
  const findRegion = (): string => {
    // Last, since boto3 does not read it.
    const region = env.AWS_DEFAULT_REGION || profile.region || env.AWS_REGION;
    if (region) return checkedRegion(region);
    throw new ModelError(`the model '${model}' needs AWS_DEFAULT_REGION, or a region in the AWS profile`);
  };
  const baseURL = endpoint.baseURL || configuredUrl(profile, sections) || regionalUrl(findRegion(), profile);
  const located = { ...endpoint, baseURL };
  if (endpoint.apiKey) return { endpoint: located };

  const region = findRegion();
  const [{ AwsV4Signer }, { accessKeyId, secretAccessKey, sessionToken }] = await Promise.all([
    import('aws4fetch'),
    credentialsInVariables() ?? credentialsFromChain(model, profileName, region),
  ]);
  for (const secret of [secretAccessKey, sessionToken]) if (secret) addSecret(secret);
  const scope = { accessKeyId, secretAccessKey, sessionToken, region, service: 'bedrock' };
  return {
    endpoint: located,
    headers: { authorization: undefined },
    sign: async (url, given, body) => {
      const headers = Object.entries(given).filter((header): header is [string, string] => header[1] !== undefined);
      const signed = await new AwsV4Signer({ ...scope, method: 'POST', url: url.href, headers, body }).sign();
      return Object.fromEntries(signed.headers);
    },
  };
}

function configuredUrl(profile: Section, sections: Record<string, Section | undefined>): string | undefined {
  const url = sections[`services.${profile.services}`]?.['bedrock_runtime.endpoint_url'] ?? profile.endpoint_url;
  return url?.replace(/\/$/, '');
}

function regionalUrl(region: string, profile: Section): string {
  const isFips = (process.env.AWS_USE_FIPS_ENDPOINT ?? profile.use_fips_endpoint)?.toLowerCase() === 'true';
  const domain = region.startsWith('eusc-') ? 'amazonaws.eu' : 'amazonaws.com';
  return `https://bedrock-runtime${isFips ? '-fips' : ''}.${region}.${domain}`;
}

/** For boto3 these win over AWS_PROFILE. In the chain they would lose to it. */
function credentialsInVariables(): Credentials | undefined {
  const read = (name: string): string | undefined => process.env[name]?.trim() || undefined;
  const [accessKeyId, secretAccessKey] = [read('AWS_ACCESS_KEY_ID'), read('AWS_SECRET_ACCESS_KEY')];
  if (!accessKeyId) return undefined;
  if (!secretAccessKey) throw new Error('AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not');
  return { accessKeyId, secretAccessKey, sessionToken: read('AWS_SECURITY_TOKEN') ?? read('AWS_SESSION_TOKEN') };
}

/** A profile's keys, role, single sign-on or process; a web identity; the role of the container or the machine. */
async function credentialsFromChain(model: string, profile: string | undefined, region: string): Promise<Credentials> {
  const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
  const chain = keptChain(variablesMatching(/^AWS_/), () =>
    defaultProvider({ profile, ignoreCache: true, clientConfig: { requestHandler }, parentClientConfig: { region } }),
  );
  try {
    return await chain();
  } catch (error) {
    if (!(error as Error).message.includes('from any providers')) throw error;
    const ways = 'AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or an AWS profile';
    throw new ModelError(`the model '${model}' needs ${ways}, and none of them gave credentials`);
  }
}

interface AwsRequest extends TokenRequest {
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string>;
}

const requestHandler = {
  async handle(request: AwsRequest): Promise<{ response: object }> {
    const { protocol, hostname, port, path, query } = request;
    const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
    url.search = new URLSearchParams(query).toString();
    const answer = await requestToken(url, request);
    const body = new Uint8Array(await answer.arrayBuffer());
    return { response: { statusCode: answer.status, headers: Object.fromEntries(answer.headers), body } };
  },
};
