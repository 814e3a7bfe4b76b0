import { expect, test } from 'vitest';
import { debugToStop, FENCE, lines, TRIPLE } from '../support';

const NESTED = lines(
  FENCE,
  'RATE = 3',
  FENCE,
  '[place] = top',
  '@outer(a):',
  '  @middle(b):',
  '    @inner(c):',
  '      = <a><b><c>',
  '    = <inner(z)>',
  '  = <middle(y)>',
  '> show: <outer(x)>',
);

test('frames come innermost first, each caller at its call, and can be paged', async () => {
  const { session, stop } = await debugToStop(NESTED, { breakpoints: [8] });
  expect(stop.stack).toEqual(['inner:8', 'middle:9', 'outer:10', '<program>:11']);
  const page = (startFrame: number, levels?: number) =>
    session.request('stackTrace', { threadId: 1, startFrame, levels });
  expect(await page(1, 2)).toEqual({ stackFrames: stop.frames.slice(1, 3), totalFrames: 4 });
  expect((await page(3, 20)).stackFrames).toEqual(stop.frames.slice(3));
  expect((await page(0, 0)).stackFrames).toEqual(stop.frames);
  expect((await page(9)).stackFrames).toEqual([]);
});

test('every frame has its locals, closures and globals, and the top one has the prelude’s names too', async () => {
  const { stop } = await debugToStop(NESTED, { breakpoints: [8] });
  expect(await stop.scopeNames()).toEqual(['Locals', 'Closure 1', 'Closure 2', 'Globals', 'Python']);
  expect(await stop.locals()).toEqual({ c: "'z'" });
  expect(await stop.scope('Closure 1')).toEqual({ b: "'y'" });
  expect(await stop.scope('Closure 2')).toEqual({ a: "'x'" });
  expect(await stop.scope('Globals')).toEqual({ place: "'top'" });
  expect(await stop.scope('Python')).toEqual({ RATE: '3' });

  expect(await stop.scopeNames(1)).toEqual(['Locals', 'Closure 1', 'Globals']);
  expect(await stop.scopeNames(2)).toEqual(['Locals', 'Globals']);
  expect(await stop.locals(3)).toEqual({ place: "'top'" });
  expect(await stop.scope('Globals', 3)).toEqual({ place: "'top'" });
});

test('an empty scope can be expanded', async () => {
  const { session, stop } = await debugToStop(TRIPLE, { stopOnEntry: true });
  const scopes = await stop.scopes();
  expect(scopes.length).toBeGreaterThanOrEqual(2);
  for (const scope of scopes) {
    expect(scope.variablesReference).toBeGreaterThan(0);
    expect(await session.children(scope)).toEqual([]);
  }
});

test('in a branch or a loop pass, Locals merges the blocks with the innermost winning', async () => {
  const program = lines(
    '@tune(tone, pace):',
    '  > loop [beat]: `[1]`:',
    '    [tone] = mid',
    '    > if: `True`:',
    '      [tone] = high',
    '      > show: <tone>',
    '  = <tone>',
    '= <tune(low, slow)>',
  );
  const { stop } = await debugToStop(program, { breakpoints: [6, 7] });
  const names = (await stop.variables()).map(({ name }) => name);
  expect(names.toSorted()).toEqual(['beat', 'pace', 'tone']);
  expect(await stop.locals()).toEqual({ tone: "'high'", pace: "'slow'", beat: '1' });
  expect(await stop.scopeNames()).not.toContain('Closure 1');
  expect(await (await stop.continue()).locals()).toEqual({ tone: "'low'", pace: "'slow'" });
});

test('Changes appears from the second stop, with the locals that are new or differ', async () => {
  const program = lines(
    '[same] = still',
    '[count: int] = `1`',
    '[rows: Any] = `[[1]]`',
    '[count] := `2`',
    '[fresh] = new',
    '`rows[0].append(2)`',
    '[same] := still',
    '= end',
  );
  const { stop } = await debugToStop(program, { breakpoints: [4, 6] });
  expect(await stop.scopeNames()).not.toContain('Changes');
  const second = await stop.continue();
  expect(await second.scope('Changes')).toEqual({ count: '2', fresh: "'new'" });
  const mutated = await second.next();
  expect(Object.keys(await mutated.scope('Changes'))).toEqual(['rows']);
  expect(await (await mutated.next()).scope('Changes')).toEqual({});
});

test('resuming expires frame ids and variable references for good', async () => {
  const { session, stop } = await debugToStop(TRIPLE, { breakpoints: [2] });
  const [{ variablesReference }] = await stop.scopes();
  const frameId = stop.frames[0].id;
  const later = await stop.next();
  await later.locals();

  expect(await session.send('scopes', { frameId })).toMatchObject({ success: false });
  expect(await session.send('variables', { variablesReference })).toMatchObject({ success: false });
  expect(await session.send('evaluate', { expression: 'amount', frameId })).toMatchObject({ success: false });
  expect(await later.watch('amount')).toBe('14');
});

test('a snapshot is a copy: what a running thread changes afterwards does not show in it', async () => {
  const program = lines(
    '[rows: Any] = `[1]`',
    FENCE,
    'import os, threading, time',
    'def grow(rows=rows):',
    '    while not os.path.exists("go"):',
    '        time.sleep(0.005)',
    '    rows.append(2)',
    '    print("grown")',
    'threading.Thread(target=grow).start()',
    FENCE,
    '> show: one',
    '> show: two',
  );
  const { session, stop } = await debugToStop(program, { breakpoints: [11] });
  session.project.write({ go: '' });
  await session.printed('grown');
  expect(await stop.expand('rows')).toEqual({ 0: '1' });
  expect(await (await stop.next()).expand('rows')).toEqual({ 0: '1', 1: '2' });
});
