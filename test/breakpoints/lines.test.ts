import { expect, test } from 'vitest';
import { debug, debugToStop, lines, TRIPLE, WAIT_FOR_GO } from '../support';

test('a stop comes before its statement runs', async () => {
  const program = lines('[n: int] = `1`', '[n] := `2`', '> show: n is <n>');
  const { session, stop } = await debugToStop(program, { breakpoints: [2, 3] });
  expect(await stop.locals()).toEqual({ n: '1' });
  expect(await (await stop.continue()).locals()).toEqual({ n: '2' });
  expect(session.output()).toBe('');
});

test('setting breakpoints at a stop replaces the set and answers in the order asked', async () => {
  const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [5, 2] });
  expect(await session.setBreakpoints([7, 4, 3])).toMatchObject([
    { line: 7, verified: true },
    { verified: false },
    { line: 3, verified: true },
  ]);
  const later = await stop.continue();
  expect(later.line).toBe(3);

  expect(await session.setBreakpoints([])).toEqual([]);
  expect((await later.finish()).exitCode).toBe(0);
});

test('a breakpoint can be set while the program runs', async () => {
  const session = await debug(lines(WAIT_FOR_GO, '> show: through'));
  await session.printed('waiting');
  const [breakpoint] = await session.setBreakpoints([2]);
  session.project.write({ go: '' });
  const stop = await session.stopped();
  expect(stop.line).toBe(2);
  expect(stop.body).toMatchObject({ reason: 'breakpoint', hitBreakpointIds: [breakpoint.id] });
});

test('a breakpoint in a module verifies before the import, and stops with that module’s path and variables', async () => {
  const files = {
    'main.kedi': lines('> import: lib/greet', '[own] = main', '> show: <greet(Ada)>'),
    'lib/greet.kedi': lines('[greeting] = Hello', '@greet(who):', '  = <greeting> <who>', '> export: *'),
  };
  const { session, stop } = await debugToStop(files, { stopOnEntry: true });
  expect(await session.setBreakpoints([3], 'lib/greet.kedi')).toMatchObject([{ verified: true, line: 3 }]);

  const inside = await stop.continue();
  expect(inside.stack).toEqual(['greet:3', '<program>:3']);
  expect(inside.frames.map(({ source }) => source?.path)).toEqual([
    session.project.path('lib/greet.kedi'),
    session.project.path(),
  ]);
  expect(await inside.locals()).toEqual({ who: "'Ada'" });
  expect(await inside.scope('Globals')).toEqual({ greeting: "'Hello'" });
  expect(await inside.scope('Globals', 1)).toMatchObject({ own: "'main'" });
});

test('a breakpoint in a loop body fires on every pass', async () => {
  const session = await debug(lines('> loop [i]: `range(3)`:', '  > show: <i>'), { breakpoints: [2] });
  const seen = [];
  for (let stop; (stop = await session.stoppedOrEnded()); await stop.resume()) seen.push(await stop.watch('i'));
  expect(seen).toEqual(['0', '1', '2']);
});

test('a breakpoint on the first statement and the entry stop are one stop', async () => {
  const session = await debug(TRIPLE, { stopOnEntry: true, breakpoints: [1] });
  expect((await session.walk('continue')).map(({ reason, line }) => [reason, line])).toEqual([['breakpoint', 1]]);
});
