import { describe, expect, test } from 'vitest';
import { debugToStop, FENCE, lines, Session, TRIPLE, WITH_MODULE } from '../support';

describe('a breakpoint', () => {
  test('is verified on a line that can stop, and otherwise refused in place with a reason', async () => {
    const session = new Session(
      lines(
        FENCE,
        'import math',
        FENCE,
        '# a comment',
        '',
        '> if: `True`:',
        '  [a] = 1',
        '> else:',
        '  [a] = 2',
        '> profile: terse:',
        '  > effort: low',
        '>> A colour is [colour]',
        'and a shape is [shape].',
      ),
    );
    await session.initialize();
    const asked = [14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1];
    const answers = await session.setBreakpoints(asked);
    expect(answers.map(({ line }) => line)).toEqual(asked);
    expect(answers.filter(({ verified }) => verified).map(({ line }) => line)).toEqual([12, 10, 9, 7, 6, 2, 1]);
    expect(answers.filter(({ verified, message }) => verified === Boolean(message))).toEqual([]);
    expect(answers[0].message).toContain('outside the file');
  });

  test('that cannot work is answered as unverified, and spoils no other', async () => {
    const session = new Session({ 'main.kedi': TRIPLE, 'tool.py': 'x = 1\n', 'broken.kedi': '> nonsense: 1\n' });
    await session.initialize();
    const unverified = (reason: string) => ({ verified: false, message: expect.stringContaining(reason) });
    expect(await session.setBreakpoints([1], 'tool.txt')).toMatchObject([unverified('only in .kedi and .py files')]);
    expect(await session.setBreakpoints([1], 'deleted.kedi')).toMatchObject([unverified('does not exist')]);
    expect(await session.setBreakpoints([1], 'broken.kedi')).toMatchObject([unverified('error on line 1')]);
    expect(
      await session.setBreakpoints([
        { line: 2, condition: 'amount = 20' },
        { line: 3, hitCondition: 'twice' },
        { line: 5, logMessage: '{here' },
        { line: 6, column: 20 },
        { line: 0 },
        { line: 7, condition: '', column: 1 },
      ]),
    ).toMatchObject([
      unverified('condition cannot'),
      unverified('hit count cannot'),
      unverified('log message cannot'),
      unverified('inside a statement'),
      unverified('outside the file'),
      { verified: true },
    ]);
    await session.request('launch', { program: 'main.kedi', stopOnEntry: false });
    await session.request('configurationDone');
    expect((await session.walk('continue')).map(({ line }) => line)).toEqual([7]);
  });

  test('fires on every pass of a loop, until its file is given another set', async () => {
    const program = lines('> loop [n]: `range(5)`:', '  > show: <n>', '> show: between', '> show: last');
    const { session, stop } = await debugToStop(program, { breakpoints: [2, 3] });
    expect(await (await stop.continue()).watch('n')).toBe('1');
    const [moved] = await session.setBreakpoints([4, 3]);
    await session.setBreakpoints([4]);
    const last = await stop.continue();
    expect([last.line, last.body.hitBreakpointIds]).toEqual([4, [moved.id]]);
    expect(await session.setBreakpoints([])).toEqual([]);
    expect((await last.finish()).exitCode).toBe(0);
  });

  test('in a module verifies before the import, and again if the text that is loaded differs', async () => {
    const { session, stop } = await debugToStop(WITH_MODULE, { stopOnEntry: true });
    const [first, second] = await session.setBreakpoints([1, 2], 'helper.kedi');
    expect([first.verified, second.verified]).toEqual([true, true]);
    session.project.write({ 'helper.kedi': lines('# gone', '[second] = two', '> export: *') });
    const inModule = await stop.continue();
    expect(inModule.frames[0]).toMatchObject({ line: 2, source: { path: session.project.path('helper.kedi') } });
    expect(session.events('breakpoint')).toMatchObject([{ breakpoint: { id: first.id, verified: false } }]);
  });
});
