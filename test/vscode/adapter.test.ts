/** What the adapter does for the extension's sake. */
import { expect, test } from 'vitest';
import { launch } from '../../src/client/launch';
import { CommandLine, lines, ModelServer, run, Session } from '../support';

test("the variable that makes Electron act as Node does not reach the program, unless the launch's env sets it", async () => {
  const program = lines('= `__import__("os").environ.get("ELECTRON_RUN_AS_NODE", "unset")`');
  const inheritedEnv = { ELECTRON_RUN_AS_NODE: '1' };
  expect((await run(program, { inheritedEnv })).stdout).toBe('unset\n');
  expect((await run(program, { inheritedEnv, env: { ELECTRON_RUN_AS_NODE: 'yes' } })).stdout).toBe('yes\n');
});

test("a launch may ask for syntax errors as data, an import's too, with secrets masked", async () => {
  const secret = 'hunter2hunter2hunter2';
  const session = new Session({
    'main.kedi': lines('> import: broken'),
    'broken.kedi': lines('[a] = 1', `> ${secret}: x`),
    '.env': `SHOP_API_KEY=${secret}\n`,
  });
  await session.launch({ kediDiagnostics: true, noDebug: true });
  expect((await session.finished()).exitCode).toBe(1);
  const reports = session.events('kediDiagnostics');
  expect(reports).toMatchObject([
    {
      source: { path: session.project.path('broken.kedi') },
      diagnostics: [{ line: 2, message: expect.stringContaining('<redacted>') }],
    },
  ]);
  expect(JSON.stringify(reports)).not.toContain(secret);
});

test('an attached editor may ask for waits in place of progress, and its Restart leaves the program running', async () => {
  const model = await ModelServer.start({ text: 'Moo.', hold: true });
  const program = lines('> model: openai:small', '[cow] << What do cows say?', '= <cow>');
  const listening = new CommandLine(program, ['run', '--listen', '0', '--wait', 'main.kedi'], model.env);
  const session = new Session(listening.project);
  await session.initialize({ supportsProgressReporting: true });
  await session.request('kediWaits');
  await launch(session.client, { request: 'attach', port: await listening.port() }, () => session.setBreakpoints([]));
  expect(await session.event('kediWaitStart')).toMatchObject({ title: 'Waiting for [cow]' });
  expect(session.events('progressStart')).toEqual([]);

  await session.request('disconnect', { restart: true, terminateDebuggee: true });
  (await model.request()).release();
  expect(await listening.finished()).toMatchObject({ exitCode: 0, stdout: 'Moo.\n' });
});
