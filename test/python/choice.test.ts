import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { commandLine, debug, lines, ModelServer, Project, PYTHON, run } from '../support';
import { bareVenv, NEEDS_EMAIL, NEEDS_PYDANTIC, WHERE } from './support';

test('launch python beats KEDI_PYTHON, then the activated environment, then .venv, and one line says so', async () => {
  const project = new Project({ 'src/main.kedi': WHERE });
  const [dotVenv, active] = [project.path('.venv'), project.path('my env')];
  const [dotVenvPython, activePython] = [bareVenv(dotVenv), bareVenv(active)];
  const cases: [object, string, string][] = [
    [{ python: activePython, env: { KEDI_PYTHON: PYTHON } }, activePython, '"python" in the launch (or --python)'],
    [{ env: { KEDI_PYTHON: PYTHON, VIRTUAL_ENV: active } }, PYTHON, 'KEDI_PYTHON'],
    [{ env: { VIRTUAL_ENV: active } }, activePython, 'the activated VIRTUAL_ENV'],
    [{ env: { CONDA_PREFIX: active, CONDA_DEFAULT_ENV: 'base' } }, dotVenvPython, "the project's .venv"],
  ];
  for (const [fields, python, why] of cases) {
    const session = await debug(project, {
      program: 'src/main.kedi',
      inheritedEnv: { KEDI_PYTHON: undefined },
      ...fields,
    });
    expect((await session.finished()).stdout).toBe(lines(dirname(dirname(python))));
    expect(session.output('console')).toBe(lines(`Python: ${python}, chosen by ${why}.`));
  }
  expect(await commandLine(project, ['run', '--python', activePython, 'src/main.kedi'])).toEqual({
    exitCode: 0,
    stdout: lines(active),
    stderr: '',
  });
  expect(readdirSync(project.home)).toEqual([]);
});

test('a program with no Python needs none, and only the managed one needs an absolute KEDI_HOME', async () => {
  const options = { python: 'managed', env: { KEDI_HOME: 'relative' } };
  const session = await debug('> show: plain', options);
  expect(await session.finished()).toMatchObject({ exitCode: 0, stdout: 'plain\n' });
  expect(session.output('console')).toBe('');
  expect((await run(WHERE, options)).stderr).toContain('KEDI_HOME must be an absolute path');
});

test('a package that a host Python lacks is not installed, and the error gives the command that would', async () => {
  const project = new Project(NEEDS_PYDANTIC);
  const python = bareVenv(project.path('bare'));
  const before = readdirSync(project.path('bare'), { recursive: true });
  expect((await run(project, { python })).stderr).toContain(`uv pip install --python ${python} pydantic`);
  const { env } = await ModelServer.start();
  const typedAnswer = await run('>> It is [state: Literal["on", "off"]].', { python, env });
  expect(typedAnswer.stderr).toContain(`uv pip install --python ${python} pydantic`);
  expect(readdirSync(project.path('bare'), { recursive: true })).toEqual(before);
  expect((await run(NEEDS_EMAIL)).stderr).toMatch(/ -m pip install email-validator/);
});

test.skipIf(isWindows)('a missing or unfit host Python is named with its setting, and nothing stands in', async () => {
  const project = new Project(WHERE);
  const old = project.path('old-python');
  // It runs our real start-up file as a Python 3.9 would.
  const asOld = 'import runpy, sys; sys.version_info = (3, 9, 0); runpy.run_path(sys.argv[-1], run_name="__main__")';
  writeFileSync(old, lines('#!/bin/sh', 'echo banner; echo banner >&2', `exec "${PYTHON}" -c '${asOld}' "$@"`), {
    mode: 0o755,
  });
  const tooOld = await run(project, { env: { KEDI_PYTHON: old } });
  expect(tooOld.stderr).toContain(`${old}, chosen by KEDI_PYTHON, is version 3.9, which is too old`);
  expect(tooOld.stdout + tooOld.stderr).not.toContain('banner');

  const missing = await run(project, { env: { KEDI_PYTHON: null, VIRTUAL_ENV: project.path('gone') } });
  expect(missing).toMatchObject({ exitCode: 1, stdout: '' });
  expect(missing.stderr).toMatch(/gone.bin.python, chosen by the activated VIRTUAL_ENV, was not found; set "python"/);
  expect(existsSync(`${project.home}/.kedi`)).toBe(false);
});
