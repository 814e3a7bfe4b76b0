import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CommandLine, type Environment, fenced, lines, ModelServer, Pty } from '../support';

const PRELUDE = [
  'import atexit, os, signal, subprocess, sys, time',
  'atexit.register(print, "atexit")',
  'def guarded(work):',
  '    try: work()',
  '    finally: os.write(1, b"finally\\n")',
  'def busy():',
  '    os.write(1, b"ready\\n")',
  '    while True: time.sleep(0.01)',
];
const program = (prelude: string[], ...rest: string[]) => lines(...fenced(...PRELUDE, ...prelude), ...rest);
const INTERRUPTED = { exitCode: 130, stdout: 'ready\nfinally\natexit\n', stderr: '' };

async function signalled(source: string, signal: NodeJS.Signals, command = 'run', env: Environment = {}) {
  const running = new CommandLine(source, [command, 'main.kedi'], env);
  await running.printed(/ready\n/);
  running.process.kill(signal);
  return running;
}
const outcomeOf = async (...args: Parameters<typeof signalled>) => (await signalled(...args)).finished();

describe.skipIf(process.platform === 'win32')('SIGINT runs finally and atexit', () => {
  const endless = (body: string) => ['@work():', '  > show: ready', '  > loop [n]: `range(10**12)`:', `    ${body}`];
  const stage = ['> loop [n]: `range(50)`:', '  `pass`', '> map:', '  `guarded(busy)`'];

  test.each([
    ['in a fragment', ['`guarded(busy)`', '> show: never']],
    ['while reading input', ['`guarded(lambda: input("ready\\n"))`']],
    ['in a loop that never reaches Python', [...endless('[m: int] = `n + 1`'), '`guarded(work)`']],
    ['in a loop that is mostly on its way to Python', [...endless('`abs(n)`'), '`guarded(work)`']],
  ])('%s', async (_, statements) => {
    expect(await outcomeOf(program([], ...statements), 'SIGINT')).toEqual(INTERRUPTED);
  });

  test.each([0, 3])('in a map stage of width %i, where no further body starts', async (width) => {
    const running = new CommandLine(program([], ...stage), ['run', 'main.kedi'], { KEDI_PARALLEL: String(width) });
    const times = (line: string) => `${line}\n`.repeat(width || 1);
    await running.printed(new RegExp(times('ready')));
    running.process.kill('SIGINT');
    expect(await running.finished()).toMatchObject({
      exitCode: 130,
      stdout: `${times('ready')}${times('finally')}atexit\n`,
    });
  });

  test.each([
    ['test', ['@test: work:', ...['one', 'two'].flatMap((name) => [`  > case: ${name}:`, '    `guarded(busy)`'])]],
    ['eval', ['@eval: work:', '  > data: rows:', '    = `[1, 2]`', '  > metric: m(rows):', '    = `guarded(busy)`']],
  ])('under %s, where it ends the whole run', async (command, suite) => {
    expect(
      await outcomeOf(program([], '@work():', '  = x', ...suite), 'SIGINT', command, { KEDI_PARALLEL: '0' }),
    ).toEqual(INTERRUPTED);
  });

  test.each([0, 2])('while a model is asked at width %i, and nothing more is sent', async (width) => {
    const model = await ModelServer.start(...Array.from({ length: 20 }, () => ({ text: 'x', hold: true })));
    const source = program(
      [],
      ...['@work():', '  > loop [n]: `range(20)`:', '    [a] << Say <n>.', '  > map:', '    > show: <a>'],
      ...fenced('try: work()', 'finally: print("finally"); input()'),
    );
    const running = new CommandLine(source, ['run', 'main.kedi'], { ...model.env, KEDI_PARALLEL: String(width) });
    await model.request((width || 1) - 1);
    running.process.kill('SIGINT');
    await running.printed(/finally/);
    for (const request of model.requests) request.release();
    running.process.stdin.end('\n');
    expect(await running.finished()).toEqual({ ...INTERRUPTED, stdout: 'finally\natexit\n' });
    expect(model.requests).toHaveLength(width || 1);
  });

  test('after the reader of the output has gone too', async () => {
    const cleanUp = ['finally:', '    for _ in range(200): print("x" * 999)', '    open("done", "w").write("yes")'];
    const running = new CommandLine(program([], ...fenced('try: busy()', ...cleanUp)), ['run', 'main.kedi']);
    await running.printed(/ready/);
    running.process.stdout.destroy();
    running.process.kill('SIGINT');
    expect(await once(running.process, 'exit')).toEqual([130, null]);
    expect(readFileSync(running.project.path('done'), 'utf8')).toBe('yes');
  });
});

describe.skipIf(process.platform === 'win32')('a signal', () => {
  const WAIT = ['> show: ready', '> loop [n]: `range(10**12)`:', '  [m: int] = `n`'];

  test.each(['SIGTERM', 'SIGHUP'] as const)(
    '%s reaches a handler, which takes its time and may call Kedi',
    async (name) => {
      const source = program(
        [],
        ...['@double(n: int) -> int:', '  = `n * 2`'],
        ...fenced(
          'def leave(*_):',
          '    time.sleep(0.7)',
          '    sys.exit(double(3))',
          `signal.signal(signal.${name}, leave)`,
        ),
        ...WAIT,
      );
      expect(await outcomeOf(source, name)).toEqual({ exitCode: 6, stdout: 'ready\natexit\n', stderr: '' });
    },
  );

  test.each([
    ['SIGTERM', 143, program([], ...WAIT)],
    ['SIGHUP', 129, program([], '`guarded(busy)`')],
  ] as const)('%s without a handler ends Python at once', async (name, exitCode, source) => {
    expect(await outcomeOf(source, name)).toEqual({ exitCode, stdout: 'ready\n', stderr: '' });
  });

  test('ends a program that has no Python', async () => {
    const model = await ModelServer.start({ text: 'x', hold: true });
    const source = lines('> show: ready', '[a] << One.', '[b] << After <a>.');
    expect(await outcomeOf(source, 'SIGINT', 'run', model.env)).toEqual({ ...INTERRUPTED, stdout: 'ready\n' });
  });

  test.each([
    ['a handler that returns', ['`signal.signal(signal.SIGINT, lambda *_: print("on"))`', '`wait()`']],
    ['an except', fenced('try: wait()', 'except KeyboardInterrupt: print("on")')],
  ])('lets the program carry on after %s', async (_, statements) => {
    const model = await ModelServer.start({ text: 'first', hold: true }, { text: 'second' });
    const ask = ['[a] << One.', '[b] << After <a>.', '@wait():', '  > show: <a>'];
    const running = new CommandLine(program([], ...ask, ...statements, '> show: <b>'), ['run', 'main.kedi'], model.env);
    await model.request();
    running.process.kill('SIGINT');
    await running.printed(/on\n/);
    model.requests[0]!.release();
    expect(await running.finished()).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/second\natexit\n$/) });
  });

  test('interrupts one atexit function, and the others still run', async () => {
    expect(await outcomeOf(program(['atexit.register(guarded, busy)']), 'SIGINT')).toMatchObject({
      exitCode: 0,
      stdout: INTERRUPTED.stdout,
    });
  });

  test('forces the end when it is the second', async () => {
    const running = await signalled(
      program(['signal.signal(signal.SIGTERM, lambda *_: print("no"))'], '`busy()`'),
      'SIGTERM',
    );
    await running.printed(/no\n/);
    running.process.kill('SIGINT');
    expect(await running.finished()).toEqual({ exitCode: 130, stdout: 'ready\nno\n', stderr: '' });
  });

  test('from the terminal reaches the children too, which get to finish', async () => {
    const child = 'trap \\"sleep 0.3; echo child done; exit\\" INT; echo ready; while :; do sleep 0.05; done';
    const pty = new Pty(
      program([], `\`child = subprocess.Popen("${child}", shell=True); guarded(lambda: time.sleep(60))\``),
      ['run', 'main.kedi'],
    );
    await pty.waitFor('ready');
    pty.type('\x03');
    expect(await pty.exitCode()).toBe(130);
    expect(pty.text).toMatch(/atexit\n[^]*child done|child done\n[^]*atexit/);
  });
});
