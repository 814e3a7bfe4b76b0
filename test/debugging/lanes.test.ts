import { expect, test } from 'vitest';
import { debug, debugToStop, lines, MODEL, ModelServer, type Stop } from '../support';

const PAIR = lines(MODEL, '>> Cows say [cow].', '>> Ducks say [duck].', '> show: <cow>', '> show: <duck>');
const COW = { expect: ['Cows'], fields: { cow: 'moo' } };
const DUCK = { expect: ['Ducks'], fields: { duck: 'quack' } };

/** Both jobs stopped before their requests, and the main lane on line 4. */
async function stopAllThree(model: ModelServer) {
  const initialize = { supportsProgressReporting: true };
  const session = await debug(PAIR, { filters: ['model_input'], breakpoints: [4], env: model.env, initialize });
  const stops = [await session.stopped(), await session.stopped(), await session.stopped()];
  const [cow, duck, main] = stops.sort((a, b) => a.line - b.line) as [Stop, Stop, Stop];
  return { session, cow, duck, main };
}

test('each job stops on a named lane of its own, and a single thread moves alone', async () => {
  const model = await ModelServer.start(COW, DUCK);
  const { session, cow, duck, main } = await stopAllThree(model);
  expect((await session.request('threads')).threads).toEqual([
    { id: 1, name: 'Kedi main' },
    { id: cow.threadId, name: 'kedi-llm_0' },
    { id: duck.threadId, name: 'kedi-llm_1' },
  ]);
  for (const { threadId, body } of [cow, duck, main]) {
    expect(body.allThreadsStopped).toBe(false);
    expect(session.log.find(({ body }) => body?.threadId === threadId)).toMatchObject({ body: { reason: 'started' } });
  }
  expect(await main.locals()).toEqual({ cow: '<promise: pending>', duck: '<promise: pending>' });

  await main.resume('next', { singleThread: true });
  const { progressId } = await session.event('progressStart');
  expect(session.events('continued')).toEqual([{ threadId: 1, allThreadsContinued: false }]);
  expect(model.requests).toEqual([]);

  await cow.resume('continue', { singleThread: true });
  const next = await session.stopped();
  expect([next.threadId, next.line, session.output()]).toEqual([1, 5, 'moo\n']);
  expect(session.events('progressEnd')).toEqual([{ progressId }]);
  expect((await duck.scope('model_input')).rendered_input).toContain('Ducks say');
  await expect(cow.scopes()).rejects.toThrow('no frame');
  expect(model.requests).toHaveLength(1);

  await session.request('terminate');
  expect(model.requests).toHaveLength(1);
  expect(session.output('console')).toContain('2 model calls, 1 unfinished: 1 live request,');
});

test('a step releases the other lanes, whose requests overlap', async () => {
  const model = await ModelServer.start({ ...COW, hold: true }, { ...DUCK, hold: true });
  const { session, main } = await stopAllThree(model);
  await main.resume('next');
  await model.request(1);
  for (const request of model.requests) request.release();
  const next = await session.stopped();
  expect(session.events('continued')).toEqual([{ threadId: 1, allThreadsContinued: true }]);
  expect(await next.finish()).toEqual({ exitCode: 0, stdout: 'moo\nquack\n', stderr: '' });
  expect(model.requests).toHaveLength(2);
});

test('a capture shows without being read, and keeps the value that the program read', async () => {
  const model = await ModelServer.start(
    { expect: ['city'], fields: { name: 'Oslo', parks: ['Frogner'] } },
    { expect: ['doomed'], status: 400 },
    { expect: ['guard'], fields: { secret: 'hidden' } },
  );
  const program = lines(
    MODEL,
    '~City(name: str, parks: list[str])',
    '[city: City] << A city.',
    '>> The doomed [lost].',
    '>> The guard wants [secret].',
    '[x: Any] = `globals().get("secret")`',
    '> show: queued',
    '`city.parks.append("Ekeberg")`',
    '> show: end',
  );
  const initialize = { supportsProgressReporting: true };
  const { session, stop } = await debugToStop(program, { breakpoints: [7], filters: [], env: model.env, initialize });
  await session.request('kediModelCalls', { subscribe: true });
  for (const { id, state } of (await session.request('kediModelCalls')).calls) {
    const hasEnded = (each: string) => each === 'done' || each === 'failed';
    if (!hasEnded(state)) await session.event('kediModelCall', ({ call }) => call.id === id && hasEnded(call.state));
  }
  const unread = await stop.next();
  expect(await unread.locals()).toMatchObject({
    city: "City (2 fields) {name='Oslo', parks=['Frogner']}",
    lost: '<promise: failed>',
    x: '<redacted>',
  });
  expect(await unread.expand('city')).toEqual({ name: "'Oslo'", parks: "list (1 item) ['Frogner']" });
  const read = await unread.next();
  expect(await read.expand('city.parks')).toEqual({ 0: "'Frogner'", 1: "'Ekeberg'" });
  expect((await read.finish()).exitCode).toBe(1);
  expect(session.events('progressStart')).toEqual([]);
  expect(model.requests).toHaveLength(3);
});

test("a provider's failure stops once, on the job's lane at the prompt", async () => {
  const model = await ModelServer.start({ ...COW, status: 400 }, DUCK);
  const { session, stop } = await debugToStop(PAIR, { env: model.env });
  expect([stop.reason, stop.line]).toEqual(['exception', 2]);
  expect((await session.request('threads')).threads).toContainEqual({ id: stop.threadId, name: 'kedi-llm_0' });
  expect(await stop.finish()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('main.kedi:2') });
  expect(model.requests).toHaveLength(2);
  expect(session.events('progressStart')).toEqual([]);
});

test('a job that nothing reads finishes before the end, and shows in the last snapshot', async () => {
  const model = await ModelServer.start({ ...COW, hold: true });
  const session = await debug(lines(MODEL, '>> Cows say [cow].', '> show: last'), { env: model.env });
  const [request] = await Promise.all([model.request(), session.printed('last')]);
  expect((await session.request('threads')).threads).toHaveLength(2);
  request.release();
  expect((await session.finished()).exitCode).toBe(0);
  expect((await session.request('threads')).threads).toEqual([]);
  expect((await session.request('evaluate', { expression: 'cow' })).result).toBe("'moo'");
});

test('a breakpoint stops in a history processor, within its model call', async () => {
  const model = await ModelServer.start(COW, DUCK);
  const program = lines(
    '@keep(ctx: Any) -> list[Any]:',
    '  = `ctx.keep_recent_groups(1)`',
    '> history:',
    '  enabled: true',
    '  processor: `keep`',
  );
  const session = await debug(program + PAIR, { breakpoints: [2], env: model.env });
  const stop = await session.stopped();
  expect(stop.stack[0]).toBe('keep:2');
  await session.setBreakpoints([]);
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'moo\nquack\n', stderr: '' });
});
