import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { debugToStop, FENCE, lines } from '../support';

test('a hover reads a name as its own line does, whichever frame is selected', async () => {
  const main = lines(
    FENCE,
    'LIMIT = 9',
    'def scale(n):',
    '    return n',
    FENCE,
    '> import: lib',
    '[n: int] = `1`',
    '@idle(n: int):',
    '  = <n>',
    '@outer(n: int):',
    '  = `inner(n + 1)`',
    '> show: `outer(n + 1)` `LIMIT`',
  );
  const lib = lines('[n] = module', '@inner(n: int):', '  = <n>', '> export:', '  inner');
  const files = { 'main.kedi': main, 'lib.kedi': lib, 'other.kedi': '[n] = other' };
  const { session, stop } = await debugToStop(files, { breakpoints: { 'main.kedi': [11], 'lib.kedi': [3] } });
  let { frames } = stop;
  const hover = async (file: string, line: number, column: number, frame = 0, expression = 'n') => {
    const place = { source: { path: session.project.path(file) }, line, column };
    return (await session.request('evaluate', { expression, context: 'hover', frameId: frames[frame].id, ...place }))
      .result;
  };
  expect(await hover('main.kedi', 12, 26, 0, 'LIMIT')).toBe('9');
  // An edit has moved the line.
  expect(await hover('main.kedi', 14, 26, 0, 'LIMIT')).toBe('9');

  ({ frames } = await stop.move('continue'));
  for (const frame of [0, 1, 2]) {
    const places = [hover('main.kedi', 7, 2, frame), hover('main.kedi', 10, 8, frame), hover('lib.kedi', 3, 6, frame)];
    expect(await Promise.all([...places, hover('lib.kedi', 1, 2, frame)])).toEqual(['1', '2', '3', "'module'"]);
  }
  const path = `vscode-remote://ssh-remote%2Bbox${pathToFileURL(session.project.path()).pathname}`;
  const remote = { expression: 'n', context: 'hover', frameId: frames[0].id, source: { path }, line: 7 };
  expect((await session.request('evaluate', remote)).result).toBe('1');
  await expect(hover('main.kedi', 9, 6)).rejects.toThrow('no value there');
  await expect(hover('main.kedi', 4, 12)).rejects.toThrow('no value there');
  await expect(hover('other.kedi', 1, 2)).rejects.toThrow('no value there');
});
