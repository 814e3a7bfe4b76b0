import { once } from 'node:events';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import {
  ask,
  calls,
  debug,
  debugWithModel,
  DONE,
  expectAllGone,
  FENCE,
  lines,
  ModelServer,
  toolResults,
} from '../support';
import { family, kid, task } from '../subagents/support';
import { serveHttp } from './mcp-server';

const sdk = (name: string) =>
  JSON.stringify(createRequire(import.meta.url).resolve(`@modelcontextprotocol/sdk/server/${name}.js`));
const FILES = {
  'tools/server.cjs': lines(
    `const server = new (require(${sdk('mcp')}).McpServer)({ name: 'local', version: '1' });`,
    'const { API_TOKEN, PLAIN, OPENAI_API_KEY = "no key" } = process.env;',
    'const text = [process.argv[2], PLAIN, OPENAI_API_KEY].join();',
    `server.registerTool('facts', {}, () => ({ content: [{ type: 'text', text }] }));`,
    `server.registerTool('crash', {}, () => process.exit(1));`,
    'console.error(`pid ${process.pid} holds ${API_TOKEN}`);',
    `if (process.argv[2] === 'stubborn') setInterval(() => process.on('SIGTERM', () => {}), 1000);`,
    `server.connect(new (require(${sdk('stdio')}).StdioServerTransport)());`,
  ),
};
const stdio = (argument: string) => [
  '> mcp:',
  `  command: \`${JSON.stringify(process.execPath)}\``,
  `  args: \`["server.cjs", "${argument}"]\``,
  '  name: local',
  '  cwd: tools',
  '  env: `{"API_TOKEN": "hush-" + "hush-4711", "PLAIN": "plain"}`',
  '  headers: ignored',
  '> approval: allow',
];
const pidsIn = (text: string) => [...text.matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));

test('a stdio server gets its arguments and only its own variables, writes to stderr, and lasts for one call', async () => {
  const model = await ModelServer.start(calls('facts'), DONE, calls('crash'));
  const program = lines(...stdio('one'), '[a] << go', '> show: <a>', '[b] << again');
  const env = { ...model.env, KEDI_PARALLEL: '0' };
  const session = await debug({ 'main.kedi': program, ...FILES }, { model: 'openai:m', env, breakpoints: [10] });
  const stop = await session.stopped();
  await expectAllGone(pidsIn(session.output('stderr')));
  expect(toolResults(model)).toEqual(['one,plain,no key']);
  await stop.resume('continue');
  await (await session.stopped()).resume('continue');
  const { stderr } = await session.finished();
  expect(pidsIn(stderr)).toHaveLength(2);
  expect(stderr).not.toContain('hush-4711');
  expect(stderr).toMatch(/main\.kedi:11[^]*the MCP server 'local' failed in crash|failed in crash[^]*main\.kedi:11/);
});

test.each(['terminate', 'kill'])(
  'a server that ignores the end of its input ends with the session: %s',
  async (how) => {
    const model = await ModelServer.start();
    const files = { 'main.kedi': lines(...stdio('stubborn'), '>> go'), ...FILES };
    const session = await debug(files, { model: 'openai:m', env: model.env, filters: ['model_input'] });
    await session.stopped();
    if (how === 'kill') session.adapter.process.kill('SIGKILL');
    else await session.send('terminate', {});
    await expectAllGone(pidsIn(session.output('stderr')));
  },
);

test.each([
  ['streamable-http', 'mcp'],
  ['sse', 'sse'],
])('over %s, tools keep their schemas, need approval, and show to hooks as MCP', async (transport, path) => {
  const { origin, seen } = await serveHttp();
  const mirror = (word: unknown) => calls('mirror', { word });
  const outcome = await ask(
    [
      FENCE,
      'from kedi import ApprovalDecision',
      'def guard(request):',
      '    print(request.risk)',
      '    return ApprovalDecision.allow()',
      FENCE,
      '[token] = `"hush-" + "hush-4711"`',
      '> mcp:',
      `  transport: ${transport}`,
      `  url: ${origin}/${path}`,
      '  headers: `{"Authorization": "Bearer " + token}`',
      '  args: ignored',
      '> history: enabled',
      '>> without a policy',
      '> approval: `guard`',
      '> hooks:',
      '  post_tool_use: `lambda event: print(event.origin, event.result)`',
      '>> with one',
      '> show: <token>',
    ],
    [mirror('a'), DONE, mirror(4), mirror(''), mirror('stressed'), mirror('.env'), DONE],
  );
  expect(outcome.bodies[0].tools[0].function).toMatchObject({
    name: 'mirror',
    description: 'Reverses a word.',
    parameters: { properties: { word: { type: 'string' } }, required: ['word'] },
  });
  expect(toolResults(outcome)).toEqual([
    expect.stringContaining('the tool is mutating, and no approval policy'),
    expect.stringContaining('must be string'),
    'ValueError: that is no word',
    'desserts',
    'vne.',
  ]);
  expect(outcome.stdout).toContain(lines('mutating', 'mutating', 'mcp desserts', 'sensitive', 'mcp vne.'));
  expect(outcome.stdout).not.toContain('hush-4711');
  expect([seen.opened, ...seen.authorizations]).toEqual([2, 'Bearer hush-hush-4711']);
  await expect.poll(() => seen.closed).toBeGreaterThanOrEqual(2);
});

test('another server gives another past, each directive adds one, and a failed connection fails the call', async () => {
  const [first, second] = [await serveHttp(), await serveHttp()];
  const server = (url: string, indent = '') =>
    ['> mcp:', '  transport: http', `  url: ${url}`].map((row) => indent + row);
  const outcome = await ask(
    [
      '> history: enabled',
      '> if: `True`:',
      ...server(`${first.origin}/mcp`, '  '),
      '  >> one',
      ...server(`${second.origin}/mcp`),
      '>> two',
      ...server(`${first.origin}/missing`),
      '>> three',
    ],
    [DONE, DONE],
  );
  expect(outcome.users).toEqual([['one'], ['two']]);
  expect(outcome.stderr).toContain("/missing' could not be connected");
  expect(second.seen).toMatchObject({ opened: 2, closed: 2 });
});

test('a huge integer is never rounded: it reaches a procedure whole, beside a reason, and is refused for MCP', async () => {
  const given = '{"id": 1234567890123456789, "reason": "asked"}';
  const program = [
    ...stdio('one'),
    '@find(id: int):',
    '  = <id>',
    '> use: find',
    '> settings:',
    '  tool_reason: enabled',
    '>> go',
  ];
  const outcome = await ask(program, [calls('find', given), calls('facts', given), DONE], {}, FILES);
  expect(toolResults(outcome)).toEqual(['1234567890123456789', expect.stringContaining('too large to send exactly')]);
});

test.each([
  ['a call', 'streamable-http', 'mcp'],
  ['a call', 'sse', 'sse'],
  ['a connection', 'streamable-http', 'silent'],
])('%s over %s is given up with its lane', async (what, transport, path) => {
  const { origin, events } = await serveHttp();
  const [waiting, cancelled] = [once(events, 'waiting'), once(events, 'cancelled')];
  const program = [
    '> profile: slow:',
    ...['> mcp:', `  transport: ${transport}`, `  url: ${origin}/${path}`, '> approval: allow'].map(
      (row) => `  ${row}`,
    ),
    ...family([], ['> subagent: slow', '> approval: allow']),
    ...['> task [a]: slow:', '  >> Linger', ...task('b', 'Doomed')],
    ...['> task_group:', '  > await: a', '  > await: b'],
  ];
  const turns = [{ ...calls('mirror', { word: 'forever' }), expect: ['Linger'] }, kid({ status: 400, hold: true })];
  const { session, model } = await debugWithModel(program, turns, { filters: [] });
  await Promise.all([waiting, model.request(what === 'a call' ? 1 : 0)]);
  for (const request of model.requests) request.release();
  expect(await session.finished()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('scripted failure') });
  if (what === 'a call') expect(await cancelled).toEqual(['The caller was cancelled.']);
});
