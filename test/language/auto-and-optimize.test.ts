import { expect, test } from 'vitest';
import { ask, debug, FENCE, lines, texts } from '../support';

const OPTIMIZED = ['@f(x):', '  > optimize: span:', '    >> About <x>', '  = done', '= <f(owls)>'];

test('> optimize: puts its stored text first, and refuses a malformed file', async () => {
  const sent = (json?: string) => ask(OPTIMIZED, texts('ok'), {}, json ? { 'main.kedi.optimized.json': json } : {});
  expect((await sent()).users).toEqual([['About owls']]);
  expect((await sent('\ufeff{"f": {"span": "Be <brief>."}}')).users).toEqual([['Be <brief>.\n\nAbout owls']]);
  expect(await sent('{"f": "text"}')).toMatchObject({
    exitCode: 1,
    bodies: [],
    stderr: expect.stringMatching(/main\.kedi:2:[^]*must have the form/),
  });
});

test('> auto: steps through its cached body, and fails at its line when called without one', async () => {
  const auto = (name: string) => [`@${name}(n: int) -> int:`, '  > auto:', '    Scale it.'];
  const session = await debug(
    {
      'main.kedi': lines(
        FENCE,
        'BASE = 3',
        FENCE,
        ...auto('kept'),
        ...auto('absent'),
        '> show: `kept(2)`',
        '= `absent(1)`',
      ),
      'main.cache.kedi': lines('@kept(n: int) -> int:', '  [m: int] = `n * BASE`', '  = `m`'),
    },
    { stopOnEntry: false, breakpoints: [5], filters: [] },
  );
  const second = await (await (await session.stopped()).move('stepIn')).move('next');
  expect(second.stack).toEqual(['kept:3', 'kept:5', '<program>:10']);
  expect(await second.locals()).toEqual({ n: '2', m: '6' });
  expect(await second.finish()).toMatchObject({
    exitCode: 1,
    stdout: '6\n',
    stderr: expect.stringMatching(/main\.kedi:8:[^]*generating a '> auto:' body is not supported/),
  });
});
