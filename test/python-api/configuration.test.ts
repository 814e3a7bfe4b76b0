import { expect, test } from 'vitest';
import { serveHttp } from '../agents/mcp-server';
import { ask, calls, debug, DONE, FENCE, lines, ModelServer, texts, toolResults } from '../support';
import { application, FAILS, query, runApplication } from './configured';

const done = (count: number) => Array.from({ length: count }, () => DONE);

test('a directive wins over the decorator, that over a context, and that over configure', async () => {
  const outcome = await runApplication(
    [
      ...query('plain'),
      ...query('own', 'model="openai:decorator", settings={"seed": 3}'),
      ...query('directed', 'model="openai:decorator", system="Decorator."', ['> model: openai:directive']),
      'kedi.configure(model="openai:configured", system="Keep <this> as [it] is.", settings={"seed": 1, "top_p": 0.5})',
      'plain("a")',
      'with kedi.context(model="openai:context", settings={"seed": 2}):',
      '    plain("b"); own("c"); directed("d")',
      '    with kedi.context(model=None): plain("e")',
      'plain("f")',
      'os.environ["KEDI_ADAPTER_MODEL"] = "openai:later"',
      'kedi.configure(system="Anew.")',
      'plain("g")',
      'kedi.reset_config()',
      'plain("h")',
    ],
    done(8),
  );
  expect(outcome.stderr).toBe('');
  expect(outcome.models.join(' ')).toBe('configured context decorator directive default configured later default');
  expect(outcome.bodies.map(({ seed }) => seed)).toEqual([1, 2, 3, 2, 2, 1, undefined, undefined]);
  expect(outcome.bodies[2].top_p).toBe(0.5);
  expect([0, 3, 6, 7].map((at) => outcome.systems[at])).toEqual([
    'Keep <this> as [it] is.',
    'Decorator.',
    'Anew.',
    undefined,
  ]);
});

test('a context belongs to its task, and a new thread has the defaults', async () => {
  const outcome = await runApplication(
    [
      ...query('plain'),
      ...query('later', '', [], 'async def'),
      'kedi.configure(model="openai:base")',
      'shared = kedi.context(system="Shared.")',
      'async def task(name, barrier):',
      '    async with kedi.context(model="openai:" + name), shared:',
      '        await barrier.wait()',
      '        await later(name)',
      '    await later("base")',
      'async def main():',
      '    barrier = asyncio.Barrier(2)',
      '    await asyncio.gather(task("one", barrier), task("two", barrier))',
      'asyncio.run(main())',
      'thread = threading.Thread(target=plain, args=["base"]); thread.start(); thread.join()',
    ],
    done(5),
  );
  expect(outcome.stderr).toBe('');
  expect(outcome.models).toEqual(outcome.users.flat());
  expect(outcome.models.toSorted()).toEqual(['base', 'base', 'base', 'one', 'two']);
  expect(outcome.systems.filter(Boolean)).toEqual(['Shared.', 'Shared.']);
});

test('a wrong option fails where it is given, and leaves the configuration as it was', async () => {
  const wrong = {
    'kedi.configure(adapter="pydantic", agent="codex")': 'not both',
    'kedi.configure(adapter="codex")': 'an adapter must be one of pydantic, langchain',
    'kedi.context(effort="huge")': 'the effort must be one of',
    'kedi.context(approval="maybe")': 'must be one of allow, deny',
    'kedi.context(approval=3)': 'an approval handler must be a function',
    'kedi.context(max_workers=0)': 'max_workers must be a whole number, at least 1',
    'kedi.context(artifacts={"threshold": "big"})': 'threshold must be a size',
    'kedi.context(tools=print)': 'tools= takes a list',
    'kedi.context(model=object())': 'this debugger lacks objects as model=',
    'kedi.configure(capabilities=[])': 'this debugger lacks the option capabilities=',
    'kedi.query(requires=["telepathy"])': "requires= does not know 'telepathy'",
    'kedi.query(parallel=True)': "query() got an unexpected keyword argument 'parallel'",
    'kedi.on("lunch")(print)': "hooks= has no field 'lunch'",
    'kedi.McpServerSpec(transport="stdio").normalized()': "this McpServerSpec needs the field 'command'",
    'kedi.RunBudget(request_limit=-1)': 'request_limit must be a whole number, at least 0',
    'kedi.tool(retries=-1)': 'retries must be',
    'kedi.tool(retry_on=[KeyboardInterrupt])': 'retry_on must be',
    'kedi.Capability(name="a", approval="allow")': 'takes an ApprovalPolicy',
    'kedi.Capability(name="a", hooks={"user_prompt_submit": print})': 'belongs to the agent',
    'kedi.Capability(name="a", requires=["telepathy"])': "does not know 'telepathy'",
  };
  const outcome = await runApplication(
    [
      ...FAILS,
      ...query('plain'),
      'kedi.configure(model="openai:kept")',
      ...Object.keys(wrong).map((statement) => `fails(lambda: ${statement})`),
      'plain("a")',
    ],
    [DONE],
  );
  expect(outcome.printed).toEqual(Object.values(wrong).map((text) => expect.stringContaining(text)));
  expect(outcome.models).toEqual(['kept']);
});

test('tools are offered by > use:, under the approval and the hooks of the configuration', async () => {
  const outcome = await runApplication(
    [
      ...FAILS,
      '@kedi.tool(name="save", retries=2, retry_on=())',
      'async def store(path: str) -> str:',
      '    print("saving", path)',
      '    if path == "bad": raise OSError("full")',
      '    return "saved"',
      'kedi.configure(tools=[store], parallel=False)',
      ...query('work', '', ['> use: save']),
      ...query('denied', 'approval=kedi.ApprovalPolicy.deny()', ['> use: save']),
      ...query('unaware'),
      '@kedi.approval',
      'async def review(request: kedi.ApprovalRequest):',
      '    return kedi.ApprovalDecision.edit({"path": request.arguments["path"].lower()})',
      '@kedi.on(("pre_tool_use", "post_tool_use"))',
      'def audit(event): print(type(event).__name__)',
      'async def blocking(): work("a")',
      'asyncio.run(blocking())',
      'with kedi.context(hooks={"pre_tool_use": [], "post_tool_use": []}):',
      '    denied("b"); unaware("c"); work("d")',
      'fails(lambda: kedi.query(tools=[kedi.tool(name="text")(lambda: 0)])(unaware)("e"))',
    ],
    [
      calls('save', { path: 'A' }),
      DONE,
      calls('save', { path: 'B' }),
      DONE,
      DONE,
      calls('save', { path: 'bad' }),
      DONE,
    ],
  );
  expect(outcome.stderr).toBe('');
  expect(outcome.printed).toEqual([
    'PreToolUseRequest',
    'saving a',
    'PostToolUseEvent',
    'saving bad',
    "the argument 'text' has the name of a tool; rename one of them",
  ]);
  expect(outcome.bodies[4].tools).toBeUndefined();
});

test('a Capability brings tools, instructions and a policy of its own, at once or when the model loads it', async () => {
  const outcome = await runApplication(
    [
      'def revision() -> int: return 7',
      'def erase() -> str: return "erased"',
      'def stamp() -> str: return "stamped"',
      'allow = kedi.ApprovalPolicy.allow()',
      'later = kedi.Capability(name="later", description="Stamps.", instructions="Stamp once.", tools=[stamp], defer=True)',
      'reader = kedi.Capability(name="reader", instructions="Read.", tools=(revision,), approval=allow, capabilities=[later])',
      ...query('work', 'env={"reader": reader}, tools=[erase], approval="deny", system="Base."', [
        '> use: reader',
        '> use: reader',
        '> use: erase',
      ]),
      'work("go")',
    ],
    [calls('revision'), calls('erase'), calls('load_capability', { id: 'later' }), calls('stamp'), DONE],
  );
  expect(outcome.stderr).toBe('');
  expect(outcome.systems[0]).toMatch(/^Base\.\n\nRead\.\n\nPrefer/);
  expect(toolResults(outcome)).toEqual([
    '7',
    expect.stringMatching(/denied/i),
    expect.stringContaining('Stamp once.'),
    'stamped',
  ]);
});

test('calls share a history only within a session, also when a tool makes one on another thread', async () => {
  const outcome = await runApplication(
    [
      ...FAILS,
      ...query('plain'),
      ...query('remembering', '', ['> history: enabled']),
      ...query('apart', 'conversation=None'),
      ...query('inner', '', [], 'async def'),
      '@kedi.tool(risk="read_only")',
      'async def consult() -> str: return await inner("inner")',
      ...query('outer', 'tools=[consult]', ['> use: consult']),
      'remembering("a"); remembering("b")',
      'with kedi.session() as state:',
      '    plain("c"); apart("d"); plain("e")',
      'with kedi.session(): plain("f")',
      'with kedi.session(): print(outer("outer"))',
      'with kedi.context(conversation=state): fails(lambda: plain("g"))',
    ],
    [...done(6), calls('consult'), DONE, DONE],
  );
  expect(outcome.users.map((each) => each.join('+')).join(' ')).toBe('a b c d c+e f outer inner outer');
  expect(outcome.printed).toEqual(['done', 'this conversation is closed: its session has ended']);
});

test('budgets, loop limits and skills are those of the directives', async () => {
  const outcome = await runApplication(
    [
      ...FAILS,
      'from kedi.lang import compile_program, parse_program',
      'runtime = compile_program(parse_program("[a] << One\\n[b] << Two <a>\\n= <b>"), run_budget=kedi.RunBudget(request_limit=1))',
      'for _ in range(2):',
      '    try: runtime.run_main()',
      '    except kedi.RunBudgetExceeded as error: print(error.dimension, error.limit, error.consumed)',
      ...query('endless', '', ['> loop: `True`:', '  `1`']),
      'with kedi.context(loop_iteration_limit=3): fails(lambda: endless("a"))',
      ...query('skilled', 'skills=True'),
      'skilled("b")',
    ],
    [DONE, DONE, calls('list_skills'), DONE],
    { '.agents/skills/knots/SKILL.md': lines('---', 'name: knots', 'description: Ties knots.', '---', 'Loop it.') },
  );
  expect(outcome.printed).toEqual(['request 1 1', 'request 1 1', expect.stringContaining('after 3 passes')]);
  expect(toolResults(outcome)[0]).toContain('knots');
});

test('parallel and max_workers decide on how many threads the model calls of a query run', async () => {
  const outcome = await runApplication(
    [
      ...query('three', '', ['>> One', '>> Two']),
      'def threads(scope, together):',
      '    seen, barrier = set(), threading.Barrier(together)',
      '    def note(event): seen.add(threading.current_thread()); barrier.wait()',
      '    with scope, kedi.context(hooks={"user_prompt_submit": note}): three("Three")',
      '    print(len(seen), threading.main_thread() in seen)',
      'kedi.configure(parallel=False)',
      'threads(kedi.context(max_workers=3), 1)',
      'threads(kedi.parallel(max_workers=1), 1)',
      'threads(kedi.parallel(), 3)',
    ],
    done(9),
  );
  expect(outcome.printed).toEqual(['1 True', '1 False', '3 False']);
});

test('keys that are given in code reach their servers, and are masked from that line on', async () => {
  const [model, mcp] = [await ModelServer.start(DONE), await serveHttp()];
  const source = application(
    'keys = ["hush-" + word + "-4711" for word in ("model", "server", "env")]',
    'kedi.configure(adapter="langchain", settings={"api_key": keys[0]}, env={"SHOP_API_KEY": keys[2]})',
    'print(keys[0], keys[2])',
    `server = kedi.McpServerSpec(transport="http", url="${mcp.origin}/mcp", headers={"Authorization": "Bearer " + keys[1]})`,
    'print(keys[1])',
    ...query('work', 'model="openai:m", mcp_servers=[server.normalized()]'),
    'print(work("go"))',
  );
  const session = await debug({ 'app.py': source }, { program: 'app.py', env: model.env });
  const { stdout, stderr } = await session.finished();
  expect([stdout.split('\n').length, stderr]).toEqual([4, '']);
  expect(stdout).not.toContain('hush');
  expect(model.requests[0].headers.authorization).toBe('Bearer hush-model-4711');
  expect([...mcp.seen.authorizations]).toEqual(['Bearer hush-server-4711']);
  expect(model.bodies[0].tools.length).toBeGreaterThan(0);
});

test('a Kedi program can import Python that uses the API, and each keeps its own configuration', async () => {
  const helpers = application(
    'kedi.configure(model="openai:python")',
    ...query('shout'),
    'guide = kedi.Capability(name="guide", instructions="Be kind.")',
  );
  const outcome = await ask(
    [
      FENCE,
      'from helpers import guide, shout',
      FENCE,
      '> use: guide',
      '[first] = `shout("a")`',
      '[b] << <first>',
      '= <b>',
    ],
    texts('A', 'B'),
    {},
    { 'helpers.py': helpers },
  );
  expect([outcome.stdout, outcome.stderr]).toEqual(['B\n', '']);
  expect(outcome.bodies.map(({ model }) => model)).toEqual(['python', 'default']);
  expect(outcome.systems).toEqual([undefined, 'Be kind.']);
});
