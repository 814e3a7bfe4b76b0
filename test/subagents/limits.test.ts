import { expect, onTestFinished, test, vi } from 'vitest';
import { Clock } from '../../worker/clock';
import { Child, type Lineage } from '../../worker/interpreter/features/agents/child';

const newChild = () => new Child('kid-1', 'kid', {} as Lineage);

test('a child has 120 s, of which time spent stopped is no part', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [child, clock] = [newChild(), new Clock()];
  child.begin(clock);
  vi.advanceTimersByTime(119_000);
  clock.hold();
  vi.advanceTimersByTime(600_000);
  clock.release();
  expect(child.status).toBe('running');
  vi.advanceTimersByTime(1000);
  expect([child.status, child.signal.aborted]).toEqual(['timed_out', true]);
  await expect(child.result).rejects.toThrow('timed out after 120 s');
});

test('a child is refused a 17th tool call', () => {
  const child = newChild();
  child.spend('tool calls', 16);
  expect(() => child.spend('tool calls', 1)).toThrow('more than its 16 tool calls');
});
