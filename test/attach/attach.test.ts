import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DapClient } from '../../src/client/client';
import { initialize, launch } from '../../src/client/launch';
import { CommandLine, commandLine } from '../support/command-line';
import { debug, lines, Project, Session } from '../support';

const KEY = 'sk-attached-0123456789';
/** Each pass waits for a line of input, which lets a test say when the program moves. */
const PROGRAM = lines(
  '[total: int] = `0`',
  '> loop [line]: `iter(input, "end")`:',
  '  [total] := `total + int(line)`',
  '  > show: <total> <`__import__("os").environ["API_KEY"]`>',
  '> show: done',
);

async function listeningRun(...options: string[]) {
  const run = new CommandLine(PROGRAM, ['run', 'main.kedi', '--listen', '0', ...options], { API_KEY: KEY });
  const port = await run.port();
  const tokenFile = join(run.project.home, '.kedi', 'debugger', 'tokens', String(port));
  return { run, port, tokenFile, feed: (line: string) => run.process.stdin.write(`${line}\n`) };
}

async function attach(project: Project, fields: object, breakpoints: Parameters<Session['setBreakpoints']>[0] = []) {
  const session = new Session(project);
  await session.initialize();
  await launch(session.client, { request: 'attach', ...fields }, () => session.setBreakpoints(breakpoints));
  return session;
}

test('a run waits for a debugger, goes on when it detaches or dies, and takes the next, one at a time', async () => {
  const { run, port, tokenFile, feed } = await listeningRun('--wait');
  feed('1');
  // An editor may set its breakpoints before it says that it attaches.
  const first = new Session(run.project);
  await first.initialize();
  await first.setBreakpoints([{ line: 3, hitCondition: '1' }]);
  await launch(first.client, { request: 'attach', port });
  const stop = await first.stopped();
  expect(stop.body.hitBreakpointIds).toEqual([first.events('breakpoint')[0].breakpoint.id]);
  expect(await stop.locals()).toMatchObject({ total: '0', line: "'1'" });
  // The adapter that attaches runs nothing, so it keeps no worker.
  const { pid } = first.adapter.process;
  if (process.platform === 'linux')
    await expect.poll(() => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'), { timeout: 10_000 }).toBe('');
  expect(first.events('capabilities')[0].capabilities.supportsRestartRequest).toBe(false);
  await expect(first.request('restart')).rejects.toThrow('An attached debugger cannot send "restart"');
  expect((await (await stop.next()).back()).line).toBe(3);

  const second = new Session(run.project);
  await second.initialize();
  const refused = second.request('attach', { port });
  // What waited for an attach that fails is answered all the same.
  const configured = second.request('setExceptionBreakpoints', { filters: [] });
  await expect(refused).rejects.toThrow('Another debugger is attached');
  await configured;

  await first.close();
  expect(first.events('terminated')).toHaveLength(1);
  feed('2');
  await run.printed(/^3 /m);

  await launch(second.client, { request: 'attach', port }, () =>
    second.setBreakpoints([{ line: 4, hitCondition: '1' }]),
  );
  // The run has taken in the breakpoint once it has answered something later.
  await second.request('threads');
  feed('4');
  expect(await (await second.stopped()).watch('total')).toBe('7');
  second.adapter.process.kill('SIGKILL');
  await run.printed(/^7 /m);

  const third = await attach(run.project, { port, stopOnEntry: true });
  await third.request('threads');
  feed('end');
  const paused = await third.stopped();
  expect(paused.reason).toBe('pause');
  expect(await paused.finish()).toEqual({ exitCode: 0, stdout: 'done\n', stderr: '' });
  expect(await run.finished()).toMatchObject({
    exitCode: 0,
    stdout: '1 [REDACTED]\n3 [REDACTED]\n7 [REDACTED]\ndone\n',
  });
  expect(await third.close()).toBe(0);
  expect(existsSync(tokenFile)).toBe(false);
});

test('the socket reveals nothing before the token, launches nothing after it, and can end the program', async () => {
  const { run, port, tokenFile, feed } = await listeningRun();
  if (process.platform !== 'win32') expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
  const token = readFileSync(tokenFile, 'utf8');

  const garbled = connect(port, '127.0.0.1').resume();
  garbled.write('GET / HTTP/1.1\r\n\r\n');
  await once(garbled, 'close');
  expect(garbled.bytesRead).toBe(0);

  const socket = connect(port, '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  const client = new DapClient(socket, socket);
  const events: unknown[] = [];
  client.onMessage((message) => message.type === 'event' && events.push(message));
  await initialize(client);
  feed('5');
  await run.printed(/^5 /);
  const attempts: [string, unknown?][] = [
    ['threads'],
    ['source', { source: { path: run.project.path() } }],
    ['launch', { program: run.project.path() }],
    ['terminate'],
    [KEY],
    ['attach', { port }],
    ['attach', { token: token.replace(/.$/, 'x') }],
    ['attach', { token: 'é'.repeat(token.length) }],
  ];
  for (const [command, args] of attempts)
    expect((await client.send(command, args)).message, command).toMatch(/^This port serves nothing until/);
  expect(events).toEqual([]);

  await client.request('attach', { token });
  await expect(client.request('launch', { program: run.project.path() })).rejects.toThrow('cannot send "launch"');
  await expect(client.request('kediListen', { port: 0 })).rejects.toThrow('cannot send "kediListen"');
  await client.request('disconnect', { terminateDebuggee: true });
  expect(await run.finished()).toMatchObject({ exitCode: 143, stdout: '5 [REDACTED]\n' });
});

test('a session listens once, and admits nobody after its program has ended', async () => {
  const owner = await debug('> show: ran');
  const answers = await Promise.all([owner.send('kediListen', { port: 0 }), owner.send('kediListen', { port: 0 })]);
  expect(answers).toMatchObject([{ success: true }, { message: 'This session is listening already.' }]);
  await owner.finished();
  await expect(attach(owner.project, answers[0].body as object)).rejects.toThrow('The program has ended');
});

test('a port that is taken, or that no run listens on, is refused with the way out', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const project = new Project('> show: ran');
  expect(await commandLine(project, ['run', '--listen', String(port), 'main.kedi'])).toEqual({
    exitCode: 1,
    stdout: '',
    stderr: `Port ${port} is in use; choose another, or 0 for any free one.\n`,
  });
  await once(server.close(), 'close');

  const session = new Session(project);
  await session.initialize();
  for (const token of [undefined, 'left by a killed run'])
    await expect(session.request('attach', { port, token })).rejects.toThrow(
      `"kedi-debugger run FILE --listen ${port}"`,
    );
  // The session is still free to launch.
  await launch(session.client, { program: project.path(), stopOnEntry: false }, () => session.setBreakpoints([]));
  expect(await session.finished()).toMatchObject({ exitCode: 0, stdout: 'ran\n' });
});
