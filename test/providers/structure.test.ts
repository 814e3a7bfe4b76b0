import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ToolNames } from '../../worker/models/providers/tool-names';
import type { Message, ModelRequest, Reply } from '../../worker/models/request';
import { lines, Project, run } from '../support';
import { ask, serve } from './servers';

const schema = { type: 'object', properties: { capital: { type: 'string' } }, required: ['capital'] };
const toolNamed = (name: string) => ({ name, description: 'Finds a capital.', parameters: schema });
const tools = [toolNamed('look_up')];
const LIMA = '{"capital":"Lima"}';
const ANSWER = { tool: { name: 'final_result', arguments: LIMA } };
const QUESTION: Message = { role: 'user', content: 'Which capital?' };

const call = (id: string, name: string, more = {}) => ({
  id,
  type: 'function',
  function: { name, arguments: LIMA },
  ...more,
});
const chat = (message: object) => ({
  raw: { choices: [{ index: 0, message: { role: 'assistant', content: null, ...message }, finish_reason: 'stop' }] },
});
const offered = ({ body }): string[] =>
  (body.tools?.[0].functionDeclarations ?? body.tools ?? []).map((tool) => tool.function?.name ?? tool.name);

/** The conversation after a reply, as a recording would give it back. */
function after({ messages, toolRequests }: Reply, earlier = [QUESTION]): Message[] {
  const output = { type: 'text', value: 'Lima' };
  const content = toolRequests.map(({ id, name }) => ({ type: 'tool-result', toolCallId: id, toolName: name, output }));
  const next = content.length > 0 ? { role: 'tool', content } : { role: 'user', content: 'And then?' };
  return JSON.parse(JSON.stringify([...earlier, ...messages, next]));
}

describe('the output tool', () => {
  test.each([
    'openai:m',
    'openai-responses:m',
    'groq:openai/gpt-oss-120b',
    'cerebras:m',
    'ollama:m',
    'openrouter:m',
    'mistral:m',
    'google:gemini-2.5-flash',
    'anthropic:claude-3-5-haiku-latest',
  ])('stands for the schema beside tools at %s, and its call is the text', async (model) => {
    const text = '{"capital":12345678901234567891}';
    const { requests } = await serve({ tool: { name: 'final_result', arguments: text } });
    const reply = await ask(model, { schema, tools });
    expect(reply).toMatchObject({ text, toolRequests: [] });
    expect(JSON.stringify(reply)).not.toContain('final_result');
    expect(offered(requests[0])).toEqual(['look_up', 'final_result']);
    expect(requests[0].sent).not.toMatch(/json_schema|responseMimeType|json_object/);
  });

  test.each([
    ['anthropic:claude-sonnet-4-6', { tools }, ['look_up']],
    ['google:gemini-3-flash', { tools }, ['look_up']],
    ['google:gemini-3-flash', { tools, settings: { tool_choice: 'required' } }, ['look_up', 'final_result']],
    ['ollama:m', {}, []],
    ['ollama:m', { tools, settings: { tool_choice: 'none' } }, ['final_result']],
    ['groq:llama-3.3-70b-versatile', {}, ['final_result']],
    ['deepseek:deepseek-chat', {}, ['final_result']],
  ])('%s with %j is offered %j, and may answer in text', async (model, request, names) => {
    const { requests } = await serve({ text: LIMA });
    expect((await ask(model, { schema, ...request })).text).toBe(LIMA);
    expect(offered(requests[0])).toEqual(names);
  });

  test.each([
    ['ollama:m', {}, 'required'],
    ['ollama:m', { settings: { tool_choice: 'auto' } }, 'auto'],
    ['deepseek:deepseek-chat', {}, 'required'],
    ['deepseek:deepseek-reasoner', {}, 'auto'],
    ['openrouter:anthropic/claude-sonnet-4.5', {}, 'required'],
    ['openrouter:anthropic/claude-sonnet-4.5', { effort: 'low' }, 'auto'],
    ['openrouter:anthropic/claude-opus-5.5', {}, 'auto'],
  ])('%s with %j has the tool choice %s, and is told of the tool unless forced', async (model, request, choice) => {
    const { requests } = await serve(ANSWER);
    await ask(model, { schema, tools, ...request });
    expect(requests[0].body.tool_choice).toBe(choice);
    expect(JSON.stringify(requests[0].body.messages).includes('final_result')).toBe(choice === 'auto');
  });

  test("leaves its name to the program's own tool", async () => {
    const { requests } = await serve(ANSWER, { tool: { name: 'final_result_2', arguments: LIMA } });
    const request = { schema, tools: [toolNamed('final_result')] };
    expect((await ask('ollama:m', request)).toolRequests).toMatchObject([{ name: 'final_result' }]);
    expect(await ask('ollama:m', request)).toMatchObject({ text: LIMA, toolRequests: [] });
    expect(offered(requests[0])).toEqual(['final_result', 'final_result_2']);
  });

  test('is not the answer beside other calls, which keep its signature, and drops the talk around it', async () => {
    const extra_content = { google: { thought_signature: 'c2ln' } };
    const { requests } = await serve(
      chat({ tool_calls: [call('a', 'final_result', { extra_content }), call('b', 'look_up')] }),
      chat({ content: 'Here it is.', tool_calls: [call('c', 'final_result'), call('d', 'final_result')] }),
    );
    const first = await ask('openai:m', { schema, tools });
    expect(first.toolRequests).toMatchObject([{ id: 'b', name: 'look_up' }]);
    const second = await ask('openai:m', { schema, tools, messages: after(first) });
    expect(requests[1].body.messages[1].tool_calls).toEqual([call('b', 'look_up', { extra_content })]);
    expect(second).toMatchObject({ text: LIMA, toolRequests: [] });
  });

  const holding = (value: object, $defs = {}) =>
    ({ type: 'object', properties: { value }, required: ['value'], $defs }) as never;
  const node = { $ref: '#/$defs/Node' };
  const nullable = { anyOf: [{ type: 'string' }, { type: 'null' }] };
  const record = (count: number, field: object, isRequired: boolean) => {
    const names = Array.from({ length: count }, (_, at) => `f${at}`);
    const properties = Object.fromEntries(names.map((name) => [name, field]));
    return { type: 'object', properties, required: isRequired ? names : [] };
  };

  test.each([
    ['a list of records', holding({ type: 'array', items: node }, { Node: record(2, nullable, false) }), false],
    ['Any', holding({ title: 'Value' }), true],
    ['a list of Any', holding({ type: 'array', items: {} }), true],
    ['a tuple', holding({ type: 'array', prefixItems: [{ type: 'string' }], minItems: 1, maxItems: 1 }), true],
    ['a dict', holding({ type: 'object', additionalProperties: { type: 'integer' } }), true],
    ['recursion', holding(node, { Node: { type: 'object', properties: { next: node } } }), true],
    ['many optional fields', holding(record(2, node, true), { Node: record(6, { type: 'string' }, false) }), true],
    ['many unions', holding(record(17, nullable, true)), true],
  ])("carries Claude's schema with %s whole, if structured output cannot", async (_, schema, isTool) => {
    const { requests } = await serve({ text: '{}' });
    await ask('anthropic:claude-opus-5-5', { schema });
    const { tools, output_config, tool_choice } = requests[0].body;
    expect(output_config?.format === undefined).toBe(isTool);
    expect(tools?.map(({ input_schema, strict }) => [input_schema, strict])).toEqual(
      isTool ? [[schema, undefined]] : undefined,
    );
    expect(tool_choice?.type).toBe(isTool ? 'auto' : undefined);
  });

  test('carries a dict to Gemini beside tools', async () => {
    const { requests } = await serve(ANSWER);
    const counts = { type: 'object', additionalProperties: { type: 'integer' } };
    await ask('google:gemini-2.5-flash', { schema: holding(counts), tools });
    expect(requests[0].sent).toContain(JSON.stringify(counts));
  });
});

describe('what a provider signs', () => {
  const reasoning_details = [
    { type: 'reasoning.text', text: 'Hm.', signature: 'c2ln', format: 'unknown', index: 0, later: [null] },
    { type: 'reasoning.encrypted', data: 'ZW5j', id: 'a', format: 'google-gemini-v1', index: 1 },
  ];
  const extra_content = { google: { thought_signature: 'dGhvdWdodA==' } };

  test.each(['openrouter:m', 'openai:m', 'ollama:m', 'together:m'])(
    'comes back to %s from a tool call and from an answer, and goes to no other model',
    async (model) => {
      const { requests } = await serve(
        chat({ reasoning_details, tool_calls: [call('a', 'look_up', { extra_content }), call('b', 'look_up')] }),
        chat({ reasoning_details, tool_calls: [call('c', 'final_result', { extra_content })] }),
        { text: 'Done' },
      );
      let messages = [QUESTION];
      for (let round = 0; round < 2; round++) messages = after(await ask(model, { schema, tools, messages }), messages);
      await ask(model, { schema, tools, messages });
      const [, asked, , , answered, result] = requests[2].body.messages;
      expect([asked.reasoning_details, answered.reasoning_details]).toEqual([reasoning_details, reasoning_details]);
      expect(asked.tool_calls).toEqual([call('a', 'look_up', { extra_content }), call('b', 'look_up')]);
      expect(answered.tool_calls).toEqual([call('c', 'final_result', { extra_content })]);
      expect(result).toMatchObject({ role: 'tool', tool_call_id: 'c' });

      await ask('groq:other', { messages });
      expect(requests[3].sent).not.toMatch(/reasoning_details|extra_content|final_result|kedi/);
      expect(requests[3].body.messages[4].content).toBe(LIMA);
    },
  );

  test("comes back to Gemini on the output tool's call", async () => {
    const { requests } = await serve(ANSWER);
    const request = { schema, tools };
    await ask('google:gemini-2.5-pro', { ...request, messages: after(await ask('google:gemini-2.5-pro', request)) });
    expect(requests[1].body.contents[1].parts).toMatchObject([
      { functionCall: { name: 'final_result', args: { capital: 'Lima' } }, thoughtSignature: 'signed' },
    ]);
  });

  test('comes back to Responses before the call that followed it', async () => {
    const reasoning = { type: 'reasoning', id: 'rs1', summary: [], encrypted_content: 'ZW5j' };
    const answer = { type: 'function_call', call_id: 'c1', ...ANSWER.tool };
    const { requests } = await serve({ raw: { output: [reasoning, { id: 'fc1', ...answer }] } });
    const model = 'openai-responses:gpt-6-luna';
    await ask(model, { schema, tools, messages: after(await ask(model, { schema, tools })) });
    expect(requests[0].body.include).toContain('reasoning.encrypted_content');
    expect(requests[1].body.input.slice(1, 4)).toMatchObject([reasoning, answer, { type: 'function_call_output' }]);
  });

  const thinking = (signature: string) => [
    { type: 'thinking', thinking: '', signature },
    { type: 'redacted_thinking', data: `${signature}-hidden` },
  ];
  const thought = (signature: string) => ({
    raw: {
      type: 'message',
      content: [...thinking(signature), { type: 'text', text: 'Lima' }],
      stop_reason: 'end_turn',
      usage: { input_tokens: 1, output_tokens: 1 },
    },
  });

  test.each([
    ['claude-opus-5-5', 'nothing', {}, true],
    ['claude-opus-5-5', 'the instructions', { system: 'Be long' }, false],
    ['claude-opus-5-5', 'the tools', { tools }, false],
    ['claude-sonnet-4-5', 'the instructions', { system: 'Be long' }, true],
  ])('the thinking of %s, once %s changed, comes back unless it is stale', async (name, _, change, isKept) => {
    const { requests } = await serve(thought('one'), thought('two'));
    const model = `anthropic:${name}`;
    let messages = after(await ask(model, { system: 'Be brief', messages: [QUESTION] }));
    messages = after(await ask(model, { system: 'Be brief', ...change, messages }), messages);
    await ask(model, { system: 'Be brief', ...change, messages });
    const text = { type: 'text', text: 'Lima' };
    expect(requests[2].body.messages.slice(0, 3)).toEqual(requests[1].body.messages);
    expect(requests[2].body.messages[1].content).toEqual(isKept ? [...thinking('one'), text] : [text]);
    expect(requests[2].body.messages[3].content).toEqual([...thinking('two'), text]);
  });

  test("a program's history outlives the change from a typed call to a text, with Any, a tuple and a dict", async () => {
    const input = { anything: [1], pair: ['a', 2], counts: { a: 3 } };
    const use = { type: 'tool_use', id: 'c1', name: 'final_result', input };
    const typed = { raw: { ...thought('').raw, content: [...thinking('one'), use], stop_reason: 'tool_use' } };
    const { env, requests } = await serve(typed, thought('two'), thought('three'));
    const program = lines(
      '> model: anthropic:claude-opus-5-5',
      '> history: enabled',
      '>> Give [anything: Any], [pair: tuple[str, int]] and [counts: dict[str, int]].',
      '[first] << Which capital?',
      '[second] << Again?',
      '= `repr((anything, pair, counts, first, second))`',
    );
    const stdout = expect.stringContaining("([1], ('a', 2), {'a': 3}, 'Lima', 'Lima')");
    expect(await run(program, { env })).toMatchObject({ exitCode: 0, stdout });
    expect(requests[2].body.messages[1].content).toEqual([{ type: 'text', text: JSON.stringify(input) }]);
    expect(requests[2].body.messages[3].content.slice(0, 2)).toEqual(thinking('two'));
  });

  test("Claude's thinking is left out through a gateway too, once an earlier message has changed", async () => {
    const { requests } = await serve(chat({ content: 'Lima', reasoning_details }));
    const model = 'openrouter:anthropic/claude-opus-5.5';
    const reply = await ask(model, { messages: [QUESTION] });
    await ask(model, { messages: after(reply) });
    await ask(model, { messages: after(reply, [{ role: 'user', content: 'A summary' }]) });
    expect(requests.map(({ sent }) => sent.includes('c2ln'))).toEqual([false, true, false]);
  });
});

describe('names of tools', () => {
  test.each(['openai:m', 'openai-responses:m', 'ollama:m', 'anthropic:m', 'google:m'])(
    'are mapped for %s, and mapped back',
    async (model) => {
      const { requests } = await serve({ tool: { name: 'files_read', arguments: LIMA } });
      const tools = [toolNamed('files.read')];
      const reply = await ask(model, { tools });
      expect(reply.toolRequests).toMatchObject([{ name: 'files.read' }]);
      await ask(model, { tools, messages: after(reply) });
      expect(offered(requests[1])).toEqual(['files_read']);
      expect(requests[1].sent).not.toContain('files.read');
    },
  );

  test("keep their hyphens, except for Cohere's models", async () => {
    const { requests } = await serve();
    for (const name of ['m', 'cohere/command-a']) await ask(`openrouter:${name}`, { tools: [toolNamed('get-sum')] });
    expect(requests.map(offered)).toEqual([['get-sum'], ['get_sum']]);
  });

  test('stay distinct and acceptable, and an acceptable one is kept', () => {
    const name = fc.string({
      unit: fc.constantFrom('a', '_', '.', '/', '7', '-', 'é', '🌊', 'x'.repeat(31)),
      maxLength: 4,
    });
    const accepted = /^[a-zA-Z_][\w-]{0,63}$/;
    const property = fc.property(fc.uniqueArray(name, { maxLength: 30 }), (given) => {
      const request: ModelRequest = { model: '', messages: [], settings: {}, tools: given.map(toolNamed) };
      const names = new ToolNames(request, true);
      const sent = names.inRequest(request).tools.map((tool) => tool.name);
      for (const each of sent) expect(each).toMatch(accepted);
      expect(sent).toEqual(expect.arrayContaining(given.filter((each) => accepted.test(each))));
      const calls = sent.map((toolName) => ({ type: 'tool-call' as const, toolCallId: '', toolName, input: '' }));
      expect(names.restored(calls)).toMatchObject(given.map((toolName) => ({ toolName })));
    });
    fc.assert(property, { seed: 15 });
  });
});

test.each([
  ['openai:m', false],
  ['openai-responses:m', false],
  ['groq:m', false],
  ['anthropic:m', false],
  ['google:m', undefined],
])('%s is sent stream: %s', async (model, stream) => {
  const { requests } = await serve();
  await ask(model);
  expect(requests[0].body.stream).toBe(stream);
});

test("a program repairs the output tool's answers and Groq's failed generations, and replays them", async () => {
  const failed = (failed_generation: string) => ({
    status: 400,
    raw: { error: { message: 'Failed to call a function.', code: 'tool_use_failed', failed_generation } },
  });
  const { env, requests } = await serve(
    failed('{"name": "depth", "arguments": {"harbour": "Moss"}}'),
    { tool: { name: 'depth', arguments: '{"port":"Moss"}' } },
    failed('{"name": "final_result", "arguments": {"metres": "deep"}}'),
    { tool: { name: 'final_result', arguments: '{"metres":9}' } },
    failed('<function=depth{"port": "Oslo"}</function>'),
    { text: 'Deep enough' },
  );
  const program = lines(
    '> model: groq:llama-3.3-70b-versatile',
    '@depth(port: str) -> str:',
    '  > tool:',
    '    risk: read_only',
    '  = <port> is 9 m deep',
    '> use: depth',
    '>> Moss is [metres: int] m deep.',
    '[verdict] << Is <metres> m enough?',
    '= <metres>: <verdict>',
  );
  const project = new Project(program);
  for (const mode of ['record', 'replay']) {
    const outcome = await run(project, { env, [mode]: 'calls.jsonl' });
    expect(outcome).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('9: Deep enough') });
    expect(requests).toHaveLength(6);
  }
  const lastSaid = requests.map(({ body }) => body.messages.at(-1).content);
  expect(lastSaid[1]).toContain('port');
  expect(lastSaid[3]).toMatch(/rejected:\n- metres/);
  expect(lastSaid[5]).toContain('Failed to call a function.');
  expect(readFileSync(join(project.dir, 'calls.jsonl'), 'utf8')).not.toContain('final_result');
});
