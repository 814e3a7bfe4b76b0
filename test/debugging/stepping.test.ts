import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Movement } from '../../worker/protocol/messages';
import { debug, debugToStop, FENCE, type Files, lines, TRIPLE, WAIT_FOR_GO } from '../support';

/** The stops from the entry to a clean end. */
async function walk(files: Files, movement: Movement) {
  const session = await debug(files, { stopOnEntry: true });
  const stops = await session.walk(movement);
  expect(session.outcome).toMatchObject({ exitCode: 0, stderr: '' });
  return stops;
}

const linesVisited = async (files: Files, movement: Movement) => (await walk(files, movement)).map(({ line }) => line);

describe('imports and the prelude', () => {
  const files = {
    'main.kedi': lines('> import: units', FENCE, 'import math', 'TAU = 2 * math.pi', FENCE, '> show: <metre>'),
    'units.kedi': lines('[metre] = m', '[second] = s', '> export: *'),
  };
  const places = async (files: Files, movement: Movement) =>
    (await walk(files, movement)).map(({ frames, line }) => `${basename(frames[0].source!.path!, '.kedi')}:${line}`);

  test('next takes an import and the prelude as one step each, and stops at neither again', async () => {
    expect(await places(files, 'next')).toEqual(['main:1', 'main:2', 'main:6']);
  });

  test('stepIn on an import enters the top level of the module', async () => {
    const visited = await places(files, 'stepIn');
    expect(visited.slice(0, 3)).toEqual(['main:1', 'units:1', 'units:2']);
    expect(visited.filter((place) => place.startsWith('main'))).toEqual([
      'main:1',
      'main:2',
      'main:3',
      'main:4',
      'main:6',
    ]);
  });

  test('the entry stop is at the first thing that runs: an import, wherever it stands', async () => {
    const late = { ...files, 'main.kedi': lines(FENCE, 'A = 1', FENCE, '> show: first', '> import: units') };
    expect(await places(late, 'next')).toEqual(['main:5', 'main:1', 'main:4']);
  });
});

describe('procedures', () => {
  const NESTED = lines(
    '@inner(word):',
    '  [loud] = <word>!',
    '  = <loud>',
    '@outer(word):',
    '  [once] = <inner(<word>)>',
    '  = <once>',
    '[said] = <outer(hey)>',
    '> show: <said>',
  );

  test('stepIn lands on the first statement of a body, and leaving it on the caller’s following statement', async () => {
    expect(await linesVisited(NESTED, 'stepIn')).toEqual([1, 4, 7, 5, 2, 3, 6, 8]);
  });

  test('stepOut leaves one level at a time, and from the top level it finishes the program', async () => {
    const session = await debug(NESTED, { breakpoints: [2] });
    expect((await session.walk('stepOut')).map(({ stack }) => stack)).toEqual([
      ['inner:2', 'outer:5', '<program>:7'],
      ['outer:6', '<program>:7'],
      ['<program>:8'],
    ]);
  });

  test('next on the last statement of a procedure goes on in its caller', async () => {
    const session = await debug(NESTED, { breakpoints: [3] });
    expect((await session.walk('next')).map(({ line }) => line)).toEqual([3, 6, 8]);
  });

  test('stepIn enters a procedure each time that Python calls it', async () => {
    const program = lines('@double(n: int) -> int:', '  = `n * 2`', '> show: `list(map(double, [1, 2]))`', '= done');
    expect(await linesVisited(program, 'stepIn')).toEqual([1, 3, 2, 2, 4]);
  });

  test('a breakpoint on the way ends a step, for good', async () => {
    const { stop } = await debugToStop(NESTED, { breakpoints: [7, 2] });
    const met = await stop.next();
    expect([met.reason, met.line]).toEqual(['breakpoint', 2]);
    expect((await met.finish()).stdout).toBe('hey!\n');
  });
});

test('a branch or loop header stops once, only the chosen body follows, and neither adds a frame', async () => {
  const program = lines(
    '[n: int] = `0`',
    '> loop [i]: `range(2)`:',
    '  > if: `i == 0`:',
    '    > show: first',
    '  > else:',
    '    > show: second',
    '> loop: `n < 2`:',
    '  [n] := `n + 1`',
    '> show: end',
  );
  const stops = await walk(program, 'next');
  expect(stops.map(({ stack }) => stack)).toEqual([1, 2, 3, 4, 3, 6, 7, 8, 8, 9].map((line) => [`<program>:${line}`]));
});

test('next takes a piece of Python in a single step, however many lines and calls it has', async () => {
  const program = lines(
    '[a] = x',
    `[b: int] = ${FENCE}`,
    'def twice(n):',
    '    return n * 2',
    'return twice(4)',
    FENCE,
    '> show: <b>',
  );
  expect(await linesVisited(program, 'next')).toEqual([1, 2, 7]);
});

test.each(['continue', 'next', 'stepIn', 'stepOut'] as const)(
  '%s is answered, then `continued` is sent, then the new stop',
  async (movement) => {
    const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [2, 7] });
    const from = session.log.length;
    await stop.move(movement);
    const names = session.log.slice(from).map((message) => ('event' in message ? message.event : message.command));
    expect(names).toEqual([movement, 'continued', 'stopped', 'stackTrace']);
  },
);

test('moving fails while the lane runs and after the end', async () => {
  const session = await debug(lines(WAIT_FOR_GO));
  const expectAllRefused = async () => {
    for (const movement of ['continue', 'next', 'stepIn', 'stepOut']) {
      expect(await session.send(movement, { threadId: 1 })).toMatchObject({ success: false });
    }
  };
  await session.printed('waiting');
  await expectAllRefused();
  session.project.write({ go: '' });
  expect((await session.finished()).exitCode).toBe(0);
  await expectAllRefused();
  expect(session.events('continued')).toEqual([]);
});

describe('pause', () => {
  test('interrupts a loop in an inline expression, at its statement', async () => {
    const session = await debug(lines(WAIT_FOR_GO, '> show: after'));
    await session.printed('waiting');
    await session.request('pause', { threadId: 1 });
    const stop = await session.stopped();
    expect([stop.reason, stop.stack, session.output()]).toEqual(['pause', ['<program>:1'], 'waiting\n']);
    session.project.write({ go: '' });
    expect((await stop.next()).line).toBe(2);
  });

  test('stops an endless loop that needs no Python in its body', async () => {
    const session = await debug(lines('> show: looping', '> loop [i]: `range(10**12)`:', '  [word] = again'));
    await session.printed('looping');
    await session.request('pause', { threadId: 1 });
    expect((await session.stopped()).reason).toBe('pause');
  });

  test('does nothing on a stopped lane', async () => {
    const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [5] });
    await session.request('pause', { threadId: stop.threadId });
    expect(await stop.locals()).toEqual({});
    expect((await stop.finish()).exitCode).toBe(0);
  });
});
