import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { lines } from '../support';
import { expectAllGone } from '../support/processes';
import { connectAgent } from './support';

const python = pythonOf('bench-venv');
const PATIENT = { timeoutMs: 55_000 };
const SLOW = 180_000;

const KID = lines(
  'import os, sys',
  'name = sys.argv[1]',
  'key = os.environ.get("A_API_KEY")',
  'print("kid", name, key)',
);
const inKid = [{ path: 'kid.py', lines: [3] }];

test(
  'children get the breakpoints, take actions by their ids, and end with the session',
  async () => {
    const { debug, refusal } = await connectAgent(
      {
        'kid.py': KID,
        'app.py': lines(
          'import os, subprocess, sys',
          'start = lambda name: subprocess.Popen([sys.executable, "kid.py", name])',
          'kids = [start("one")]',
          'while not os.path.exists("go"): __import__("time").sleep(0.02)',
          'kids.append(start("two"))',
          'for kid in kids: kid.wait()',
          'start("three").wait()',
          'start("four").wait()',
        ),
      },
      { A_API_KEY: 'hush-inherited-1' },
    );
    const evaluate = (expression: string, session?: string) => debug('evaluate', { expression, session });
    const first = await debug('launch', { program: 'app.py', python, breakpoints: inKid, ...PATIENT });
    expect(first).toMatch(/stopped \(breakpoint\) in <module> at kid\.py:3, thread \d+ of s1\.1 \(Subprocess \d+\)/);
    expect(await refusal('evaluate', { expression: '1', session: 's1.0' })).toContain('The program is running');
    expect(await refusal('threads', { session: 's1.7' })).toContain('there are s1.0, s1.1.');
    for (const action of ['why', 'model_calls', 'retry', 'costs'])
      expect(await refusal(action)).toContain(`The debugpy adapter does not support the action ${action}.`);

    await debug('execute', { code: 'open("go", "w").close()' });
    await expect
      .poll(() => debug('sessions'), { timeout: PATIENT.timeoutMs })
      .toMatch(/s1\.0 \(the root\): running\n.*s1\.1 .*child of s1\.0: stopped\n.*s1\.2 .*: stopped/);
    const second = await debug('status', { session: 's1.2', ...PATIENT });
    expect(second).toMatch(/of s1\.2 [^]*name = 'two'[^]*Waiting at a stop.*s1\.1/);
    expect(await evaluate('name', 's1.1')).toContain("'one'");
    // A step stays in its process, although another is waiting.
    expect(await debug('next', PATIENT)).toMatch(/kid\.py:4, thread \d+ of s1\.1 [^]*key = '<redacted>'/);
    expect(await debug('continue', PATIENT)).toMatch(/kid\.py:3, thread \d+ of s1\.2 /);

    // Line 3 is cleared, and line 4 is set, in the child that is there and in those to come.
    await debug('set_breakpoints', { breakpoints: [{ path: 'kid.py', lines: [4], condition: 'name != "three"' }] });
    expect(await debug('continue', PATIENT)).toMatch(/kid\.py:4, thread \d+ of s1\.2 /);
    expect(await debug('continue', PATIENT)).toMatch(/kid\.py:4, thread \d+ of s1\.4 /);
    const pids = (await evaluate('f"{os.getpid()} {os.getppid()}"')).match(/\d+/g)!.map(Number);
    await debug('terminate');
    await expectAllGone(pids);
  },
  SLOW,
);

test.skipIf(process.platform === 'win32')(
  'a child below the fourth level runs without the debugger',
  async () => {
    const { debug } = await connectAgent({
      'app.py': lines(
        'import os',
        'level = 0',
        'while level < 5 and os.fork() == 0: level += 1',
        'if level < 5: os.wait()',
        'print("level", level)',
      ),
    });
    const breakpoints = [{ lines: [5] }];
    const stop = await debug('launch', { program: 'app.py', python, breakpoints, ...PATIENT });
    expect(stop).toMatch(/of s1\.4 [^]*level = 4[^]*runs without the debugger, past the limit/);
    await debug('set_breakpoints', { breakpoints: [] });
    expect(await debug('continue', PATIENT)).toContain('ended with exit code 0');
  },
  SLOW,
);

test(
  'a stopped child ends with a server that is killed',
  async () => {
    const { debug, pid } = await connectAgent({
      'kid.py': KID,
      'app.py': lines('import subprocess, sys', 'subprocess.run([sys.executable, "kid.py", "one"])'),
    });
    await debug('launch', { program: 'app.py', python, breakpoints: inKid, ...PATIENT });
    const pids = (await debug('evaluate', { expression: 'f"{os.getpid()} {os.getppid()}"' })).match(/\d+/g)!;
    process.kill(pid, 'SIGKILL');
    await expectAllGone(pids.map(Number));
  },
  SLOW,
);

test(
  'detaching lets a stopped child go on',
  async () => {
    const { project, debug } = await connectAgent({
      'kid.py': KID,
      'app.py': lines(
        'import debugpy, subprocess, sys',
        'print(debugpy.listen(("127.0.0.1", 0))[1], flush=True)',
        'debugpy.wait_for_client()',
        'subprocess.run([sys.executable, "kid.py", "one"], check=True)',
      ),
    });
    const program = spawn(python, ['app.py'], { cwd: project.dir, env: project.environment() });
    onTestFinished(() => void program.kill());
    const exited = once(program, 'exit');
    const said = createInterface(program.stdout)[Symbol.asyncIterator]();
    const port = Number((await said.next()).value);

    expect(await debug('attach', { type: 'debugpy', port, breakpoints: inKid, ...PATIENT })).toContain('of s1.1 ');
    expect(await debug('terminate')).toContain('detached');
    expect((await said.next()).value).toBe('kid one None');
    expect(await exited).toEqual([0, null]);
  },
  SLOW,
);

test.each([
  ['stdio', [], 2],
  ['tcp_listen', ['${DAP_PORT}'], 1],
])(
  'a child that names no address is reached over %s, and one that refuses is reported',
  async (transport, args, adapters) => {
    const { project, debug } = await connectAgent({ 'main.x': '' });
    const command = [process.execPath, join(import.meta.dirname, 'children-adapter.js'), ...args];
    mkdirSync(join(project.home, '.kedi'), { recursive: true });
    writeFileSync(
      join(project.home, '.kedi', 'debug-adapters.json'),
      JSON.stringify([{ id: 'x', command, transport }]),
    );

    const stop = await debug('launch', { type: 'x', program: 'main.x', breakpoints: [{ lines: [7] }], ...PATIENT });
    expect(stop).toMatch(/stopped \(breakpoint\) in pid\d+ at \?:7, thread 1 of s1\.\d \(good\)/);
    await expect.poll(() => debug('output'), { timeout: 20_000 }).toContain('bad could not be debugged: No.');
    const pids = new Set((stop + (await debug('output'))).match(/(?<=pid)\d+/g)!.map(Number));
    expect(pids.size).toBe(adapters);
    await debug('terminate');
    await expectAllGone([...pids]);
  },
);
