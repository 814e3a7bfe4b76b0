/** Vertex AI's address and credentials: an express key, or Application Default Credentials. */
import { exec } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { AuthClient } from 'google-auth-library';
import { isRecord, parseJson } from '../../../../base/json';
import { userConfigFolder } from '../../../../base/platform';
import { ModelError } from '../../request';
import type { Endpoint } from '../endpoint';
import {
  type Access,
  type AccountContext,
  checkedRegion,
  keptSource,
  requestToken,
  variablesMatching,
} from './credentials';

const SCOPES = ['https://www.googleapis.com/auth/cloud-platform'];
const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const SECRET_FIELDS = ['private_key', 'client_secret', 'refresh_token'];
const VARIABLES = /^(GOOGLE|GCE|CLOUDSDK)_/;

interface Identity {
  client: AuthClient;
  findProject: () => Promise<string | undefined>;
}

const keptIdentity = keptSource<Identity>();

export async function access(endpoint: Endpoint, context: AccountContext): Promise<Access> {
  const { env } = process;
  if (endpoint.apiKey && (context.settings.api_key || !env.GOOGLE_APPLICATION_CREDENTIALS)) {
    return { endpoint: { ...endpoint, baseURL: endpoint.baseURL || regionalUrl('global') } };
  }
  const location = checkedRegion(env.GOOGLE_CLOUD_LOCATION || 'us-central1');
  const { client, findProject } = (await identityInFile(context)) ?? (await identityOfMachine(context));
  const project = env.GOOGLE_CLOUD_PROJECT || env.GCLOUD_PROJECT || (await findProject());
  if (!project) {
    throw new ModelError(`the model '${context.model}' needs GOOGLE_CLOUD_PROJECT, which is not set`);
  }
  const { token } = await client.getAccessToken();
  if (!token) throw new Error('the server sent no access token');
  context.addSecret(token);
  return {
    endpoint: {
      ...endpoint,
      baseURL: endpoint.baseURL || regionalUrl(location),
      scope: `projects/${encodeURIComponent(project)}/locations/${location}`,
    },
    headers: {
      authorization: `Bearer ${token}`,
      'x-goog-api-key': undefined,
      'x-goog-user-project': env.GOOGLE_CLOUD_QUOTA_PROJECT || client.quotaProjectId,
    },
  };
}

function regionalUrl(location: string): string {
  if (location === 'global') return 'https://aiplatform.googleapis.com';
  if (location === 'us' || location === 'eu') return `https://aiplatform.${location}.rep.googleapis.com`;
  return `https://${location}-aiplatform.googleapis.com`;
}

/** The library's own search would not tell us the file's secrets, and asks the metadata server even with a file. */
async function identityInFile({ addSecret }: AccountContext): Promise<Identity | undefined> {
  const { GOOGLE_APPLICATION_CREDENTIALS: named, CLOUDSDK_CONFIG: folder } = process.env;
  const path = named || join(folder || join(userConfigFolder(), 'gcloud'), 'application_default_credentials.json');
  if (!named && !existsSync(path)) return undefined;
  if (path.trimStart().startsWith('{')) throw new Error('GOOGLE_APPLICATION_CREDENTIALS must be the path of a file');
  const text = new TextDecoder().decode(await readFile(path));
  const file = parseJson(text);
  if (!isRecord(file) || typeof file.type !== 'string') throw new Error(`${path} is not a file of Google credentials`);
  for (const fields of [file, file.source_credentials].filter(isRecord)) {
    for (const name of SECRET_FIELDS) if (typeof fields[name] === 'string') addSecret(fields[name]);
  }
  const { GoogleAuth } = await import('google-auth-library');
  return keptIdentity([text, variablesMatching(VARIABLES)], () => {
    const clientOptions = { transporterOptions: { fetchImplementation: tokenFetch(file.token_uri) } };
    let project = typeof file.project_id === 'string' ? file.project_id : undefined;
    return {
      client: new GoogleAuth({ scopes: SCOPES, clientOptions }).fromJSON(file, clientOptions),
      findProject: async () => (project ??= await projectOfGcloud()),
    };
  });
}

async function identityOfMachine({ model }: AccountContext): Promise<Identity> {
  const { Compute, gcpMetadata } = await import('google-auth-library');
  if (process.env.NO_GCE_CHECK?.toLowerCase() === 'true' || !(await gcpMetadata.isAvailable())) {
    const ways = "GOOGLE_API_KEY, GOOGLE_APPLICATION_CREDENTIALS or 'gcloud auth application-default login'";
    throw new ModelError(`the model '${model}' needs ${ways}, and none of them gave credentials`);
  }
  return keptIdentity(variablesMatching(VARIABLES), () => {
    let project: string | undefined;
    return {
      client: new Compute({ scopes: SCOPES }),
      findProject: async () => (project ??= await gcpMetadata.project<string>('project-id')),
    };
  });
}

/** Undefined where gcloud is not installed, or has no project. */
function projectOfGcloud(): Promise<string | undefined> {
  return promisify(exec)('gcloud config get project', { windowsHide: true }).then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}

/** Python's library asks the server that the file names for a token, and Node's always asks Google's own. */
function tokenFetch(tokenUrl: unknown): typeof fetch {
  return async (target, init) => {
    const request = new Request(target, { method: init?.method, headers: init?.headers, body: init?.body });
    const url = request.url === TOKEN_URL && typeof tokenUrl === 'string' ? tokenUrl : request.url;
    const body = (await request.text()) || undefined;
    return requestToken(new URL(url), { method: request.method, headers: Object.fromEntries(request.headers), body });
  };
}
