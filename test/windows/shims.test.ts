import { readFileSync } from 'node:fs';
import { quote } from 'shlex';
import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { commandLine, DONE, ENTRY, lines, ModelServer, Project } from '../support';

/** None has a `%`: Wine's cmd.exe does not know the escape that Windows' own takes for it. */
const WORDS = ['two words', 'a&echo>made', 'say "hi"', 'x|y', '^(!a!)', 'C:\\end\\', '', 'Ayşe'];
const FOLDER = 'my tools (x86)';

/** Puts `NAME.cmd` on PATH, as npm writes one. It notes its arguments, and then runs Node with `nodeArgs`. */
function withShim(name: string, ...nodeArgs: string[]) {
  const project = new Project({
    [`${FOLDER}/${name}.cmd`]: `@"${process.execPath}" "%~dp0shim.cjs" %*\r\n`,
    [`${FOLDER}/shim.cjs`]: lines(
      'require("fs").writeFileSync(__dirname + "/words.json", JSON.stringify(process.argv.slice(2)));',
      `require("child_process").spawnSync(process.execPath, ${JSON.stringify(nodeArgs)}, { stdio: "inherit" });`,
    ),
  });
  const env = { PATH: `${project.path(FOLDER)};${process.env.PATH}` };
  return { project, env, words: () => JSON.parse(readFileSync(project.path(`${FOLDER}/words.json`), 'utf8')) };
}

test("a program's MCP server", async () => {
  const { project, env, words } = withShim('serve', ENTRY, 'mcp');
  project.write(lines('> mcp:', '  command: serve', `  args: \`${JSON.stringify(WORDS)}\``, '>> go'));
  const model = await ModelServer.start(DONE);
  const outcome = await commandLine(project, ['run', 'main.kedi'], {
    env: { ...env, ...model.env, KEDI_ADAPTER_MODEL: 'openai:m' },
  });
  expect(outcome).toMatchObject({ exitCode: 0, stderr: '' });
  expect(JSON.stringify(model.requests[0].body)).toContain('"name":"debug"');
  expect(words()).toEqual(WORDS);
});

const AGENT = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'hello' } };
  if (method === 'session/prompt') send({ method: 'session/update', params: { sessionId: 's', update } });
  send({ id, result: { protocolVersion: 1, sessionId: 's', stopReason: 'end_turn' } });
});`;

test("a program's outside agent", async () => {
  const { project, env, words } = withShim('agent', 'agent.cjs');
  project.write({ 'agent.cjs': AGENT });
  const command = JSON.stringify(['agent', ...WORDS].map(quote).join(' '));
  project.write(lines('> agent: acp:', `  command: \`${command}\``, '[a] << one', '= <a>'));
  const { stdout, stderr } = await commandLine(project, ['run', 'main.kedi'], {
    env: { ...env, OPENAI_BASE_URL: 'http://127.0.0.1:1' },
  });
  expect(stdout, stderr).toBe('hello\n');
  expect(words()).toEqual(WORDS);
});

test("a user's adapter", async () => {
  const { project, env, words } = withShim('adapter', ENTRY, '--stdio');
  const rows = [{ id: 'shim', command: ['adapter', ...WORDS] }];
  project.write({ 'main.kedi': '= fine', '../home/.kedi/debug-adapters.json': JSON.stringify(rows) });
  const { debug } = await connectAgent(project, env);
  expect(await debug('launch', { type: 'shim', program: 'main.kedi', timeoutMs: 100_000 })).toMatch(/^Session s1/);
  expect(words()).toEqual(WORDS);
});

test('a task', async () => {
  const { project, env, words } = withShim('make', '--version');
  const task = { label: 'make', type: 'process', command: 'make', args: WORDS };
  project.write({
    'main.kedi': '= fine',
    '.vscode/tasks.json': JSON.stringify({ tasks: [task] }),
    '.vscode/launch.json': JSON.stringify({
      configurations: [{ name: 'App', type: 'kedi', program: 'main.kedi', preLaunchTask: 'make' }],
    }),
  });
  const { debug } = await connectAgent(project, env);
  expect(await debug('launch', { configuration: 'App', timeoutMs: 100_000 })).toContain('Session s1 stopped');
  expect(words()).toEqual(WORDS);
});

test('a test runner', async () => {
  const { project, env, words } = withShim('cargo', '--version');
  project.write({ 'Cargo.toml': '[package]\nname = "a"\n', 'src/lib.rs': '#[test]\nfn adds() {}\n' });
  const { refusal } = await connectAgent(project, env);
  // This Cargo builds nothing.
  expect(await refusal('launch', { test: 'adds', timeoutMs: 100_000 })).toContain('adds');
  expect(words()).toContain('--no-run');
});
