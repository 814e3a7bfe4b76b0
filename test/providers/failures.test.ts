import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { RequestFailure } from '../../worker/models/request';
import { run } from '../support';
import { ask, serve } from './servers';

test('a model id or key that cannot work is explained before anything is sent', async () => {
  const { requests } = await serve();
  await expect(ask('gpt')).rejects.toThrow('not of the form provider:name');
  await expect(ask('constructor:m')).rejects.toThrow("unknown provider 'constructor'");
  await expect(ask('laya/m')).rejects.toMatchObject({ type: 'NotImplementedError' });
  for (const name of ['GOOGLE_API_KEY', 'GEMINI_API_KEY', 'OLLAMA_API_KEY', 'OPENAI_API_VERSION']) vi.stubEnv(name, '');
  await expect(ask('google:m')).rejects.toThrow(/GOOGLE_API_KEY or GEMINI_API_KEY.*no \.env file was found/);
  await expect(ask('azure:m', {}, { envFile: '/p/.env' })).rejects.toThrow(/OPENAI_API_VERSION.* in \/p\/\.env$/);
  expect(requests).toEqual([]);
  await ask('ollama:m');
  expect(requests[0].headers.authorization).toBeUndefined();
});

const choice = (message: object, finish_reason = 'stop') => ({ choices: [{ index: 0, message, finish_reason }] });
const refusal = { output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'No' }] }] };

test.each([
  ['openai:m', { raw: choice({ refusal: 'No' }) }, 'refused to answer: No', {}],
  ['openai-responses:m', { raw: refusal }, 'refused to answer: No', {}],
  ['groq:m', { raw: choice({ content: '' }, 'content_filter') }, 'withheld its answer: content_filter', {}],
  ['google:m', { raw: { promptFeedback: { blockReason: 'SAFETY' } } }, 'refused to answer: SAFETY', {}],
  [
    'anthropic:m',
    { raw: { type: 'message', content: [], stop_reason: 'refusal', usage: { input_tokens: 1, output_tokens: 0 } } },
    'refusal',
    {},
  ],
  ['openrouter:m', { raw: { error: { code: 502, message: 'Upstream' } } }, 'Upstream', { status: 502 }],
  ['openai:m', { raw: '<html>Sign in</html>' }, 'something other than an answer: Sign in', {}],
  [
    'openai:m',
    { status: 503, raw: '', headers: { 'retry-after-ms': '20', 'retry-after': '1' } },
    'Service Unavailable',
    { status: 503, retryAfterMs: 20 },
  ],
  [
    'openai:m',
    { status: 429, raw: '', headers: { 'retry-after': new Date(0).toUTCString() } },
    '429',
    { status: 429, retryAfterMs: 0 },
  ],
  [
    'openai:m',
    { status: 307, raw: '', headers: { location: '/v2/chat/completions' } },
    'not followed',
    { status: 307 },
  ],
])('%s fails on %j', async (model, script, message, fields) => {
  const { requests } = await serve(script);
  const failure = await ask(model).catch((error) => error);
  expect(failure).toBeInstanceOf(RequestFailure);
  expect(failure).toMatchObject({
    status: undefined,
    retryAfterMs: undefined,
    message: expect.stringContaining(message),
    ...fields,
  });
  expect(requests).toHaveLength(1);
});

test('a request ends at its timeout, on its signal, or with its connection', async () => {
  const { server } = await serve({ silent: true });
  const stop = new AbortController();
  server.once('recorded', () => stop.abort(new Error('Stopped')));
  await expect(ask('openai:m', {}, { signal: stop.signal })).rejects.toThrow('Stopped');
  server.once('recorded', () => server.closeAllConnections());
  await expect(ask('openai:m')).rejects.toThrow(/^the request to openai:m at 127\.0\.0\.1:\d+ failed: ./);
  await expect(ask('openai:m', { settings: { timeout: 0.02 } })).rejects.toThrow('no answer within 0.02 s');
});

test('any text, and any arguments of any tool, come back as the model wrote them', async () => {
  const script = { text: '', tool: { name: 'unknown', arguments: '' } };
  await serve(script);
  const written = fc.oneof(fc.string({ unit: 'grapheme' }), fc.json(), fc.constant('```json\n{"refusal": "1.0"'));
  const property = fc.asyncProperty(fc.constantFrom('openai:m', 'xai:m'), written, async (model, text) => {
    script.text = script.tool.arguments = text;
    const reply = await ask(model, { schema: { type: 'object' } });
    expect(reply).toMatchObject({ text, toolRequests: [{ name: 'unknown', arguments: text }] });
    expect(reply.messages.map(({ role }) => role)).toEqual(['assistant']);
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});

test('neither a media URL nor an unfinished answer causes a second request', async () => {
  const candidate = { content: { parts: [{ text: 'Half' }] }, finishReason: 'CONTINUATION', continuationToken: 't' };
  const { requests, origin } = await serve({ raw: { candidates: [candidate] } });
  const messages = [{ role: 'user' as const, content: [{ type: 'image' as const, image: `${origin}/cat.png` }] }];
  await expect(ask('google:m', { messages, settings: { max_tokens: 9 } })).rejects.toThrow('cut off at CONTINUATION');
  expect(requests).toMatchObject([{ sent: expect.stringContaining('/cat.png') }]);
});

test('HTTP_PROXY carries a request, unless NO_PROXY names its host', async () => {
  const proxy = await serve({ text: 'By proxy' });
  const { origin, env } = await serve({ text: 'Direct' });
  const HTTP_PROXY = new URL(proxy.origin).host;
  const outcome = await run('[answer] << Say hello\n= <answer>\n', { env: { ...env, HTTP_PROXY } });
  expect(outcome).toMatchObject({ stdout: expect.stringContaining('By proxy'), stderr: '' });
  expect(proxy.requests).toMatchObject([{ url: `${origin}/chat/completions` }]);
  vi.stubEnv('HTTP_PROXY', proxy.origin);
  vi.stubEnv('NO_PROXY', 'localhost,127.0.0.1');
  expect((await ask('openai:m')).text).toBe('Direct');
});
