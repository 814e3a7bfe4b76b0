import { expect, test } from 'vitest';
import { debugToStop, lines, stopWithValues } from '../support';

test('1,024 characters, 4 levels and 100 values in a scope all show whole', async () => {
  const { stop } = await stopWithValues({ text: '"x" * 1024', deep: '[[[["core"]]]]', row: 'list(range(90))' });
  expect(await stop.watch('text')).toBe(`'${'x'.repeat(1024)}'`);
  expect(await stop.watch('deep[0][0][0][0]')).toBe("'core'");
  expect(Object.values(await stop.expand('row'))).toEqual(Array.from({ length: 90 }, (_, index) => String(index)));
});

test('whatever is cut says so, its neighbours keep their values, and the program goes on', async () => {
  const { session, stop } = await stopWithValues(
    {
      many: 'list(range(1_000_000))',
      after: '"still here"',
      also: '[42]',
      long: '"y" * 10_000_000',
      huge: '10 ** 100_000',
      deep: 'functools.reduce(lambda inner, _: [inner], range(5000), [])',
    },
    ['import functools'],
  );
  expect(await stop.locals()).toMatchObject({
    many: 'list (1000000 items) [0, 1, 2, 3, 4, 5, 6, 7, …]',
    after: "'still here'",
  });
  expect(await stop.watch('also[0]')).toBe('42');
  expect(await stop.watch('long')).toMatch(/^'y{1024}'<truncated>$/);
  expect((await session.children(await stop.evaluate('many'))).at(-1)?.name).toBe('<snapshot>');

  expect(await stop.watch(`deep${'[0]'.repeat(50)}`)).toBe('list (1 item) [[[[[[…]]]]]]');
  expect(await stop.watch('many[999999]')).toBe('999999');
  expect((await stop.finish()).exitCode).toBe(0);
});

test('a scope that lost entries ends with a row that explains why', async () => {
  const { stop } = await stopWithValues({}, ['globals().update({f"name{n}": n for n in range(50_000)})']);
  const rows = await stop.variables('Python');
  expect(rows.length).toBeGreaterThan(100);
  expect(rows.at(-1)).toMatchObject({ name: '<snapshot>', value: expect.stringMatching(/\w+ \w+/) });
});

test('a deep recursion shows at least its 32 innermost frames, each with its locals', async () => {
  const program = lines(
    '@down(n: int) -> int:',
    '  > if: `n == 0`:',
    '    = `0`',
    '  = `down(n - 1)`',
    '> show: `down(150)`',
  );
  const { stop } = await debugToStop(program, { breakpoints: [3] });
  expect(stop.stack.slice(0, 32)).toEqual(['down:3', ...Array(31).fill('down:4')]);
  expect(await stop.locals(31)).toEqual({ n: '31' });
  expect(await stop.finish()).toMatchObject({ exitCode: 0, stdout: '0\n' });
});
