import { expect, test } from 'vitest';
import { debug, debugToStop, FENCE, lines, ModelServer, Session } from '../support';

const LOOP = lines('[total: int] = `0`', '> loop [n]: `range(10)`:', '  [total] := `total + n`', '> show: <total>');

test('a condition, a hit count and a log message combine, and the past neither counts nor logs', async () => {
  const { session, stop } = await debugToStop(LOOP, {
    breakpoints: [
      { line: 3, condition: 'n % 2', hitCondition: '% 2', logMessage: 'n={n} {{{total / 2}}} {nope}' },
      { line: 3, condition: '2 < n <= 8 and n != 4', hitCondition: '3' },
    ],
  });
  expect([stop.reason, await stop.watch('n')]).toEqual(['breakpoint', '6']);
  const past = await (await stop.move('reverseContinue')).move('reverseContinue');
  expect(await past.watch('n')).toBe('3');
  await session.setBreakpoints([]);
  await past.finish();
  expect(session.output('console').match(/^n=.*/gm)).toEqual(["n=3 {1.5} <there is no variable 'nope' here>"]);
});

test('a bad option is refused when it is set, and the lines that can stop are listed', async () => {
  const session = new Session(LOOP);
  await session.initialize();
  const bad = ['n = 3', 'n >', 'n > 1 && n < 3', 'n[1:2)', 'n == "a', '('.repeat(500), 'n'.repeat(2000)];
  const answers = await session.setBreakpoints(bad.map((condition) => ({ line: 3, condition })));
  for (const { message } of answers) expect(message).toMatch(/^The condition cannot be used: (it|a|Python) /);
  const source = { path: session.project.path() };
  const { breakpoints } = await session.request('breakpointLocations', { source, line: 2, endLine: 3 });
  expect(breakpoints).toEqual([{ line: 2 }, { line: 3 }]);
});

test('expressions reach large values, run none of their code and read no secret', async () => {
  const expected = {
    'len(rows)': '200000',
    'rows[165432]["id"] + rows[-1].id': '365431',
    '"end" in long': 'True',
    'rows[1]': "{'id': 1}",
    '7 in numbers and 7.5 not in numbers': 'True',
    'sly == 1': '<it would run Sly.__eq__>',
    '1 in [sly]': '<it would run Sly.__eq__>',
    'not sly': '<it would run Sly.__bool__>',
    'sly is None': 'False',
    'len(password)': '<redacted>',
    'login["token"][0]': '<redacted>',
    'login.user': 'ann',
    'plain[0]': '<redacted>',
    '"hush" in sentence': '<redacted>',
    ' {n: f"{n:02}}}" for n in sorted(numbers)[:1]} ': "{0: '00}'}",
  };
  const program = lines(
    FENCE,
    'import os',
    'class Sly:',
    '    def __eq__(self, other): print("ran")',
    '    def __bool__(self): print("ran")',
    'sly = Sly()',
    'rows = [{"id": n} for n in range(200000)]',
    'numbers = set(range(1000))',
    'long = "x" * 100000 + "end"',
    'login = {"user": "ann", "token": "Zu41xq7Lm02"}',
    'plain = os.environ["MY_SECRET"]',
    'sentence = "it is " + plain',
    FENCE,
    '[password] = hunter2',
    '> show: done',
  );
  const logpoints = Object.keys(expected).map((text) => ({ line: 15, logMessage: `= {${text}}` }));
  const { session, stop } = await debugToStop(program, {
    env: { MY_SECRET: 'hush-hush-12345' },
    breakpoints: [...logpoints, { line: 15, condition: '1 / (len(rows) - 200000)' }],
  });
  expect(session.output('console').match(/(?<=^= ).*/gm)).toEqual(Object.values(expected));
  expect(session.output('console')).toContain('line 15, because the condition cannot be evaluated: ZeroDivisionError');
  expect((await stop.finish()).stdout).toBe('done\n');
});

test('function and data breakpoints stop on entry and after each kind of assignment', async () => {
  const program = lines(
    '[total: int] = `0`',
    '@add(amount: int):',
    '  [total] := `total + amount`',
    '`add(1)`',
    '`add(2)`',
    '`total = 50`',
    '[total: int] = `60`',
  );
  const { session, stop } = await debugToStop(program, { stopOnEntry: true });
  await session.request('setFunctionBreakpoints', {
    breakpoints: [{ name: 'add', condition: 'amount == 2' }, { name: 'ad' }],
  });
  const entered = await stop.continue();
  expect([entered.reason, entered.stack]).toEqual(['function breakpoint', ['add:3', '<program>:5']]);
  const info = (name: string) => session.request('dataBreakpointInfo', { name, frameId: entered.frames[0].id });
  expect(await info('amount')).toMatchObject({ description: 'amount in add' });
  expect(await info('nope')).toMatchObject({ dataId: null });
  const dataId = (await info('total')).dataId!;
  await session.request('setDataBreakpoints', { breakpoints: [{ dataId, condition: 'new > old' }] });
  const seen = [];
  for (let at = entered; seen.length < 3;) {
    at = await at.continue();
    seen.push([at.reason, at.line, await at.watch('old'), await at.watch('new')].join());
  }
  expect(seen).toEqual(['data breakpoint,3,1,3', 'data breakpoint,6,3,50', 'data breakpoint,7,50,60']);
  await stop.finish();
  expect(session.output('console')).toMatch(/total changed from 3 to 50[^]*on ad matched no procedure/);
});

test("a filter's condition searches the whole prompt", async () => {
  const model = await ModelServer.start({ text: 'one' }, { text: 'two' });
  const program = lines('[pad] = `"x" * 40000`', '>> <pad> hello', '>> <pad> refund');
  const { session, stop } = await debugToStop(program, {
    stopOnEntry: true,
    model: 'openai:default',
    env: { ...model.env, KEDI_PARALLEL: '0' },
  });
  const filterOptions = [
    { filterId: 'model_input', condition: '"refund" in rendered_input' },
    { filterId: 'model_result', condition: 'result(' },
  ];
  const answer = await session.request('setExceptionBreakpoints', { filters: [], filterOptions });
  expect(answer?.breakpoints).toMatchObject([{ verified: true }, { verified: false }]);
  const held = await stop.continue();
  expect([held.line, model.requests.length]).toEqual([3, 1]);
  expect((await held.finish()).exitCode).toBe(0);
});

test("a condition inside Python reads that frame's locals", async () => {
  const program = lines(FENCE, 'def work():', '    for step in range(5):', '        last = step', FENCE, '`work()`');
  const session = await debug(program, { breakpoints: [{ line: 4, condition: 'step == 3' }] });
  const stop = await session.stopped();
  expect(await stop.watch('step')).toBe('3');
  await stop.finish();
});

test('a field of a log message takes the formats of an f-string', async () => {
  const logMessage = '{total / 7:.2f}|{n:>3}|{"a:b"!r}|{n=}|{n + 1 = :02d}|{n != 9}|{n==9}|{"abc"[1:]}|{password!r}';
  const { session, stop } = await debugToStop(`[password] = mango\n${LOOP}`, {
    breakpoints: [{ line: 4, condition: 'n == 9', logMessage }, 5],
  });
  await stop.finish();
  expect(session.output('console')).toContain("5.14|  9|'a:b'|n=9|n + 1 = 10|False|True|bc|<redacted>\n");
});
