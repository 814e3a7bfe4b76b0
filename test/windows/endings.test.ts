// Wine's `taskkill` cannot end a tree, so there these hold by job objects alone.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { CommandLine, debug, expectAllGone, isRunning, lines, prelude, PYTHON, run, type Session } from '../support';

/** Prints Python, a child, and a detached grandchild whose parent has gone. */
const FAMILY = prelude(
  'import os, subprocess, sys, time',
  'sleep = [sys.executable, "-c", "import time; time.sleep(600)"]',
  'child = subprocess.Popen(sleep)',
  'start = f"import subprocess as s; print(s.Popen({sleep}, stdout=s.DEVNULL, creationflags=s.DETACHED_PROCESS).pid)"',
  'orphan = subprocess.check_output([sys.executable, "-c", start])',
  'print(os.getpid(), child.pid, int(orphan), "ready")',
);
const BLOCK = '`time.sleep(600)`';
const pidsIn = (output: string) => output.split(' ', 3).map(Number);

test.each([
  ['the end of the program', '> show: done', (session: Session) => session.finished()],
  ['os._exit', '`os._exit(3)`', async (session: Session) => expect((await session.finished()).exitCode).toBe(3)],
  ['terminate', BLOCK, (session: Session) => session.request('terminate')],
  ['disconnect', BLOCK, async (session: Session) => expect(await session.close()).toBe(0)],
  ['the death of the adapter', BLOCK, (session: Session) => session.adapter.process.kill()],
])('no descendant outlives %s, and another Python does', async (_, rest, end) => {
  const bystander = spawn(PYTHON, ['-c', 'input()']);
  onTestFinished(() => void bystander.kill());
  const session = await debug({ 'main.kedi': FAMILY + lines(rest), 'taskkill.bat': 'echo > ran' });
  await session.printed('ready');
  await end(session);
  await expectAllGone(pidsIn(session.output()));
  expect(isRunning(bystander.pid!)).toBe(true);
  expect(existsSync(session.project.path('ran'))).toBe(false);
});

test('a plain run exits with the code of its program, and leaves no process', async () => {
  const { exitCode, stdout } = await new CommandLine(FAMILY + lines('`sys.exit(7)`'), ['run', 'main.kedi']).finished();
  expect(exitCode).toBe(7);
  await expectAllGone(pidsIn(stdout));
});

test.each([
  ['main.kedi', '`import os; os._exit(0xC0000005 - 2**32)`'],
  ['main.py', 'import os; os._exit(0xC0000005 - 2**32)'],
])('the exit code of a crash in %s is named, and fits the protocol', async (program, text) => {
  expect(await run({ [program]: text }, { program })).toMatchObject({
    exitCode: 0xc0000005 | 0,
    stderr: expect.stringContaining('Python was ended by the Windows exception 0xC0000005'),
  });
});
