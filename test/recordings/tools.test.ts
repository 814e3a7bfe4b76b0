import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveHttp } from '../agents/mcp-server';
import { boss, envelope, family, kid } from '../subagents/support';
import { CommandLine, calls, debug, DONE, FENCE, lines, ModelServer, Project, run, toolResults } from '../support';

const sdk = (name: string) =>
  JSON.stringify(createRequire(import.meta.url).resolve(`@modelcontextprotocol/sdk/server/${name}.js`));
const KEY_BY_SHAPE = ['AKIA', 'Q7LM2XW4ZR5TB3NK'].join('');
const SERVER = lines(
  `const server = new (require(${sdk('mcp')}).McpServer)({ name: 'desk', version: '1' });`,
  'const say = (text) => ({ content: [{ type: "text", text }] });',
  'let count = 0;',
  `server.registerTool('ticket', {}, () => (console.error('ran ticket'), say('ticket ' + ++count)));`,
  `server.registerTool('refuse', {}, () => ({ ...say('closed today'), isError: true }));`,
  `server.registerTool('keys', {}, () => say([process.env.DOOR_TOKEN, '${KEY_BY_SHAPE}'].join(' and ')));`,
  `server.registerTool('crash', {}, () => process.exit(1));`,
  `console.error('started');`,
  `server.connect(new (require(${sdk('stdio')}).StdioServerTransport)());`,
);
const withServer = (prompt = 'go', script = 'server.cjs') =>
  lines(
    '> mcp:',
    `  command: \`${JSON.stringify(process.execPath)}\``,
    `  args: \`["${script}"]\``,
    '  env: `{"DOOR_TOKEN": __import__("os").environ.get("DOOR_TOKEN", "")}`',
    '> approval: allow',
    `[a] << ${prompt}`,
    '> show: <a>',
  );
const WITH_OWN_TOOLS = lines(
  FENCE,
  'import kedi',
  'tries = []',
  '@kedi.tool(retries=1)',
  'def send(to: str) -> dict:',
  '    print("ran send")',
  '    tries.append(to)',
  '    if to == "nobody" or len(tries) == 1: raise KeyError(to)',
  '    return {"sent": to}',
  'def after(event): print("after", event.result)',
  'def failed(event): print("failed", event.error_type)',
  FENCE,
  '> use: send',
  '> approval: allow',
  '> hooks:',
  '  post_tool_use: `after`',
  '  post_tool_use_failure: `failed`',
  '[a] << go',
  '> show: <a>',
);
const OWN_TURNS = [calls('send', { to: 'Ada' }), calls('send', { to: 'nobody' }), DONE];
const HEARD = "after {'sent': 'Ada'}\nfailed KeyError\ndone\n";

const read = (project: Project, name: string) => readFileSync(project.path(name), 'utf8');
const write = (project: Project, name: string, text: string) => project.write({ [name]: text });
const count = (text: string, word: string) => text.split(word).length - 1;

/** Each way to keep a run, with the file that it makes. */
const KEEPERS = [
  ['record', 'calls.jsonl'],
  ['trace', 'run.keditrace'],
] as const;

test.each(KEEPERS)(
  'after %s, a replay starts no MCP server, wherever it now lies, and has its results',
  async (how, file) => {
    const model = await ModelServer.start(calls('ticket'), calls('ticket'), calls('refuse'), calls('keys'), DONE);
    const project = new Project({ 'main.kedi': withServer(), 'server.cjs': SERVER });
    const options = { model: 'openai:m', env: { ...model.env, DOOR_TOKEN: 'first-door-4711' } };
    expect((await run(project, { ...options, [how]: file })).stdout).toBe('done\n');
    expect(toolResults(model).slice(0, 3)).toEqual(['ticket 1', 'ticket 2', 'ValueError: closed today']);
    expect(read(project, file)).not.toMatch(new RegExp(`first-door|${KEY_BY_SHAPE}`));

    rmSync(project.path('server.cjs'));
    write(project, 'main.kedi', `\n${withServer('go', 'moved.cjs')}`);
    const replayed = await run(project, {
      ...options,
      env: { ...model.env, DOOR_TOKEN: 'other-door-0815' },
      replay: file,
    });
    expect(replayed).toMatchObject({ stdout: 'done\n', exitCode: 0 });

    write(project, 'main.kedi', withServer('go on'));
    const { stderr } = await run(project, { ...options, replay: file });
    expect(stderr).toMatch(/ReplayMissError[^]*-.*"go"\n\+.*"go on"/);
    expect(model.requests).toHaveLength(5);
  },
);

test.each(KEEPERS)('after %s, the own tools run again unless replayTools is set', async (how, file) => {
  const model = await ModelServer.start(...OWN_TURNS);
  const project = new Project({ 'main.kedi': WITH_OWN_TOOLS });
  const options = { model: 'openai:m', env: model.env };
  const first = await run(project, { ...options, [how]: file });
  expect(count(first.stdout, 'ran send')).toBe(4);
  expect((await run(project, { ...options, replay: file })).stdout).toBe(first.stdout);
  expect((await run(project, { ...options, replay: file, replayTools: true })).stdout).toBe(HEARD);

  // The two calls took two attempts each, also when they are replayed.
  write(project, 'main.kedi', WITH_OWN_TOOLS.replace('> use:', '> budget:\n  tool_attempt_limit: 3\n> use:'));
  expect((await run(project, { ...options, replay: file, replayTools: true })).stderr).toContain('RunBudgetExceeded');

  const edit = 'def edit(event): return kedi.PreToolUseDecision.edit({"to": "Bo"})\ndef after';
  const edited = WITH_OWN_TOOLS.replace('def after', edit).replace('> hooks:', '> hooks:\n  pre_tool_use: `edit`');
  write(project, 'main.kedi', edited);
  const missed = await run(project, { ...options, replay: file, replayTools: true });
  expect(missed.stdout).toBe('');
  expect(missed.stderr).toMatch(/call of send, which was not run[^]*-arguments.to: "Ada"\n\+arguments.to: "Bo"/);
  expect(model.requests).toHaveLength(3);
});

test('a recording from before tools were kept replays as it did, and record completes it without a request', async () => {
  const model = await ModelServer.start(calls('ticket'), DONE);
  const project = new Project({ 'main.kedi': withServer(), 'server.cjs': SERVER });
  const options = { model: 'openai:m', env: model.env };
  await run(project, { ...options, record: 'calls.jsonl' });
  const old = read(project, 'calls.jsonl').replace(/^\{"(?:tool|server)".*\n/gm, '');
  write(project, 'calls.jsonl', `${old}{"tool":"tic`);
  expect((await run(project, { ...options, replay: 'calls.jsonl' })).stderr).toContain('started\nran ticket');

  expect((await run(project, { ...options, record: 'calls.jsonl' })).stderr).toContain('ran ticket');
  const completed = read(project, 'calls.jsonl');
  expect((await run(project, { ...options, record: 'calls.jsonl' })).stderr).not.toContain('ran ticket');
  expect(read(project, 'calls.jsonl')).toBe(completed);
  const replayed = await run(project, { ...options, replay: 'calls.jsonl' });
  expect(replayed.stdout).toBe('done\n');
  expect(replayed.stderr).not.toContain('started');
  expect(model.requests).toHaveLength(2);
});

test('a fresh answer runs its tools, and a failure that ended a call is replayed but never reused', async () => {
  const model = await ModelServer.start(calls('ticket'), DONE, calls('ticket'), calls('crash'));
  const project = new Project({ 'main.kedi': withServer(), 'server.cjs': SERVER });
  const options = { model: 'openai:m', env: model.env };
  await run(project, { ...options, record: 'calls.jsonl' });
  write(project, 'main.kedi', withServer('again'));
  expect((await run(project, { ...options, record: 'calls.jsonl' })).stderr).toMatch(/ran ticket[^]*failed in crash/);
  const { stderr } = await run(project, { ...options, replay: 'calls.jsonl' });
  expect(stderr).toMatch(/McpError.*failed in crash/);
  expect(stderr).not.toContain('started');

  write(project, 'server.cjs', SERVER.replace('process.exit(1)', 'say("mended")'));
  const mended = await ModelServer.start(DONE);
  expect((await run(project, { ...options, env: mended.env, record: 'calls.jsonl' })).stdout).toBe('done\n');
  expect(toolResults(mended)).toEqual(['ticket 1', 'mended']);
});

test('a remote server is not reached, and its schema still turns wrong arguments down', async () => {
  const { origin, seen } = await serveHttp();
  const model = await ModelServer.start(calls('mirror', { word: 1 }), calls('mirror', { word: 'ab' }), DONE);
  const program = [
    '> mcp:',
    '  transport: http',
    `  url: ${origin}/mcp`,
    '> approval: allow',
    '[a] << go',
    '> show: <a>',
  ];
  const project = new Project({ 'main.kedi': lines(...program) });
  const options = { model: 'openai:m', env: model.env };
  await run(project, { ...options, record: 'calls.jsonl' });
  expect(read(project, 'calls.jsonl')).not.toContain(origin);
  expect((await run(project, { ...options, replay: 'calls.jsonl' })).stdout).toBe('done\n');
  expect(seen.opened).toBe(1);
});

test('a restart that reuses answers repeats no MCP call, and a saved session replays', async () => {
  const model = await ModelServer.start(calls('ticket'), DONE);
  const project = new Project({ 'main.kedi': withServer(), 'server.cjs': SERVER });
  const options = { model: 'openai:m', env: model.env };
  const session = await debug(project, { ...options, filters: ['model_result'] });
  await session.stopped();
  await session.send('restart', { kediReuseAnswers: true });
  const stop = await session.stopped();
  await stop.resume('continue');
  await session.printed('done');
  expect(session.output('console')).toContain('Reusing 2 answers');
  expect(count(session.output('stderr'), 'ran ticket')).toBe(1);

  await session.send('kediSaveTrace', { path: 'saved.keditrace' });
  const replayed = await run(project, { ...options, replay: 'saved.keditrace' });
  expect(replayed.stdout).toBe('done\n');
  expect(replayed.stderr).not.toContain('started');
  expect(model.requests).toHaveLength(2);
});

test('a trace replays the order of a set, and tells of a failed call and of an answer that it hides', async () => {
  const model = await ModelServer.start(DONE, { text: 'tulip-tree-77' }, { status: 400 });
  const program = [
    '[a] << <`list(set("abcdefghij"))`>',
    '> show: <a>',
    '[password] << choose',
    '> show: <`len(password)`>',
  ];
  const project = new Project({ 'main.kedi': lines(...program, '[b] << fail', '> show: <b>') });
  const options = { model: 'openai:m', env: { ...model.env, KEDI_PARALLEL: '0' } };
  await run(project, { ...options, trace: 'run.keditrace' });
  const hidden = await run(project, { ...options, replay: 'run.keditrace' });
  expect(hidden.stdout).toBe('done\n');
  expect(hidden.stderr).toMatch(/RecordingError: The answer to this request held a secret/);

  write(project, 'main.kedi', lines('[b] << fail', '> show: <b>'));
  const { stderr } = await run(project, { ...options, replay: 'run.keditrace' });
  expect(stderr).toMatch(/Its call 3 has the same prompt, and failed: .*400/);
  expect(model.requests).toHaveLength(3);
});

test('equal tool calls of concurrent calls keep their own results, and a subagent still runs', async () => {
  const book = { ...calls('book'), absent: ['seat'] };
  const seated = [1, 2, 3].map((seat) => ({ expect: [`seat ${seat}`], text: `in ${seat}` }));
  const model = await ModelServer.start(book, book, book, ...seated);
  const tool = [FENCE, 'import itertools', 'seats = itertools.count(1)', 'def book() -> str:', '    print("ran book")'];
  const prelude = [...tool, '    return f"seat {next(seats)}"', FENCE, '> use: book', '> approval: allow'];
  const asks = ['a', 'b', 'c'].map((name) => `[${name}] << Book one.`);
  const project = new Project({
    'main.kedi': lines(...prelude, ...asks, '> show: <a>, <b>, <c>'),
    'family.kedi': lines(...family(['> output: str']), '[reply] << Lead.', '> show: <reply>'),
  });
  const command = (env: Record<string, string>, ...args: string[]) =>
    new CommandLine(project, ['run', '--model', 'openai:m', ...args], env).finished();
  const first = await command(model.env, '--record', 'calls.jsonl', 'main.kedi');
  expect(count(first.stdout, 'ran book')).toBe(3);
  const replayed = await command(model.env, '--replay', 'calls.jsonl', 'main.kedi', '--replay-tools');
  expect(replayed.stdout).toMatch(/^in \d, in \d, in \d\n$/);
  expect(first.stdout).toContain(replayed.stdout);

  const delegate = boss(calls('delegate_task', { subagent: 'kid', task: 'Count.' }));
  const { env } = await ModelServer.start(delegate, kid(envelope('two')), boss(DONE));
  await command(env, '--trace', 'run.keditrace', 'family.kedi');
  const options = { model: 'openai:m', env, replay: 'run.keditrace', replayTools: true };
  const again = await debug(project, { ...options, program: project.path('family.kedi') });
  expect((await again.finished()).stdout).toBe('done\n');
  expect(again.output('console')).toContain('3 replayed requests');
  expect((await command(env, '--replay-tools', 'main.kedi')).stderr).toContain('needs a file');
  expect((await command(env, '--record', 'run.keditrace', 'main.kedi')).stderr).toContain('which a trace is not');
});

/** Frozen: every release must replay these files as they are. */
test.each(['version-1-tools.jsonl', 'version-1-tools.keditrace'])('%s replays with no server', async (name) => {
  const { env } = await ModelServer.start();
  const program = lines(
    '> mcp:',
    '  command: node',
    '  args: `["desk.cjs"]`',
    '> approval: allow',
    '[a] << go',
    '> show: <a>',
  );
  const outcome = await run(program, { model: 'openai:m', env, replay: join(import.meta.dirname, name) });
  expect(outcome).toMatchObject({ stdout: 'done\n', exitCode: 0 });
});
