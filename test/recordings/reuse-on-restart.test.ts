import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { KeptAnswers } from '../../src/adapter/calls/kept-answers';
import { debug, debugToStop, lines, MODEL, ModelServer } from '../support';

test('a restart that reuses answers sends only what changed, and a plain one asks anew', async () => {
  const model = await ModelServer.start(
    ...['one', 'two', 'three', 'four'].map((text) => ({ expect: ['die'], text })),
    { expect: ['bird'], text: 'Wren' },
    ...['Cod', 'Eel'].map((text) => ({ expect: ['fish'], text })),
  );
  const program = (animal: string) =>
    lines(
      MODEL,
      '[a] << Roll a die.',
      '[b] << Roll a die.',
      `[c] << Name a ${animal}.`,
      '> show: <a> <b> <c>',
      '= end',
    );
  const env = { ...model.env, KEDI_PARALLEL: '0' };
  const { session } = await debugToStop(program('bird'), { breakpoints: [6], env });
  const files = readdirSync(session.project.path('.'));
  const restart = async (kediReuseAnswers: boolean) => {
    expect(await session.send('restart', { kediReuseAnswers })).toMatchObject({ success: true });
    await session.stopped();
    const { calls } = await session.request('kediModelCalls');
    return [session.output().trimEnd().split('\n').at(-1), ...calls.map(({ answered }) => answered)];
  };

  // The answers outlast a restart that fails.
  session.project.write('[broken');
  expect(await session.send('restart', { kediReuseAnswers: true })).toMatchObject({ success: false });
  session.project.write(program('fish'));
  expect(await restart(true)).toEqual(['one two Cod', 'replayed', 'replayed', 'live']);
  expect(session.output('console')).toContain('Reusing 3 answers from this session.');
  expect(await restart(false)).toEqual(['three four Eel', 'live', 'live', 'live']);
  expect(await restart(true)).toEqual(['three four Eel', 'replayed', 'replayed', 'replayed']);
  expect(model.problems).toEqual([]);
  expect(readdirSync(session.project.path('.'))).toEqual(files);
});

test('a run without debugging refuses to reuse answers, rather than pay for them again', async () => {
  const session = await debug('> show: hello', { noDebug: true });
  expect(await session.send('restart', { kediReuseAnswers: true })).toMatchObject({
    success: false,
    message: expect.stringContaining('keeps no answers'),
  });
});

test('past the limit the oldest answers give way, and the console is told', () => {
  const answers = new KeptAnswers();
  const third = 'x'.repeat(limits.keptAnswerChars / 3);
  for (const name of ['a', 'b', 'a', 'c']) answers.keep([name, third]);
  expect(answers.all.map(([name]) => name)).toEqual(['a', 'c']);
  expect(answers.describe()).toContain('1 older answer made room');
});
