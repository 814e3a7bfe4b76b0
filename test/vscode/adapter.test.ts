/** What the adapter does for the extension's sake. */
import { expect, test } from 'vitest';
import { launch } from '../../src/client/launch';
import { CommandLine, FENCE, lines, ModelServer, run, Session } from '../support';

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

test("VS Code's dialog for a syntax error leads to Problems", async () => {
  const session = new Session(lines('> shw: x'));
  await session.initialize({ clientID: 'vscode' });
  const { body } = await session.client.send('launch', { program: session.project.path('main.kedi') });
  expect(body.error).toMatchObject({ id: 2004, url: expect.stringMatching(/^command:/), urlLabel: 'Show Problems' });
});

test.each([
  ['main.kedi', 'main.kedi', 4, 1, lines('# Prelude', FENCE, 'a = 1', 'if a', FENCE, '= x')],
  ['main.kedi', 'broken.py', 2, 5, lines(FENCE, 'import broken', FENCE, '= x')],
  ['broken.py', 'broken.py', 2, 5, ''],
])(
  "Python's syntax error, from %s, is reported and stops at its own line of %s",
  async (main, file, line, column, text) => {
    const session = new Session({ 'main.kedi': text, 'broken.py': lines('a = 1', 'b = = 2') });
    const path = session.project.path(file);
    await session.launch({ program: session.project.path(main), kediDiagnostics: true, filters: ['exceptions'] });
    const stop = await session.stopped();
    expect(stop.frames[0]).toMatchObject({ line, source: { path } });
    expect(session.events('kediDiagnostics')).toMatchObject([
      { source: { path }, diagnostics: [{ line, column, message: expect.stringMatching(/^SyntaxError: /) }] },
    ]);
  },
);

test('input() in the debug console names the field that gives a terminal', async () => {
  const hint = '"console": "integratedTerminal"';
  expect((await run(lines('= `input()`'))).stderr).toContain(hint);
  const session = new Session({ 'app.py': 'input()' });
  await session.launch({ program: session.project.path('app.py'), noDebug: true });
  expect((await session.finished()).stderr).toContain('EOFError');
  expect(session.events('output').map(({ output }) => output)).toContainEqual(expect.stringContaining(hint));
});

test("a line that Python's message names is a line of the file", async () => {
  const { stderr } = await run(lines('# Prelude', FENCE, 'if 1:', 'pass', FENCE));
  expect(stderr).toContain("after 'if' statement on line 3");
});

test('a syntax error in a docstring is reported, and stops, at its line of the Python file', async () => {
  const app = lines(
    'import kedi',
    '@kedi.query',
    'def ask() -> str:',
    '    """kedi',
    '    > shw: x',
    '    """',
    'ask()',
  );
  const session = new Session({ 'app.py': app });
  await session.launch({ program: session.project.path('app.py'), kediDiagnostics: true, filters: ['exceptions'] });
  expect((await session.stopped()).frames[0]).toMatchObject({ line: 5 });
  expect(session.events('kediDiagnostics')).toMatchObject([{ diagnostics: [{ line: 5 }] }]);
});
