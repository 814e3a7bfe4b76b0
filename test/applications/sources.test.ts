import { expect, test } from 'vitest';
import { CommandLine, commandLine, debug, debugToStop, lines, Project, Session } from '../support';

const KEY = 'sk-test-4f9a1c7e2b8d6035aa91';

const APP = lines(
  'import kedi',
  '',
  '@kedi.query',
  'def shout(word: str) -> str:',
  '    """kedi',
  '    [loud] = `word.upper()`',
  '',
  '    = <loud>',
  '    """',
  '# a comment',
  'text = shout(',
  '    "hi")',
  'print(text)',
);

test('breakpoints verify on the statements of a .py file and of its Kedi docstrings', async () => {
  const session = new Session({ 'app.py': `\uFEFF${APP.replaceAll('\n', '\r\n')}` });
  await session.initialize();
  const all = Array.from({ length: 14 }, (_, at) => at + 1);
  const verified = (await session.setBreakpoints(all, 'app.py'))
    .filter((each) => each.verified)
    .map(({ line }) => line);
  expect(verified).toEqual([1, 3, 4, 6, 8, 11, 13]);
  const source = { path: session.project.path('app.py') };
  const { breakpoints } = await session.request('breakpointLocations', { source, line: 1, endLine: 14 });
  expect(breakpoints.map(({ line }) => line)).toEqual(verified);
});

test('a .py file is frozen as it is imported, in its own encoding, and masked', async () => {
  const helper = `# -*- coding: iso-8859-9 -*-\nword = "\xfeu"\nkey = "${KEY}"\n`;
  const project = new Project({
    'helper.py': Buffer.from(helper, 'latin1'),
    'app.py': lines('import json, helper', 'open("helper.py", "w").write("gone = 1")', 'print(helper.word)'),
  });
  const launch = { program: undefined, module: 'app', env: { MY_API_KEY: KEY }, breakpoints: { 'app.py': [3] } };
  const { session, stop } = await debugToStop(project, launch);
  expect((await session.request('loadedSources')).sources.map(({ name }) => name)).toEqual(['app.py', 'helper.py']);
  const source = { path: project.path('helper.py') };
  const { content } = await session.request('source', { source, sourceReference: 0 });
  expect(content).toContain('word = "şu"\nkey = "');
  expect(content).not.toContain(KEY);

  // Only an edit to a file in view holds the run.
  project.write({ 'app.py': 'edited = 1\n' });
  await expect(stop.resume()).rejects.toThrow('app.py');
  project.write({
    'app.py': lines('import json, helper', 'open("helper.py", "w").write("gone = 1")', 'print(helper.word)'),
  });
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'şu\n', stderr: '' });
});

test('an uncaught error stops with its Python traceback, and is then printed once', async () => {
  const project = new Project({ 'app.py': lines('def f():', '    1 / 0', 'f()') });
  const session = await debug(project, { program: project.path('app.py') });
  const stop = await session.stopped();
  expect(stop.stack).toEqual(['f:2', '<module>:3']);
  const { details } = await session.request('exceptionInfo', { threadId: stop.threadId });
  expect(details?.stackTrace).toMatch(/^Traceback.*\n.*app.py:3:1 in .*\n {4}f\(\)\n.*app.py:2:5 in f\n/);
  const { exitCode, stderr } = await stop.finish();
  expect([exitCode, stderr.match(/ZeroDivisionError/g)?.length]).toEqual([1, 1]);
});

test('the terminal debugger follows a Python program into Kedi', async () => {
  const input = lines('break 8', 'continue', 'where', 'print loud', 'continue');
  const { exitCode, stdout } = await commandLine({ 'app.py': APP }, ['debug', '-m', 'app'], { input });
  expect(stdout).toMatch(/app.py:1 \(entry\)[^]*shout at app.py:8\n[^]*<module> at app.py:11\n[^]*HI/);
  expect(exitCode).toBe(0);
});

test('a debugger attaches to a Python program that listens', async () => {
  const running = new CommandLine({ 'app.py': APP }, ['run', '--listen', '0', '--wait', 'app.py']);
  const input = lines('break 13', 'continue', 'print text', 'quit');
  const { stdout } = await commandLine(running.project, ['attach', String(await running.port())], { input });
  expect(stdout).toMatch(/app.py:13\n[^]*['"]HI['"]/);
  expect(await running.finished()).toMatchObject({ exitCode: 0, stdout: 'HI\n' });
});

test("a file that does not compile stops on its own line, and a library's error stops nowhere", async () => {
  const project = new Project({ 'bad.py': lines('x = 1', 'y = = 2'), 'app.py': 'import bad' });
  for (const [target, stack] of [
    [{ program: project.path('bad.py') }, ['<module>:2']],
    [{ program: undefined, module: 'app' }, ['<module>:2', '<module>:1']],
  ] as const) {
    const { stop } = await debugToStop(project, target);
    expect([stop.frames[0].source?.name, stop.stack]).toEqual(['bad.py', stack]);
    expect(await stop.finish()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('SyntaxError') });
  }
  const session = await debug(project, { program: undefined, module: 'zipfile', args: ['-l', 'bad.py'] });
  expect(await session.finished()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('BadZipFile') });
});

test('a line at a stop prints past a capture, and the globals can be read after the end', async () => {
  const project = new Project({
    'app.py': lines(
      'import contextlib, io',
      'with contextlib.redirect_stdout(io.StringIO()) as caught:',
      '    print("own")',
      'texts = [caught.getvalue()]',
    ),
  });
  const { session, stop } = await debugToStop(project, {
    program: project.path('app.py'),
    breakpoints: { 'app.py': [3] },
  });
  await stop.evaluate('!print("typed")', { context: 'repl' });
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'typed\n', stderr: '' });
  const { stackFrames } = await session.request('stackTrace', { threadId: stop.threadId });
  const { result } = await session.request('evaluate', { expression: 'len(texts[0])', frameId: stackFrames[0].id });
  expect([stackFrames[0].line, result]).toEqual([4, '4']);
});
