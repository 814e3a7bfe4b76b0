import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lines, Project } from '../support';
import { expectAllGone } from '../support/processes';
import { connectAgent } from './support';

const PATIENT = { timeoutMs: 120_000 };
const node = (label: string, ...args: string[]) => ({ label, type: 'process', command: process.execPath, args });

const TASKS = [
  { ...node('first', 'log.js', '$HOME *'), options: { env: { OWN_API_KEY: 'hush-task-2' } } },
  { ...node('make', 'make.js', 'two words', '${workspaceFolderBasename}'), type: 'shell', dependsOn: 'first' },
  { label: 'build', dependsOn: ['first', 'make'] },
  { label: 'line', type: 'shell', command: 'echo one; exit 3' },
  node('hang', '-e', 'console.log("pid", process.pid); setInterval(() => {}, 1000)'),
  { label: 'absent', type: 'process', command: 'no-such-compiler' },
  { label: 'npm', type: 'npm', script: 'build', dependsOn: 'first' },
  { ...node('watch'), isBackground: true },
  { ...node('loop'), dependsOn: 'loop' },
  { ...node('file', '${file}'), dependsOn: 'first' },
];

const FILES = {
  '.env': 'A_API_KEY=hush-dotenv-1\n',
  'log.js': lines(
    'require("fs").appendFileSync("log", process.argv[2] + process.env.REGION + "\\n");',
    'console.log(process.env.OWN_API_KEY, require("fs").readFileSync(".env", "utf8"));',
  ),
  'make.js': lines(
    'if (require("fs").existsSync("broken")) { console.error("does not compile"); process.exit(2); }',
    'require("fs").writeFileSync("main.kedi", `[made] = ${process.argv[2]}\\n= <made>\\n`);',
  ),
  '.vscode/tasks.json': `\uFEFF// Tasks\r\n${JSON.stringify({ options: { env: { REGION: ' north' } }, tasks: TASKS })}`,
  '.vscode/launch.json': JSON.stringify({
    configurations: [{ name: 'App', type: 'kedi', program: 'main.kedi', preLaunchTask: 'build' }],
  }),
};

const withTask = (preLaunchTask: unknown) => ({ configuration: 'App', adapterOptions: { preLaunchTask }, ...PATIENT });

test('a task makes the program before each run, is named, and has its output masked', async () => {
  const { project, debug, refusal } = await connectAgent(FILES);
  const first = await debug('launch', { configuration: 'App', ...PATIENT });
  expect(first).toMatch(/^Task "first": .*\nTask "make": .* make\.js 'two words' .*\nSession s1 stopped/);
  expect(first).toContain('[made] = two words');
  expect(first).toContain('[REDACTED] A_API_KEY=[REDACTED]');
  expect(readFileSync(project.path('log'), 'utf8')).toBe('$HOME * north\n');

  expect(await debug('restart', PATIENT)).toMatch(/Task "make".*\nSession s1 stopped/);
  writeFileSync(project.path('broken'), '');
  expect(await refusal('restart', PATIENT)).toMatch(/"make" failed: exit code 2.*Nothing was restarted.*not compile/s);
  expect(await debug('continue', PATIENT)).toContain('ended with exit code 0');
  expect(await debug('launch', withTask(null))).toMatch(/^Session s2 stopped/);
});

test('a task that fails or cannot be run stops the launch, and one that hangs ends with its session', async () => {
  const { project, debug, refusal } = await connectAgent(FILES);
  expect(await refusal('launch', withTask('line'))).toMatch(/"line" failed: exit code 3\n.*echo one; exit 3\n.*one/s);
  for (const [label, reason] of [
    ['absent', 'no-such-compiler was not found'],
    ['npm', 'has the type "npm"'],
    ['watch', 'runs in the background'],
    ['loop', 'depends on itself'],
    ['file', 'uses ${file} in "args.0"'],
    ['other', 'has no task labelled "other". It has "first", '],
  ]) {
    expect(await refusal('launch', withTask(label))).toContain(reason);
  }
  expect(existsSync(project.path('log'))).toBe(false);
  expect(await debug('sessions')).toBe('No sessions.');

  expect(await debug('launch', { ...withTask('hang'), timeoutMs: 1 })).toContain('still running');
  await expect.poll(() => debug('output', { start: 0 }), { timeout: 60_000 }).toMatch(/pid \d+\n/);
  const pid = Number(/pid (\d+)/.exec(await debug('output', { start: 0 }))![1]);
  await debug('terminate', PATIENT);
  await expectAllGone([pid]);
});

test.each([
  ['main.kedi', '[made] = KEY\n= <made>\n'],
  ['main.js', 'console.log("made", "KEY")'],
])("a task's own secret stays hidden once it is built into %s", async (program, text) => {
  const make = `require("fs").writeFileSync("${program}", ${JSON.stringify(text)}.replace("KEY", process.env.OWN_API_KEY))`;
  const tasks = [
    { ...node('make', '-e', make), options: { env: { OWN_API_KEY: 'hush-task-2' } } },
    { ...node('show', '-p', `require("fs").readFileSync("${program}", "utf8")`), dependsOn: 'make' },
  ];
  const project = new Project({ '.vscode/tasks.json': JSON.stringify({ tasks }) });
  const command = [process.execPath, join(import.meta.dirname, 'row-adapter.js')];
  mkdirSync(join(project.home, '.kedi'), { recursive: true });
  writeFileSync(join(project.home, '.kedi/debug-adapters.json'), JSON.stringify([{ id: 'node', command }]));
  const { debug } = await connectAgent(project);
  const output = () => debug('output', { start: 0 });

  const adapterOptions = { preLaunchTask: 'show' };
  const first = await debug('launch', { program, stopOnEntry: false, adapterOptions, timeoutMs: 0 });
  // Once from the second task, and once from the program.
  await expect
    .poll(async () => (await output()).match(/REDACTED|<redacted>|hush/g), { timeout: 60_000 })
    .toHaveLength(2);
  expect(first + (await output())).not.toContain('hush');
});
