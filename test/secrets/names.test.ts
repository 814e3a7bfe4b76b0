import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { secretsIn } from '../../base/environment-secrets';
import { Secrets } from '../../base/secrets';
import { hides, sensitivityOf } from '../../base/sensitivity';
import { redactedAnswer, redactedJson } from '../../worker/protocol/shown-text';

const KEY = 'Zu41xq7Lm02Rr9';
const words = (text: string) => text.trim().split(/\s+/);
const hiding = (names: string[], value: unknown) => names.filter((name) => hides(sensitivityOf(name), value));

const STRONG = words(`password my_Pass-word PGPASSWORD passwords api_key apiKey APIKey X-Api-Key OPENAI_API_KEY API_KEYS
  access_token refreshToken client_secret SECRET_KEY AWS_SECRET_ACCESS_KEY private_key AccountKey credentials secret
  Authorization GITHUB_PAT DB_PASS MYSQL_PWD password2 api_key_prod input_tokens_api_key`);
const WEAK = words(`key keys token tokens auth headers environment cookie dsn n_tokens max_tokens promptTokenCount
  token_estimate password_length api_key_name secret_ingredient n_passwords pass_rate pat SHOP_KEY`);
const ORDINARY =
  words(`secretary author keyboard monkey tokenizer passenger compass bypass path pattern sort_key cache_key
  public_key eos_token first_pass KEYTIMEOUT ${'n'.repeat(600)}`);

test('a strong name hides any value, a weak one only a credential, and a like word nothing', () => {
  const all = [...STRONG, ...WEAK, ...ORDINARY];
  for (const value of ['city', 4096, {}]) expect(hiding(all, value)).toEqual(STRONG);
  expect(hiding(all, KEY)).toEqual([...STRONG, ...WEAK]);
  for (const value of [null, true, '', 'ollama']) expect(hiding(all, value)).toEqual([]);
  expect(['hunter', 30, '30s'].map((value) => hides(sensitivityOf('password_replica'), value))).toEqual([
    true,
    false,
    false,
  ]);
});

test('words, identifiers, numbers, dates and places could not be credentials', () => {
  const ordinary =
    words(`internationalization customer_shipping_address_line_2 getUserByIdOrName gpt-4o-mini user:1234 user:12345:profile
    claude-sonnet-4-5-20250929 2024-01-15T10:30:00Z 20240115T103000 1700000000000 data/2024/report-01.csv <|endoftext|> production
    https://example.com/a1b2c3d4e5 ada@example.com Content-Type ^[a-z]{2}\\d+$ İstanbul'dakiler 3600s address1 sha256sum`);
  const credentials = words(`${KEY} 9f86d081884c7d659a2feaa0c55ad015 550e8400-e29b-41d4-a716-446655440000 sk-live-canary
    qWeRtZuIoPaSdFgHjK P@ssw0rd!x wJalrXUtnFEMI/K7MDENG/bPxRfiCYzq dXNlcjpwYXNzd29yZA==`);
  const spaced = ['Bearer abc', `theme=dark; sid=${KEY}`, 'Server=db;User Id=sa;Password=otter;', 'host=db pwd=otter'];
  const all = [...ordinary, 'the quick brown fox', 'Basic plan', 'Server=db;Password=;', ...credentials, ...spaced];
  expect(all.filter((text) => hides('weak', text))).toEqual([...credentials, ...spaced]);
});

test('settings are no secrets', () => {
  const settings = `SORT_KEY=name GROUP_BY_KEY=customer_id TOKEN_TTL=60 MAX_TOKENS=4096 PASSWORD_MIN_LENGTH=12 USE_AUTH=true
    GIT_AUTHOR_NAME=Ann OPENAI_API_KEY=ollama VLLM_API_KEY=EMPTY A_API_KEY=test PWD=/home/ann OLDPWD=/ EOS_TOKEN=</s>
    SSH_AUTH_SOCK=/tmp/ssh-Xk29fLq81z/agent.41 GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json AUTH_MODE=oauth2
    TOKEN_URL=https://example.com/token DATABASE_URL=sqlite:///app.db REPO=ssh://git@example.com/a.git ENVIRONMENT=production
    FEED=https://example.com/?sort_key=name&key=title&max_tokens=100 SECRET_NAME=billing API_KEY_HEADER=X-Api-Key
    CONDA_DEFAULT_ENV=py311torch2 REQUIRE_PASSWORD=yes SHOP_AUTH=disabled API_TOKEN_LIFETIME=604800
    ACCESS_TOKEN_EXPIRE_MINUTES=30 REFRESH_TOKEN_LIFETIME=7d SECOND_PASS=review COOKIE_DOMAIN=example.com A_KEY=
    PARTITION_KEY=customer_id CACHE_KEY_PREFIX=orders KEY_FILE=/a/b.pem SHOP_KEY=customerId TEXT_KEY=page-content
    S3_KEY=reports/2024 ISSUE_KEY=PROJ-1234 SHOP_KEYS=["name","category"] CONTEXT_TOKENS=128000 TLS_KEY=server.key
    KEY_VAULT=my-vault SECRETS_BACKEND=aws-ssm API_KEY_SOURCE=environment ACCESS_TOKEN_AUDIENCE=orders PRIMARY_KEY=order-id
    SEARCH=https://example.com:8443?email=ann@example.com`;
  expect(secretsIn(Object.fromEntries(words(settings).map((pair) => pair.split(/=(.*)/))))).toEqual([]);
});

test('a key need not look random to be a secret of the environment', () => {
  const pairs = words(`DOOR_KEY=door-first-7731 A_KEY=hush-first LITELLM_MASTER_KEY=sk-1234 SERVICE_TOKEN=dev-token-2024
    STRIPE_KEY=not-for-your-eyes DOOR_KEY=hunter2 JWT_KEY=my_secret_key FLASK_KEY=changeme DOOR_KEY_2=48151623
    TOKEN_GITHUB=dev-abc-1 SECRET_DOOR=open-sesame SHOP_TOKEN=abc123.def45 SHOP_TOKEN=1234567ab SHOP_PASS=ann@home.org
    COSMOS_PRIMARY_KEY=${KEY} MAPSKEY=${KEY} HASH_SALT=${KEY}`);
  const isSecret = (pair: string) => secretsIn(Object.fromEntries([pair.split('=')])).length > 0;
  expect(pairs.filter((pair) => !isSecret(pair))).toEqual([]);
});

test.for([
  ['abcdefghijklmnopqrstuvwxyz', 16, 0.93],
  ['abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_', 16, 0.97],
  ['abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!@#$%^&*()', 32, 0.97],
] as const)('a weak name hides random keys of %s', ([alphabet, length, share]) => {
  const keys = Array.from({ length: 1000 }, (_, seed) =>
    [...createHash('sha256').update(String(seed)).digest().subarray(0, length)]
      .map((byte) => alphabet[byte % alphabet.length])
      .join(''),
  );
  expect(keys.filter((key) => hides('weak', key)).length / keys.length).toBeGreaterThan(share);
});

test.for([
  ['SHOP_PASS', 'hunter', 'hunter'],
  ['SHOP_KEY', 'correct-horse-battery-staple', 'correct-horse-battery-staple'],
  ['SHOP_PASS', '481516', '481516'],
  ['BASIC_AUTH', 'ann:hunter', 'hunter'],
  ['DB_PASS', '1234', '1234'],
  ['CACHE', 'redis://me@corp:p%40ss@host/0', 'p@ss', 'host/0'],
  ['FEED', `https://example.com/v1?api_key=${KEY}&page=2`, KEY, '&page=2'],
  ['BLOB', `https://example.com/v1?sv=2&sig=${KEY}%3D`, `${KEY}=`, 'sv=2'],
  ['PG', "host=db password='two words' user=app", 'two words', 'user=app'],
  ['PG', 'host=db password=hunter user=app', 'hunter', 'user=app'],
  ['ODBC', 'Server=db;Pwd=two words;Uid=app', 'two words', 'Uid=app'],
  ['STORE', `AccountName=shop;AccountKey=${KEY}+/==;Suffix=core`, `${KEY}+/==`, 'AccountName=shop'],
  ['REPO', `https://${KEY}@example.com/a.git`, KEY, 'example.com'],
  ['OPTIONS', '--user ann --password hunter -v', 'hunter', 'ann'],
  ['OTLP_HEADERS', `Authorization=Bearer%20${KEY},team=red`, KEY],
  ['API_KEYS', 'alphakey, betakey', 'betakey'],
  ['SHOP_KEYS', `${KEY}a ${KEY}b:${KEY}c`.replaceAll(' ', ','), `${KEY}c`],
  ['AUTH_HEADER', `Bearer ${KEY}`, KEY],
  ['CONFIG', '{"db": {"user": "ann", "password": "hunter"}}', 'hunter', '"ann"'],
  ['SHOP_CREDENTIALS', `{"type": "service_account", "value": "${KEY}"}`, KEY],
  ['ALERT_WEBHOOK', `https://example.com/hooks/12/${KEY}abc`, `${KEY}abc`, 'example.com'],
])('%s=%s holds the secret %s', ([name, value, secret, rest = '']) => {
  const secrets = new Secrets(secretsIn({ [name]: value }).map((each) => each.value));
  expect(secrets.mask(`${secret} service_account`)).toBe('<redacted> service_account');
  expect(secrets.mask(value)).toContain(rest);
});

test.for([
  ['{ "token_estimate": 12, "key": "city" }', 'token_estimate key', '{ "token_estimate": 12, "key": "city" }'],
  ['{"a": 1.0, "password": "x\\"y", "b": 2}', 'a password b', '{"a": 1.0, "password": "<redacted>", "b": 2}'],
  ['{"secret": {"a": ["]"]}, "b": 2}', 'secret b', '{"secret": "<redacted>", "b": 2}'],
  [`{"tokens": ["fox", "${KEY}"], "b`, 'tokens', '{"tokens": ["fox", "<redacted>"], "b'],
  ['It is 5" long: {"api_key": "cut sho', 'size', 'It is 5" long: {"api_key": "<redacted>"'],
  ['It is open sesame.', 'password', '<redacted>'],
  ['The key: a fox (red).', 'key', 'The key: a fox (red).'],
  [`Use ${KEY} now`, 'token', 'Use <redacted> now'],
])('the answer %s for %s reads %s', ([answer, captures, shown]) => {
  expect(redactedAnswer(answer, words(captures))).toBe(shown);
});

test("a tool's arguments are judged entry by entry", () => {
  const given = { key: 'city', auth: { user: 'ann', value: KEY, user_id: KEY }, headers: { trace: KEY, Cookie: KEY } };
  expect(JSON.parse(redactedJson(given))).toEqual({
    key: 'city',
    auth: { user: 'ann', value: '<redacted>', user_id: KEY },
    headers: { trace: KEY, Cookie: '<redacted>' },
  });
});
