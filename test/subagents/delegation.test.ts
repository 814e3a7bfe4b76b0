import { expect, test } from 'vitest';
import { ask, calls, DONE, lines, ModelServer, Project, run, toolResults } from '../support';
import { boss, envelope, family, kid } from './support';

const ASK = ['[reply] << go', '> show: <reply>'];
const delegate = (task: string, more = {}) => boss(calls('delegate_task', { subagent: 'kid', task, ...more }));
const onRun = (name: string, run_id: string, more = {}) => boss(calls(name, { run_id, ...more }));
const refused = kid({ status: 400 }, 'Doomed');

test('final_schema overrides > output:, a finished child continues, and it all replays', async () => {
  const model = await ModelServer.start(
    delegate('Count.', { final_schema: { type: 'integer' } }),
    kid(envelope('two')),
    kid(envelope(2)),
    onRun('continue_subagent', 'kid-1', { task: 'Again.' }),
    kid(envelope(3), 'Count.', 'Again.'),
    boss(DONE),
  );
  const project = new Project(lines(...family(['> output: str']), ...ASK));
  const options = { model: 'openai:m', env: model.env };
  expect(await run(project, { ...options, record: 'calls.jsonl' })).toMatchObject({ stdout: 'done\n' });
  expect(toolResults(model).map((text) => JSON.parse(text))).toEqual([
    { run_id: 'kid-1', subagent: 'kid', task_summary: 'summary', final_result: 2 },
    { run_id: 'kid-2', subagent: 'kid', task_summary: 'summary', final_result: 3 },
  ]);
  expect(await run(project, { ...options, replay: 'calls.jsonl' })).toMatchObject({ stdout: 'done\n' });
  expect(model.problems).toEqual([]);
});

test("a child's tool knows its run and conversation, and only the latest run continues", async () => {
  const where = kid(calls('where'));
  const outcome = await ask(
    [
      '```',
      'import kedi',
      '@kedi.tool(risk="read_only")',
      'async def where() -> None:',
      '    run = kedi.current_subagent_execution()',
      '    print(run and (run.run_id, run.conversation_id, run.profile.name))',
      '```',
      ...family(['> use: where'], ['> use: where']),
      ...ASK,
    ],
    [
      ...[delegate('One.'), where, kid(DONE)],
      ...[onRun('continue_subagent', 'kid-1', { task: 'Two.' }), where, kid(DONE)],
      ...[onRun('continue_subagent', 'kid-1', { task: 'Three.' }), boss(calls('where')), boss(DONE)],
    ],
  );
  expect(outcome.stdout).toBe(
    lines("('kid-1', 'run-1/kid-1', 'kid')", "('kid-2', 'run-1/kid-1', 'kid')", 'None', 'done'),
  );
  expect(toolResults(outcome)[2]).toContain('only the latest run can be continued, and kid-2 followed kid-1');
});

test("a child's result reaches its parent with every digit", async () => {
  const answer = '{"task_summary": "found", "final_result": 12345678901234567891}';
  const outcome = await ask(
    [...family(['> output: int']), ...ASK],
    [delegate('Find.'), kid({ text: answer }), boss(DONE)],
  );
  expect(toolResults(outcome)).toEqual([expect.stringContaining('"final_result":12345678901234567891}')]);
});

test('background children can be watched, told and cancelled; a fifth is refused; one left over fails the call', async () => {
  const outcome = await ask(
    [...family(), ...ASK],
    [
      ...[1, 2, 3, 4].flatMap((n) => [delegate(`Job ${n}`, { background: true }), kid({ ...DONE, hold: true })]),
      delegate('Job 5'),
      onRun('wait_subagent', 'kid-1', { timeout: 0.01 }),
      boss(calls('send_subagent_input', { task_id: 'kid-2', message: 'Hurry.' })),
      onRun('cancel_subagent', 'kid-1'),
      onRun('subagent_status', 'kid-1'),
      boss(calls('delegate_task', { subagent: 'boss', task: 'x' })),
      boss(DONE),
    ],
  );
  const expected = ['4 subagents are running', '"running"', '"queued"', '"cancelled"', '"cancelled"', 'allowed values'];
  expect(toolResults(outcome).slice(4)).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(outcome.stderr).toContain('never waited for the background subagent kid-2');
});

test("a child's message reaches its parent's next request", async () => {
  const { stdout, users } = await ask(
    [...family(), ...ASK],
    [delegate('Look.'), kid(calls('send_parent_message', { message: 'Halfway.' })), kid(DONE), boss(DONE)],
  );
  expect([stdout, users.at(-1)]).toEqual(['done\n', ['go', 'A message from the subagent kid-1:\nHalfway.']]);
});

test("a child's failure is shown to the model, and fails the call unless the same task then succeeds", async () => {
  const failed = await ask(
    [...family(), ...ASK],
    [delegate('Doomed'), refused, delegate('Other'), kid(DONE, 'Other'), boss(DONE)],
  );
  expect(toolResults(failed)[0]).toContain('kid-1 ended as failed');
  expect(failed.stderr).toContain('SubagentError: the subagent kid-1');
  const mended = await ask(
    [...family(), ...ASK],
    [delegate('Doomed'), refused, delegate('Doomed'), kid(DONE), boss(DONE)],
  );
  expect(mended.stdout).toBe('done\n');
});

test('a conversation with a child is refused a ninth turn', async () => {
  const more = [1, 2, 3, 4, 5, 6, 7].flatMap((n) => [
    onRun('continue_subagent', `kid-${n}`, { task: 'On.' }),
    kid(DONE),
  ]);
  const last = onRun('continue_subagent', 'kid-8', { task: 'On.' });
  const outcome = await ask([...family(), ...ASK], [delegate('Go.'), kid(DONE), ...more, last, boss(DONE)]);
  expect(toolResults(outcome).at(-1)).toContain('only 8 turns');
});

test.each([
  [100, 5, 'nest only 5 deep'],
  [2, 2, 'max_agents is 2'],
])('with max_agents %i a chain of descendants ends after %i', async (maxAgents, depth, message) => {
  const profiles = [0, 1, 2, 3, 4, 5].flatMap((n) => [`> profile: p${n}:`, `  > subagent: p${n + 1}`]);
  profiles.splice(1, 0, `  > max_agents: ${maxAgents}`);
  const levels = Array.from({ length: depth + 1 }, (_, n) => n + 1);
  const { bodies, stdout } = await ask(
    [...profiles, '> profile: p6:', '  > effort: low', '> use: p0', ...ASK],
    [...levels.map((n) => calls('delegate_task', { subagent: `p${n}`, task: 'Go.' })), ...levels.map(() => DONE)],
  );
  expect([stdout, toolResults({ bodies: [bodies[depth + 1]] })]).toEqual([
    'done\n',
    [expect.stringContaining(message)],
  ]);
});

test.each([
  [['> workflow: blocking'], [], false],
  [['> workflow:', '  > tools: send_subagent_input'], ['send_subagent_input'], false],
  [
    ['> workflow:', '  > mode: delegate', '  > tools:', '    cancel_subagent', '    wait_subagent'],
    ['wait_subagent', 'cancel_subagent'],
    true,
  ],
])('%j chooses the tools of a parent and of its child', async (members, controls, hasBackground) => {
  const model = await ModelServer.start(delegate('Look.'), kid(DONE), boss(DONE));
  const outcome = await run(new Project(lines(...family([], members), ...ASK)), { model: 'openai:m', env: model.env });
  expect(outcome.stdout).toBe('done\n');
  const [parent, child] = model.bodies.map(({ tools = [] }) => tools.map((tool) => tool.function));
  expect(parent.map(({ name }) => name)).toEqual(['delegate_task', ...controls]);
  expect('background' in parent[0].parameters.properties).toBe(hasBackground);
  expect(child.map(({ name }) => name)).toEqual(controls[0] === 'send_subagent_input' ? ['send_parent_message'] : []);
});
