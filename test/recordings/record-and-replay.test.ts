import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isWindows } from '../../base/platform';
import { CommandLine, commandLine, debugToStop, FENCE, lines, MODEL_KEY, ModelServer, Project, run } from '../support';

/** A request would still reach the server, and be counted. */
const keyless = (model: ModelServer) => ({ OPENAI_BASE_URL: model.env.OPENAI_BASE_URL });

test('after an edit only what changed is paid for, and a replay needs no key and explains a miss', async () => {
  const model = await ModelServer.start(
    { expect: ['Sweden'], fields: { capital: 'Stockholm' } },
    { expect: ['risotto'], fields: { minutes: 'a while' } },
    { expect: ['risotto', 'a while'], fields: { minutes: 25 } },
    { expect: ['Norway'], fields: { capital: 'Oslo' } },
  );
  const capitalOf = (country: string) => `>> The capital of ${country} is [capital].`;
  const [risotto, result] = ['>> A risotto takes [minutes: int] minutes.', '= <capital> <minutes>'];
  const project = new Project(lines(capitalOf('Sweden'), risotto, result));
  const recording = { record: 'calls.jsonl', env: model.env };
  expect(await run(project, recording)).toEqual({ exitCode: 0, stdout: 'Stockholm 25\n', stderr: '' });

  project.write(lines('# Moved and edited.', risotto, capitalOf('Norway'), result));
  expect(await run(project, recording)).toEqual({ exitCode: 0, stdout: 'Oslo 25\n', stderr: '' });
  if (!isWindows) expect(statSync(project.path('calls.jsonl')).mode & 0o777).toBe(0o600);
  const recorded = readFileSync(project.path('calls.jsonl'), 'utf8');

  const replay = { replay: 'calls.jsonl', env: keyless(model) };
  const { session, stop } = await debugToStop(project, { ...replay, filters: ['model_rejected'] });
  expect(JSON.stringify(await stop.scope('Model calls'))).toContain('replayed');
  await stop.resume();
  expect(await session.finished()).toMatchObject({ exitCode: 0, stdout: 'Oslo 25\n' });

  project.write(lines(risotto, capitalOf('northern Norway'), result));
  const { exitCode, stderr } = await run(project, replay);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/main\.kedi\D+2\b/);
  expect(stderr).toMatch(/-.*The capital of Norway is \[capital\].*\n\s*\+.*The capital of northern Norway is/);

  expect(readFileSync(project.path('calls.jsonl'), 'utf8')).toBe(recorded);
  expect([model.requests.length, model.problems]).toEqual([4, []]);
});

test('a kill loses only the call in flight, and identical requests keep their own answers', async () => {
  const model = await ModelServer.start(
    { expect: ['die'], text: 'two' },
    { expect: ['die'], text: 'six' },
    { expect: ['Add'], text: 'lost', hold: true },
    { expect: ['Add'], text: 'eight' },
  );
  const project = new Project(
    lines('[a] << Roll a die.', '[b] << Roll a die.', '[sum] << Add <a> and <b>.', '= Add <a> and <b>. <sum>'),
  );
  const command = ['run', '--record', 'calls.jsonl', 'main.kedi'];
  const killed = new CommandLine(project, command, model.env);
  const { text } = await model.request(2);
  killed.process.kill('SIGKILL');
  await killed.finished();

  const { stdout } = await commandLine(project, command, { env: model.env });
  expect(stdout).toBe(`${/Add \w+ and \w+\./.exec(text)?.[0]} eight\n`);
  expect([model.requests.length, model.problems]).toEqual([4, []]);
});

test('a secret is stored as the name of its variable, and a replay puts back its value or says it is unset', async () => {
  const model = await ModelServer.start({ text: 'Use door-first-7731' }, { text: `door-first-7731, not ${MODEL_KEY}` });
  const project = new Project({
    'main.kedi': lines(
      FENCE,
      'import os',
      FENCE,
      '[said] << Try <`os.environ["DOOR_PASSWORD"]`>',
      '= <`said[4:15].upper()`>',
    ),
    'other.kedi': lines('[said] << What opens it?', '= <said>'),
  });
  const recording = { record: 'calls.jsonl', env: { ...model.env, DOOR_PASSWORD: 'door-first-7731' } };
  expect((await run(project, recording)).stdout).toBe('DOOR-FIRST-\n');
  await run(project, { ...recording, program: project.path('other.kedi') });
  const recorded = readFileSync(project.path('calls.jsonl'), 'utf8');
  expect(recorded).toContain('{{env:DOOR_PASSWORD}}, not {{env:OPENAI_API_KEY}}');
  expect(recorded).not.toMatch(/door-first|sk-loopback/);

  const rotated = await run(project, {
    replay: 'calls.jsonl',
    env: { ...model.env, DOOR_PASSWORD: 'door-later-0042' },
  });
  expect(rotated.stdout).toBe('DOOR-LATER-\n');
  const unset = await run(project, { replay: 'calls.jsonl', env: keyless(model), program: project.path('other.kedi') });
  expect(unset).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('DOOR_PASSWORD, which is unset') });
  expect(model.requests).toHaveLength(2);
});

test.each([
  [{ record: 'newer.jsonl' }, 'version 2'],
  [{ replay: 'absent.jsonl' }, 'There is no recording at'],
  [{ record: 'absent.jsonl', replay: 'newer.jsonl' }, 'both "record" and "replay"'],
])('the launch %j is refused before the program starts', async (fields, reason) => {
  const newer = '{"format":"kedi-recording","version":2}\n';
  const project = new Project({ 'main.kedi': '> show: started\n', 'newer.jsonl': newer });
  expect(await run(project, fields)).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringContaining(reason) });
  expect(readFileSync(project.path('newer.jsonl'), 'utf8')).toBe(newer);
  expect(existsSync(project.path('absent.jsonl'))).toBe(false);
});
