import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { isWindows, pythonIn } from '../../base/platform';
import { ensureWheels } from '../../scripts/venv';
import {
  calls,
  commandLine,
  debug,
  DONE,
  ModelServer,
  toolResults,
  expectAllGone,
  isRunning,
  lines,
  listen,
  Project,
  PYTHON,
  Session,
} from '../support';
import { NEEDS_EMAIL, WHERE } from './support';

const OFFLINE = { KEDI_PYTHON: undefined, PIP_NO_INDEX: '1', PATH: dirname(PYTHON) + delimiter + process.env.PATH };
const folderOf = (project: Project) => join(project.home, '.kedi', 'editor-venv');

function processesNaming(text: string): number[] {
  const names = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && names(name))
    .map(Number);
}

/** A session whose set-up has reached pip, which waits on an index that never answers. */
async function stuckInPip(project: Project) {
  const index = createServer();
  const PIP_INDEX_URL = `${await listen(index)}/simple`;
  const session = new Session(project, { inheritedEnv: { ...OFFLINE, PIP_NO_INDEX: undefined, PIP_INDEX_URL } });
  session.launch().catch(() => 'The test ends it first.');
  await once(index, 'request');
  const pids = processesNaming(folderOf(project));
  expect(pids.length).toBeGreaterThan(0);
  return { session, pids };
}

// One folder lives through it all, since every venv with pip costs seconds.
test.runIf(process.platform === 'linux')(
  'the managed environment survives a stop, no network and a kill, is made once for two launches, and is then reused',
  { timeout: 180_000 },
  async () => {
    const project = new Project({
      'main.kedi': WHERE,
      'email.kedi': NEEDS_EMAIL + WHERE,
      'shadow/pip.py': 'raise SystemExit("the project reached set-up")',
    });
    const folder = folderOf(project);

    // What a set-up that was stopped left behind is thrown away.
    const early = new Session(project, { inheritedEnv: OFFLINE });
    early.launch().catch(() => 'The test ends it first.');
    await early.printed('creating', 'console');
    await early.close();
    writeFileSync(join(folder, 'half-written'), '');

    // Offline, python3 stands in. Only the first launch waits to find that out.
    const offline = await commandLine(project, ['run', 'main.kedi'], { env: OFFLINE });
    expect(offline).toMatchObject({ exitCode: 0, stdout: lines(dirname(dirname(PYTHON))) });
    expect(offline.stderr).toMatch(/^Setting up Python: creating[^]*Python: python3, .*cannot be set up: pip failed/);
    expect(existsSync(join(folder, 'half-written'))).toBe(false);
    const again = await debug(project, { inheritedEnv: OFFLINE });
    expect((await again.finished()).exitCode).toBe(0);
    expect(again.output('console')).toMatch(/^Python: python3, .*once you delete .*\n$/);

    const terminated = await stuckInPip(project);
    await terminated.session.request('terminate', {});
    expect(terminated.pids.filter(isRunning)).toEqual([]);
    expect(terminated.session.output('stderr')).toBe('');

    const killed = await stuckInPip(project);
    killed.session.adapter.process.kill('SIGKILL');
    await expectAllGone(killed.pids);

    const theirs = join(folder, '.kedi-editor-ready.json');
    writeFileSync(theirs, '{"theirs": true}');
    const projectSettings = { PYTHONPATH: project.path('shadow'), VIRTUAL_ENV: project.dir, PIP_TARGET: project.dir };
    const options = {
      program: 'email.kedi',
      python: 'managed',
      initialize: { supportsProgressReporting: true },
      inheritedEnv: { ...OFFLINE, ...projectSettings, PIP_FIND_LINKS: ensureWheels() },
    };
    const pair = await Promise.all([debug(project, options), debug(project, options)]);
    for (const session of pair) {
      expect(await session.finished()).toEqual({ exitCode: 0, stdout: lines('ada@example.com', folder), stderr: '' });
      expect(session.events('progressStart')).toMatchObject([{ title: 'Setting up Python' }]);
      expect(session.events('progressEnd')).toHaveLength(1);
    }
    expect(pair.filter((session) => session.output('console').includes('installing'))).toHaveLength(1);

    // With no PATH and no wheels, nothing but the ready environment could run this.
    const reused = await debug(project, { program: 'email.kedi', inheritedEnv: { ...OFFLINE, PATH: '' } });
    expect((await reused.finished()).exitCode).toBe(0);
    expect(reused.output('console')).toMatch(/^Python: .*, chosen by default, .*\(the managed environment\)\.\n$/);
    expect(reused.output('console')).toContain(pythonIn(folder));

    const stamp = join(folder, '.kedi-debugger-ready.json');
    const current = readFileSync(stamp, 'utf8');
    writeFileSync(stamp, JSON.stringify({ ...JSON.parse(current), requirements: ['pydantic>=1'] }));
    const upgraded = await commandLine(project, ['debug', 'email.kedi'], { env: OFFLINE, input: 'continue\n' });
    expect(upgraded.stderr).toBe(lines('Setting up Python: installing Pydantic and email-validator...'));
    expect(upgraded.stdout).toContain('ada@example.com');
    expect(readFileSync(stamp, 'utf8')).toBe(current);
    expect(readFileSync(theirs, 'utf8')).toBe('{"theirs": true}');

    // Monty waits for a run that needs it, and a failure to add it harms nothing else.
    project.write({
      'module.kedi': lines('> import: sandbox', '> show: `execute_code("6 * 7")`'),
      'code.kedi': lines('> codemode: enabled', '>> go'),
    });
    const lacking = await commandLine(project, ['run', 'module.kedi'], { env: OFFLINE });
    expect(lacking.stderr).toMatch(/Monty could not be installed: pip failed[^]*ModuleNotInstalledError/);
    expect(readFileSync(stamp, 'utf8')).toBe(current);
    const model = await ModelServer.start(calls('execute_code', { code: '2 + 3' }), DONE);
    const env = { ...OFFLINE, ...model.env, KEDI_ADAPTER_MODEL: 'openai:m', PIP_FIND_LINKS: ensureWheels() };
    const both = await Promise.all(
      ['module.kedi', 'code.kedi'].map((file) => commandLine(project, ['run', file], { env })),
    );
    expect(both).toMatchObject([{ exitCode: 0, stdout: '42\n' }, { exitCode: 0 }]);
    expect(toolResults(model)).toEqual(['{"output":"","result":5}']);
    expect(both.filter(({ stderr }) => stderr.includes('installing Monty'))).toHaveLength(1);
    expect(await commandLine(project, ['run', 'module.kedi'], { env: OFFLINE })).toMatchObject({
      stdout: '42\n',
      stderr: '',
    });
  },
);

test.each(['another owner', 'a link'])('a folder with %s is left as it is, and python3 stands in', async (kind) => {
  const owner = kind === 'a link' ? 'kedi-editor-runtime-v1' : 'someone else';
  const project = new Project(WHERE);
  const real = kind === 'a link' ? project.path('elsewhere') : folderOf(project);
  mkdirSync(dirname(folderOf(project)));
  mkdirSync(real);
  writeFileSync(join(real, '.kedi-editor-owner'), owner);
  if (kind === 'a link') symlinkSync(real, folderOf(project), 'junction');

  const session = await debug(project, { inheritedEnv: OFFLINE });
  expect((await session.finished()).exitCode).toBe(0);
  expect(session.output('console')).toContain('move it away, or set KEDI_HOME');
  expect(readdirSync(real)).toEqual(['.kedi-editor-owner']);
});

test.skipIf(isWindows)(
  'with no Python at all, the obstacle is told once, and the last line says what to do',
  async () => {
    const { exitCode, stderr } = await commandLine(WHERE, ['run', 'main.kedi'], {
      env: { ...OFFLINE, PATH: '/absent' },
    });
    expect([exitCode, stderr.match(/no Python 3.11 or newer on PATH/g)?.length]).toEqual([1, 1]);
    expect(stderr).toMatch(/chosen by falling back to PATH, was not found; set .*KEDI_PYTHON.*\n$/);
  },
);
