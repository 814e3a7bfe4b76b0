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
  expect(await second.locals()).toEqual({ said: 'new wild' });
  await expect(first.scopes()).rejects.toThrow();
  expect((await second.finish()).stdout).toBe('new wild\n');
  expect([session.events('exited').length, session.events('terminated').length]).toEqual([1, 1]);
});
