import type { DebugProtocol } from '@vscode/debugprotocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { debug, debugToStop, FENCE, lines, ModelServer, type Session, type Stop } from '../support';

const PROGRAM = lines(
  '@square(n: int) -> int:',
  '  [result: int] = `n * n`',
  '  = `result`',
  '[squares: Any] = `[]`',
  '[rows: Any] = `{"seen": []}`',
  '[total: int] = `0`',
  '> loop [i]: `range(3)`:',
  '  [each: int] = `square(i)`',
  '  `squares.append(each); rows["seen"].append({"i": i}); total += each`',
  '  > show: <total>',
  '[total] = replaced',
  '> show: end',
);

/** The stack and every frame's locals, to their leaves, without the notes on when a container was copied or what a step returned. */
async function viewOf(stop: Stop, session: Session) {
  const tree = async (rows: DebugProtocol.Variable[]): Promise<unknown> =>
    Promise.all(
      rows
        .filter(({ name }) => !name.startsWith('(return)'))
        .map(async (row) => [
          row.name,
          row.value.replace(/ as of line \d+/, ''),
          row.variablesReference && (await tree(await session.children(row))),
        ]),
    );
  return [stop.stack, await Promise.all(stop.frames.map(async (_, at) => tree(await stop.variables('Locals', at))))];
}

test('any walk through the past shows what stepping showed, and runs nothing again', async () => {
  const live = await debug(PROGRAM, { stopOnEntry: true });
  const views = [];
  for (let stop; (stop = await live.stoppedOrEnded()); await stop.resume('stepIn'))
    views.push(await viewOf(stop, live));

  const { session, stop: first } = await debugToStop(PROGRAM, { breakpoints: [12] });
  let stop = first;
  let at = views.length - 1;
  const [walk] = fc.sample(fc.array(fc.boolean(), { minLength: 30, maxLength: 30 }), { seed: 7, numRuns: 1 });
  for (const isBack of [...Array(at).fill(true), ...Array(9).fill(false), ...walk]) {
    if (!isBack && at === views.length - 1) continue;
    stop = await (isBack ? stop.back() : stop.stepIn());
    at = Math.max(0, at + (isBack ? -1 : 1));
    expect(await viewOf(stop, session)).toEqual(views[at]);
    expect(stop.body.description!.startsWith('past')).toBe(at < views.length - 1);
  }
  await session.setBreakpoints([]);
  expect((await stop.finish()).stdout).toBe('0\n1\n5\nend\n');
});

test('continuing either way honours breakpoints, steps keep their depth, and the start says so', async () => {
  const { session, stop: first } = await debugToStop(PROGRAM, { breakpoints: [12] });
  let stop = first;
  await session.setBreakpoints([8, 12]);
  const seen = [];
  for (const movement of [
    'reverseContinue',
    'reverseContinue',
    'stepIn',
    'stepOut',
    'continue',
    'next',
    'continue',
  ] as const) {
    stop = await stop.move(movement);
    seen.push(`${stop.line} ${stop.reason} ${(await stop.scope('Globals')).total}`);
  }
  expect(seen).toEqual([
    '8 breakpoint 1',
    '8 breakpoint 0',
    '2 step 0',
    '9 step 0',
    '8 breakpoint 1',
    '9 step 1',
    "12 breakpoint 'replaced'",
  ]);
  await session.setBreakpoints([]);
  stop = await stop.move('reverseContinue');
  expect([stop.line, await stop.scopeNames()]).toEqual([1, expect.arrayContaining(['Past (read-only)'])]);
  expect(session.output('console')).toContain("start of the lane's history.");
});

test('from an error, the past leads to its cause: captures, stale copies and secrets included', async () => {
  const model = await ModelServer.start({ fields: { word: 'zero' } });
  const program = lines(
    '[a: Any] = `[1.5]`',
    '[b: Any] = `a`',
    '[note] = `"x" * 1020 + __import__("os").environ["OPENAI_API_KEY"] + "y" * 3000`',
    '>> Say [word]',
    '`n = b.append(word)`',
    '> show: <`1 // 0`>',
  );
  const { session, stop: first } = await debugToStop(program, { model: 'openai:m', env: model.env });
  let stop = first;
  stop = await stop.back();
  expect([stop.line, await stop.locals()]).toEqual([
    6,
    {
      a: 'list (1 item) as of line 2 [1.5]',
      b: "list (2 items) [1.5, 'zero']",
      note: `'${'x'.repeat(1020)}<redacted>'<truncated>`,
      word: "'zero'",
    },
  ]);
  expect((await (stop = await stop.back()).locals()).word).toBe('<promise: pending>');
  stop = await stop.continue();
  expect([stop.reason, (await stop.finish()).exitCode, model.requests.length]).toEqual(['exception', 1, 1]);
  expect(session.output('stderr').match(/ZeroDivisionError/g)).toHaveLength(1);
});

test('a long run keeps its latest statements, and says that earlier ones are gone', async () => {
  const program = lines(
    '[first] = kept',
    '> loop [i]: `range(53_000)`:',
    '  [a: int] = `i`',
    '  [b: int] = `a`',
    '> show: end',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [5] });
  const { first, i } = await (await stop.move('reverseContinue')).locals();
  // Statements go a block at a time, so somewhat more than the budget are kept.
  expect([first, Number(i) > 0, Number(i) <= 3000]).toEqual(["'kept'", true, true]);
  expect(session.output('console')).toContain('earlier statements are no longer kept');
});

test('a past on show keeps its values when another lane pushes it out of the history', async () => {
  const program = lines(
    '> loop [passes]: `[0, 105_000]`:',
    '  [n: int] = `1`',
    '> map:',
    '  [n] := `2`',
    '  [n] := `3`',
    '  > loop [i]: `range(passes)`:',
    '    [n] := `i`',
    '  > show: done',
  );
  const session = await debug(program, { breakpoints: [6] });
  const stops = [await session.stopped(), await session.stopped()];
  const [idle, busy] = (await stops[0].watch('passes')) === '0' ? stops : stops.reverse();
  const back = async () => {
    await idle.resume('stepBack', { singleThread: true });
    const stop = await session.stopped();
    return [stop.line, await stop.watch('n')];
  };
  expect(await back()).toEqual([5, '2']);
  await busy.resume('continue', { singleThread: true });
  await session.printed('done');
  expect(await back()).toEqual([5, '2']);
  expect(session.output('console')).toContain('earlier statements are no longer kept');
});

test('with history off, a step back stays in place and says why', async () => {
  const { session, stop } = await debugToStop(PROGRAM, { breakpoints: [12], history: false });
  expect((await stop.back()).line).toBe(12);
  expect(session.output('console')).toContain('"history" is false');
});

test('a variable that the past did not have yet is missing, not cut off', async () => {
  const program = lines(FENCE, 'RATE = 2', FENCE, '[total] = one', '> show: end');
  const past = await (await debugToStop(program, { breakpoints: [5] })).stop.back();
  await expect(past.watch('total')).rejects.toThrow("total is not available: there is no variable 'total'");
});
