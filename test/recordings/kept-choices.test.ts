import { expect, test } from 'vitest';
import { debug, debugWithModel, lines, messagesOf, MODEL, ModelServer, refusal, type Session, texts } from '../support';

const lastLine = (session: Session) => session.output().trimEnd().split('\n').at(-1);

async function restart(session: Session, how: object) {
  await session.request('restart', how);
  await session.stopped();
  return lastLine(session);
}

test('one call can be asked anew, and another keeps its answer although its prompt changes', async () => {
  const timed = "[c] << It is <`__import__('time').time_ns()`>, <b>.";
  const program = ['[a] << Roll.', '> show: <a>', '[b] << Roll.', timed, '> show: <a> <b> <c>', '= end'];
  const { session, model } = await debugWithModel(program, texts(...'12345'), { breakpoints: [6] });
  await session.stopped();
  expect(await refusal(session, 'restart', { kediFresh: [1], kediKeep: [9] })).toContain('9');
  expect(await restart(session, { kediKeep: [3] })).toBe('1 2 3');
  const { calls } = await session.request('kediModelCalls', { id: 3 });
  expect(calls[0]).toMatchObject({ changes: [{ what: 'request', isKept: true }] });
  expect(await restart(session, { kediFresh: [1] })).toBe('4 2 3');
  expect(await restart(session, { kediFresh: [3] })).toBe('4 2 5');
  expect(model.requests).toHaveLength(5);
});

test('prompts and answers that were set at a stop are kept and marked, until the program asks otherwise', async () => {
  const program = (b: string) => ['[a] << Name a bird.', '> show: <a>', `[b] << ${b}`, '> show: <a> <b>', '= end'];
  const options = { breakpoints: [5], filters: ['model_input'] };
  const { session, model } = await debugWithModel(program('Name a fish.'), texts('Owl', 'Oak'), options);
  let stop = await session.stopped();
  for (const [expression, value] of [
    ['rendered_input', 'Name a night bird.'],
    ['answer', 'Cod'],
  ]) {
    await session.request('setExpression', { expression, value, frameId: stop.frames[0].id });
    stop = await stop.continue();
  }
  await session.request('setExceptionBreakpoints', { filters: [] });
  for (let round = 0; round < 2; round++) expect(await restart(session, { kediReuseAnswers: true })).toBe('Owl Cod');
  const changesOf = async (id: number) => (await session.request('kediModelCalls', { id })).calls[0].changes;
  expect([await changesOf(1), await changesOf(2)]).toMatchObject([
    [{ what: 'prompt', isKept: true }],
    [{ what: 'answer', isKept: true }],
  ]);
  session.project.write(lines(...program('Name a tree.')));
  expect(await restart(session, { kediReuseAnswers: true })).toBe('Owl Oak');
  expect(model.requests).toHaveLength(2);
});

test('a client can hold the answers, encrypted, from one session to the next', async () => {
  const model = await ModelServer.start(...texts('first-answer', 'second', 'third'));
  const program = lines(
    MODEL,
    "[a] << Pick from <`''.join(set('abcdefgh'))`>.",
    '[b] << After <a>?',
    '> show: <a> <b>',
  );
  const launch = (kediAnswers: object) => debug(program, { env: model.env, kediAnswers });
  const { sealed } = await (await launch({ key: 'one' })).event('kediAnswers');
  expect(Buffer.from(sealed, 'base64').includes('first-answer')).toBe(false);
  expect((await (await launch({ key: 'one', sealed, fresh: [2] })).finished()).stdout).toBe('first-answer third\n');
  await expect(launch({ key: 'other', sealed })).rejects.toThrow('do not open with this key');
  expect(model.requests).toHaveLength(3);
});

test('an answer given by skip is kept and marked, and stays out of the conversation', async () => {
  const program = ['> history: enabled', '[a] << Fail.', '> show: <a>', '[b] << Go on.', '> show: <a> <b>', '= end'];
  const turns = [{ expect: ['Fail'], status: 400 }, ...texts('on', 'anew', 'again')];
  const { session, model } = await debugWithModel(program, turns, { breakpoints: [6], filters: ['exceptions'] });
  const { threadId } = await session.stopped();
  await session.request('kediRecover', { threadId, action: 'skip', value: 'mine' });
  await session.stopped();
  for (let round = 0; round < 2; round++) expect(await restart(session, { kediReuseAnswers: true })).toBe('mine on');
  const { calls } = await session.request('kediModelCalls', { id: 1 });
  expect([calls[0].changes, model.requests.length]).toMatchObject([[{ what: 'answer', isKept: true }], 2]);
  expect(await restart(session, { kediFresh: [1] })).toBe('anew again');
});

test('a change stays with its own call among those that ask alike, also through edits, until it is asked anew', async () => {
  const program = (b: string) => [
    '@roll() -> str:',
    '  [face] << Roll.',
    '  = <face>',
    '[a] = a<roll()>',
    `[b] = ${b}<roll()>`,
    '> show: <a> <b>',
    '= end',
  ];
  const options = { breakpoints: [7], filters: ['model_input'] };
  const { session } = await debugWithModel(program('b'), texts('1', '2'), options);
  const stop = await (await session.stopped()).continue();
  await session.request('setExpression', { expression: 'answer', value: '6', frameId: stop.frames[0].id });
  await stop.continue();
  await session.request('setExceptionBreakpoints', { filters: [] });
  for (const b of ['b', 'c', 'b', 'd']) {
    session.project.write(lines(...program(b)));
    expect(await restart(session, { kediReuseAnswers: true })).toBe(`a1 ${b}6`);
  }
  expect(await restart(session, { kediFresh: [2] })).toBe('a1 d2');
});

test('after an edit to a prompt that several statements lead to, a kept answer goes to its own call', async () => {
  const program = (ask: string) => [
    '@sound(animal: str) -> str:',
    `  [noise] << ${ask} <animal>.`,
    '  = <noise>',
    '> show: <sound(cow)>',
    '> show: <sound(duck)>',
    '= end',
  ];
  const turns = texts('moo', 'quack', 'MOO');
  const { session, model } = await debugWithModel(program('Say'), turns, { breakpoints: [6] });
  await session.stopped();
  session.project.write(lines(...program('Shout')));
  expect(await restart(session, { kediKeep: [2] })).toBe('quack');
  expect(messagesOf('user', model.bodies).at(-1)).toEqual(['Shout cow.']);
});
