import { expect, test } from 'vitest';
import { pythonOf } from '../../scripts/venv';
import { why } from '../provenance/support';
import { calls, debug, DONE, fenced, lines, ModelServer, Project, run, toolResults, type Turn } from '../support';
import { boss, envelope, family, kid } from './support';

const ASK = ['[reply] << go', '> show: <reply>'];
const DYNAMIC = '> workflow: dynamic';
const workflow = (...code: string[]) => boss(calls('run_workflow', { code: code.join('\n') }));
const optionsFor = ({ env }: ModelServer) => ({ model: 'openai:m', env, python: pythonOf('monty-venv') });

async function ask(program: string[], ...turns: Turn[]) {
  const model = await ModelServer.start(...turns);
  const outcome = await run(lines(...program), optionsFor(model));
  return { ...outcome, problems: model.problems, results: toolResults(model) ?? [], bodies: model.bodies };
}

test('a workflow runs its children four at a time, shows in why, and replays from a recording and a trace', async () => {
  const jobs = [1, 2, 3, 4, 5];
  const model = await ModelServer.start(
    workflow(
      'import asyncio',
      'found = await asyncio.gather(*[kid(task=f"Job {n}") for n in range(1, 6)])',
      'total = sum(each["final_result"] for each in found)',
      'print("total", total)',
      'last = await kid(task=f"Spell {total}", final_schema={"type": "string"})',
      '[[each["run_id"] for each in found], last["final_result"], 2**70]',
    ),
    ...jobs.map((n) => kid({ ...envelope(n), hold: n < 5 }, `Job ${n}`)),
    kid(envelope('fifteen'), 'Spell 15'),
    boss(DONE),
  );
  const project = new Project(lines(...family(['> output: int'], [DYNAMIC]), ...ASK, '[end] = end'));
  const options = optionsFor(model);
  const session = await debug(project, {
    ...options,
    record: 'calls.jsonl',
    breakpoints: [10],
    filters: ['model_code'],
  });
  const before = await session.stopped();
  expect(model.requests).toHaveLength(1);
  await before.resume('continue');
  await model.request(4);
  expect(model.requests.map(({ text }) => text).join()).not.toContain('Job 5');
  for (const request of model.requests.toReversed()) request.release();
  await session.stopped();
  const chain = (await why(session, 'reply')).join('\n');
  expect(chain).toMatch(/run_workflow[^]*answer of call 7[^]*Spell 15/);
  const [parent] = (await session.client.request('kediModelCalls', { id: 1 })).calls;
  expect(parent.tools).toMatchObject([{ snippet: { code: expect.stringContaining('gather'), output: 'total 15\n' } }]);
  await session.send('kediSaveTrace', { path: 'run.keditrace' });

  expect(model.bodies.slice(0, 2).map(({ tools = [] }) => tools.map((tool) => tool.function.name))).toEqual([
    ['run_workflow'],
    [],
  ]);
  expect(toolResults(model)).toEqual([
    '{"result":[["kid-1","kid-2","kid-3","kid-4","kid-5"],"fifteen",1180591620717411303424],"output":"total 15\\n"}',
  ]);
  for (const replay of ['calls.jsonl', 'run.keditrace'])
    expect(await run(project, { ...options, replay })).toMatchObject({ stdout: 'done\n' });
  expect(model.problems).toEqual([]);
});

test('wrong code starts no child, a correction reuses what succeeded, and the code may catch a failure', async () => {
  const twice = ['a = await kid(task="Same")', 'b = await kid(task="Same")'];
  const { stdout, results, problems } = await ask(
    [...family([], [DYNAMIC]), ...ASK],
    boss(calls('run_workflow', { code: '1', final_schema: {} })),
    workflow('await kid(task="Never")', 'await kid(task=1)'),
    workflow(...twice, 'a["nothing"]'),
    kid({ text: 'one' }, 'Same'),
    kid({ text: 'two' }, 'Same'),
    workflow(
      ...twice,
      'try:',
      '    await kid(task="Doomed")',
      'except RuntimeError as error:',
      '    print(error)',
      'a["task_summary"] + b["task_summary"]',
    ),
    kid({ status: 400 }, 'Doomed'),
    workflow('open("main.kedi").read()'),
    boss(DONE),
  );
  expect([stdout, problems]).toEqual(['done\n', []]);
  const expected = [
    /arguments are wrong/,
    /invalid-argument-type/,
    /line 3: KeyError/,
    /"onetwo".*kid-3 ended as failed/,
    /open|Permission/,
  ];
  expect(results).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('the code cannot catch the end of a budget, and a failure that it leaves fails the call', async () => {
  const greedy = workflow(
    'while True:',
    '    try:',
    '        await kid(task="More")',
    '    except Exception:',
    '        pass',
  );
  const limited = await ask(
    [...family([], [DYNAMIC, '> max_agents: 1']), ...ASK],
    greedy,
    kid({ status: 400 }),
    boss(DONE),
  );
  expect(limited.results).toEqual([expect.stringContaining('max_agents is 1')]);
  expect(limited.stderr).toContain('SubagentError: the subagent kid-1 ended as failed');

  const budget = ['> budget:', '  request_limit: 2'];
  const spent = await ask([...family([], [DYNAMIC]), ...budget, ...ASK], greedy, kid(DONE));
  expect([spent.stderr, spent.problems]).toEqual([expect.stringContaining('RunBudgetExceeded'), []]);
});

test("a child's workflow borrows its place, and no workflow runs within another", async () => {
  const program = [
    ...['> profile: leaf:', '  > instructions: Be the leaf.'],
    ...family(['> subagent: leaf', DYNAMIC]),
    ...[1, 2, 3, 4].flatMap((n) => [`> task [t${n}]: kid:`, '  >> Split.']),
    ...[1, 2, 3, 4].map((n) => `> await: t${n}`),
    ...['> profile: nesting:', `  ${DYNAMIC}`, '> use: nesting', ...ASK],
  ];
  const split = calls('run_workflow', { code: 'import asyncio\nawait asyncio.gather(leaf(task="a"), leaf(task="b"))' });
  const leaf = { ...DONE, expect: ['Be the leaf.'] };
  const { results, problems, stdout } = await ask(
    program,
    ...[1, 2, 3, 4].flatMap(() => [kid({ ...split, absent: ['leaf-2'] }), leaf, leaf, kid(DONE, 'leaf-2')]),
    workflow('try:', '    await kid(task="Nest.")', 'except RuntimeError as error:', '    print(error)'),
    boss(DONE),
  );
  expect([stdout, problems, results]).toEqual(['done\n', [], [expect.stringContaining('cannot run within another')]]);
});

test("a deferred capability's child must be loaded, and comes with that capability's hooks", async () => {
  const use = workflow('await kid(task="Look.")');
  const { results, problems } = await ask(
    [
      ...fenced(
        'from kedi import PreToolUseDecision',
        'def refuse(event): return PreToolUseDecision.deny(reason="not now")',
      ),
      ...['> profile: kid:', '  > instructions: Be the kid.', '> profile: other:', '  > instructions: Be the other.'],
      ...['> capability: extra:', '  > defer: true', '  > subagent: kid', '  > hooks:', '    pre_tool_use: `refuse`'],
      ...['> profile: boss:', '  > subagent: other', '  > use: extra', `  ${DYNAMIC}`, '> use: boss', ...ASK],
    ],
    use,
    calls('load_capability', { id: 'extra' }),
    use,
    workflow('(await other(task="Look."))["task_summary"]'),
    { text: 'seen', expect: ['Be the other.'] },
    DONE,
  );
  const expected = [/`kid` used when not defined/, /is loaded/, /not now/, /"seen"/];
  expect([results, problems]).toEqual([expected.map((pattern) => expect.stringMatching(pattern)), []]);
});

test('a workflow with no child, or in a Python without Monty, fails before any request', async () => {
  const model = await ModelServer.start();
  const options = { model: 'openai:m', env: model.env };
  const childless = await run(lines('> profile: boss:', `  ${DYNAMIC}`, '> use: boss', ...ASK), options);
  expect(childless.stderr).toMatch(/main\.kedi:4[^]*needs a > subagent:/);
  expect((await run(lines(...family([], [DYNAMIC]), ...ASK), options)).stderr).toContain('pydantic-monty');
  expect(model.requests).toEqual([]);
});

test.each([
  ['a workflow', [DYNAMIC], workflow('await kid(task="Count")')],
  ['delegate_task', [], boss(calls('delegate_task', { subagent: 'kid', task: 'Count' }))],
])(
  "in why, the child of %s comes from its parent's prompt, and no link leads back to itself",
  async (_, members, turn) => {
    const model = await ModelServer.start(turn, kid(calls('twice', { n: 2 })), kid({ text: 'four' }), boss(DONE));
    const twice = ['@twice(n: int) -> int:', '  = `2 * n`'];
    const program = [
      ...twice,
      ...family(['> use: twice', '> approval: allow'], [...members, '> approval: allow']),
      ...ASK,
      '[end] = end',
    ];
    const session = await debug(new Project(lines(...program)), {
      ...optionsFor(model),
      breakpoints: [program.length],
    });
    await session.stopped();
    const { links } = await session.request('kediWhy', { expression: 'reply' });
    const titleOf = (wanted: number) => links.find(({ id }) => id === wanted)?.title;
    const causes = Object.fromEntries(links.map(({ title, from }) => [title, from.map(titleOf)]));
    expect(causes).toMatchObject({ 'prompt of call 2': ['prompt of call 1'], 'n of twice()': ['prompt of call 2'] });
    for (const [at, { from }] of links.entries())
      expect(links.slice(0, at + 1).filter(({ id }) => from.includes(id))).toEqual([]);
    await session.request('kediGoTo', {
      threadId: 1,
      moment: links.find(({ title }) => title === 'prompt of call 2')!.moment,
    });
    expect((await session.stopped()).line).toBe(program.length - 2);
  },
);
