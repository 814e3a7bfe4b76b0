import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import type { Tool } from '../../worker/models/agent/tool';
import { callableName, Catalog } from '../../worker/models/code-mode/catalog';
import { CODE_MODE_LIMITS } from '../../worker/models/code-mode/settings';
import { opened } from '../playback/support';
import { why } from '../provenance/support';
import {
  ask,
  calls,
  debug,
  debugWithModel,
  DONE,
  FENCE,
  lines,
  ModelServer,
  Project,
  run,
  toolResults,
} from '../support';
import { serveHttp } from './mcp-server';

const python = pythonOf('monty-venv');
const WITH_MONTY = { KEDI_PYTHON: python };
const code = (...rows: string[]) => calls('execute_code', { code: rows.join('\n') });
const hydrate = (...names: string[]) => calls('get_tool_schema', { tool_names: names });
const parsed = (text: string) => JSON.parse(text);

const TOOLS = [
  FENCE,
  'import kedi, pydantic',
  'class Order(pydantic.BaseModel):',
  '    cents: int',
  '@kedi.tool(risk="read_only")',
  'def list_orders(shop: str) -> list[Order]:',
  '    """The orders of a shop."""',
  '    print("ran", shop)',
  '    if shop == "closed": raise KeyError(shop)',
  '    if shop == "broken": raise RuntimeError("no database")',
  '    return [Order(cents=2**70), Order(cents=len(shop))]',
  FENCE,
  '@refund(cents: int) -> Order:',
  '  > show: refunded <cents>',
  '  = `Order(cents=cents)`',
  '> use: list_orders',
  '> use: refund',
];
const preloaded = (...fields: string[]) => [
  ...TOOLS,
  ...['> codemode:', '  preload_tools:', '    list_orders', '    refund', ...fields.map((field) => `  ${field}`)],
];

test('the model finds tools, reads their schemas, and calls them from code that keeps its variables', async () => {
  const { origin } = await serveHttp();
  const outcome = await ask(
    [...TOOLS, '> mcp:', '  transport: http', `  url: ${origin}/mcp`, '> approval: allow', '> codemode: enabled']
      // The controls are not charged, and the four calls from code are.
      .concat('> requires: codemode', '> budget:', '  tool_attempt_limit: 4', '>> go'),
    [
      calls('search_tools', { query: null }),
      calls('list_orders', { shop: 'a' }),
      code('await list_orders(shop="a")'),
      hydrate('list_orders', 'refund', 'mirror'),
      code(
        'import asyncio',
        'a, b = await asyncio.gather(list_orders(shop="a"), list_orders(shop="bb"))',
        'print("got", len(a + b))',
        'a.get(0)',
      ),
      code('[sum(o["cents"] for o in a + b), await mirror(word="21"), await mirror(word="]1[")]'),
      calls('execute_code', { code: 'a', restart: true }),
      DONE,
    ],
    WITH_MONTY,
  );
  expect(outcome).toMatchObject({ stdout: 'ran a\nran bb\n', stderr: '', exitCode: 0 });
  const offered = outcome.bodies.map(({ tools }) => tools.map((tool: { function: Tool }) => tool.function.name).join());
  expect(new Set(offered)).toEqual(new Set(['search_tools,get_tool_schema,execute_code']));
  const [found, direct, unhydrated, schemas, mistake, total, restarted] = toolResults(outcome);
  expect(parsed(found)).toEqual({ tool_names: ['list_orders', 'mirror', 'refund'], next_cursor: null });
  expect(direct).toContain('There is no tool list_orders');
  expect(unhydrated).toMatch(/NameError.*get_tool_schema/);
  expect(parsed(schemas).tools).toMatchObject([
    { callable_name: 'list_orders', input_schema: { required: ['shop'] }, output_schema: { type: 'array' } },
    { output_schema: { properties: { cents: { type: 'integer' } } } },
    { description: 'Reverses a word.' },
  ]);
  expect(parsed(mistake)).toEqual({
    output: 'got 4\n',
    error: "AttributeError: 'list' object has no attribute 'get'",
    line: 4,
  });
  expect(total).toBe(`{"output":"","result":[${2n ** 71n + 3n},"12",[1]]}`);
  expect(restarted).toContain("name 'a' is not defined");
});

test('code reaches a tool only through validation, hooks, approval and the budget', async () => {
  const outcome = await ask(
    [
      ...preloaded(),
      '> hooks:',
      '  pre_tool_use: `lambda e: kedi.PreToolUseDecision.edit({"shop": "new"}) if e.arguments.get("shop") == "old" else None`',
      ...['> budget:', '  tool_attempt_limit: 2', '>> go'],
    ],
    [
      code('await list_orders(shop=1)'),
      code('await refund(cents=5)'),
      code('try:', '  await list_orders(shop="closed")', 'except RuntimeError as e:', '  print(e)'),
      code('len(await list_orders(shop="old"))'),
      code('list_orders(shop="forgotten")'),
      code('try:', '  await list_orders(shop="over")', 'except Exception:', '  pass'),
    ],
    WITH_MONTY,
  );
  expect(outcome.systems[0]).toContain('The orders of a shop.');
  expect(toolResults(outcome)).toEqual([
    expect.stringContaining('list_orders: The arguments are wrong'),
    expect.stringContaining('refund: This call was denied'),
    `{"output":"list_orders: KeyError: 'closed'\\n","result":null}`,
    '{"output":"","result":2}',
    expect.stringContaining('never awaited'),
  ]);
  expect(outcome.stdout).toBe('ran closed\nran new\n');
  expect(outcome.stderr).toContain('RunBudgetExceeded');
});

test('the limits hold, and the sandbox has nothing of the host', async () => {
  const fine = code('1');
  const outcome = await ask(
    [...preloaded('max_nested_calls: 2', 'max_code_chars: 99', 'max_print_bytes: 5'), '>> go'],
    [
      code('kept = 1', 'for shop in "abc":', '  try: await list_orders(shop=shop)', '  except Exception: pass'),
      code('#'.repeat(100)),
      code('print("é" * 9)', 'kept'),
      code('len("x" * 10**9)'),
      code('kept'),
      ...['open("main.kedi").read()', 'import os\nos.getenv("OPENAI_API_KEY")', 'import socket'].map((each) =>
        code(each),
      ),
      fine,
      DONE,
    ],
    WITH_MONTY,
  );
  expect(outcome.stdout).toBe('ran a\nran b\n');
  expect(toolResults(outcome)).toEqual(
    [
      /max_nested_calls/,
      /100 characters, and max_code_chars is 99/,
      /"output":"éé\\n\[The output is cut at 5 bytes.*"result":1/,
      /MemoryError.*variables are gone/,
      /NameError/,
      /PermissionError/,
      /not supported/,
      /ModuleNotFoundError/,
      /"result":1/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test.each([
  ['request_timeout: 1.5', 'while True: pass', /TimeoutError.*are gone/],
  ['max_feed_seconds: 0.2', 'while True: pass', /TimeoutError.*are gone/],
  ['max_memory_bytes: 20000000', 'len("x" * 50_000_000)', /MemoryError.*are gone/],
])('code that passes %s is stopped, and the call goes on', async (field, snippet, told) => {
  const outcome = await ask(['> codemode:', `  ${field}`, '>> go'], [code(snippet), DONE], WITH_MONTY);
  expect([outcome.exitCode, ...toolResults(outcome)]).toEqual([0, expect.stringMatching(told)]);
});

test('under tool_reason the code is offered a reason for risky tools alone, and the handler gets it', async () => {
  const policy = '> approval: `lambda request: print(request.reason) or kedi.ApprovalDecision.allow()`';
  const outcome = await ask(
    [...TOOLS, policy, '> settings:', '  tool_reason: enabled', '> codemode: enabled', '>> go'],
    [hydrate('list_orders', 'refund'), code('await refund(cents=1, reason="paid twice")'), DONE],
    WITH_MONTY,
  );
  const { tools } = parsed(toolResults(outcome)[0]!);
  expect([0, 1].map((at) => Object.keys(tools[at].input_schema.properties))).toEqual([['shop'], ['cents', 'reason']]);
  expect(outcome.stdout).toBe('paid twice\nrefunded 1\n');
});

test("a tool's name in code hides none of Python's", () => {
  expect(['type', 'asyncio', 'class', 'types'].map(callableName)).toEqual(['type_', 'asyncio_', 'class_', 'types']);
});

test.each([
  ['RuntimeError: no database', [], 'broken'],
  ['over the max_tool_result_bytes (40)', ['max_tool_result_bytes: 40'], 'a'],
  ['over the max_total_tool_result_bytes (60)', ['max_total_tool_result_bytes: 60'], 'a'],
])('the code cannot catch "%s", which fails the call', async (message, fields, shop) => {
  const snippet = code('for _ in "12":', `  try: await list_orders(shop="${shop}")`, '  except Exception: pass');
  const { stderr, exitCode } = await ask([...preloaded(...fields), '>> go'], [snippet], WITH_MONTY);
  expect([stderr, exitCode]).toEqual([expect.stringContaining(message), 1]);
});

test.each([
  ['pip install pydantic-monty', ['> codemode: enabled'], {}],
  ["cannot preload its tools: there is no tool named 'absent'", ['> codemode:', '  preload_tools: absent'], WITH_MONTY],
  ['max_hydrated_tools is 1', preloaded('max_hydrated_tools: 1'), WITH_MONTY],
  ['max_nested_calls must be a whole number', ['> codemode:', '  max_nested_calls: 0'], WITH_MONTY],
  ["'pydantic_monty' is not installed", ['> import: sandbox'], {}],
])('nothing is sent after the error "%s"', async (message, program, env) => {
  const { stderr, bodies } = await ask([...program, '>> go'], [], env);
  expect([stderr, bodies]).toEqual([expect.stringContaining(message), []]);
});

const ASKING = lines(...preloaded(), '> approval: allow', '[reply] << go', '> show: <reply>', '[end] = 1');
const SNIPPET = 'for cents in [3, 4]:\n  print(await refund(cents=cents))\n"paid"';
const TURNS = [code('0'), code(SNIPPET), DONE];
const ON_REFUND = { filters: [], filterOptions: [{ filterId: 'model_code', condition: '"refund" in code' }] };
const SHOWN = [
  { snippet: { code: '0', output: '' } },
  { name: 'execute_code', snippet: { code: SNIPPET, output: "{'cents': 3}\n{'cents': 4}\n" } },
  { name: 'refund', parent: expect.any(String), arguments: { cents: 3 }, approval: { decision: 'allowed' } },
  { name: 'refund', result: '{"cents":4}' },
];

test('the filter stops before a snippet runs, a breakpoint in its tool stops, and the call shows all of it', async () => {
  const { session } = await debugWithModel(ASKING, TURNS, { python, stopOnEntry: true, breakpoints: [14, 25] });
  let stop = await session.stopped();
  await session.request('setExceptionBreakpoints', ON_REFUND);
  stop = await stop.move('continue');
  expect([stop.stack, session.output('stdout')]).toEqual([['execute_code:23', '<model>:23', '<program>:23'], '']);
  expect(stop.body.description).toBe('model_code');
  expect(await stop.watch('code')).toContain('print(await refund');
  stop = await (await stop.move('continue')).move('continue');
  expect([stop.stack[0], await stop.watch('cents')]).toEqual(['refund:14', '4']);
  expect(await stop.watch('$call1.tools[1].snippet.output')).toContain("{'cents': 3}");
  await stop.move('continue');
  expect((await session.send('kediModelCalls', { id: 1 })).body.calls[0].tools).toMatchObject(SHOWN);
  expect((await why(session, 'reply')).join('\n')).toMatch(/tool refund[^]*tool execute_code[^]*refund\(\) returned/);
});

test.each([
  ['record', 'calls.jsonl'],
  ['trace', 'run.keditrace'],
])('after %s, a replay runs the code again, with or without its tools', async (how, file) => {
  const model = await ModelServer.start(...TURNS);
  const project = new Project({ 'main.kedi': ASKING });
  const options = { python, model: 'openai:m', env: model.env };
  const printed = 'refunded 3\nrefunded 4\ndone\n';
  expect((await run(project, { ...options, [how]: file })).stdout).toBe(printed);
  expect((await run(project, { ...options, replay: file })).stdout).toBe(printed);
  expect((await run(project, { ...options, replay: file, replayTools: true })).stdout).toBe('done\n');
  expect(model.requests).toHaveLength(3);
  if (how === 'record') return;

  const { session, goTo } = await opened(project);
  expect((await session.send('kediModelCalls', { id: 1 })).body.calls[0].tools).toMatchObject(SHOWN);
  await session.request('setExceptionBreakpoints', ON_REFUND);
  const stop = await (await goTo({ edge: 'start' })).move('continue');
  expect([stop.stack[0], await stop.watch('code')]).toEqual(['execute_code:23', expect.stringContaining('refund')]);
});

test('a secret in what a snippet prints or gets is hidden', async () => {
  const program = lines(
    ...['@login() -> dict:', '  = `{"password": "hunter" + "2-4711"}`', '> use: login', '> approval: allow'],
    ...['> codemode:', '  preload_tools: login', '[reply] << go', '> show: <reply>', '[end] = 1'],
  );
  const model = await ModelServer.start(code('found = await login()', 'print(found)', 'found'), DONE);
  const session = await debug(program, { python, model: 'openai:m', env: model.env, breakpoints: [9] });
  await session.stopped();
  expect(toolResults(model)[0]).toContain('hunter2');
  expect(JSON.stringify((await session.send('kediModelCalls', { id: 1 })).body)).not.toContain('hunter2');
});

test('the sandbox module keeps native values, gives errors as text, and offers its tool in a profile', async () => {
  const outcome = await ask(
    [
      '> import: sandbox',
      '[got: Any] = `execute_code("print(1)\\n{n * 2 for n in ns}", {"ns": (1, 1)})`',
      '> show: <`repr(got)`> <`execute_code("1 / 0")`>',
      ...['> use: sandbox', '> approval: allow', '[reply] << go', '> show: <reply>'],
      '`execute_code("[][0]", fail_fast=True)`',
    ],
    [code('6 * 7'), DONE],
    WITH_MONTY,
  );
  expect(outcome.stdout).toBe('1\n{2} ZeroDivisionError: division by zero\ndone\n');
  expect(toolResults(outcome)).toEqual(['42']);
  expect(outcome.stderr).toContain('IndexError');
});

test('the pages of a search hold each tool once, and a cursor ends with its list', () => {
  const names = fc.uniqueArray(fc.stringMatching(/^[\w-]{1,6}$/), { minLength: 2, maxLength: 30 });
  const property = fc.property(names, fc.integer({ min: 1, max: 50 }), (all, limit) => {
    const tools = all.map((name) => ({ name }) as Tool);
    const catalog = new Catalog(() => tools, { ...CODE_MODE_LIMITS, preload_tools: [] });
    const seen: string[] = [];
    for (let cursor = ''; cursor !== null;) {
      const page = parsed(catalog.search('', limit, cursor));
      seen.push(...page.tool_names);
      cursor = page.next_cursor;
    }
    expect(seen).toEqual(all.toSorted());
    for (const name of all) expect(callableName(name)).toMatch(/^[a-z_]\w*$/i);
    const { next_cursor } = parsed(catalog.search('', 1, ''));
    tools.pop();
    expect(() => catalog.search('', 1, next_cursor)).toThrow('cursor');
  });
  fc.assert(property, { seed: 21, numRuns: 50 });
});

test.each([
  ['b"\\xff"', ['> codemode:', '  preload_tools: blob'], code('await blob()')],
  ['{"data": [b"\\xff"]}', [], calls('blob')],
])("a tool's result of %s fails with words that say what to do", async (value, mode, turn) => {
  const program = [FENCE, `def blob(): return ${value}`, FENCE, '> use: blob', '> approval: allow', ...mode, '>> go'];
  const { stderr } = await ask(program, [turn], WITH_MONTY);
  expect(stderr).toContain('TypeError: bytes that are not UTF-8 have no JSON form; decode them');
});
