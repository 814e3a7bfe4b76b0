import { expect, test } from 'vitest';
import { debug, debugToStop, FENCE, lines } from '../support';

const SHARE = ['@share(total: int, people: int) -> int:', '  = `total // people`'];
const FAILING = lines(...SHARE, '@split(total: int) -> int:', '  = `share(total, 0)`', '> show: <split(`12`)>');

test('an error stops once, at the innermost statement with the whole stack, and then fails the run', async () => {
  const { session, stop } = await debugToStop(FAILING, {});
  expect(stop.body).toMatchObject({ reason: 'exception', description: 'exception' });
  expect(stop.stack).toEqual(['share:2', 'split:4', '<program>:5']);
  expect(await stop.locals()).toEqual({ total: '12', people: '0' });
  expect(await session.request('exceptionInfo', { threadId: stop.threadId })).toMatchObject({
    exceptionId: 'ZeroDivisionError',
    description: expect.stringContaining('by zero'),
  });

  const { exitCode, stderr } = await stop.finish();
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/main\.kedi:2:\d+/);
  expect(stderr).toContain('ZeroDivisionError');
});

test('an error on the way ends a step', async () => {
  const { stop } = await debugToStop(FAILING, { breakpoints: [5] });
  const failed = await stop.next();
  expect([failed.reason, failed.line]).toEqual(['exception', 2]);
});

test('with the filter off, an error fails the run without a stop', async () => {
  const session = await debug(FAILING, { filters: [] });
  expect(await session.finished()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('ZeroDivisionError') });
});

test('an error stops where it is raised though Python further out catches it, and the program goes on', async () => {
  const program = lines(
    ...SHARE,
    FENCE,
    'try:',
    '    share(1, 0)',
    'except ZeroDivisionError:',
    '    print("caught")',
    FENCE,
  );
  const { stop } = await debugToStop(program, {});
  expect([stop.reason, stop.stack[0]]).toEqual(['exception', 'share:2']);
  expect(await stop.finish()).toEqual({ exitCode: 0, stdout: 'caught\n', stderr: '' });
});

test('an error that a fragment catches itself never stops', async () => {
  const session = await debug(
    lines(FENCE, 'try:', '    1 / 0', 'except ZeroDivisionError:', '    print("fine")', FENCE),
  );
  expect(await session.finished()).toEqual({ exitCode: 0, stdout: 'fine\n', stderr: '' });
});

test('a known secret is masked in the message of an error', async () => {
  const secret = 'hunter2-hunter2';
  const program = lines('`import os; raise ValueError("refused " + os.environ["SHOP_PASSWORD"])`');
  const { session, stop } = await debugToStop(program, { env: { SHOP_PASSWORD: secret } });
  const { description } = await session.request('exceptionInfo', { threadId: stop.threadId });
  expect(description).toMatch(/refused .redacted./i);
  await stop.finish();
  expect(JSON.stringify(session.log)).not.toContain(secret);
});
