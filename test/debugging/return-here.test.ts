import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Edit } from '../../src/adapter/rerun/edits';
import { connectAgent } from '../mcp/support';
import {
  calls,
  CommandLine,
  debugToStop,
  debugWithModel,
  fenced,
  lines,
  messagesOf,
  refusal,
  type Session,
  texts,
} from '../support';

async function reload(session: Session, files?: string | Record<string, string>) {
  if (files) session.project.write(files);
  await session.request('restart', { kediReturnHere: true });
  return session.stopped();
}

test('it returns to the same call and pass after lines have moved, and pays and prints only what changed', async () => {
  const program = (ask: string, ...top: string[]) =>
    lines(
      ...top,
      '@name(n: int) -> str:',
      '  [word] << Spell <n>.',
      '  > show: <n> is <word>',
      `  [rhyme] << ${ask} <word>.`,
      '  = <rhyme>',
      '> loop [i]: `range(3)`:',
      '  > show: <name(`i * 2`)> <name(`i * 2 + 1`)>',
    );
  const spelled = ['zero', 'one', 'two', 'three'].map((text, n) => ({ expect: [`Spell ${n}`], text }));
  const answers = (ask: string, ...words: string[]) => words.map((text) => ({ expect: [ask], text }));
  const turns = [...spelled, ...answers('Rhyme', 'hero', 'sun', 'shoe'), ...answers('Echo', 'o', 'un', 'oo')];
  const { model, session } = await debugWithModel(program('Rhyme'), turns, { breakpoints: [4] });
  let stop = await session.stopped();
  for (let n = 0; n < 3; n++) stop = await stop.continue();
  const shown = session.output();

  stop = await reload(session, program('Echo', '# Two more', '[unused] = lines'));
  expect([stop.reason, ...stop.stack]).toEqual(['restart', 'name:6', '<program>:9']);
  expect(await stop.locals()).toMatchObject({ n: '3', word: "'three'" });
  expect(session.output()).toBe(`${shown}o un\n`);
  expect([model.requests.length, model.problems]).toEqual([10, []]);

  // A restart that fails keeps the place.
  session.project.write('[broken');
  expect(await session.send('restart', { kediReturnHere: true })).toMatchObject({ success: false });
  stop = await reload(session, program('Echo'));
  expect([stop.line, await stop.watch('n')]).toEqual([4, '3']);

  await session.request('restartFrame', { frameId: stop.frames[0].id });
  stop = await session.stopped();
  expect([stop.reason, stop.line, await stop.locals()]).toEqual(['restart', 2, { n: '3' }]);

  // The place on show counts, also in the past.
  while (stop.line !== 5) stop = await stop.back();
  stop = await reload(session);
  expect([stop.line, await stop.watch('n')]).toEqual([5, '2']);
  expect(session.output()).toBe(`${shown}o un\n`);
  expect(model.requests).toHaveLength(10);
  expect(session.output('console').match(/Python runs again/g)).toHaveLength(1);
});

test('a run that misses the place says where it diverged', async () => {
  const program = (test: string, passes = 3) =>
    lines(`> loop [i]: \`range(${passes})\`:`, `  > if: \`${test}\`:`, '    > show: in <i>', '  > show: after <i>');
  const { session } = await debugToStop(program('i == 1'), { breakpoints: [3] });
  let stop = await reload(session, program('i == 2'));
  expect([stop.line, await stop.watch('i')]).toEqual([4, '1']);
  expect(session.output('console')).toContain(
    'back to main.kedi:3 in pass 2. It diverged at main.kedi:2: > if: `i == 2`:',
  );

  stop = await reload(session, program('1 / i'));
  expect(stop.reason).toBe('exception');
  expect(session.output('console')).toContain('It diverged at main.kedi:2, with an error.');

  session.project.write(program('True', 0));
  await session.request('restart', { kediReturnHere: true });
  await session.finished();
  expect(session.output('console')).toContain('It diverged at main.kedi:1: > loop');
});

test('it returns to the stop at a model call of a map, and to a line of Python in its pass', async () => {
  const program = (ask: string) => ['> loop [i]: `range(3)`:', `  [word] << ${ask} <i>.`, '> map:', '  > show: <word>'];
  const { session } = await debugWithModel(program('Spell'), texts(...'abcdef'), { stopOnEntry: true });
  const entry = await session.stopped();
  const filterOptions = [{ filterId: 'model_input', condition: '"1" in rendered_input' }];
  await session.request('setExceptionBreakpoints', { filters: [], filterOptions });
  await entry.continue();
  const stop = await reload(session, lines(...program('Say')));
  expect(stop.body).toMatchObject({ reason: 'restart', kediBoundary: 'model_input' });
  expect(await stop.watch('rendered_input')).toContain('Say 1');

  const script = (...top: string[]) =>
    lines(
      ...top,
      'def work(row):',
      '    """Doc."""',
      '    for k in range(3):',
      '        x = k',
      '        print(row, x)',
      "for row in [{'a': 1}, {'a': 2}]:",
      '    work(row)',
    );
  const python = await debugToStop(
    { 'main.py': script() },
    { program: 'main.py', breakpoints: { 'main.py': [{ line: 4, hitCondition: '5' }] } },
  );
  await python.stop.next();
  const shown = python.session.output();
  let back = await reload(python.session, { 'main.py': script('import os') });
  expect([back.line, await back.watch('row["a"] * 10 + x')]).toEqual([6, '21']);
  expect(python.session.output('console')).toContain('the first pass with the same row, k.');
  await python.session.request('restartFrame', { frameId: back.frames[0].id });
  back = await python.session.stopped();
  expect([back.line, await back.watch('row["a"]')]).toEqual([4, '2']);
  expect(python.session.output()).toBe(shown);
});

test("a tool's result is reused, unless the tool was edited", async () => {
  const program = (tide: string) => [
    '@tide() -> str:',
    ...fenced("open('runs', 'a').write('x')").map((line) => `  ${line}`),
    `  = ${tide}`,
    '> use: tide',
    '> approval: allow',
    '[reply] << When?',
    '> show: <reply>',
    '= end',
  ];
  const turns = [calls('tide'), ...texts('At noon', 'At dusk')];
  const { session, model } = await debugWithModel(program('noon'), turns, { breakpoints: [10] });
  await session.stopped();
  await reload(session);
  expect([readFileSync(session.project.path('runs'), 'utf8'), model.requests.length]).toEqual(['x', 2]);
  await reload(session, lines(...program('dusk')));
  expect([readFileSync(session.project.path('runs'), 'utf8'), model.requests.length]).toEqual(['xx', 3]);
  await session.setBreakpoints([5]);
  await session.request('restart', { kediReuseAnswers: true });
  await session.stopped();
  expect((await reload(session)).stack[0]).toBe('tide:5');
  expect(await refusal(session, 'restartFrame', { frameId: 0 })).toContain('no frame 0');
});

test('a tool runs again after an edit to a function or constant that it uses, and after no other', async () => {
  const program = (time: string, end: string, other: string) => [
    ...fenced('TIMES = {', `    "high": "${time}",`, '}', 'def look_up():', `    return TIMES["high"] + "${end}"`),
    '@tide() -> str:',
    ...fenced("open('runs', 'a').write('other')").map((line) => `  ${line}`),
    '  = `look_up()`',
    '@other() -> str:',
    `  = ${other}`,
    '> use: tide',
    '> approval: allow',
    '[reply] << When?',
    '> show: <reply>',
    '= end',
  ];
  const turns = [calls('tide'), ...texts('1', '2', '3')];
  const first = program('noon', '.', 'a');
  const { session, model } = await debugWithModel(first, turns, { breakpoints: [first.length] });
  await session.stopped();
  await reload(session, lines(...program('noon', '.', 'b')));
  expect(readFileSync(session.project.path('runs'), 'utf8')).toBe('other');
  await reload(session, lines(...program('noon', '!', 'b')));
  await reload(session, lines(...program('dusk', '!', 'b')));
  expect(messagesOf('tool', model.bodies).flat()).toEqual(['noon.', 'noon!', 'dusk!']);
});

test('from a rejected answer, it returns to the result of the mended prompt', async () => {
  const turns = [{ fields: { n: 'many' } }, { expect: ['digits'], fields: { n: 8 } }];
  const { session } = await debugWithModel(['>> Legs: [n: int].', '= <n>'], turns, { filters: ['model_rejected'] });
  await session.stopped();
  const stop = await reload(session, lines('>> Legs, in digits: [n: int].', '= <n>'));
  expect(stop.body).toMatchObject({ reason: 'restart', kediBoundary: 'model_result' });
});

test('the terminal and the MCP tool return too, and a refusal leaves the stop as it was', async () => {
  const program = lines('> loop [i]: `range(3)`:', '  > show: pass <i>');
  const terminal = new CommandLine(program, ['debug', 'main.kedi']);
  terminal.process.stdin.end(
    lines('break 2', 'c', 'c', 'reload --fresh 7', 'reload --keep', 'reload', 'print i + 100'),
  );
  const { stdout } = await terminal.finished();
  expect(stdout).toMatch(/call 7[^]*--keep needs[^]*Python runs again[^]*101/);
  expect(stdout.match(/pass 0/g)).toHaveLength(1);

  const agent = await connectAgent(program);
  await agent.debug('launch', {
    program: 'main.kedi',
    breakpoints: [{ path: 'main.kedi', line: 2, condition: 'i == 2' }],
  });
  expect(await agent.debug('restart', { returnHere: true, breakpoints: [] })).toMatch(/restart[^]*i\b.*2/);
});

test('a line is found again among added and removed ones, reworded, moved, or by the next if it is gone', () => {
  const text = (numbers: number[]) => numbers.map((n) => `[v${n}] = ${n}`).join('\r\n');
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(30), { minLength: 1 }), fc.uniqueArray(fc.nat(30)), (before, after) => {
      const edit = new Edit(text(before), text(after));
      for (const [at, n] of before.entries())
        if (after.includes(n)) expect(edit.follow(at + 1)).toEqual({ line: after.indexOf(n) + 1 });
    }),
    { seed: 20 },
  );
  const before = lines('a', '>> Name a [bird].', 'b');
  expect(new Edit(before, lines('a', '[x] = 1', '>> Name one red [bird].', 'b')).follow(2)).toEqual({ line: 3 });
  expect(new Edit(before, lines('a', '', 'b')).follow(2)).toEqual({ line: 3, isGone: true });
});
