import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EFFORTS, traitsOf } from '../../base/model-traits';
import { DEFAULT_MODEL, PROVIDERS } from '../../base/providers';
import { effortOf } from '../../worker/models/providers/settings';
import { ask, serve } from './servers';

const tools = [{ name: 'look_up', description: '', parameters: { type: 'object', properties: {} } }];
const sampling = { temperature: 0.2, top_p: 0.9, max_tokens: 50, seed: 4, presence_penalty: 1, frequency_penalty: 0.5 };
const asWritten = {
  ...sampling,
  logit_bias: { 42: -5 },
  service_tier: 'flex',
  tool_choice: 'required',
  parallel_tool_calls: false,
};
const chat = { tools, settings: { ...asWritten, stop_sequences: ['END'] } };

test.each([
  ['openai:m', chat, { ...asWritten, stop: ['END'] }],
  ['together:m', chat, { ...asWritten, stop: ['END'] }],
  ['deepseek:deepseek-v4-pro', { settings: sampling }, sampling],
  ['cerebras:m', chat, { ...asWritten, stop: ['END'] }],
  ['openrouter:m', chat, { ...asWritten, stop: ['END'] }],
  ['openai-responses:m', { tools }, { tools: [{ type: 'function', ...tools[0], strict: false }] }],
  ['mistral:m', { settings: { seed: 4 } }, { random_seed: 4 }],
  ['openai:gpt-6-luna', { effort: 'max', settings: { thinking: 'low' } }, { reasoning_effort: 'xhigh' }],
  ['openai:gpt-6-luna', { effort: 'minimal' }, { reasoning_effort: 'low' }],
  ['groq:openai/gpt-oss-20b', { settings: { thinking: true } }, { reasoning_effort: 'medium' }],
  ['groq:m', { settings: { service_tier: 'default' } }, { service_tier: 'on_demand' }],
  ['groq:m', { settings: { service_tier: 'priority' } }, { service_tier: 'performance' }],
  ['deepseek:m', { effort: 'max' }, { reasoning_effort: 'max' }],
  ['openrouter/a/b', { settings: { thinking: false } }, { model: 'a/b', reasoning: { effort: 'none' } }],
  ['openai-responses:m', { effort: 'low' }, { store: false, reasoning: { effort: 'low' } }],
  ['anthropic:claude-haiku-4-5', { effort: 'low' }, { thinking: { type: 'enabled', budget_tokens: 2048 } }],
  [
    'anthropic:claude-opus-4-7',
    { effort: 'max' },
    { thinking: { type: 'adaptive' }, output_config: { effort: 'xhigh' } },
  ],
  [
    'anthropic:m',
    { tools, settings: { service_tier: 'default', tool_choice: 'required', parallel_tool_calls: false } },
    { service_tier: 'standard_only', tool_choice: { type: 'any', disable_parallel_tool_use: true } },
  ],
  ['google:gemini-2.5-pro', { effort: 'low' }, { generationConfig: { thinkingConfig: { thinkingBudget: 2048 } } }],
  ['google:gemini-3-pro', { effort: 'max' }, { generationConfig: { thinkingConfig: { thinkingLevel: 'high' } } }],
  [
    'google:m',
    { settings: { seed: 4, service_tier: 'flex', extra_body: { generationConfig: { topK: 3 } } } },
    { serviceTier: 'flex', generationConfig: { seed: 4, topK: 3 } },
  ],
])('%s puts %j in its body', async (model, request, body) => {
  const { requests } = await serve();
  await ask(model, request);
  expect(requests[0].body).toMatchObject(body);
});

/** For thinking: false, then minimal, low, medium, high and max. A dash is no effort at all. */
test.each([
  [DEFAULT_MODEL, 'none low low medium high xhigh'],
  ['openai:gpt-6.1-sol', 'low low low medium high xhigh'],
  ['openai:gpt-5-mini', 'minimal minimal low medium high high'],
  ['openai:gpt-5.1', 'none low low medium high high'],
  ['openai-responses:gpt-5.4-pro', 'medium medium medium medium high xhigh'],
  ['azure:o4-mini', 'low low low medium high high'],
  ['openai:gpt-4o-mini', '- - - - - -'],
  ['openai:my-own-model', 'none minimal low medium high xhigh'],
  ['anthropic:claude-sonnet-4-6', '- low low medium high max'],
  ['anthropic:claude-3-5-haiku-latest', '- - - - - -'],
  ['anthropic:claude-haiku-4-5', '- 1024 2048 8192 16384 24576'],
  ['google:gemini-2.0-flash', '- - - - - -'],
  ['google:gemini-2.5-flash', '0 1024 2048 8192 16384 24576'],
  ['google:gemini-2.5-pro', '1024 1024 2048 8192 16384 24576'],
  ['google:gemini-3-pro-preview', 'low low low high high high'],
  ['google:gemini-3.8-flash', 'low low low medium high high'],
  ['google:gemini-3.1-flash-lite', 'minimal minimal low medium high high'],
  ['groq:openai/gpt-oss-120b', 'low low low medium high high'],
  ['groq:qwen/qwen3-32b', 'none - - - - -'],
  ['groq:llama-3.3-70b-versatile', '- - - - - -'],
  ['cerebras:gpt-oss-120b', 'low low low medium high high'],
  ['mistral:mistral-small-latest', 'none high high high high high'],
  ['mistralai:codestral-latest', '- - - - - -'],
  ['deepseek:deepseek-v4-pro', '- low low medium high max'],
  ['xai:grok-3-mini', 'none low low high high high'],
  ['xai:grok-4.7', 'low low low medium high high'],
  ['ollama:llama3.2', '- - - - - -'],
  ['ollama:qwen3:8b', 'none low low medium high high'],
  ['openrouter:openai/gpt-5', 'minimal minimal low medium high high'],
  ['litellm:gemini/gemini-3.1-pro-preview', 'low low low medium high high'],
])('%s gets the efforts %s', async (model, expected) => {
  const { requests } = await serve();
  await ask(model, { settings: { thinking: false } });
  for (const effort of ['minimal', 'low', 'medium', 'high', 'max']) await ask(model, { effort });
  const field = /"(?:reasoning_effort|effort|budget_tokens|thinkingLevel|thinkingBudget)":"?(\w+)/;
  expect(requests.map(({ sent }) => field.exec(sent)?.[1] ?? '-').join(' ')).toBe(expected);
});

test('an effort becomes one that the model takes, never turns reasoning off, and keeps its order', () => {
  const traits = traitsOf(PROVIDERS.openai, 'm');
  const property = fc.property(fc.subarray([...EFFORTS]), (efforts) => {
    const levels = EFFORTS.slice(1, -1);
    const sent = levels.map((effort) => effortOf({ effort } as never, {}, { ...traits, efforts }));
    const active = efforts.filter((effort) => effort !== 'none');
    for (const [at, effort] of sent.entries()) {
      if (active.length === 0) expect(effort).toBeUndefined();
      else expect(efforts.includes(levels[at]) ? [levels[at]] : active).toContain(effort);
    }
    const ranks = sent.map((effort) => EFFORTS.indexOf(effort!));
    expect(ranks).toEqual(ranks.toSorted());
  });
  fc.assert(property, { seed: 15 });
});

test('DeepSeek is not asked about a file that it would not be shown', async () => {
  const { requests } = await serve();
  const content = [{ type: 'file' as const, data: 'JVBERg==', mediaType: 'application/pdf' }];
  await expect(ask('deepseek:m', { messages: [{ role: 'user', content }] })).rejects.toThrow(
    /application.pdf.*not supported/,
  );
  expect(requests).toEqual([]);
});

test('DeepSeek stops thinking by a switch of its own, and gets no effort beside it', async () => {
  const { requests } = await serve();
  await ask('deepseek:m', { settings: { thinking: false } });
  expect(requests[0].body.thinking).toEqual({ type: 'disabled' });
  expect(requests[0].body).not.toHaveProperty('reasoning_effort');
});

test('settings choose the key, the server and the headers', async () => {
  const { requests, origin } = await serve();
  const own = { api_key: 'own', base_url: `${origin}/own`, organization: 'org', extra_headers: { 'User-Agent': 'me' } };
  await ask('openai:m', { settings: own });
  await ask('openrouter:m', { settings: { response_cache: true, response_cache_ttl: 60 } });
  expect(requests).toMatchObject([
    {
      url: '/own/chat/completions',
      headers: { authorization: 'Bearer own', 'openai-organization': 'org', 'user-agent': 'me' },
    },
    { headers: { 'x-openrouter-cache': 'true', 'x-openrouter-cache-ttl': '60' } },
  ]);
});

test.each([
  ['anthropic:m', { seed: 1 }, "the provider 'anthropic' cannot take the setting 'seed'"],
  ['openai-responses:m', { stop_sequences: ['x'] }, "cannot take the setting 'stop_sequences'"],
  ['groq:m', { logit_bias: { 42: -5 } }, "cannot take the setting 'logit_bias'"],
  ['google:m', { parallel_tool_calls: false }, "cannot take the setting 'parallel_tool_calls'"],
  ['openai:m', { response_cache: true }, "cannot take the setting 'response_cache'"],
  ['openai:m', { temperature: 'hot' }, "the setting 'temperature' must be a number"],
  ['openai:m', { rate_limiter: 1 }, "the setting 'rate_limiter' is not supported"],
  ['openai:m', { base_url: 'nowhere' }, 'the setting base_url is not a URL'],
  ['openai:m', { api_key: 'two\nlines' }, 'the setting api_key holds a line break'],
])('%s refuses %j before sending', async (model, settings, message) => {
  const { requests } = await serve();
  await expect(ask(model, { settings, tools })).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

const holding = (value: object, $defs = {}) => ({ type: 'object', properties: { value }, $defs }) as never;
const node = { $ref: '#/$defs/Node' };

test.each([
  ['a record', holding(node, { Node: { type: 'object', properties: { size: { type: 'integer' } } } }), true],
  ['a dict', holding({ type: 'object', additionalProperties: { type: 'integer' } }), false],
  ['recursion', holding(node, { Node: { type: 'object', properties: { next: { anyOf: [node] } } } }), false],
  ['a mixed enum', holding({ enum: ['a', 1] }), false],
])('Gemini gets a schema with %s, natively if it can', async (_, schema, isNative) => {
  const { requests } = await serve({ text: '{}' });
  await ask('google:m', { schema });
  const { generationConfig, systemInstruction } = requests[0].body;
  expect(generationConfig.responseMimeType).toBe('application/json');
  expect('responseSchema' in generationConfig).toBe(isNative);
  if (!isNative) expect(systemInstruction.parts[0].text).toContain(JSON.stringify(schema));
});

test.each(['openai:m', 'xai:m'])('%s gets a dict in its response format', async (model) => {
  const { requests } = await serve();
  const schema = holding({ type: 'object', additionalProperties: { type: 'integer' } });
  await ask(model, { schema });
  expect(requests[0].body.response_format.json_schema).toMatchObject({ schema, strict: false });
});
