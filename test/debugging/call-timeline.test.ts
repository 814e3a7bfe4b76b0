import { expect, test } from 'vitest';
import { debugToStop, lines, MODEL, MODEL_KEY, ModelServer } from '../support';

test('a front end hears of each request and tool as it runs, and of the call at which a lane stands', async () => {
  const model = await ModelServer.start(
    { tool: { name: 'count', arguments: {} }, hold: true },
    { fields: { legs: 'many' } },
    { fields: { legs: 8 } },
  );
  const program = lines(
    MODEL,
    '@count() -> int:',
    '  = `8`',
    '> use: count',
    '> approval: allow',
    `>> With ${MODEL_KEY}, a spider has [legs: int] legs.`,
  );
  const { session, stop } = await debugToStop(program, { filters: ['model_input', 'model_result'], env: model.env });
  const stops = async () => (await session.request('kediModelCalls', { stops: true })).stops;
  await session.request('kediModelCalls', { subscribe: true, details: true });
  expect(await stops()).toEqual([{ id: 1, threadId: stop.threadId, boundary: 'model_input' }]);

  await stop.resume('continue');
  const { call: sent } = await session.event('kediModelCall', ({ call }) => call.spans.length > 0);
  expect(sent.spans).toEqual([
    { kind: 'request', name: 'openai:small', outcome: 'running', startedMs: expect.any(Number) },
  ]);
  expect(sent).toMatchObject({ prompt: expect.stringContaining('With <redacted>, a spider') });
  expect(await stops()).toEqual([]);

  (await model.request(0)).release();
  const result = await session.stopped();
  expect(await stops()).toMatchObject([{ id: 1, boundary: 'model_result' }]);
  const { spans, startedMs } = session.events('kediModelCall').at(-1)!.call;
  expect(spans.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
    'openai:small done',
    'count done',
    'openai:small rejected',
    'openai:small done',
  ]);
  expect(spans[0].startedMs).toBe(sent.spans[0].startedMs);
  expect(spans[0].startedMs).toBeGreaterThanOrEqual(startedMs!);

  const { variablesReference } = (await result.scopes()).find(({ name }) => name === 'model_result')!;
  await session.send('setVariable', { variablesReference, name: 'answer', value: '{"legs": 6}', kediInvalidate: true });
  expect(session.log.filter(({ event }) => event === 'invalidated')).toMatchObject([
    { body: { areas: ['variables'] } },
  ]);
});
