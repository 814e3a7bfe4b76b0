import { spawn } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { debug, expectAllGone, isRunning, lines, prelude, PYTHON, refusal, Session } from '../support';

/** Prints the worker, Python, a daemon that leads its group, and one whose leader has gone. Neither ends politely. */
const DAEMONS = prelude(
  'import os, subprocess, sys, time',
  'code = """if 1:',
  '    import os, signal, sys, time',
  '    signal.signal(signal.SIGTERM, signal.SIG_IGN)',
  '    if os.fork(): os._exit(0)',
  '    if sys.argv[1] == "leads": os.setsid()',
  '    print(os.getpid(), flush=True); os.close(1); time.sleep(60)"""',
  'start = lambda how: subprocess.check_output([sys.executable, "-c", code, how], start_new_session=True)',
  'print(os.getppid(), os.getpid(), int(start("leads")), int(start("follows")), "ready")',
);
const BLOCK = '`time.sleep(60)`';
const killAdapter = (session: Session) => session.adapter.process.kill('SIGKILL');

test.runIf(process.platform === 'linux').each([
  ['the end of the program', '> show: done', (session: Session) => session.finished()],
  ['terminate', BLOCK, (session: Session) => session.request('terminate')],
  ['the death of the worker', BLOCK, (_: Session, worker: number) => process.kill(worker, 'SIGKILL')],
  ['SIGKILL to the adapter in a flood of output', '> loop [n]: `range(10 ** 9)`:\n  > show: <n>', killAdapter],
])('daemons do not outlive %s, and another Python does', async (_, rest, end) => {
  const session = await debug(DAEMONS + lines(rest));
  const bystander = spawn(PYTHON, ['-c', 'input()']);
  onTestFinished(() => void bystander.kill());
  await session.printed('ready');
  const pids = session.output().split(' ', 4).map(Number);
  await end(session, pids[0]);
  await expectAllGone(pids);
  expect(isRunning(bystander.pid!)).toBe(true);
});

test.skipIf(isWindows)('a worker that dies fails the request that waits for it', async () => {
  const session = new Session({ 'main.kedi': lines('= `1`'), fatal: lines('#!/bin/sh', 'kill -9 $PPID', 'sleep 60') });
  chmodSync(session.project.path('fatal'), 0o755);
  await session.initialize();
  const launch = { program: 'main.kedi', python: session.project.path('fatal') };
  expect(await refusal(session, 'launch', launch)).toContain('ended unexpectedly');
});
