import { expect, test } from 'vitest';
import { debug, debugToStop, lines, Project, Session } from '../support';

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
