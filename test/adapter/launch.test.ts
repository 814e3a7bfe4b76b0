import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { debug, lines, prelude, Project, PYTHON, refusal, run, Session, TRIPLE } from '../support';

test('a failed launch names the field, quotes no value of env, and leaves the session usable', async () => {
  const session = new Session({ 'main.kedi': TRIPLE, 'notes.txt': '', 'folder.kedi/file': '' });
  await session.initialize();
  const bad: [object, string][] = [
    [{ program: undefined }, 'either "program", a .kedi or .py file, or "module"'],
    [{ program: 7 }, '"program" must be a string'],
    [{ program: 'absent.kedi' }, 'check "program"'],
    [{ program: 'folder.kedi' }, 'check "program"'],
    [{ program: 'notes.txt' }, 'not a .kedi file'],
    [{ program: 'main\0.kedi' }, '"program" must not hold a NUL'],
    [{ cwd: 'notes.txt' }, 'check "cwd"'],
    [{ stopOnEntry: 'true' }, '"stopOnEntry" must be true or false'],
    [{ args: '--name x' }, '"args" must be a list'],
    [{ args: ['--count', 3] }, '"args[1]" must be a string'],
    [{ args: ['\0'] }, '"args[0]" must not hold a NUL'],
    [{ env: ['A=canary'] }, '"env" must be an object'],
    [{ env: { A: ['canary'] } }, '"env.A" must be a string'],
    [{ env: { A: 'canary\0' } }, '"env.A" must not hold a NUL'],
    [{ env: { 'A=canary': 'x' } }, '"env" holds a name'],
    [{ env: { '': 'canary' } }, '"env" holds a name'],
    [{ env: { MY_TOKEN: 'canary' }, program: 'canary.kedi' }, '<redacted>.kedi'],
    [{ model: '' }, '"model" must not be empty'],
    [{ adapter: '' }, '"adapter" must not be empty'],
    [{ python: 'no-such-python' }, '"python"'],
  ];
  for (const [fields, explanation] of bad) {
    expect(await refusal(session, 'launch', { program: 'main.kedi', ...fields })).toContain(explanation);
  }
  expect(JSON.stringify(session.log)).not.toContain('canary');

  expect(await session.setBreakpoints([2])).toMatchObject([{ verified: true }]);
  await session.request('setExceptionBreakpoints', { filters: [] });
  await session.request('configurationDone');
  await session.request('launch', { program: 'main.kedi', type: 'kedi', justMyCode: true, adapter: 'kedi' });
  expect(await session.stopped()).toMatchObject({ reason: 'entry', line: 1 });
});

test('a program that cannot be read or parsed fails the launch, at its place', async () => {
  const session = new Session({
    'syntax.kedi': lines('[a] = 1', '> nonsense: 2', '[b] = 3', '> rubbish: 4'),
    'latin1.kedi': Buffer.from('> show: caf\xe9\n', 'latin1'),
    'huge.kedi': Buffer.alloc(8 * 1024 * 1024 + 1, '#'),
  });
  await session.initialize();
  expect(await refusal(session, 'launch', { program: 'syntax.kedi' })).toMatch(
    /^.*syntax\.kedi:2:\d+.*\.kedi:4:\d+.*$/,
  );
  expect(session.output('stderr')).toContain('> nonsense: 2');
  expect(await refusal(session, 'launch', { program: 'latin1.kedi' })).toContain('not valid UTF-8');
  expect(await refusal(session, 'launch', { program: 'huge.kedi' })).toContain('limit of 8 MiB');
});

test('program resolves against cwd, cwd defaults to its directory, and ~ expands in both', async () => {
  const where = prelude('import os', 'print(os.getcwd(), end="")');
  const project = new Project({ 'a/b/where.kedi': where });
  mkdirSync(join(project.home, 'work'));
  writeFileSync(join(project.home, 'where.kedi'), where);
  expect((await run(project, { program: 'a/b/where.kedi' })).stdout).toBe(project.path('a/b'));
  expect((await run(project, { program: 'b/where.kedi', cwd: 'a' })).stdout).toBe(project.path('a'));
  expect((await run(project, { program: '~/where.kedi', cwd: '~/work' })).stdout).toBe(join(project.home, 'work'));
});

test('args reach the program untouched, env lies over the inherited environment, and python beats KEDI_PYTHON', async () => {
  const names = ['KEPT', 'REPLACED', 'REMOVED', 'EMPTY', 'PYTHON_DOTENV_DISABLED'];
  const program =
    prelude('import os') +
    lines(
      '> show: `args.two_words`',
      '> show: `args.flag`',
      `\`print([os.getenv(n) for n in ${JSON.stringify(names)}])\``,
    );
  const outcome = await run(program, {
    args: ['--two-words', '$HOME; *', '--flag'],
    python: PYTHON,
    inheritedEnv: { KEPT: 'a', REPLACED: 'b', REMOVED: 'c', EMPTY: 'd', KEDI_PYTHON: 'no-such-python' },
    env: { REPLACED: 'new', REMOVED: null, EMPTY: '', PYTHON_DOTENV_DISABLED: '0' },
  });
  expect(outcome).toEqual({
    exitCode: 0,
    stdout: lines('$HOME; *', 'True', "['a', 'new', None, '', '1']"),
    stderr: '',
  });
});

test('with noDebug nothing stops, and breakpoint requests still succeed', async () => {
  const program = lines('> show: before', '`1 / 0`');
  const session = await debug(program, { noDebug: true, stopOnEntry: true, breakpoints: [1], filters: ['exceptions'] });
  const { exitCode, stdout, stderr } = await session.finished();
  expect([exitCode, stdout]).toEqual([1, 'before\n']);
  expect(stderr).toMatch(/main\.kedi:2:\d+/);
});
