import { expect, test } from 'vitest';
import { costText } from '../../worker/protocol/calls';
import { commandLine, debugWithModel, lines, ModelServer } from '../support';

/** $2.50 for gpt-4o. */
const DEAR = { text: 'x', usage: { prompt_tokens: 1_000_000, completion_tokens: 0 } };
const CHAIN = ['[a] << One', '[b] << Two <a>', '[c] << Three <b>', '[d] << Four <c>', '> show: <d>'];

test('prices count cached tokens, are never guessed, and show what reuse saved', async () => {
  const cached = { text: 'x', usage: { ...DEAR.usage, prompt_tokens_details: { cached_tokens: 800_000 } } };
  const program = ['[a] << One', '[b] << Two <a>', '> model: openai:my-own', '[c] << Three <b>', '> show: <c>'];
  const { session } = await debugWithModel(program, [cached, DEAR, DEAR], { model: 'openai:gpt-4o' });
  await session.finished();
  expect((await session.request('kediModelCalls')).calls.map(({ cost }) => cost)).toEqual([1.5, 2.5, undefined]);
  const { byLine, byModel, text } = await session.request('kediCosts');
  expect(byLine.map(({ line, cost }) => [line, cost])).toEqual([
    [2, 2.5],
    [1, 1.5],
    [4, undefined],
  ]);
  expect(byModel).toMatchObject([
    { model: 'openai:gpt-4o', cost: 4 },
    { model: 'openai:my-own', unpriced: 1 },
  ]);
  expect(text).toMatch(/, \$4\.00, 1 without a price\.$/);

  await session.request('restart', { kediReuseAnswers: true });
  await session.printed('$4.00 saved', 'console');
  expect((await session.request('kediCosts')).total).toEqual({ requests: 0, unpriced: 0, reused: 3, saved: 4 });
});

test('past maxCost a debugged run stops before its next request, and going on allows as much again', async () => {
  const { session, model } = await debugWithModel(CHAIN, Array(4).fill(DEAR), { model: 'openai:gpt-4o', maxCost: 3 });
  const stop = await session.stopped();
  expect([stop.reason, stop.line, model.requests.length]).toEqual(['pause', 3, 2]);
  expect(session.output('console')).toContain('has cost $5.00, which is over its maxCost of $3.00');
  expect((await stop.finish()).stdout).toBe('x\n');
});

test('past maxCost a plain run fails, and says which model it could not count', async () => {
  const model = await ModelServer.start(...Array(4).fill(DEAR));
  const program = lines('> model: openai:my-own', CHAIN[0], '> model: openai:gpt-4o', ...CHAIN.slice(1));
  const { exitCode, stderr } = await commandLine(program, ['run', '--max-cost', '3', 'main.kedi'], { env: model.env });
  expect([exitCode, model.requests.length]).toEqual([1, 3]);
  expect(stderr).toMatch(/main\.kedi.*6[^]*CostLimitExceeded: the run has cost \$5\.00/);
  expect(stderr).toContain('openai:my-own is not known, so maxCost does not count it');
});

test('an amount shows cents, or two digits that count', () => {
  expect([0, 0.00001215, 0.005, 0.0123, 0.5, 1234.567].map(costText).join(' ')).toBe(
    '$0.00 $0.000012 $0.005 $0.012 $0.50 $1234.57',
  );
});

test('calls that pass maxCost together make one stop', async () => {
  const program = ['[a] << One', '>> Two <a> [b].', '>> Three <a> [c].', '> show: <b> <c>'];
  const turns = [DEAR, { expect: ['Two'], fields: { b: 'b' } }, { expect: ['Three'], fields: { c: 'c' } }];
  const { session, model } = await debugWithModel(program, turns, { model: 'openai:gpt-4o', maxCost: 1 });
  const stop = await session.stopped();
  expect(model.requests).toHaveLength(1);
  expect((await stop.finish()).stdout).toBe('b c\n');
});
