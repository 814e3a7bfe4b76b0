import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { DEFAULT_MODEL } from '../../base/providers';
import * as compatible from '../../worker/models/providers/compatible';
import { endpointOf } from '../../worker/models/providers/endpoint';
import * as openai from '../../worker/models/providers/openai';
import type { Settings } from '../../worker/models/providers/settings';
import { commandLine, lines, Project, run } from '../support';
import { ask, KEY, serve } from './servers';

const set = (env: Record<string, string | undefined>) => Object.entries(env).forEach((pair) => vi.stubEnv(...pair));

/** Where the SDK would send a request. Its `fetch` is the test's own, and sends nothing. */
async function urlOf(model: string, settings: Settings): Promise<string> {
  const endpoint = endpointOf(model, settings, undefined);
  const fetch = vi.fn().mockRejectedValue(new Error('not sent'));
  const request = { model, messages: [], tools: [], settings: {} };
  const dialect = endpoint.provider.format === 'openai' ? openai : compatible;
  const plan = await dialect.plan({ request, endpoint, settings, effort: undefined, fetch });
  expect(plan.refused.filter((name) => name in settings)).toEqual([]);
  await expect(plan.model.doGenerate({ prompt: [] })).rejects.toThrow('not sent');
  return fetch.mock.calls[0][0];
}

test.each([
  [DEFAULT_MODEL, {}, 'https://api.openai.com/v1/responses'],
  [DEFAULT_MODEL, { seed: 1 }, 'https://api.openai.com/v1/responses'],
  ['openai:gpt-4o', { base_url: 'https://api.openai.com/v1/' }, 'https://api.openai.com/v1/responses'],
  ['openai:o3-deep-research', { base_url: 'https://eu.api.openai.com/v1' }, 'https://eu.api.openai.com/v1/responses'],
  ['openai:gpt-4o', { stop_sequences: ['.'] }, 'https://api.openai.com/v1/chat/completions'],
  ['openai:gpt-audio', {}, 'https://api.openai.com/v1/chat/completions'],
  ['openai-chat:gpt-6-luna', {}, 'https://api.openai.com/v1/chat/completions'],
  [DEFAULT_MODEL, { base_url: 'https://api.openai.com.test/v1' }, 'https://api.openai.com.test/v1/chat/completions'],
  ['azure:m', { base_url: 'https://m.models.ai.azure.com/' }, 'https://m.models.ai.azure.com/v1/chat/completions'],
  ['huggingface:Qwen/Qwen3-32B:together', {}, 'https://router.huggingface.co/v1/chat/completions'],
  ['groq:m', {}, 'https://api.groq.com/openai/v1/chat/completions'],
  ['mistralai:m', {}, 'https://api.mistral.ai/v1/chat/completions'],
])('%s with %j is asked at %s', async (model, settings, url) => {
  const { env } = await serve();
  for (const name of Object.keys(env)) if (name.endsWith('_BASE_URL')) vi.stubEnv(name, undefined);
  expect(await urlOf(model, settings)).toBe(url);
});

test("Azure's /openai/v1 needs no API version, and its other URLs do", async () => {
  const { origin, requests } = await serve();
  set({ AZURE_BASE_URL: undefined, AZURE_RESPONSES_BASE_URL: undefined, OPENAI_API_VERSION: undefined });
  await expect(ask('azure:m')).rejects.toThrow('needs OPENAI_API_VERSION');
  set({ AZURE_OPENAI_ENDPOINT: `${origin}/openai/v1/` });
  await ask('azure:m');
  set({ OPENAI_API_VERSION: '2024-10-21' });
  await ask('azure-responses:m');
  const sent = { headers: { authorization: `Bearer ${KEY}` }, body: { model: 'm' } };
  expect(requests).toMatchObject([
    { ...sent, url: '/openai/v1/chat/completions' },
    { ...sent, url: '/openai/v1/responses' },
  ]);
});

test("OpenAI's organization and project go to its prefixes alone, and a setting wins", async () => {
  const { requests } = await serve();
  set({ OPENAI_ORG_ID: 'org-1', OPENAI_PROJECT_ID: 'proj-1' });
  await ask('openai:m');
  await ask('openai-responses:m', { settings: { organization: 'org-2' } });
  await ask('together:m');
  await ask('azure:m');
  expect(requests.map(({ headers }) => [headers['openai-organization'], headers['openai-project']])).toEqual([
    ['org-1', 'proj-1'],
    ['org-2', 'proj-1'],
    [undefined, undefined],
    [undefined, undefined],
  ]);
});

test("a server of one's own needs no key, and gets none of another prefix", async () => {
  const { origin, requests } = await serve();
  set({ LITELLM_API_KEY: undefined, LITELLM_BASE_URL: undefined, VLLM_API_KEY: undefined });
  set({ OPENAI_BASE_URL: `${origin}/proxy` });
  await ask('litellm:m');
  await ask('vllm:m');
  set({ OPENAI_API_KEY: undefined });
  await ask('openai:m');
  expect(requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ['/proxy/chat/completions', undefined],
    ['/chat/completions', undefined],
    ['/proxy/chat/completions', undefined],
  ]);
  set({ OPENAI_BASE_URL: undefined, VLLM_BASE_URL: undefined });
  expect(() => endpointOf('openai:m', {}, undefined)).toThrow('needs OPENAI_API_KEY');
  expect(() => endpointOf('vllm:m', {}, undefined)).toThrow('needs VLLM_BASE_URL');
  expect(() => endpointOf('litellm:m', {}, undefined)).toThrow('needs LITELLM_BASE_URL or OPENAI_BASE_URL');
});

test('a server that wants a key after all is answered with the name of its variable', async () => {
  await serve({ status: 401, raw: { error: 'Who are you?' } });
  await expect(ask('openai:m')).rejects.toThrow(/Who are you\?$/);
  set({ OPENAI_API_KEY: undefined });
  await expect(ask('openai:m')).rejects.toThrow(/Who are you\?.*needs OPENAI_API_KEY, which is not set/);
});

test('a program loads the package of the provider that it calls, and no other', async () => {
  const { env } = await serve();
  const spy = `const { prototype } = require('node:module'), { load } = prototype;
    prototype.load = function (file) {
      require('node:fs').appendFileSync(__filename + '.log', file + ' ');
      return load.call(this, file);
    };`;
  const project = new Project({ 'spy.cjs': spy });
  const NODE_OPTIONS = `--require ${JSON.stringify(project.path('spy.cjs'))}`;
  const files = { 'main.kedi': lines('> model: groq:m', '[said] << Say hello.') };
  await commandLine(files, ['run', 'main.kedi'], { env: { ...env, NODE_OPTIONS } });
  const packages = /\b(openai|compatible|anthropic|google|groq|mistral|deepseek|cerebras|openrouter)(?=\.cjs)/g;
  expect(readFileSync(project.path('spy.cjs.log'), 'utf8').match(packages)).toEqual(['groq']);
});

test("a program reaches Claude with a masked bearer token, and Gemini at its own client's variable", async () => {
  const { origin, requests } = await serve();
  const token = 'gateway-token-51b7e02c9d';
  const env = {
    ...{ ANTHROPIC_BASE_URL: origin, ANTHROPIC_AUTH_TOKEN: token },
    ...{ GOOGLE_GEMINI_BASE_URL: `${origin}/gemini`, GEMINI_API_KEY: KEY },
  };
  const program = lines(
    '> model: anthropic:m',
    '[first] << Say hello.',
    '> model: google_genai:m',
    '[second] << Answer <first>.',
    '> show: <second>',
    '> show: `int(__import__("os").environ["ANTHROPIC_AUTH_TOKEN"])`',
  );
  const { stdout, stderr } = await run(program, { env });
  expect(stdout).toBe('Hello\n');
  expect(stderr).toContain('invalid literal');
  expect(stderr).not.toContain(token);
  expect(requests).toMatchObject([
    { headers: { authorization: `Bearer ${token}` } },
    { url: '/gemini/v1beta/models/m:generateContent' },
  ]);
  expect(requests[0].headers).not.toHaveProperty('x-api-key');
});

test.each(['openrouter', 'mistral', 'groq', 'deepseek', 'cerebras'])(
  "%s's own package reads a reply whose details are null or empty",
  async (prefix) => {
    const message = { content: 'Hello', tool_calls: null, reasoning_details: null, images: null };
    const details = { prompt_tokens_details: {}, completion_tokens_details: { reasoning_tokens: null }, cost: null };
    const usage = { prompt_tokens: 3, completion_tokens: 2, ...details };
    await serve({ raw: { provider: null, system_fingerprint: null, choices: [{ message }], usage } });
    const reply = await ask(`${prefix}:m`);
    expect([reply.text, reply.usage]).toEqual(['Hello', { input_tokens: 3, output_tokens: 2 }]);
  },
);
