import { describe, expect, test } from 'vitest';
import { debug, debugToStop, isRunning, lines, prelude, run, Session, transcript, TRIPLE } from '../support';

/** Blocks in Python, with a child that ignores a polite request to end. `pids` are the worker, Python and that child. */
async function blockedSession({ ownSession = true } = {}): Promise<{ session: Session; pids: number[] }> {
  const session = await debug(
    prelude(
      'import os, subprocess, sys, time',
      'code = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(flush=True); time.sleep(60)"',
      `child = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, start_new_session=${Number(ownSession)})`,
      'child.stdout.readline()',
      'print(os.getppid(), os.getpid(), child.pid, "blocked")',
      'time.sleep(60)',
    ),
  );
  await session.printed('blocked');
  return { session, pids: session.output().split(' ', 3).map(Number) };
}

describe('a run that ends by itself', () => {
  test('sends its output, thread exit, exited and terminated once, and keeps a last snapshot', async () => {
    const session = await debug(TRIPLE);
    expect(await session.finished()).toEqual({ exitCode: 0, stdout: 'Three times over makes 42.\n', stderr: '' });
    expect(transcript(session).slice(-4)).toEqual(['output', 'thread', 'exited', 'terminated']);
    expect(await session.request('threads')).toEqual({ threads: [] });
    expect((await session.request('stackTrace', { threadId: 1 })).stackFrames).toMatchObject([{ name: '<program>' }]);
    expect((await session.request('evaluate', { expression: 'outcome' })).result).toBe('42');
    const from = session.log.length;
    await session.request('terminate');
    expect(await session.close()).toBe(0);
    expect(transcript(session, from)).toEqual(['terminate()', 'disconnect()']);
  });

  test.each([
    ['sys.exit(7)', 7, ''],
    ['sys.exit()', 0, ''],
    ['sys.exit("why")', 1, 'why\n'],
  ])('by %s has the exit code %i', async (call, exitCode, stderr) => {
    const program = prelude('import sys') + lines(`\`${call}\``, '> show: unreached');
    expect(await run(program, { noDebug: false })).toEqual({ exitCode, stdout: '', stderr });
  });
});

describe('a run that is ended from outside', () => {
  test('by terminate is gone before the answer, and is no failure', async () => {
    const { session, pids } = await blockedSession();
    await session.request('pause', { threadId: 1 });
    expect((await session.send('next', { threadId: 1 })).message).toContain('not stopped');
    const from = session.log.length;
    await session.request('terminate', { restart: true });
    expect(transcript(session, from)).toEqual(['thread', 'exited', 'terminated', 'terminate()']);
    expect(pids.filter(isRunning)).toEqual([]);
    expect(session.output('stderr')).toBe('');
  });

  test('by disconnect at a stop runs no further statement, and that answer is the last message', async () => {
    const { session } = await debugToStop(TRIPLE, { breakpoints: [7] });
    const from = session.log.length;
    await session.request('disconnect', { terminateDebuggee: false });
    expect(await session.adapter.exited).toBe(0);
    expect(transcript(session, from)).toEqual(['thread', 'exited', 'terminated', 'disconnect()']);
  });

  test.each([
    ['a closed pipe', (session: Session) => session.adapter.process.stdin.end(), 0],
    ['SIGTERM', (session: Session) => session.adapter.process.kill('SIGTERM'), 0],
    ['a broken frame', (session: Session) => session.adapter.process.stdin.write('nonsense\r\n\r\n'), 1],
  ])('by %s leaves no process', async (_, end, status) => {
    const { session, pids } = await blockedSession();
    end(session);
    expect(await session.adapter.exited).toBe(status);
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test('by SIGKILL to the adapter leaves no process, since the worker notices', async () => {
    const { session, pids } = await blockedSession();
    session.adapter.process.kill('SIGKILL');
    await expect.poll(() => pids.filter(isRunning), { timeout: 5000 }).toEqual([]);
  });

  test('by the death of its worker says so, ends once and leaves no process', async () => {
    const { session, pids } = await blockedSession({ ownSession: false });
    process.kill(pids[0], 'SIGKILL');
    expect(await session.finished()).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('ended unexpectedly'),
    });
    await session.close();
    expect(transcript(session).slice(-5)).toEqual(['output', 'thread', 'exited', 'terminated', 'disconnect()']);
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test.each([
    ['launch', 'terminate'],
    ['restart', 'terminate'],
    ['terminate', 'launch'],
    ['terminate', 'restart'],
  ])('starts nothing when %s and %s arrive together', async (...commands) => {
    const session = new Session('> show: ran');
    await session.initialize();
    await session.request('configurationDone');
    const fields = { program: session.project.path(), stopOnEntry: false };
    const { stdin } = session.adapter.process;
    stdin.cork();
    const answers = commands.map((command) => session.send(command, { ...fields, arguments: fields }));
    stdin.uncork();
    expect(await Promise.all(answers)).toMatchObject(commands.map((command) => ({ success: command === 'terminate' })));
    await session.close();
    expect(transcript(session).filter((name) => !name.endsWith('()'))).toEqual(['initialized', 'terminated']);
  });

  test('during its launch fails that request before it answers disconnect', async () => {
    const session = new Session(TRIPLE);
    await session.initialize();
    const { stdin } = session.adapter.process;
    stdin.cork();
    const answers = Promise.all([session.send('launch', { program: 'main.kedi' }), session.send('disconnect')]);
    stdin.uncork();
    expect(await answers).toMatchObject([{ success: false }, { success: true }]);
    expect(transcript(session).at(-1)).toBe('disconnect()');
  });
});
