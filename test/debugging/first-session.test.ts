import { expect, test } from 'vitest';
import { debug, debugToStop, TRIPLE } from '../support';

test('a program with no model runs to its end, with no key or network', async () => {
  const session = await debug(TRIPLE);
  expect(await session.finished()).toEqual({ exitCode: 0, stdout: 'Three times over makes 42.\n', stderr: '' });
});

test('a breakpoint shows the stack and the locals, next assigns, and stepOut reaches the caller', async () => {
  const { stop } = await debugToStop(TRIPLE, { breakpoints: [2] });
  expect(stop.stack).toEqual(['triple:2', '<program>:6']);
  expect(await stop.locals()).toEqual({ amount: '14' });

  const assigned = await stop.next();
  expect(assigned.line).toBe(3);
  expect(await assigned.locals()).toEqual({ amount: '14', total: '42' });

  const returned = await assigned.stepOut();
  expect(returned.stack).toEqual(['<program>:7']);
  expect(await returned.locals()).toEqual({ '(return) triple': '42', start: '14', outcome: '42' });
});

test.each([
  ['next', [1, 5, 6, 7]],
  ['stepIn', [1, 5, 6, 2, 3, 7]],
] as const)('from the entry stop, repeated %s visits lines %j and then finishes', async (movement, visited) => {
  const session = await debug(TRIPLE, { stopOnEntry: true });
  const stops = await session.walk(movement);
  expect(stops.map(({ line }) => line)).toEqual(visited);
  expect(stops.map(({ reason }) => reason)).toEqual(['entry', ...visited.slice(1).map(() => 'step')]);
  for (const { body, reason } of stops)
    expect(body).toMatchObject({ threadId: 1, description: reason, kediBoundary: 'statement' });
  expect(session.outcome).toMatchObject({ exitCode: 0, stdout: 'Three times over makes 42.\n' });
});
