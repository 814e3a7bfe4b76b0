import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { CommandLine, commandLine, lines, Project } from '../support';

describe('usage', () => {
  test('--version and --help answer on stdout', async () => {
    expect(await commandLine({}, ['--version'])).toEqual({ exitCode: 0, stdout: `${version}\n`, stderr: '' });
    expect(await commandLine({}, ['--help'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/--stdio[^]*run .*<file>[^]*debug .*<file>[^]*doctor/),
    });
  });

  test.each([
    [[], 'Usage:'],
    [['walk'], "unknown command 'walk'"],
    [['run'], "missing required argument 'file'"],
    [['--stdio', 'run'], '--stdio takes no other arguments'],
    [['run', 'absent.kedi'], 'absent.kedi'],
    [['debug', '.'], 'there is no file .'],
    [['main.kedi'], 'such as run or debug, before main.kedi'],
  ])('%j fails and says why', async (args, reason) => {
    expect(await commandLine({}, args)).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringContaining(reason) });
  });
});

describe('run', () => {
  test('the streams and the exit code are the program’s, with nothing of ours', async () => {
    const program = lines('> show: out', '`import sys; print("err", file=sys.stderr); sys.exit(7)`');
    expect(await commandLine(program, ['run', 'main.kedi'])).toEqual({ exitCode: 7, stdout: 'out\n', stderr: 'err\n' });
  });

  test('every other word after the file goes to the program, which runs in the current directory', async () => {
    const files = { 'a b/é.kedi': lines('> show: `dict(args)`', '= `open("here.txt").read()`'), 'here.txt': 'found' };
    const { stdout } = await commandLine(files, ['run', 'a b/é.kedi', '--two-words', '$x y', '--help', '--version']);
    expect(stdout).toBe("{'two_words': '$x y', 'help': True, 'version': True}\nfound\n");
  });

  test.each([
    ['main.kedi a --x 1 --record calls.jsonl b', "['a', '--x', '1', 'b']", true],
    ['main.kedi --x --record=calls.jsonl -- --wait -- c', "['--x', '--wait', '--', 'c']", true],
    ['main.kedi --record calls.jsonl --', '[]', true],
    ['main.kedi -- --record calls.jsonl', "['--record', 'calls.jsonl']", false],
    ['-- main.kedi --record calls.jsonl', "['--record', 'calls.jsonl']", false],
  ])('our options count after the file too, up to a --: %s', async (words, given, isOurs) => {
    const project = new Project('= `__import__("sys").argv[1:]`');
    expect(await commandLine(project, ['run', ...words.split(' ')])).toMatchObject({
      exitCode: 0,
      stdout: `${given}\n`,
    });
    expect(existsSync(project.path('calls.jsonl'))).toBe(isOurs);
  });

  test.each([
    ['a syntax error', 'bare text', ''],
    ['a run-time error', '> show: `1 / 0`', 'before\n'],
  ])('%s names its place on stderr and exits with 1', async (_, statement, stdout) => {
    expect(await commandLine(lines('> show: before', statement), ['run', 'main.kedi'])).toEqual({
      exitCode: 1,
      stdout,
      stderr: expect.stringMatching(/main\.kedi:2:\d+/),
    });
  });

  test('a reader that falls behind holds the program back and loses nothing', async () => {
    const program = lines('`for _ in range(20_000): print("x" * 999)`', '`open("done", "w").close()`');
    const running = new CommandLine(program, ['run', 'main.kedi']);
    let readWhenDone = Infinity;
    running.process.stdout.on('data', () => {
      if (existsSync(running.project.path('done'))) readWhenDone = Math.min(readWhenDone, running.stdout.length);
      running.process.stdout.pause();
      setTimeout(() => running.process.stdout.resume(), 2);
    });
    const { exitCode, stdout } = await running.finished();
    expect([exitCode, stdout.length]).toEqual([0, 20_000_000]);
    expect(readWhenDone).toBeGreaterThan(15_000_000);
  });

  describe.skipIf(process.platform === 'win32')('ends quietly, and its Python with it,', () => {
    const ENDLESS = lines('`import os; print(os.getpid())`', '`while True: print("more " * 100)`');

    async function interruptUnread({ process }: CommandLine) {
      process.stdout.pause();
      await expect
        .poll(() => process.stdout.readableLength)
        .toBeGreaterThanOrEqual(process.stdout.readableHighWaterMark);
      process.kill('SIGINT');
      await once(process, 'exit');
    }

    test.each([
      ['when its output is closed', 141, ({ process }: CommandLine) => process.stdout.destroy()],
      ['on Ctrl-C', 130, ({ process }: CommandLine) => process.kill('SIGINT')],
      ['on Ctrl-C while nobody reads its output', 130, interruptUnread],
      ['on SIGTERM', 143, ({ process }: CommandLine) => process.kill('SIGTERM')],
    ])('%s', async (_, exitCode, interrupt) => {
      const running = new CommandLine(ENDLESS, ['run', 'main.kedi']);
      const [, pid] = await running.printed(/^(\d+)\nmore/);
      await interrupt(running);
      const outcome = await running.finished();
      expect([outcome.exitCode, outcome.stderr]).toEqual([exitCode, '']);
      await expect.poll(() => isRunning(Number(pid)), { timeout: 5000 }).toBe(false);
    });
  });
});

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
