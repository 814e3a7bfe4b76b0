import { expect, test } from 'vitest';
import { ask, debug, FENCE, lines, ModelServer } from '../support';

test('a loop starts its calls at once, no more than KEDI_PARALLEL at a time', async () => {
  const model = await ModelServer.start(
    ...['0', '1', '2'].map((n) => ({ expect: [`item ${n}`], text: `got ${n}`, hold: true })),
  );
  const program = lines(
    '[all: Any] = `{}`',
    '> loop [i]: `range(3)`:',
    '  [answer] << item <i>',
    '  > show: queued <i>',
    '> map:',
    '  `all[i] = answer`',
    '= `sorted(all.items())`',
  );
  const session = await debug(program, { model: 'openai:m', env: { ...model.env, KEDI_PARALLEL: '2' } });
  await Promise.all([session.printed('queued 2'), model.request(1)]);
  expect(model.requests).toHaveLength(2);
  for (const index of [1, 2, 0]) (await model.request(index)).release();
  expect((await session.finished()).stdout).toContain("[(0, 'got 0'), (1, 'got 1'), (2, 'got 2')]");
});

test('Python waits only for the names it reads, and a raw promise must be forced', async () => {
  const model = await ModelServer.start({ text: 'late', hold: true });
  const program = lines(
    '[word] << slow',
    FENCE,
    'import kedi',
    'raw = globals().get("word")',
    'try: raw + "!"',
    'except kedi.KediPromiseLeak: print("leak", word if False else "unread")',
    'print(kedi.force(raw), globals()["word"], word, kedi.force(1))',
    FENCE,
  );
  const session = await debug(program, { model: 'openai:m', env: model.env });
  await session.printed('leak unread');
  (await model.request()).release();
  expect((await session.finished()).stdout).toBe('leak unread\nlate late late 1\n');
});

test('a job whose input failed is never sent, others go on, and the result is not printed', async () => {
  const { stdout, stderr, problems, exitCode } = await ask(
    ['[a] << doomed', '[b] << needs <a>', '[c] << unrelated', '> show: <c>', '= result'],
    [
      { expect: ['doomed'], status: 400 },
      { expect: ['unrelated'], text: 'fine' },
    ],
    { KEDI_PARALLEL: 'true' },
  );
  expect([stdout, problems, exitCode]).toEqual(['fine\n', [], 1]);
  expect(stderr.match(/main\.kedi:\d+/g)).toEqual(['main.kedi:1']);
});

test('a bad KEDI_PARALLEL fails the launch, and a negative one makes each call block', async () => {
  expect((await ask(['> show: hi'], [], { KEDI_PARALLEL: '2.5' })).stderr).toContain('KEDI_PARALLEL must be');
  const blocked = await ask(['> show: before', '>> a', '> show: after'], [{ status: 400 }], { KEDI_PARALLEL: '-2' });
  expect([blocked.stdout, blocked.exitCode]).toEqual(['before\n', 1]);
});

test('an update in a map waits for its capture before it reads the total, however late the answer', async () => {
  const model = await ModelServer.start(
    ...[1, 2].map((n) => ({ expect: [`item ${n}`], fields: { score: n }, hold: true })),
  );
  const program = lines(
    '[total: int] = `0`',
    '> loop [i]: `range(1, 4)`:',
    '  [n: int] = `i`',
    '> map:',
    '  > if: `n < 3`:',
    '    >> The score of item <n> is [score: int].',
    '    `total += score`',
    '  > else:',
    '    `total += 100`',
    '    > show: not held up',
    '= `total`',
  );
  const session = await debug(program, { model: 'openai:m', env: model.env });
  await session.printed('not held up');
  await model.request(1);
  for (const request of model.requests) request.release();
  expect((await session.finished()).stdout).toBe('not held up\n103\n');
});
