/** Where Bedrock, Vertex AI and the gateway are found, and how each is told who calls. */
import { createHash, createHmac, createVerify, generateKeyPairSync } from 'node:crypto';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { lines, listen, NO_METADATA_SERVER, Project, run } from '../support';
import { ask, KEY, serve } from './servers';

const SECRET = 'plain words that sign';
const TOKEN = 'plain words of a session';
const EXPIRY = '2999-01-01T00:00:00Z';
const program = (model: string) => lines(`> model: ${model}`, '>> The capital of Peru is [capital].', '= <capital>');

/** Stands in for a token server, a metadata server or a proxy. As a proxy it refuses every tunnel. */
async function standIn(answer: (url: string) => object | string | number = () => 404) {
  const seen: { url: string; headers: IncomingHttpHeaders; body?: string }[] = [];
  const server = createServer(async (incoming, outgoing) => {
    seen.push({ url: incoming.url!, headers: incoming.headers, body: await text(incoming) });
    const given = answer(incoming.url!);
    const type = typeof given === 'string' ? 'text/plain' : 'application/json';
    outgoing.writeHead(typeof given === 'number' ? given : 200, { 'content-type': type, 'metadata-flavor': 'Google' });
    outgoing.end(typeof given === 'string' ? given : JSON.stringify(typeof given === 'number' ? REFUSAL : given));
  });
  server.on('connect', ({ url, headers }, socket) => {
    seen.push({ url: url!, headers });
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  return { origin: await listen(server), seen };
}
const REFUSAL = { error: 'invalid_grant', error_description: 'Token has been revoked' };

/** A provider's server, and a home folder that holds `files`. Nothing else names a key, and HTTPS ends at `proxy`. */
async function account(files: Record<string, string> = {}, ...scripts: Parameters<typeof serve>) {
  const { origin, requests } = await serve(...scripts);
  const proxy = await standIn();
  const project = new Project({ 'main.kedi': '', ...files });
  const env: Record<string, string | undefined> = {};
  const set = (variables: typeof env) => {
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, (env[name] = value));
  };
  for (const name of Object.keys(process.env)) {
    if (/^(AWS|BEDROCK|GOOGLE|GEMINI|GCLOUD|PAIG|PYDANTIC_AI)_/.test(name)) vi.stubEnv(name, undefined);
  }
  set({
    ...NO_METADATA_SERVER,
    HTTPS_PROXY: proxy.origin,
    AWS_CONFIG_FILE: project.path('config'),
    AWS_SHARED_CREDENTIALS_FILE: project.path('credentials'),
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: origin,
    CLOUDSDK_CONFIG: project.path('gcloud'),
    GOOGLE_VERTEX_BASE_URL: origin,
  });
  const hostAsked = async (model: string) => {
    await expect(ask(model)).rejects.toThrow('failed');
    return proxy.seen.at(-1)!.url;
  };
  return { origin, requests, project, env, set, hostAsked };
}

/** Signature Version 4, worked out as the server does. Gives the key's id and the region. */
function verified(
  { url, headers, sent }: { url: string; headers: IncomingHttpHeaders; sent: string },
  secret = SECRET,
) {
  const [, id, scope, names, signature] = /Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(
    headers.authorization!,
  )!;
  const hash = (data: string) => createHash('sha256').update(data).digest('hex');
  const path = url.split('/').map(encodeURIComponent).join('/');
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = ['POST', path, '', signed.join(''), names, hash(sent)].join('\n');
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, hash(canonical)].join('\n');
  const chain = [...scope.split('/'), toSign];
  const mac = chain.reduce(
    (key, data) => createHmac('sha256', key).update(data).digest(),
    Buffer.from(`AWS4${secret}`),
  );
  expect(signature).toBe(mac.toString('hex'));
  expect(scope).toMatch(/\/bedrock\/aws4_request$/);
  return `${id} ${scope.split('/')[1]}`;
}

describe('bedrock', () => {
  const model = 'bedrock:us.amazon.nova-pro-v1:0';
  const keys = (id: string) => `aws_access_key_id = ${id}\naws_secret_access_key = ${SECRET}\n`;
  const stsAnswer = (action: string, id: string, secret: string) => `<${action}Response><${action}Result><Credentials>
    <AccessKeyId>${id}</AccessKeyId><SecretAccessKey>${secret}</SecretAccessKey><SessionToken>${TOKEN}</SessionToken>
    <Expiration>${EXPIRY}</Expiration></Credentials></${action}Result></${action}Response>`;

  test('signs the request as it leaves, with keys from the variables before those of a profile', async () => {
    const { requests, set } = await account({
      config: '[profile work]\r\nregion = eu-west-1\r\n',
      credentials: `[work]\n${keys('PROFILE')}`,
    });
    set({ AWS_PROFILE: 'work', AWS_REGION: 'us-west-2' });
    await ask(model, {
      settings: { extra_body: { requestMetadata: { by: 'Zoë' } }, extra_headers: { 'X-Team': 'a' } },
    });
    set({ AWS_ACCESS_KEY_ID: 'VARIABLE', AWS_SECRET_ACCESS_KEY: SECRET, AWS_SESSION_TOKEN: TOKEN });
    set({ AWS_DEFAULT_REGION: 'us-east-1' });
    await ask('bedrock:arn:aws:bedrock:us-east-1:1:application-inference-profile/a');
    expect(requests.map((each) => verified(each))).toEqual(['PROFILE eu-west-1', 'VARIABLE us-east-1']);
    expect(requests).toMatchObject([
      {
        url: '/model/us.amazon.nova-pro-v1%3A0/converse',
        headers: { 'x-team': 'a' },
        sent: expect.stringContaining('Zoë'),
      },
      { headers: { 'x-amz-security-token': TOKEN } },
    ]);
  });

  test("assumes a profile's role once, through the program's proxy", async () => {
    const proxy = await standIn(() => stsAnswer('AssumeRole', 'ROLE', 'other'));
    const { requests, set, origin, env } = await account(
      {
        config: '[default]\nregion = eu-west-1\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = base\n',
        credentials: `[base]\n${keys('BASE')}`,
      },
      { text: '{"a":"Lima"}' },
      { text: '{"b":"Fog"}' },
    );
    set({ AWS_ENDPOINT_URL_STS: 'http://127.0.0.1:1', HTTP_PROXY: proxy.origin, NO_PROXY: new URL(origin).host });
    const twice = lines(`> model: ${model}`, '>> Peru has [a].', '>> <a> has [b].', '= <b>');
    expect(await run(twice, { env })).toMatchObject({ exitCode: 0, stderr: '' });
    expect(requests.map((each) => verified(each, 'other'))).toEqual(['ROLE eu-west-1', 'ROLE eu-west-1']);
    expect(proxy.seen).toMatchObject([{ url: 'http://127.0.0.1:1/', body: expect.stringContaining('AssumeRole') }]);
  });

  test("takes a process's credentials, and a container's", async () => {
    const given = { Version: 1, SecretAccessKey: SECRET, Token: TOKEN, Expiration: EXPIRY };
    const container = await standIn(() => ({ ...given, AccessKeyId: 'CONTAINER' }));
    const { requests, set, project } = await account({
      'keys.js': `console.log('${JSON.stringify({ ...given, AccessKeyId: 'PROCESS' })}')`,
    });
    project.write({ config: `[profile run]\ncredential_process = "${process.execPath}" "${project.path('keys.js')}"` });
    set({ AWS_REGION: 'us-west-2', AWS_PROFILE: 'run' });
    await ask(model);
    set({ AWS_PROFILE: undefined, AWS_CONTAINER_CREDENTIALS_FULL_URI: container.origin });
    await ask(model);
    expect(requests.map((each) => verified(each))).toEqual(['PROCESS us-west-2', 'CONTAINER us-west-2']);
  });

  test("takes the machine's role, a web identity and a single sign-on", async () => {
    const role = { SecretAccessKey: SECRET, Token: TOKEN, Expiration: EXPIRY };
    const signedOn = {
      accessKeyId: 'SSO',
      secretAccessKey: SECRET,
      sessionToken: TOKEN,
      expiration: Date.parse(EXPIRY),
    };
    const server = await standIn((url) => {
      if (url.startsWith('/federation/credentials?')) return { roleCredentials: signedOn };
      if (url.startsWith('/latest/')) return url.endsWith('/name') ? { ...role, AccessKeyId: 'MACHINE' } : 'name';
      return stsAnswer('AssumeRoleWithWebIdentity', 'WEB', SECRET);
    });
    const start = 'https://start.invalid';
    const { requests, set, project } = await account({
      identity: 'a token',
      config: `[profile sso]\nsso_start_url=${start}\nsso_region=us-east-1\nsso_account_id=1\nsso_role_name=r`,
      [`.aws/sso/cache/${createHash('sha1').update(start).digest('hex')}.json`]: JSON.stringify({
        accessToken: 'signed on',
        expiresAt: EXPIRY,
      }),
    });
    set({ AWS_REGION: 'us-west-2', AWS_ENDPOINT_URL: server.origin, HOME: project.dir });
    set({ AWS_EC2_METADATA_SERVICE_ENDPOINT: server.origin, AWS_EC2_METADATA_DISABLED: 'false' });
    await ask(model);
    set({ AWS_WEB_IDENTITY_TOKEN_FILE: project.path('identity'), AWS_ROLE_ARN: 'arn:aws:iam::1:role/r' });
    await ask(model);
    set({ AWS_PROFILE: 'sso', AWS_WEB_IDENTITY_TOKEN_FILE: undefined });
    await ask(model);
    expect(requests.map((each) => verified(each))).toEqual(['MACHINE us-west-2', 'WEB us-west-2', 'SSO us-west-2']);
  });

  test('finds its address by the region or in the profile', async () => {
    const { set, hostAsked, project, origin, requests } = await account();
    set({
      AWS_BEARER_TOKEN_BEDROCK: KEY,
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: undefined,
      AWS_DEFAULT_REGION: 'us-east-2',
    });
    expect(await hostAsked(model)).toBe('bedrock-runtime.us-east-2.amazonaws.com:443');
    set({ AWS_USE_FIPS_ENDPOINT: 'true' });
    expect(await hostAsked(model)).toBe('bedrock-runtime-fips.us-east-2.amazonaws.com:443');
    project.write({
      config: `[default]\nservices = own\n[services own]\nbedrock_runtime =\n  endpoint_url = ${origin}/\n`,
    });
    await ask(model);
    expect(requests).toMatchObject([{ headers: { authorization: `Bearer ${KEY}` } }]);
  });

  test('says what is missing, and sends nothing', async () => {
    const { set, requests } = await account();
    await expect(ask(model)).rejects.toThrow('needs AWS_DEFAULT_REGION, or a region in the AWS profile');
    set({ AWS_DEFAULT_REGION: 'US East (Ohio)' });
    await expect(ask(model)).rejects.toThrow("'US East (Ohio)' is not the name of a region");
    set({ AWS_DEFAULT_REGION: 'us-east-2' });
    await expect(ask(model)).rejects.toThrow('needs AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and');
    set({ AWS_ACCESS_KEY_ID: 'HALF' });
    await expect(ask(model)).rejects.toThrow('but AWS_SECRET_ACCESS_KEY is not');
    set({ AWS_PROFILE: 'wrok' });
    await expect(ask(model)).rejects.toThrow("the AWS profile 'wrok' is in neither");
    expect(requests).toEqual([]);
  });
});

describe('google-cloud', () => {
  const model = 'google-cloud:gemini-3-pro';
  const path = 'publishers/google/models/gemini-3-pro:generateContent';
  const granted = { access_token: TOKEN, expires_in: 3600 };
  const LOGIN = 'gcloud/application_default_credentials.json';
  const login = (token_uri: string) =>
    JSON.stringify({
      ...{ type: 'authorized_user', client_id: 'id', client_secret: 'words of a client', refresh_token: SECRET },
      ...{ quota_project_id: 'payer', token_uri },
    });

  test("uses a service account's token and project, though a key is set, and asks for the token once", async () => {
    const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const tokens = await standIn(() => granted);
    const file = { type: 'service_account', project_id: 'shop', client_email: 'a@shop', token_uri: tokens.origin };
    const private_key = privateKey.export({ type: 'pkcs8', format: 'pem' });
    const { requests, set, project } = await account({
      'my këy.json': `\ufeff${JSON.stringify({ ...file, private_key })}`,
    });
    set({ GOOGLE_APPLICATION_CREDENTIALS: project.path('my këy.json'), GOOGLE_API_KEY: KEY });
    await ask(model);
    await ask('google-cloud:projects/7/locations/us-central1/endpoints/8', { settings: { service_tier: 'flex' } });
    expect(requests).toMatchObject([
      { url: `/v1beta1/projects/shop/locations/us-central1/${path}`, headers: { authorization: `Bearer ${TOKEN}` } },
      {
        url: '/v1beta1/projects/7/locations/us-central1/endpoints/8:generateContent',
        headers: { 'x-vertex-ai-llm-shared-request-type': 'flex' },
      },
    ]);
    expect(requests[0].headers).not.toHaveProperty('x-goog-api-key');
    expect(requests[1].sent).not.toContain('serviceTier');
    expect(tokens.seen).toHaveLength(1);
    const [head, claims, signature] = new URLSearchParams(tokens.seen[0].body).get('assertion')!.split('.');
    expect(createVerify('sha256').update(`${head}.${claims}`).verify(publicKey, signature, 'base64url')).toBe(true);
    expect(atob(claims)).toContain('auth/cloud-platform');
  });

  test("uses gcloud's login, at the host of each kind of location", async () => {
    const tokens = await standIn(() => granted);
    const { requests, set, hostAsked } = await account({ [LOGIN]: login(tokens.origin) });
    set({ GOOGLE_CLOUD_PROJECT: 'shop', GOOGLE_CLOUD_LOCATION: 'europe-west4' });
    await ask(model);
    expect(requests).toMatchObject([
      { url: `/v1beta1/projects/shop/locations/europe-west4/${path}`, headers: { 'x-goog-user-project': 'payer' } },
    ]);
    set({ GOOGLE_VERTEX_BASE_URL: undefined });
    expect(await hostAsked(model)).toBe('europe-west4-aiplatform.googleapis.com:443');
    set({ GOOGLE_CLOUD_LOCATION: 'global' });
    expect(await hostAsked(model)).toBe('aiplatform.googleapis.com:443');
    set({ GOOGLE_CLOUD_LOCATION: 'eu' });
    expect(await hostAsked(model)).toBe('aiplatform.eu.rep.googleapis.com:443');
    set({ GEMINI_API_KEY: KEY });
    expect(await hostAsked(model)).toBe('aiplatform.googleapis.com:443');
  });

  test("uses the machine's account and project", async () => {
    const machine = await standIn((url) => (url.includes('/token') ? granted : 'shop'));
    const { requests, set, env } = await account({}, { text: '{"capital":"Lima"}' });
    set({ GCE_METADATA_HOST: machine.origin, METADATA_SERVER_DETECTION: 'assume-present' });
    expect(await run(program(model), { env })).toMatchObject({ exitCode: 0, stdout: 'Lima\n' });
    expect(requests).toMatchObject([
      { url: `/v1beta1/projects/shop/locations/us-central1/${path}`, headers: { authorization: `Bearer ${TOKEN}` } },
    ]);
  });

  test('says what is missing or refused, and sends nothing', async () => {
    const tokens = await standIn(() => 400);
    const { requests, set, project } = await account({ 'cut.json': `{"private_key": ${SECRET}` });
    set({ GOOGLE_CLOUD_PROJECT: 'shop' });
    await expect(ask(model)).rejects.toThrow('needs GOOGLE_API_KEY, GOOGLE_APPLICATION_CREDENTIALS or');
    project.write({ [LOGIN]: login(tokens.origin) });
    await expect(ask(model)).rejects.toThrow(/could not get credentials for the model .*invalid_grant/);
    set({ GOOGLE_APPLICATION_CREDENTIALS: project.path('cut.json') });
    await expect(ask(model)).rejects.toThrow(/cut\.json is not a file of Google credentials$/);
    set({ GOOGLE_APPLICATION_CREDENTIALS: project.path('gone.json') });
    await expect(ask(model)).rejects.toThrow(/no such file.*gone\.json/);
    expect(requests).toEqual([]);
  });

  test.each([model, 'bedrock:m'])('credentials from a file or a token server are masked: %s', async (id) => {
    const tokens = await standIn(() => granted);
    const { env, set, requests } = await account(
      {
        [LOGIN]: login(tokens.origin),
        credentials: `[default]\naws_access_key_id=A\naws_secret_access_key=${SECRET}\naws_session_token=${TOKEN}`,
      },
      { status: 403, raw: { message: `Neither <${TOKEN}> nor <${SECRET}> will do` } },
    );
    set({ GOOGLE_CLOUD_PROJECT: 'shop', AWS_DEFAULT_REGION: 'us-east-1' });
    const outcome = await run(program(id), { env });
    expect(requests).toHaveLength(1);
    expect(outcome.stderr).toMatch(/HTTP 403: Neither <.*redacted.*> nor <.*redacted.*> will do/i);
    expect(JSON.stringify(outcome)).not.toContain('plain words');
  });
});

test("the gateway's address comes from the region in its key", async () => {
  const { set, hostAsked } = await account();
  set({ PAIG_API_KEY: 'pylf_v2_eu_abc' });
  expect(await hostAsked('gateway/openai:gpt-5')).toBe('gateway-eu.pydantic.dev:443');
  set({ PYDANTIC_AI_GATEWAY_API_KEY: 'paig_old' });
  await expect(ask('gateway/openai/gpt-5')).rejects.toThrow('needs PYDANTIC_AI_GATEWAY_BASE_URL');
  await expect(ask('gateway/nobody:m')).rejects.toThrow("unknown provider 'gateway/nobody'");
});
