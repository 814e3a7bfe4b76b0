import { describe, expect, test } from 'vitest';
import { debug, debugToStop, ModelServer, SYMBOL } from '../support';

const BOTH = ['model_input', 'model_result'];
const GOLD = { expect: ['The chemical symbol for gold is'], fields: { symbol: 'Au' } };

describe.each([
  ['concurrent', '1'],
  ['sequential', '0'],
])('a %s model call', (_, KEDI_PARALLEL) => {
  test('stops before anything is sent and again with the answer, and is sent once', async () => {
    const model = await ModelServer.start(GOLD);
    const { stop: input } = await debugToStop(SYMBOL, { filters: BOTH, env: { ...model.env, KEDI_PARALLEL } });
    expect(input.body).toMatchObject({ reason: 'breakpoint', description: 'model_input' });
    expect(input.stack[0]).toBe('<model>:3');
    expect((await input.scope('model_input')).rendered_input).toContain('The chemical symbol for gold is');
    expect(await input.scopeNames()).not.toContain('model_result');
    expect(model.requests).toEqual([]);

    const result = await input.continue();
    expect(result.body).toMatchObject({ reason: 'breakpoint', description: 'model_result', threadId: input.threadId });
    expect(result.stack[0]).toBe('<model>:3');
    expect(await result.scopeNames()).toEqual(expect.arrayContaining([...BOTH, 'request', 'usage']));
    expect(Object.keys(await result.scope('model_result'))).toEqual(['result']);
    const request = await result.scope('request');
    expect(Object.keys(request)).toEqual(['prompt', 'instructions', 'model', 'tools', 'attempts']);
    expect(request.prompt).toContain('gold');
    expect(request.model).toContain('gpt-5.6-luna');
    expect(await result.scope('usage')).toMatchObject({
      requests: '1',
      tool_calls: '0',
      input_tokens: '37',
      output_tokens: '11',
    });

    expect(await result.finish()).toEqual({ exitCode: 0, stdout: 'Its symbol is Au.\n', stderr: '' });
    expect(model.requests).toHaveLength(1);
  });

  test('is a single step while the model filters are off', async () => {
    const model = await ModelServer.start(GOLD);
    const session = await debug(SYMBOL, { stopOnEntry: true, env: { ...model.env, KEDI_PARALLEL } });
    expect((await session.walk('stepIn')).map(({ stack }) => stack)).toEqual(
      [1, 2, 3, 4].map((line) => [`<program>:${line}`]),
    );
    expect(session.output()).toBe('Its symbol is Au.\n');
    expect(model.requests).toHaveLength(1);
  });
});

test('the result holds the answer, and there is no usage unless the provider reported it', async () => {
  const model = await ModelServer.start({ ...GOLD, usage: null });
  const { session, stop } = await debugToStop(SYMBOL, { filters: ['model_result'], env: model.env });
  const [result] = await stop.variables('model_result');
  expect(await session.children(result)).toMatchObject([{ name: 'symbol', value: "'Au'" }]);
  expect(await stop.scopeNames()).not.toContain('usage');
});

test('a pause does not interrupt a request in flight, and takes hold after it', async () => {
  const model = await ModelServer.start({ ...GOLD, hold: true });
  const session = await debug(SYMBOL, { env: { ...model.env, KEDI_PARALLEL: '0' } });
  const request = await model.request();
  await session.request('pause', { threadId: 1 });
  expect(session.events('stopped')).toEqual([]);
  request.release();

  const stop = await session.stopped();
  expect(stop.reason).toBe('pause');
  expect((await stop.finish()).stdout).toBe('Its symbol is Au.\n');
  expect(model.requests).toHaveLength(1);
});
