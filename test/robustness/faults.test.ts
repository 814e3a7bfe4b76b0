import { describe, expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { debug, expectAllGone, FENCE, lines, type Session } from '../support';

/** Prints the ids of Python, of the worker, and of a child that would sleep for a minute. */
const PRELUDE = [
  FENCE,
  'import ctypes, os, signal, subprocess, sys',
  'child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])',
  'print(os.getpid(), os.getppid(), child.pid)',
  FENCE,
];

async function expectCleanEnd(session: Session, exitCode: number, message: RegExp) {
  const outcome = await session.finished();
  expect(outcome).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
  expect(outcome.stderr).not.toMatch(/\.c?js:\d|kedi_kernel|node:internal/);
  await expectAllGone(outcome.stdout.split('\n')[0].split(' ').map(Number));
  await session.close();
  expect([session.events('exited').length, session.events('terminated').length]).toEqual([1, 1]);
}

describe.skipIf(isWindows)('a fault ends in a message, one exit and no process', () => {
  test.each([
    ['Python segfaults', 'ctypes.string_at(0)', 1, /main\.kedi:6:1[^]*Python was ended by the signal SIGSEGV/],
    ['Python calls os._exit', 'os._exit(3)', 3, /main\.kedi:6:1[^]*Python exited with code 3/],
    ['Python is killed', 'os.kill(os.getpid(), signal.SIGKILL)', 1, /signal SIGKILL/],
    ['the worker is killed', 'os.kill(os.getppid(), signal.SIGKILL); child.wait()', 1, /SIGKILL/],
  ])('%s', async (_, python, exitCode, message) => {
    await expectCleanEnd(await debug(lines(...PRELUDE, `\`${python}\``, '> show: never')), exitCode, message);
  });

  test('Python is killed while the program is stopped', async () => {
    const session = await debug(lines(...PRELUDE, '> show: never'), { breakpoints: [6] });
    await session.stopped();
    process.kill(parseInt(session.output()), 'SIGKILL');
    await expectCleanEnd(session, 1, /signal SIGKILL/);
  });

  test('the worker runs out of memory', async () => {
    const program = lines(
      ...PRELUDE,
      '[text] = `"x" * 100_000`',
      '> loop [i]: `range(10**9)`:',
      '  [copy] = <text>',
      '> map:',
      '  `pass`',
    );
    const session = await debug(program, { inheritedEnv: { NODE_OPTIONS: '--max-old-space-size=64' } });
    await expectCleanEnd(session, 1, /out of memory/);
  });

  test.each([
    ['Kedi', '  = <forever()>'],
    ['Kedi and Python', '  = `(lambda: forever())()`'],
    ['Python near its own limit', '  = `(f := lambda n: f(n - 1) if n else forever())(37)`'],
    ['Python', '  = `(f := lambda: f())()`'],
  ])('endless recursion through %s', async (_, body) => {
    const session = await debug(lines(...PRELUDE, '@forever():', body, '= <forever()>'), { filters: [] });
    await expectCleanEnd(session, 1, /main\.kedi:7[^]*more frames[^]*RecursionError/);
    expect(session.output('stderr').length).toBeLessThan(10_000);
  });
});
