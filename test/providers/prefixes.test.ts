import { describe, expect, test, vi } from 'vitest';
import { PROVIDERS } from '../../base/providers';
import type { Message, Wire } from '../../worker/models/request';
import { lines, run } from '../support';
import { ask, KEY, serve } from './servers';

const BEARER = { authorization: `Bearer ${KEY}` };
const CHAT = { path: '/chat/completions', key: BEARER };
const GOOGLE = { path: '/v1beta/models/m:generateContent', key: { 'x-goog-api-key': KEY } };
const AZURE = { path: '/openai/deployments/m/chat/completions?api-version=2024-10-21', key: { 'api-key': KEY } };
const gateway = (path: string, key = {}) => ({ path, key: { ...BEARER, ...key } });
const VERTEX_GATEWAY = gateway('/google-vertex/v1beta1/publishers/google/models/m:generateContent', GOOGLE.key);
const PREFIXES = {
  openai: CHAT,
  'openai-chat': CHAT,
  'openai-responses': { path: '/responses', key: BEARER },
  anthropic: { path: '/v1/messages', key: { 'x-api-key': KEY } },
  google: GOOGLE,
  'google-gla': GOOGLE,
  google_genai: GOOGLE,
  groq: { path: '/openai/v1/chat/completions', key: BEARER },
  openrouter: CHAT,
  ollama: CHAT,
  deepseek: CHAT,
  mistral: CHAT,
  mistralai: CHAT,
  xai: CHAT,
  together: CHAT,
  fireworks: CHAT,
  cerebras: CHAT,
  huggingface: CHAT,
  litellm: CHAT,
  vllm: CHAT,
  azure: AZURE,
  azure_openai: AZURE,
  'azure-responses': { ...AZURE, path: '/openai/responses?api-version=2024-10-21' },
  cohere: { path: '/v2/chat', key: BEARER },
  bedrock: { path: '/model/m/converse', key: BEARER },
  'google-cloud': { ...GOOGLE, path: '/v1beta1/publishers/google/models/m:generateContent' },
  'gateway/openai': gateway('/openai/responses'),
  'gateway/openai-chat': gateway('/openai/chat/completions'),
  'gateway/chat': gateway('/openai/chat/completions'),
  'gateway/openai-responses': gateway('/openai/responses'),
  'gateway/responses': gateway('/openai/responses'),
  'gateway/anthropic': gateway('/anthropic/v1/messages'),
  'gateway/groq': gateway('/groq/openai/v1/chat/completions'),
  'gateway/bedrock': gateway('/bedrock/model/m/converse'),
  'gateway/converse': gateway('/bedrock/model/m/converse'),
  'gateway/google-cloud': VERTEX_GATEWAY,
  'gateway/google': VERTEX_GATEWAY,
  'gateway/doubleword': gateway('/doubleword/chat/completions'),
};
const schema = { type: 'object', properties: { capital: { type: 'string' } }, required: ['capital'] };
const tools = [{ name: 'look_up', description: 'Finds a capital.', parameters: schema }];

describe.each(Object.entries(PREFIXES))('%s', (prefix, { path, key }) => {
  const model = `${prefix}:m`;

  test('answers in text at <PREFIX>_BASE_URL, with its key header, its usage and the exact wire', async () => {
    const { requests, origin } = await serve({ text: ' Hej \n' });
    for (const name of PROVIDERS[prefix].baseUrlVariables) vi.stubEnv(name, `${origin}/wrong`);
    const stem = prefix.startsWith('gateway/') ? 'PYDANTIC_AI_GATEWAY' : prefix.toUpperCase().replace('-', '_');
    vi.stubEnv(`${stem}_BASE_URL`, `${origin}/`);
    const wire: Wire = {};
    const reply = await ask(model, { system: 'Be brief' }, { wire });
    expect(reply).toMatchObject({ model, text: ' Hej \n', toolRequests: [], messages: [{ role: 'assistant' }] });
    expect(reply.usage).toEqual({ input_tokens: 30, cache_read_tokens: 10, output_tokens: 7 });
    expect(requests).toMatchObject([{ url: path, headers: key }]);
    expect(Object.values(requests[0].headers).filter((value) => value!.includes(KEY))).toEqual(
      Object.values(key).map(() => expect.any(String)),
    );
    expect(wire).toMatchObject({ body: requests[0].sent, status: 200, answer: expect.stringContaining('Hej') });
    expect(wire.body).toMatch(/^(?=.*Be brief)(?=.*Say hello)/);
  });

  test('sends a schema without strict mode, and leaves the answer unjudged', async () => {
    const text = '{"wrong":12345678901234567891}';
    const { requests } = await serve({ text });
    expect(await ask(model, { schema })).toMatchObject({ text, toolRequests: [] });
    expect(requests[0].sent).toContain('capital');
    expect(requests[0].sent).not.toContain('"strict":true');
  });

  test("fails after one request, in the server's words", async () => {
    const { requests } = await serve({
      status: 429,
      headers: { 'retry-after': '3' },
      raw: { error: { message: 'Slow' } },
    });
    const failure = { status: 429, retryAfterMs: 3000, message: `${model} answered HTTP 429: Slow` };
    await expect(ask(model)).rejects.toMatchObject(failure);
    expect(requests).toHaveLength(1);
  });

  test('carries a tool call and its result, with every digit of a long integer', async () => {
    const ids = '[9007199254740993,{"id":-123456789012345678901234567890},"\\"9007199254740993",0.12345678901234568,7]';
    const tool = { name: 'look_up', arguments: `{"capital":"of Peru","ids":${ids}}` };
    const { requests } = await serve({ tool }, { text: 'Done' });
    const first = await ask(model, { tools });
    expect(first.toolRequests).toMatchObject([tool]);
    const output = { type: 'text' as const, value: 'Lima' };
    const messages: Message[] = [
      { role: 'user', content: 'Say hello' },
      ...first.messages,
      {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId: first.toolRequests[0].id, toolName: tool.name, output }],
      },
    ];
    expect((await ask(model, { tools, messages })).text).toBe('Done');
    expect(requests[0].sent).toContain('Finds a capital.');
    expect(requests[1].sent).toMatch(/of Peru.*Lima/);
    const isQuoted = !/anthropic|google|bedrock|converse/.test(prefix);
    expect(requests[1].sent).toContain(isQuoted ? JSON.stringify(tool.arguments) : tool.arguments);
    expect(requests[1].sent).not.toContain('item_reference');
    if (prefix.includes('google')) expect(requests[1].sent).toContain('"thoughtSignature":"signed"');
  });
});

test('one program calls every provider in turn', async () => {
  expect(Object.keys(PREFIXES)).toEqual(Object.keys(PROVIDERS));
  const prefixes = Object.keys(PREFIXES);
  const { env, requests } = await serve({ text: '{"capital":"Lima"}' });
  const calls = prefixes.flatMap((prefix, at) => [
    `@ask${at}() -> str:`,
    `  > model: ${prefix}:m`,
    '  >> The capital of Peru is [capital].',
    '  = <capital>',
    '',
  ]);
  const outcome = await run(lines(...calls, `= ${prefixes.map((_, at) => `<ask${at}()>`).join(' ')}`), { env });
  expect(outcome).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(prefixes.map(() => 'Lima').join(' ')) });
  expect(requests.map(({ url }) => url).sort()).toEqual(
    Object.values(PREFIXES)
      .map(({ path }) => path)
      .sort(),
  );
});
