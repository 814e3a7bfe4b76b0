import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { lines, PYTHON } from '../support';
import { expectAllGone } from '../support/processes';
import { connectAgent } from './support';

const WITH_DEBUGPY = pythonOf('bench-venv');
const PATIENT = { timeoutMs: 25_000 };

const APP = lines(
  'import os, subprocess, sys',
  'def total(prices):',
  '    found = [os.environ[name] for name in ("A_API_KEY", "B_API_KEY", "C_API_KEY", "D_API_KEY", "REGION")]',
  '    result = sum(prices)',
  '    print(*found, open("dev.env").read(), file=sys.stderr)',
  '    return result',
  'sys.stdout.buffer.write("1%\\r2%\\r\\n東".encode()[:-1]); sys.stdout.buffer.write("東 ".encode()[2:])',
  'print(sys.argv[1])',
  'sleeper = subprocess.Popen([sys.argv[2], "-e", "setTimeout(() => {}, 60_000)"], start_new_session=True)',
  'pids = [os.getpid(), os.getppid(), sleeper.pid]',
  'total([3, 4])',
);

test('a .py goes to debugpy: it stops and steps, sees its .env, hides secrets, and ends with all that it started', async () => {
  const entry = {
    name: 'App',
    type: 'python',
    program: '${file}',
    args: ['$HOME; echo *', process.execPath],
    envFile: 'dev.env',
    env: { C_API_KEY: 'hush-launch-3' },
    postDebugTask: 'clean',
  };
  const { debug, refusal } = await connectAgent(
    {
      'my app/app.py': APP,
      'my app/exit.py': 'raise SystemExit(3)',
      'queue.py': 'raise SystemExit("The adapter imported a file of the project.")',
      '.env': lines('A_API_KEY=hush-dotenv-1', 'REGION=north', `KEDI_PYTHON='${WITH_DEBUGPY}'`),
      'dev.env': lines('B_API_KEY=hush-file-2', 'C_API_KEY=hush-replaced-5'),
      '.vscode/launch.json': JSON.stringify({ configurations: [entry] }),
    },
    { D_API_KEY: 'hush-inherited-4', KEDI_PYTHON: undefined },
  );
  const program = 'my app/app.py';
  expect(await refusal('launch', { program, python: PYTHON })).toMatch(/has no debugpy\. .* -m pip install debugpy/);
  expect(await refusal('launch', { program, python: './absent' })).toMatch(/absent, chosen by "python".* does not run/);
  expect(await refusal('launch', { program, replay: 'calls.jsonl' })).toContain(`"replay" is only for Kedi's debugger`);
  expect(await refusal('launch', { program: 'absent.py' })).toContain('absent.py does not exist');

  expect(await refusal('launch', { configuration: 'App' })).toContain('uses ${file} in "program"');

  const first = await debug('launch', { configuration: 'App', program, breakpoints: [{ lines: [4] }], ...PATIENT });
  expect(first).toMatch(/stopped \(breakpoint\) in total at my app.app\.py:4/);
  expect(first).toContain('> 4 |     result = sum(prices)');
  expect(first).toContain("['<redacted>', '<redacted>', '<redacted>', '<redacted>', 'north']");
  expect(first).toContain('1%\r2%\r\n東 $HOME; echo *');
  expect(first).toContain('"postDebugTask" is not run');

  expect(await debug('next')).toContain('result = 7');
  const printed = await debug('next');
  expect(printed).toContain('[REDACTED] [REDACTED] [REDACTED] [REDACTED] north B_API_KEY=[REDACTED]');
  const failed = await refusal('evaluate', { expression: 'int(found[0])' });
  expect(failed).toContain('invalid literal');
  expect(await refusal('step_back')).toContain('The debugpy adapter does not support');
  const output = await debug('output');
  expect(first + printed + failed + output).not.toContain('hush-');
  expect(output).not.toContain('invalid literal');

  const pids = /\[(\d+), (\d+), (\d+)\]/.exec(await debug('evaluate', { expression: 'pids' }))!;
  await debug('terminate');
  await expectAllGone(pids.slice(1).map(Number));

  const plain = await debug('launch', { program: 'my app/exit.py', noDebug: true, ...PATIENT });
  expect(plain).toContain('ended with exit code 3');
});

test('an attach to debugpy lets child processes run, and detaching lets the program go on', async () => {
  const { project, debug, refusal } = await connectAgent({
    'app.py': lines(
      'import debugpy, subprocess, sys',
      'print(debugpy.listen(("127.0.0.1", 0))[1], flush=True)',
      'debugpy.wait_for_client()',
      'child = subprocess.check_output([sys.executable, "-c", "print(6 * 7)"], text=True).strip()',
      'print("went on with", child, flush=True)',
    ),
  });
  const program = spawn(WITH_DEBUGPY, ['app.py'], { cwd: project.dir, env: project.environment() });
  onTestFinished(() => void program.kill());
  const exited = once(program, 'exit');
  const said = createInterface(program.stdout)[Symbol.asyncIterator]();
  const port = Number((await said.next()).value);

  const breakpoints = [{ path: 'app.py', lines: [5] }];
  const stop = await debug('attach', { type: 'debugpy', port, breakpoints, ...PATIENT });
  expect(stop).toContain("child = '42'");
  expect(stop).toContain('of s1.0 (the root)');
  expect(await debug('terminate')).toContain('detached');
  expect((await said.next()).value).toBe('went on with 42');
  expect(await exited).toEqual([0, null]);
  await expect
    .poll(() => refusal('attach', { type: 'debugpy', port }))
    .toContain(`Nothing listens on port ${port}. Start the program with: python -m debugpy --listen`);
});

test('a .py that imports kedi gets a hint under debugpy, and goes to our adapter by its type, as a module does', async () => {
  const { debug } = await connectAgent({ 'app.py': lines('count = 42', 'import kedi', 'print(kedi.query.__name__)') });
  const breakpoints = [{ path: 'app.py', lines: [2] }];
  const foreign = await debug('launch', { program: 'app.py', python: WITH_DEBUGPY, breakpoints, ...PATIENT });
  expect(foreign).toContain('This file imports kedi');
  for (const target of [{ program: 'app.py' }, { module: 'app' }]) {
    await debug('terminate');
    const ours = await debug('launch', { ...target, type: 'kedi', breakpoints, ...PATIENT });
    expect(ours).toMatch(/stopped \(breakpoint\).*app\.py:2[^]*count.*42/);
    expect(ours).not.toContain('This file imports kedi');
    expect(await debug('continue', PATIENT)).toMatch(/exit code 0[^]*query/);
  }
});
