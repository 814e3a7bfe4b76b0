import { expect, test } from 'vitest';
import { commandLine, debugToStop, fenced, lines } from '../support';
import { debugApp, ownStack, trail } from './programs';

const PRICES = lines(
  'import math',
  'RATE = 2',
  'API_TOKEN = "tok-not-to-be-shown-1234"',
  'def price(n, *args):',
  '    cost = n * RATE',
  '    return cost # stop',
);

test('a stop in a file shows its locals, its module and its callers, and each can be read and set', async () => {
  const session = await debugApp(
    [
      'import json, prices',
      'n = "outer"',
      'print(json.dumps({1j}, default=lambda _: prices.price(3)), prices.RATE, n)',
    ],
    {},
    { 'prices.py': PRICES },
  );
  const stop = await session.stopped();
  expect(ownStack(stop)).toEqual(['price:6', '<module>:3']);
  const library = stop.frames.slice(1, -1);
  expect(library.map(({ name }) => name)).toEqual(['iterencode', 'encode', 'dumps']);
  expect(library[0]).toMatchObject({ presentationHint: 'subtle', source: { name: 'encoder.py' } });
  expect(await stop.scopeNames(1)).toEqual([]);
  await expect(stop.watch('n', 1)).rejects.toThrow('justMyCode');

  expect(await stop.scopeNames()).toEqual(['Locals', 'Globals']);
  expect(await stop.locals()).toMatchObject({ n: '3', cost: '6' });
  const globals = await stop.scope('Globals');
  expect(Object.keys(globals)).toEqual(['RATE', 'API_TOKEN', 'math', 'price', '__name__', '__file__']);
  expect(globals.API_TOKEN).not.toContain('1234');
  expect(await stop.watch('math.floor(cost / 4) + RATE')).toBe('3');
  expect(await stop.watch('n + __name__', 4)).toContain('outer__main__');
  const hover = (file: string, line: number) =>
    session.request('evaluate', {
      expression: 'n',
      context: 'hover',
      frameId: stop.frames[0].id,
      source: { path: session.project.path(file) },
      line,
    });
  expect((await hover('prices.py', 5)).result).toBe('3');
  expect((await hover('app.py', 2)).result).toContain('outer');

  const [locals, ofModule] = await stop.scopes();
  await session.request('setVariable', { variablesReference: locals.variablesReference, name: 'cost', value: '7' });
  await session.request('setVariable', { variablesReference: ofModule.variablesReference, name: 'RATE', value: '5' });
  await stop.evaluate('!args = (math.pi,); cost += RATE * len(args)', { context: 'repl' });
  await stop.evaluate('!n = n.upper()', { context: 'repl', frame: 4 });
  expect((await stop.finish()).stdout).toBe('12 5 OUTER\n');
});

test('steps go into a file from an inline expression, and out again', async () => {
  const files = {
    'main.kedi': lines(...fenced('from prices import price'), '[a: int] = `price(1)`', '> show: <a>'),
    'prices.py': PRICES,
  };
  const { stop } = await debugToStop(files, { breakpoints: [4] });
  const inside = await stop.stepIn();
  expect(inside.stack).toEqual(['price:5', '<program>:4']);
  expect(await inside.watch('RATE')).toBe('2');
  expect((await trail(inside, 'next', 'stepOut')).seen).toEqual(['price:6', '<program>:5']);
});

test('Step Back walks the lines that were stepped, with their values then', async () => {
  const session = await debugApp(
    ['def grow(rows):', '    rows.append(1)', '    return len(rows)', 'rows = []', 'n = grow(rows)', 'print(n)'],
    { stopOnEntry: true },
  );
  const entry = await session.stopped();
  expect([entry.reason, entry.stack]).toEqual(['entry', ['<module>:1']]);
  const { seen, stop } = await trail(entry, 'next', 'next', 'stepIn', 'next', 'next');
  expect(seen).toEqual(['<module>:4', '<module>:5', 'grow:2', 'grow:3', '<module>:6']);

  const after = await stop.back();
  expect([after.stack, await after.watch('len(rows)')]).toEqual([['grow:3', '<module>:5'], '1']);
  const before = await after.back();
  expect([before.line, await before.watch('len(rows)'), await before.watch('len(rows)', 1)]).toEqual([2, '0', '0']);
  expect(await before.scope('Globals')).not.toHaveProperty('n');
  const present = await trail(before, 'stepBack', 'next');
  expect(present.seen).toEqual(['<module>:5', '<module>:6']);
  expect((await present.stop.finish()).stdout).toBe('1\n');
});

test('without justMyCode a step enters a library, whose frame has variables', async () => {
  const session = await debugApp(['import textwrap', 'textwrap.indent("a", "> ") # stop'], { justMyCode: false });
  const inside = await (await session.stopped()).stepIn();
  expect(inside.frames.map(({ name }) => name)).toEqual(['indent', '<module>']);
  expect(await inside.copy('prefix')).toBe('> ');
});

test('the terminal goes up and down past the frames of a library', async () => {
  const files = {
    'app.py': lines('import json', 'def plain(_):', '    breakpoint()', 'json.dumps(1j, default=plain)'),
  };
  const { stdout } = await commandLine(files, ['debug', 'app.py'], {
    input: lines('continue', 'stack', 'up', 'down', 'continue'),
  });
  expect(stdout).toMatch(/#1 iterencode at .*\n +and 2 more in libraries\n +#4 <module>/);
  expect(stdout).toMatch(/\n#4 <module> at app.py:4[^]*#0 plain at app.py:3/);
});
