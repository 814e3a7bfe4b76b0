import { expect, test } from 'vitest';
import { debug, debugToStop, debugWithModel, lines, MODEL, MODEL_KEY, ModelServer, valuesOf } from '../support';

test('the Model calls scope lists the calls as they stood at the stop, and values lead to theirs', async () => {
  const model = await ModelServer.start(
    { expect: ['gold'], fields: { symbol: 'Au', uses: ['rings'] } },
    { expect: ['A poem'], text: 'Shine.', hold: true },
  );
  const program = lines(
    MODEL,
    '> instructions: Be brief.',
    '>> The symbol for gold is [symbol], used in [uses: list[str]].',
    '> show: <symbol>',
    '[poem] << A poem on <symbol>.',
    '> show: asked',
    '> show: <poem>',
  );
  const { session, stop: before } = await debugToStop(program, { breakpoints: [3, 6], env: model.env });
  expect(await before.scopeNames()).not.toContain('Model calls');
  expect(await session.request('kediModelCalls', { subscribe: true })).toEqual({ calls: [], total: 0 });

  const stop = await before.continue();
  const [first, second] = await stop.variables('Model calls');
  expect(first).toMatchObject({ name: 'call 1', evaluateName: '$call1' });
  expect(first.value).toMatch(
    /^main\.kedi:3, kedi-llm_0, openai:small, done, 37 in \+ 11 out tokens, [\d.]+ m?s, live$/,
  );
  expect(second.value).toMatch(/^main\.kedi:5, .*(queued|running)$/);
  const content = valuesOf(await session.children(first));
  expect(Object.keys(content)).toEqual(['system', 'prompt', 'schema', 'answer', 'attempts', 'address']);
  expect(content.system).toContain('Be brief.');
  expect(Object.keys(JSON.parse(await stop.copy('$call1.schema')).properties)).toEqual(['symbol', 'uses']);
  expect(await stop.expand('$call1.attempts[0]')).toMatchObject({ status: '200', answer: content.answer });
  await expect(stop.watch('$call3')).rejects.toThrow('$call3 is not available');

  const [symbol, uses, poem] = await stop.variables();
  const [origin] = await session.children(symbol);
  expect(origin).toMatchObject({ name: '<origin>', value: 'call 1 at main.kedi:3' });
  expect(valuesOf(await session.children(origin))).toEqual(content);
  expect(valuesOf(await session.children(uses))).toEqual({ 0: "'rings'" });
  expect(poem.value).toBe('<promise: pending>');
  expect(await stop.expand('poem')).toEqual({ '<origin>': 'call 2 at main.kedi:5' });
  const locate = ({ valueLocationReference }) =>
    session.request('locations', { locationReference: valueLocationReference });
  expect(await locate(uses)).toMatchObject({ source: { path: session.project.path() }, line: 3 });
  expect(await locate(await stop.evaluate('poem'))).toMatchObject({ line: 5 });

  (await model.request(1)).release();
  expect((await stop.finish()).stdout).toBe('Au\nasked\nShine.\n');
  await expect(locate(uses)).rejects.toThrow('no location reference');
  const totals = /^2 model calls: 2 live requests, 74 in \+ 22 out tokens, [\d.]+ m?s\.\n$/;
  const ending = session.log.filter(({ body }) => totals.test(body?.output) || body?.exitCode === 0);
  expect(ending).toMatchObject([{ body: { category: 'console' } }, { event: 'exited' }]);

  const states = session.events('kediModelCall').flatMap(({ call }) => (call.id === 1 ? call.state : []));
  expect(states).toEqual(['queued', 'running', 'running', 'done']);
  const { calls, total } = await session.request('kediModelCalls', { start: 1 });
  expect(total).toBe(2);
  expect(calls).toEqual([session.events('kediModelCall').at(-1)!.call]);
  expect(calls[0]).toMatchObject({ id: 2, kind: 'raw', line: 5, captures: ['poem'], answered: 'live' });
  expect((await session.request('kediModelCalls', { id: 2 })).calls).toMatchObject([
    { prompt: 'A poem on Au.', substitutions: [[10, 12]], answer: 'Shine.' },
  ]);
  await expect(session.request('kediModelCalls', { id: 3 })).rejects.toThrow('no model call 3');

  const { stackFrames } = await session.request('stackTrace', { threadId: 1 });
  const { scopes } = await session.request('scopes', { frameId: stackFrames[0].id });
  const { variablesReference, indexedVariables } = scopes.at(-1)!;
  expect(indexedVariables).toBe(2);
  const page = await session.request('variables', { variablesReference, filter: 'indexed', start: 1, count: 1 });
  expect(page.variables).toMatchObject([{ name: 'call 2', value: expect.stringContaining('done') }]);
  expect(model.requests).toHaveLength(2);
});

test('the whole request shows before it is sent, then a rejected answer, then every attempt', async () => {
  const model = await ModelServer.start(
    { expect: ['Hello'], text: 'Hi.' },
    { expect: ['legs'], fields: { legs: 'many' } },
    { expect: ['legs', 'many'], fields: { legs: 8 } },
  );
  const program = lines(
    MODEL,
    '> history: enabled',
    '> instructions: Count well.',
    '> settings:',
    '  temperature: 0.25',
    '[greeting] << Hello.',
    '>> A spider has [legs: int] legs.',
    '> show: <legs>',
  );
  const filters = ['model_input', 'model_rejected', 'model_result'];
  const env = { ...model.env, KEDI_PARALLEL: '0' };
  const { session, stop } = await debugToStop(program, { filters, breakpoints: [8], env });
  const input = await (await stop.continue()).continue();
  expect(input.stack).toEqual(['<model>:7', '<program>:7']);
  expect(await input.scope('model_input')).toMatchObject({
    model: "'openai:small'",
    system: expect.stringContaining('Count well.'),
    history: expect.stringMatching(/^list \(2 items\) \[\{'role': 'user'/),
  });
  expect(await input.watch('history[0].content')).toBe("'Hello.'");
  expect(await input.watch('settings.temperature')).toBe('0.25');
  expect(await input.watch('output_schema.properties.legs.type')).toBe("'integer'");
  expect(await input.scopeNames()).not.toContain('model_result');
  expect(await input.scopeNames(1)).not.toContain('Model calls');
  expect(model.requests).toHaveLength(1);

  const rejected = await input.continue();
  expect(rejected.body).toMatchObject({ reason: 'breakpoint', description: 'model_rejected' });
  expect((await rejected.scope('model_rejected')).answer).toBe('\'{"legs":"many"}\'');
  expect(await rejected.watch('errors[0]')).toMatch(/legs.*integer/);
  expect(model.requests).toHaveLength(2);

  const result = await rejected.continue();
  expect(await result.watch('result.legs')).toBe('8');
  for (const at of [0, 1]) {
    const attempt = await result.expand(`attempts[${at}]`);
    expect(attempt).toMatchObject({ model: "'openai:small'", status: '200' });
    expect(JSON.parse(await result.copy(`attempts[${at}].body`))).toEqual(model.requests[at + 1].body);
  }
  expect(await result.scope('usage')).toMatchObject({ requests: '2', input_tokens: '74', time_ms: expect.anything() });

  const later = await result.continue();
  expect(await later.scopeNames()).toEqual(expect.arrayContaining(['model_input', 'model_result', 'request', 'usage']));
  expect((await later.finish()).stdout).toBe('8\n');
  expect(session.events('kediModelCall')).toEqual([]);
  expect(model.problems).toEqual([]);
});

test('a call that fails for good shows every attempt', async () => {
  const model = await ModelServer.start({ fields: { legs: 'many' } }, { fields: { legs: 'lots' } });
  const { session, stop } = await debugToStop(lines(MODEL, '>> A spider has [legs: int] legs.'), { env: model.env });
  const { description } = await session.request('exceptionInfo', { threadId: stop.threadId });
  expect(description).toMatch(/attempt 1.*many.*attempt 2.*lots/s);
  expect((await stop.scope('Model calls'))['call 1']).toContain('failed');
  expect(await stop.copy('$call1.error')).toBe(description);
  expect((await stop.finish()).exitCode).toBe(1);
  expect(session.output('console')).toContain('1 model call, 1 failed: 2 live requests');
});

test('a long text is copied whole, and neither known secrets nor sensitive captures show', async () => {
  const long = `${'word '.repeat(5000)}${MODEL_KEY} end`;
  const model = await ModelServer.start(
    { expect: ['Ramble'], text: long },
    { expect: ['door'], fields: { secret: ['hidden-1'] } },
    { expect: ['door'], fields: { secret: 'hidden-2' } },
    { expect: ['account'], fields: { user: 'ada', password: 'hidden-3' } },
  );
  const program = lines(
    MODEL,
    '~Account(user: str, password: str)',
    '[story] << Ramble.',
    '>> The door opens to [secret].',
    '[account: Account] << Make an account.',
    '> show: end',
  );
  const filters = ['model_rejected', 'model_result'];
  const session = await debug(program, { breakpoints: [6], filters, env: { ...model.env, KEDI_PARALLEL: '0' } });
  await session.request('kediModelCalls', { subscribe: true });
  let stop = await session.stopped();
  for (; stop.line < 6; stop = await stop.continue()) await session.descendants(await stop.scopes());
  await session.descendants(await stop.scopes());

  const answer = (await session.children(await stop.evaluate('$call1'))).find(({ name }) => name === 'answer')!;
  expect(answer.value).toMatch(/<truncated>$/);
  const copied = await stop.evaluate(answer.evaluateName!, { context: 'clipboard' });
  expect(copied.result).toBe(long.replace(MODEL_KEY, '<redacted>'));
  expect(await stop.evaluate('secret')).toMatchObject({ result: '<redacted>', variablesReference: 0 });
  expect(await stop.watch('$call3.answer')).toBe('\'{"user":"ada","password":"<redacted>"}\'');
  for (const id of [1, 2, 3]) await session.request('kediModelCalls', { id });
  await stop.finish();
  expect(JSON.stringify(session.log).match(new RegExp(`.{0,80}(hidden-|${MODEL_KEY})`, 'g'))).toBeNull();
});

test("at a call's error its captures have failed, and a call that the run leaves behind is unfinished", async () => {
  const program = ['[slow] << Wait.', '>> Fail with [a] and [b].', '> show: <a>'];
  const turns = [
    { expect: ['Wait'], text: 'late', hold: true },
    { expect: ['Fail'], status: 400 },
  ];
  const { model, session } = await debugWithModel(program, turns);
  const stop = await session.stopped();
  expect(await stop.locals()).toEqual({ slow: '<promise: pending>', a: '<promise: failed>', b: '<promise: failed>' });
  await model.request(1);
  await session.request('terminate');
  expect((await session.request('kediModelCalls', {})).calls).toMatchObject([
    { state: 'unfinished', spans: [{ outcome: 'unfinished' }] },
    { state: 'failed', spans: [{ outcome: 'failed' }] },
  ]);
});
