import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { settlesWithin, TIMED_OUT, unlessAborted, within } from '../../base/waiting';

const never = new Promise<never>(() => undefined);
const HOUR_MS = 3_600_000;

test('a wait ends with its work, its deadline or its signal', async () => {
  expect(await within(Promise.resolve(1), HOUR_MS)).toBe(1);
  expect(await within(never, 0)).toBe(TIMED_OUT);
  expect(await settlesWithin(Promise.reject(new Error('failed')), HOUR_MS)).toBe(true);
  expect(await settlesWithin(never, 0)).toBe(false);

  const stopper = new AbortController();
  const waiting = within(never, HOUR_MS, stopper.signal);
  stopper.abort(new Error('given up'));
  await expect(waiting).rejects.toThrow('given up');
  await expect(unlessAborted(Promise.resolve(1), stopper.signal)).rejects.toThrow('given up');
});

test('a signal that outlives many waits keeps no listener of theirs', async () => {
  const { signal } = new AbortController();
  await unlessAborted(Promise.resolve(), signal);
  await within(never, 0, signal);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
