import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { debug, lines } from '../support';

test('restart runs the saved source and .env from the top, with the breakpoints, and ends the session once', async () => {
  const program = (word: string) =>
    lines('> import: lib', `[said] = ${word} <\`__import__("os").environ["MOOD"]\`>`, '> show: <said>');
  const session = await debug(
    { 'main.kedi': program('old'), 'lib.kedi': '', '.env': 'MOOD=calm' },
    { breakpoints: [3] },
  );
  const first = await session.stopped();
  expect((await session.request('loadedSources')).sources.map(({ name }) => name)).toEqual(['main.kedi', 'lib.kedi']);
  expect(await session.request('modules', { startModule: 1 })).toEqual({
    modules: [{ id: 2, name: 'lib', path: session.project.path('lib.kedi') }],
    totalModules: 2,
  });

  session.project.write({ 'main.kedi': '> print: x' });
  await expect(session.request('restart')).rejects.toThrow('main.kedi:1');
  session.project.write({ 'main.kedi': program('new'), '.env': 'MOOD=wild' });
  await session.request('restart');
  const second = await session.stopped();
  expect(await second.locals()).toEqual({ said: "'new wild'" });
  await expect(first.scopes()).rejects.toThrow();
  expect((await second.finish()).stdout).toBe('new wild\n');
  expect([session.events('exited').length, session.events('terminated').length]).toEqual([1, 1]);
});

test('restarts that come together all succeed, and the program runs once more', async () => {
  const session = await debug(lines('`open("runs", "a").write("x")`', '> show: end'), { breakpoints: [2] });
  await session.stopped();
  await Promise.all([1, 2, 3].map(() => session.request('restart')));
  expect((await (await session.stopped()).finish()).stdout).toBe('end\n');
  expect(readFileSync(session.project.path('runs'), 'utf8')).toBe('xx');
});

test('VS Code is never refused a restart: the failure is a stop, from which it can restart or end', async () => {
  const program = lines('[a] = 1', '> show: <a>');
  const options = { breakpoints: [2], initialize: { clientID: 'vscode' } };
  const session = await debug(program, options);
  const failure = async () => (await session.request('exceptionInfo', { threadId: 1 })).description;
  await session.stopped();
  session.project.write({ 'main.kedi': `${program}> shw: x` });
  await session.request('restart');
  expect([(await session.stopped()).line, await failure()]).toEqual([3, expect.stringContaining('main.kedi:3')]);
  session.project.write({ 'main.kedi': program });
  await session.request('restart');
  expect(await (await session.stopped()).locals()).toEqual({ a: "'1'" });
  await session.request('restart', { arguments: { program: session.project.path('gone.kedi') } });
  const stop = await session.stopped();
  expect(await failure()).toContain('gone.kedi');
  expect((await stop.finish()).stdout).toBe('');

  const other = await debug(program, options);
  await other.stopped();
  expect(await other.send('restart', { arguments: { program: 3 } })).toMatchObject({ success: true });
  expect((await other.finished()).stderr).toMatch(/Restart failed.*program/);
});
