import { buildSync } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shlex';
import { expect, test } from 'vitest';
import { shownEverywhere } from '../secrets/everywhere';
import { CommandLine, commandLine, debug, expectAllGone, FENCE, lines, Project } from '../support';

const TOKEN = 'hush-hush-4711';
const entryPoints = [join(import.meta.dirname, 'acp-agent.ts')];
const AGENT = buildSync({ entryPoints, bundle: true, platform: 'node', write: false }).outputFiles[0]?.text ?? '';

/** The program's own lines start at 3. */
function setUp(program: string[], words = '') {
  const project = new Project({ 'agent.cjs': AGENT, log: '', 'sub/dot.png': Buffer.from('89504e470d0a1a0a', 'hex') });
  const command = `  command: ${quote(process.execPath)} ${quote(project.path('agent.cjs'))} ${words}`;
  project.write({ 'main.kedi': lines('> agent: acp:', command, ...program) });
  const env = {
    LOG: project.path('log'),
    SHOP_TOKEN: TOKEN,
    KEDI_PARALLEL: '0',
    OPENAI_BASE_URL: 'http://127.0.0.1:1',
  };
  const read = (name: string) => readFileSync(project.path(name), 'utf8');
  return {
    project,
    env,
    read,
    pids: () => [...read('log').matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid)),
    run: (...options: string[]) => commandLine(project, ['run', ...options, 'main.kedi'], { env }),
  };
}

test('calls share a process by command, folder and variables, and each has a session of its own', async () => {
  const { run, read, pids } = setUp(
    [
      ...['> import: media', '[a] << one', '> instructions: Be brief.', '[b] << two'],
      ...['> settings:', '  cwd: sub', '  env: `{"MODE": "review"}`', '[c] << See <<image(sub/dot.png)>>'],
      ...['> show: <a>', '> show: <b>', '> show: <c>'],
    ],
    `'two words' $HOME`,
  );
  const { exitCode, stdout, stderr } = await run();
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  const [a, b, c] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as unknown[]);
  expect(a).toEqual(['one', ['two words', '$HOME'], expect.any(String), null]);
  expect(b?.[0]).toBe('Be brief.\n\ntwo');
  expect(c).toEqual([expect.stringContaining('(image)'), expect.anything(), 'sub', 'review']);
  expect(read('log').split('\n')).toEqual(expect.arrayContaining(['close s1', 'close s2', 'new sub 0']));
  expect(pids()).toHaveLength(2);
  await expectAllGone(pids());
});

test('thoughts, tools and a denied permission show in the call, live and from a recording or a trace', async () => {
  const { project, env, run, read, pids } = setUp(['[a] << Please work', '> show: <a>']);
  const answered = { exitCode: 0, stdout: 'cancelled -32601\n' };
  expect(await run('--record', 'calls.jsonl', '--trace', 'run.keditrace')).toMatchObject(answered);
  expect(read('calls.jsonl')).not.toContain(TOKEN);
  expect(await run('--replay', 'run.keditrace')).toMatchObject(answered);

  const inspect = async (fields: object) => {
    const session = await debug(project, { env, breakpoints: [4], ...fields });
    let stop = await session.stopped();
    if (stop.line !== 4) stop = await stop.move('continue');
    expect(await stop.watch('$call1.attempts[0].model')).toContain('acp:node agent.cjs');
    expect(await stop.watch('$call1.attempts[0].reasoning')).toContain('Look first.');
    expect(await stop.watch('$call1.attempts[0].cost')).toBe('0.25');
    expect(await stop.watch('$call1.tools[0].arguments.path')).toContain('notes.txt');
    expect(await stop.watch('$call1.tools[0].result')).toMatch(/milk, (?!hush)/);
    expect(await stop.watch('$call1.tools[1].approval.decision')).toContain('denied');
    await session.close();
  };
  await inspect({ replay: 'calls.jsonl' });
  await inspect({ program: project.path('run.keditrace') });
  expect(pids()).toHaveLength(1);
  await inspect({});

  const input = lines('filter tool_call on', 'break 4', 'continue', 'continue', 'continue', 'why a', 'quit');
  const { stdout } = await commandLine(project, ['debug', '--replay', 'calls.jsonl', 'main.kedi'], { env, input });
  expect(stdout).toMatch(/Read[^]*Delete[^]*why a[^]*result of the tool Read: 'milk/);

  project.write({ 'main.kedi': read('main.kedi').replace('\n[a]', ' --other\n[a]') });
  expect((await run('--replay', 'calls.jsonl')).stderr).toContain('does not hold this request');
});

test("neither a key nor a hidden field shows in an agent's messages and tools", async () => {
  const { project, env } = setUp(['[reply] << Please configure', '> show: <reply>']);
  const shown = await shownEverywhere(project, { env });
  expect(shown).toContain('db1');
  expect(shown.match(/.{0,80}(?:hunter2|hush-).{0,20}/g)).toBeNull();
});

test('what goes wrong, and what an agent cannot do, fails its own call', async () => {
  const cases: [body: string[], error: RegExp][] = [
    [['[a] << refuse'], /without completing its answer: refusal/],
    [['[a] << login'], /Authentication required/],
    [['[a] << crash'], /disconnected \(exit code 3\)[^]*out of luck/],
    [['> settings:', '  timeout: 0.05', '[a] << wait'], /timeout of 0.05 s/],
    [['> settings:', '  timeout: 0', '[a] << hi'], /must be a positive number/],
    [['> settings:', '  cwd: nowhere', '[a] << hi'], /is not a folder/],
    [['> agent: acp:', '  command: `["./no-such-agent"]`', '[a] << hi'], /could not be started.*ENOENT/],
    [['> agent: acp:', '  command: "open', '[a] << hi'], /cannot be split/],
    [['> agent: acp', '[a] << hi'], /needs its command/],
    [['>> It is [a].'], /does not support a typed answer/],
    [['[a: int] << Count.'], /does not support a typed answer/],
    [['> model: openai:m', '[a] << hi'], /does not support > model:/],
    [['> use: case0', '[a] << hi'], /does not support the program's tools/],
    [['> requires: mcp', '[a] << hi'], /does not support the required feature 'mcp'/],
    [['[a] << still here'], /still here/],
  ];
  const { run, read, pids } = setUp([
    ...cases.flatMap(([body], at) => [`@case${at}() -> str:`, ...[...body, '= <a>'].map((line) => `  ${line}`)]),
    ...[FENCE, `for case in [${cases.map((_, at) => `case${at}`).join()}]:`, '    try: print(repr(case()))'],
    ...['    except Exception as error: print(repr(error))', FENCE],
  ]);
  const { stdout } = await run();
  expect(stdout).not.toContain(TOKEN);
  expect(stdout.trim().split('\n')).toEqual(cases.map(([, error]) => expect.stringMatching(error)));
  expect(read('log')).toContain('cancel s1');
  await expectAllGone(pids());
});

test.each(['its end', 'SIGINT', 'SIGKILL'] as const)(
  'a stubborn agent and its child are gone after %s',
  async (ending) => {
    const { project, env, read, pids } = setUp([`[a] << ${ending === 'its end' ? 'hi' : 'hang'}`], 'stubborn');
    const running = new CommandLine(project, ['run', 'main.kedi'], env);
    if (ending !== 'its end') {
      await expect.poll(() => read('log'), { timeout: 30_000 }).toContain('hanging');
      running.process.kill(ending);
    }
    await running.finished();
    expect(pids()).toHaveLength(2);
    await expectAllGone(pids());
  },
);
