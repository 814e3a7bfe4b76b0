/** What Bedrock and Cohere are sent beyond the messages. */
import { expect, test } from 'vitest';
import type { Message } from '../../worker/models/request';
import { ask, serve } from './servers';

const SONNET = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';
const schema = { type: 'object', properties: { capital: { type: 'string' } } };
const tools = [{ name: 'look_up', description: 'Finds a capital.', parameters: schema }];

test.each([
  [SONNET, 'low', { thinking: { type: 'enabled', budget_tokens: 2048 } }],
  [
    'global.anthropic.claude-opus-4-6-v1',
    'max',
    { thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort: 'max' } },
  ],
  ['openai.gpt-oss-120b-1:0', 'max', { reasoning_effort: 'high' }],
  ['us.openai.gpt-6-luna', 'low', { reasoning: { effort: 'low' } }],
  ['qwen.qwen3-32b-v1:0', 'high', { reasoning_config: 'high' }],
  ['deepseek.v3.2', 'low', { reasoning_effort: 'high' }],
  ['us.amazon.nova-pro-v1:0', 'high', undefined],
])("Bedrock's %s takes the effort %s in its maker's fields", async (name, effort, fields) => {
  const { requests } = await serve();
  await ask(`bedrock:${name}`, { effort });
  expect(requests[0].body.additionalModelRequestFields).toEqual(fields);
});

test('Bedrock is asked for a typed answer by a tool, forced only where the model allows that', async () => {
  const { requests } = await serve({ tool: { name: 'final_result', arguments: '{"capital":"Lima"}' } });
  const settings = { temperature: 0.5, service_tier: 'flex' };
  expect((await ask(`bedrock:${SONNET}`, { schema, settings })).text).toBe('{"capital":"Lima"}');
  await ask(`bedrock:${SONNET}`, { schema, settings: { ...settings, max_tokens: 100 }, effort: 'low' });
  await ask('bedrock:us.meta.llama4-scout-17b-instruct-v1:0', { schema });
  expect(requests.map(({ body }) => [body.toolConfig.toolChoice, body.inferenceConfig])).toEqual([
    [{ any: {} }, { temperature: 0.5, maxTokens: 64_000 }],
    [{ auto: {} }, { maxTokens: 2048 + 100 }],
    [{ auto: {} }, undefined],
  ]);
  expect(requests[0].body.serviceTier).toEqual({ type: 'flex' });
});

test('signed reasoning and tool results go back to Bedrock, even when no tool may be called', async () => {
  const content = [
    { reasoningContent: { reasoningText: { text: 'Hm', signature: 'signed' } } },
    { toolUse: { toolUseId: 'c1', name: 'look_up', input: {} } },
  ];
  const { requests } = await serve(
    { raw: { output: { message: { content } }, stopReason: 'tool_use' } },
    { text: 'Ok' },
  );
  const first = await ask(`bedrock:${SONNET}`, { tools });
  const output = { type: 'text' as const, value: 'Lima' };
  const messages: Message[] = [
    { role: 'user', content: 'Say hello' },
    ...first.messages,
    { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'c1', toolName: 'look_up', output }] },
  ];
  await ask(`bedrock:${SONNET}`, { tools, messages, settings: { tool_choice: 'none' } });
  expect(requests[1].body).toMatchObject({
    messages: [{}, { content }, { content: [{ toolResult: { content: [{ text: 'Lima' }] } }] }],
    additionalModelRequestFields: { tool_choice: { type: 'none' } },
  });
});

test('Cohere gets a budget only for a model that reasons, and no document as Base64', async () => {
  const { requests } = await serve();
  await ask('cohere:command-a-reasoning-08-2025', { effort: 'low' });
  await ask('cohere:command-a-reasoning-08-2025', { settings: { thinking: false } });
  await ask('cohere:command-a-03-2025', { effort: 'low' });
  const messages: Message[] = [{ role: 'user', content: [{ type: 'file', data: 'SGk=', mediaType: 'text/plain' }] }];
  await expect(ask('cohere:command-a-03-2025', { messages })).rejects.toThrow('media other than images');
  expect(requests.map(({ body }) => body.thinking)).toEqual([
    { type: 'enabled', token_budget: 2048 },
    { type: 'disabled' },
    undefined,
  ]);
});
