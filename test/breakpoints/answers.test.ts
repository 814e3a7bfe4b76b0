import { expect, test } from 'vitest';
import { debugWithModel } from '../support';

const TICKETS = [
  '> loop [ticket]: `["printer", "outage", "coffee"]`:',
  '  >> The urgency of <ticket> is [urgency: int]',
  '  [seen] = <ticket>',
  '> show: done',
];
const turns = (hold = false) =>
  Object.entries({ printer: 2, outage: 5, coffee: 1 }).map(([ticket, urgency]) => ({
    expect: [ticket],
    fields: { urgency },
    hold,
  }));

test('a condition waits for an answer and stops on the urgent ticket only, going forward and going back', async () => {
  const { session, model } = await debugWithModel(TICKETS, turns(), {
    breakpoints: [{ line: 3, condition: 'urgency > 3' }, 4],
  });
  const urgent = await session.stopped();
  expect(await urgent.locals()).toMatchObject({ ticket: "'outage'", urgency: '5' });
  const end = await urgent.continue();
  expect(end.line).toBe(4);
  const past = await end.move('reverseContinue');
  expect([past.line, await past.watch('ticket')]).toEqual([3, "'outage'"]);
  expect(session.output('console')).not.toContain('cannot be evaluated');
  expect(model.requests).toHaveLength(3);
});

test('a logpoint holds no lane, and prints when its answer has come, with the values of its own pass', async () => {
  const program = ['[count: int] = `0`', ...TICKETS.toSpliced(2, 1, '  [count] := `count + 1`')];
  const { session, model } = await debugWithModel(program, turns(true), {
    breakpoints: [{ line: 4, logMessage: '= {ticket}: {f"{count}/{urgency}"}' }],
  });
  await model.request(2);
  await session.printed('done');
  for (const [ticket, line] of [
    ['coffee', '= coffee: 2/1'],
    ['printer', '= printer: 0/2'],
    ['outage', '= outage: 1/5'],
  ]) {
    expect(session.output('console')).not.toContain(`= ${ticket}`);
    model.requests.find(({ text }) => text.includes(ticket))!.release();
    await session.printed(line, 'console');
  }
  expect((await session.finished()).exitCode).toBe(0);
});

test('a logpoint that also reads an object waits on its lane, so that the object is as it was', async () => {
  const program = ['[seen: Any] = `[]`', ...TICKETS.toSpliced(2, 1, '  [none: Any] = `seen.append(ticket)`')];
  const { session } = await debugWithModel(program, turns(), {
    breakpoints: [{ line: 4, logMessage: '= {(urgency, len(seen))}' }],
  });
  await session.finished();
  expect(session.output('console').match(/^= .*/gm)).toEqual(['= (2, 0)', '= (5, 1)', '= (1, 2)']);
});

test("a condition within a call does not wait for that call's own answer", async () => {
  const { session } = await debugWithModel(
    ['>> The urgency is [urgency: int]', '= <urgency>'],
    [{ fields: { urgency: 4 } }],
    {
      stopOnEntry: true,
    },
  );
  const entry = await session.stopped();
  const filterOptions = [{ filterId: 'model_result', condition: 'urgency > 3' }];
  await session.request('setExceptionBreakpoints', { filters: [], filterOptions });
  const stop = await entry.continue();
  expect(session.output('console')).toContain('it reads [urgency], whose answer cannot be waited for here');
  expect((await stop.finish()).stdout).toBe('4\n');
});

test('an answer that arrives during a stop replaces its promise there, and a watch never waits', async () => {
  const program = ['>> The city is [city]', '>> The size is [size: int]', '= <city> <size>'];
  const answers = [
    { expect: ['city'], fields: { city: 'Oslo' }, hold: true },
    { expect: ['size'], fields: { size: 3 }, hold: true },
  ];
  const { session, model } = await debugWithModel(program, answers, { breakpoints: [3] });
  const stop = await session.stopped();
  const [locals] = await stop.scopes();
  expect([await stop.watch('city'), await stop.watch('city.upper()')]).toEqual(Array(2).fill('<promise: pending>'));

  await model.request(1);
  model.requests.find(({ text }) => text.includes('The city'))!.release();
  expect(await session.event('invalidated')).toEqual({ areas: ['variables'], threadId: stop.threadId });
  expect((await session.children(locals)).map(({ value }) => value)).toEqual(["'Oslo'", '<promise: pending>']);
  expect(await stop.watch('city.upper()')).toBe("'OSLO'");
  expect(await stop.watch('"Oslo" in $call1.answer and "The city" in $call1.prompt')).toBe('True');

  for (const request of model.requests) request.release();
  expect((await stop.finish()).stdout).toBe('Oslo 3\n');
});
