import { expect, test } from 'vitest';
import { calls, debugWithModel, DONE } from '../support';
import { boss, family, kid, task } from './support';

test("a delegated child is a lane with its profile's name, where model filters stop", async () => {
  const { session } = await debugWithModel(
    [...family(), '[reply] << go'],
    [boss(calls('delegate_task', { subagent: 'kid', task: 'Look.' })), kid(DONE), boss(DONE)],
    { filters: ['model_result'] },
  );
  const stop = await session.stopped();
  expect(stop.stack).toEqual(['<model>:1', 'kid:1', '<model>:6', '<program>:6']);
  expect((await session.request('threads')).threads).toContainEqual({ id: stop.threadId, name: 'kid' });
  expect((await session.send('kediModelCalls', {})).body.calls).toMatchObject([{ kind: 'raw' }, { kind: 'subagent' }]);
  const parent = await stop.continue();
  expect(session.events('thread')).toContainEqual({ reason: 'exited', threadId: stop.threadId });
  expect((await parent.finish()).exitCode).toBe(0);
});

test("a handle shows its task's id, profile and status", async () => {
  const program = [...family(), ...task('job', 'x'), '> await [r]: job', '> show: end'];
  const { session, model } = await debugWithModel(program, [{ ...DONE, hold: true }], { breakpoints: [8, 9] });
  const before = await session.stopped();
  expect(await before.expand('job')).toMatchObject({ status: expect.stringContaining('running') });
  (await model.request()).release();
  const after = await before.continue();
  expect(Object.values(await after.expand('job')).join()).toMatch(/kid-1.*kid.*completed/);
  expect(await after.watch('r.task_summary')).toContain('done');
});

test('the first failure of a group cancels the rest, even a child that is stopped', async () => {
  const { session, model } = await debugWithModel(
    [...family(), ...task('a', 'Fine'), ...task('b', 'Doomed'), '> task_group:', '  > await: a', '  > await: b'],
    [kid(DONE, 'Fine'), kid({ status: 400, hold: true }, 'Doomed')],
    { filters: ['model_result'] },
  );
  const { threadId } = await session.stopped();
  await model.request(1);
  for (const request of model.requests) request.release();
  expect(await session.finished()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('scripted failure') });
  expect(session.events('thread')).toContainEqual({ reason: 'exited', threadId });
});
