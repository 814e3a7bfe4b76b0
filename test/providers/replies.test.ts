import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { unfenced, withoutThoughts } from '../../worker/models/providers/answer-text';
import { causeIn } from '../../worker/models/providers/failure';
import { normalised } from '../../worker/models/providers/normalise';
import { type ModelRequest, UnusableReply } from '../../worker/models/request';
import { BODIES, chat, type Said } from './reply-bodies';
import { ask, type Script, serve } from './servers';

const FIELDS = '{"name": "Glomma"}';
const typed = { schema: { type: 'object', properties: { name: { type: 'string' } } } };
const fence = (text: string, tag = 'json') => `\`\`\`${tag}\n${text}\n\`\`\``;

/** Gives a function that has one request answered with a body, and gives the reply or the failure. */
async function replying(model: string) {
  const script: Script = {};
  const { requests } = await serve(script);
  return async (raw: Script['raw'], request: Partial<ModelRequest> = {}, status = 200) => {
    Object.assign(script, { raw, status });
    const before = requests.length;
    const outcome = await ask(model, request).catch((error) => error);
    expect(requests).toHaveLength(before + 1);
    return outcome;
  };
}

describe.each(BODIES)('%s', (model, body) => {
  const saying = async () => {
    const reply = await replying(model);
    return (said: Said, request?: Partial<ModelRequest>) => reply(body(said), request);
  };

  test('a bare reply is read, with its reasoning apart and its JSON out of the fence', async () => {
    const say = await saying();
    const bare = await say({ text: 'Glomma' });
    expect([bare.text, bare.usage, bare.reasoning, bare.cut]).toEqual(['Glomma', undefined, undefined, undefined]);
    expect(await say({ text: 'Glomma', reasoning: 'Norway' })).toMatchObject({ text: 'Glomma', reasoning: 'Norway' });
    const thought = await say({ text: `<think>\nSo {maybe}.\n</think>\n\n${fence(FIELDS)}` }, typed);
    expect(thought).toMatchObject({ text: FIELDS, reasoning: 'So {maybe}.' });
    expect(JSON.stringify(thought.messages)).not.toContain('maybe');
    expect((await say({ text: fence(FIELDS) })).text).toBe(fence(FIELDS));
  });

  test('tool calls get ids of their own, and arguments in any form', async () => {
    const say = await saying();
    const given = { port: 'Moss', berth: 2n ** 64n };
    const written = '{"port":"Moss","berth":18446744073709551616}';
    const calls = [{ arguments: given }, { id: '', arguments: written }, { id: 'a' }, { id: 'a', arguments: null }];
    const first = await say({ calls });
    expect(first.toolRequests.map((each) => each.arguments)).toEqual([written, written, '{}', '{}']);
    const output = { type: 'text', value: '9 m' };
    const content = first.toolRequests.map(({ id }) => ({
      type: 'tool-result',
      toolCallId: id,
      toolName: 'depth',
      output,
    }));
    const messages = [{ role: 'user', content: 'How deep?' }, ...first.messages, { role: 'tool', content }];
    const second = await say({ calls }, { messages });
    const ids = [...first.toolRequests, ...second.toolRequests].map(({ id }) => id);
    expect(new Set(ids.filter(Boolean)).size).toBe(8);
    expect(second.messages[0].content.map(({ toolCallId }) => toolCallId)).toEqual(ids.slice(4));
  });

  test('an empty or cut answer fails with its tokens, unless it is text at the program’s own max_tokens', async () => {
    const say = await saying();
    for (const text of [undefined, '', ' \n', '<think>Hm</think>', '<think>Hm']) {
      const failure = await say({ text, isCounted: true });
      expect(failure).toBeInstanceOf(UnusableReply);
      expect(failure).toMatchObject({ reply: { usage: { input_tokens: 30 } } });
      expect(failure.message).toContain('empty answer');
    }
    const cut = { text: 'The Glo', isCut: true, isCounted: true };
    const settings = { max_tokens: 50 };
    expect(await say(cut, { settings })).toMatchObject({ text: 'The Glo', cut: true });
    const failures = [
      await say(cut),
      await say(cut, { settings: { max_tokens: 4000 } }),
      await say({ ...cut, text: FIELDS }, { settings, ...typed }),
      await say({ ...cut, text: '<think>Which' }, { settings }),
      await say({ ...cut, text: undefined }, { settings }),
      await say({ ...cut, calls: [{ id: 'a', arguments: {} }] }, { settings }),
    ];
    const spent = /^(bedrock|cohere)/.test(model) ? 'reasoning tokens' : '40 reasoning tokens';
    for (const { message } of failures) expect(message).toMatch(new RegExp(`cut off.*max_tokens.*50 output.*${spent}`));
  });

  test('an error gives the cause that the server gave', async () => {
    const reply = await replying(model);
    const raw = JSON.stringify({ error: { message: 'no images here' } });
    const error = { message: 'Provider returned error', code: 400, metadata: { raw, provider_name: 'Acme' } };
    for (const status of [400, 200]) {
      expect((await reply({ error }, {}, status)).message).toMatch(/: Provider returned error: Acme: no images here$/);
    }
  });
});

test('the shapes of Chat Completions that gateways send are read', async () => {
  const reply = await replying('openai:m');
  const choice = (message: object) => ({ choices: [{ message, finish_reason: 'eos' }], usage: null });
  const parts = [{ type: 'text', text: 'Glo' }, { type: 'reference', reference_ids: [1] }, 'mma'];
  const thoughts = [
    { content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm' }] }, ...parts] },
    { content: [{ type: 'reasoning', summary: [{ type: 'summary_text', text: 'Hm' }] }, ...parts] },
    { content: parts, reasoning: 'Hm', role: 'model', annotations: [{ type: 'file' }], refusal: false },
    { content: 'Glomma', reasoning_details: [{ type: 'reasoning.text', text: 'Hm' }], tool_calls: null },
  ];
  for (const message of thoughts)
    expect(await reply(choice(message))).toMatchObject({ text: 'Glomma', reasoning: 'Hm' });
  const split = { choices: [...chat({ text: 'Looking' }).choices, ...chat({ calls: [{ id: 'a' }] }).choices] };
  expect(await reply(split)).toMatchObject({ text: 'Looking', toolRequests: [{ id: 'a' }] });
});

test('a think block beside the output tool is reasoning too', async () => {
  const reply = await replying('ollama:m');
  const tool_calls = [{ function: { name: 'final_result', arguments: FIELDS } }];
  const body = { choices: [{ message: { content: '<think>Hm</think>Here it is.', tool_calls } }] };
  const tools = [{ name: 'depth', description: '', parameters: { type: 'object' } }];
  expect(await reply(body, { ...typed, tools })).toMatchObject({ text: FIELDS, reasoning: 'Hm', toolRequests: [] });
});

test('remarks before a final answer are no part of it', async () => {
  const reply = await replying('openai-responses:m');
  const output = [
    { type: 'message', phase: 'commentary', content: 'Let me see.' },
    { type: 'message', phase: 'final_answer', content: FIELDS },
  ];
  expect((await reply({ output }, typed)).text).toBe(FIELDS);
});

const usage = { prompt_tokens: 30, input_tokens: 30 };
const ended = (fields: object) => ({ choices: [{ message: { content: 'Half' }, ...fields }], usage });
const candidate = (fields: object) => ({ candidates: [fields], usageMetadata: { promptTokenCount: 30 } });

test.each([
  ['google:m', candidate({ finishReason: 'MALFORMED_FUNCTION_CALL', finishMessage: 'print(x' }), 'CALL: print(x'],
  ['google:m', candidate({ finishReason: 'UNEXPECTED_TOOL_CALL' }), 'UNEXPECTED_TOOL_CALL'],
  ['google:m', candidate({ finishReason: 'OTHER', content: { parts: [{ text: 'Half' }] } }), 'OTHER'],
  ['google:m', candidate({ finishReason: 'RECITATION' }), 'withheld its answer: RECITATION'],
  ['google:m', candidate({ finishReason: 'NEW_REASON' }), 'empty answer (it ended with NEW_REASON)'],
  ['openrouter:m', ended({ finish_reason: 'stop', native_finish_reason: 'MALFORMED_FUNCTION_CALL' }), 'MALFORMED'],
  ['openrouter:m', ended({ error: { message: 'Upstream left' } }), 'broke off its answer: Upstream left'],
  ['deepseek:m', ended({ finish_reason: 'insufficient_system_resource' }), 'insufficient_system_resource'],
  ['mistral:m', ended({ finish_reason: 'model_length' }), 'cut off at model_length'],
  ['openai:m', { choices: [], usage }, 'empty answer'],
  ['openai:m', ended({ message: { refusal: 'No' } }), 'refused to answer: No'],
  ['openai-responses:m', { output: [], status: 'failed', error: { message: 'Overloaded' }, usage }, 'Overloaded'],
  ['bedrock:m', { output: {}, stopReason: 'guardrail_intervened', usage: { inputTokens: 30 } }, 'withheld'],
  ['bedrock:m', { output: {}, stopReason: 'malformed_tool_use', usage: { inputTokens: 30 } }, 'malformed_tool_use'],
  ['cohere:m', { message: {}, finish_reason: 'TIMEOUT', usage: { tokens: usage } }, 'broke off its answer: TIMEOUT'],
  ['anthropic:m', { content: 'Half', stop_reason: 'model_context_window_exceeded', usage }, 'context_window'],
])('%s names the ending of %j, and its tokens count', async (model, body, cause) => {
  const failure = await (await replying(model))(body, { settings: { max_tokens: 50 } });
  expect(failure).toMatchObject({ message: expect.stringContaining(cause), reply: { usage: { input_tokens: 30 } } });
});

test.each([
  ['model not loaded', 'model not loaded'],
  ['"model not loaded"', 'model not loaded'],
  ['{"error": "model not loaded"}', 'model not loaded'],
  ['{"error": "Bad Request", "message": "too long"}', 'Bad Request: too long'],
  ['[{"error": {"code": 400, "message": "bad key"}}]', 'bad key'],
  ['{"errors": [{"message": "one"}, {"message": "two"}]}', 'one; two'],
  ['{"message": {"detail": [{"loc": ["body", "seed"], "msg": "not allowed"}]}}', 'body.seed: not allowed'],
  ['{"error": {"message": "Failed", "metadata": {"raw": {"why": 7}}}}', 'Failed: {"why":7}'],
  ['{"why": 7}', '{"why": 7}'],
  [
    `<!DOCTYPE html><style>${'p { top: 0 } '.repeat(900)}</style><title>502</title><h1>502</h1>\n<p>No&nbsp;<b>r&#111;ute`,
    '502 No route',
  ],
  ['expected <image> in the prompt', 'expected <image> in the prompt'],
])('the cause in an error body is found (%#)', (body, cause) => {
  expect(causeIn(body)).toBe(cause);
});

test('only what is unambiguous is taken out of a text', () => {
  const taken = [
    `Here:\r\n${fence(FIELDS, 'JSON')}\r\nEnjoy.`,
    fence(FIELDS, ''),
    `\`\`\`json${FIELDS}\`\`\``,
    `~~~\n${FIELDS}`,
  ];
  for (const text of taken) expect(unfenced(text)).toBe(FIELDS);
  const kept = [`${fence(FIELDS)}\n${fence('{}')}`, `${fence(FIELDS)} or {"name": "Lågen"}`, fence('{"name":')];
  for (const text of kept) expect(unfenced(text)).toBe(text);
  expect(withoutThoughts(`Hm\n</think>\n${FIELDS}`, true)).toEqual({ thoughts: ['Hm\n'], text: FIELDS });
  expect(withoutThoughts('<think></think>\n\n  indented', false).text).toBe('  indented');
  for (const text of ['End with </think>.', 'Use <think>a</think>.', '<thinking>a</thinking> b'])
    expect(withoutThoughts(text, false)).toEqual({ thoughts: [], text });
});

test('JSON comes out unchanged, whatever marks its strings hold', () => {
  const marks = fc.array(fc.constantFrom('```', '```json', '~~~', '<think>', '</think>', '\n', '{}', '1', ' '));
  const property = fc.property(marks, fc.boolean(), fc.boolean(), (pieces, isFenced, hasThought) => {
    const json = JSON.stringify({ name: pieces.join('') });
    const written = (hasThought ? '<think>{a}</think>\n' : '') + (isFenced ? fence(json) : json);
    expect(unfenced(withoutThoughts(written, true).text)).toBe(json);
  });
  fc.assert(property, { seed: 15, numRuns: 300 });
});

test('a body of any shape is normalised to JSON', () => {
  const names = 'choices message content output candidates parts tool_calls function usage type text finish_reason';
  const value = fc.anything({ key: fc.constantFrom(...names.split(' ')), maxDepth: 5, maxKeys: 3 });
  const property = fc.property(value, (body) => void JSON.parse(normalised(JSON.stringify(body ?? null))));
  fc.assert(property, { seed: 15, numRuns: 500 });
});
