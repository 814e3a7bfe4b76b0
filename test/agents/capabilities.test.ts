import { expect, test } from 'vitest';
import { boss, kid, task } from '../subagents/support';
import { ask, calls, DONE, FENCE, toolResults } from '../support';

const TOOLS = ['@owned():', '  = mine', '@loose():', '  = yours'];
const load = (id: string) => calls('load_capability', { id });

test('capabilities add instructions once, and a reset withdraws those but not the tools, policy or hooks', async () => {
  const outcome = await ask(
    [
      ...TOOLS,
      '> capability: brief:',
      '  > instructions: Be brief.',
      '> capability: owner:',
      '  > instructions: Own it.',
      '  > use: brief',
      '  > use: owned',
      '  > approval: allow',
      '  > hooks:',
      '    pre_tool_use: `lambda event: print("hook", event.tool_name)`',
      '> instructions: Base.',
      '> approval: deny',
      ...['> use:', '  loose', '  owner', '  brief', '  owner', '>> one'],
      ...['> instructions: Base.', '>> two'],
      ...['> use: brief', '>> three'],
    ],
    [DONE, DONE, calls('owned'), calls('loose'), DONE],
  );
  expect(outcome.systems.slice(0, 3).map((text) => text.split('\n\n').slice(0, -1))).toEqual([
    ['Base.', 'Own it.', 'Be brief.'],
    ['Base.'],
    ['Base.', 'Be brief.'],
  ]);
  expect(toolResults(outcome)).toEqual(['mine', 'This call was denied: the policy is deny.']);
  expect(outcome.stdout).toBe('hook owned\n');
});

test('deferred capabilities load one level at a time, for one call, and parents may share a child', async () => {
  const parent = (name: string) => [
    `> capability: ${name}:`,
    '  ###',
    '  Reviews.',
    '  ###',
    '  > defer: `True`',
    '  > use: inner',
  ];
  const outcome = await ask(
    [
      ...[FENCE, 'from kedi import ApprovalDecision', FENCE],
      ...TOOLS,
      '> capability: inner:',
      '  > defer: true',
      '  > instructions: Look first.',
      '  > approval: `lambda request: ApprovalDecision.allow()`',
      '  > use: owned',
      ...parent('outer'),
      ...parent('other'),
      ...['> use: outer', '> use: other', '>> one', '>> two'],
    ],
    [calls('owned'), load('inner'), load('outer'), load('inner'), load('inner'), calls('owned'), DONE, DONE],
  );
  expect(outcome.stderr).toBe('');
  expect(outcome.bodies[0].tools[0].function.description).toMatch(/:\n- outer: Reviews.\n- other: Reviews.$/);
  expect(JSON.stringify(outcome.bodies[0])).not.toMatch(/Look first|inner|owned/);
  expect(toolResults({ bodies: outcome.bodies.slice(0, -1) })).toEqual([
    expect.stringContaining('There is no tool owned'),
    'LookupError: there is no capability "inner" to load',
    'The capability outer is loaded.',
    'The capability inner is loaded.\n\nLook first.',
    'The capability inner is loaded.',
    'mine',
  ]);
  expect(outcome.bodies.at(-1)!.tools).toEqual(outcome.bodies[0].tools);
});

test("a capability's subagents join the agent's, under its hooks, and a deferred one's only once it is loaded", async () => {
  const delegate = (subagent: string) => boss(calls('delegate_task', { subagent, task: 'Look.' }));
  const outcome = await ask(
    [
      ...['> profile: kid:', '  > instructions: Be the kid.', '> profile: expert:', '  > instructions: Be the kid.'],
      ...['> capability: eager:', '  > subagent: kid'],
      ...['> capability: later:', '  > defer: true', '  > subagent: expert', '  > hooks:'],
      '    pre_tool_use: `lambda event: print("hook", event.tool_name)`',
      ...['> use: later', '>> alone', '> use: eager', ...task('job', 'Work.'), '> await: job', '>> together'],
      ...['> task [hidden]: expert:', '  >> Work.'],
    ],
    [
      ...[boss(DONE), kid(DONE, 'Work.')],
      ...[delegate('expert'), boss(load('later')), delegate('kid'), kid(DONE), delegate('expert'), kid(DONE)],
      ...[boss(calls('subagent_status', { run_id: 'expert-2' })), boss(DONE)],
    ],
  );
  const targets = ({ tools }) =>
    tools.find((tool) => tool.function.name === 'delegate_task')?.function.parameters.properties.subagent.enum;
  expect([0, 2, 4].map((at) => targets(outcome.bodies[at]))).toEqual([undefined, ['kid'], ['kid', 'expert']]);
  expect(toolResults(outcome)).toEqual([
    expect.stringContaining('The arguments are wrong'),
    'The capability later is loaded.',
    expect.stringContaining('"run_id":"kid-1"'),
    expect.stringContaining('"run_id":"expert-2"'),
    expect.stringContaining('"status":"completed"'),
  ]);
  expect(outcome.stdout).toBe('hook delegate_task\nhook subagent_status\n');
  expect(outcome.stderr).toContain("'expert' is not a subagent here");
});

const capability = (...members: string[]) => ['> capability: c:', ...members.map((row) => `  ${row}`), '> use: c'];

test.each([
  ['> model: belongs to the agent', 3, capability('> if: `False`:', '  > model: openai:x')],
  ["cannot use the profile 'p'", 4, ['> profile: p:', '  > effort: low', ...capability('> use: p')]],
  ['> defer: must be a bool', 2, capability('> defer: `1`')],
  ["'owned' is offered twice", 10, [...TOOLS, ...capability('> use: owned', '> approval: allow'), '> use: owned']],
  [
    'subagents form a cycle: p -> c -> p',
    4,
    ['> profile: p:', '  > use: c', '> capability: c:', '  > subagent: p', '> use: p'],
  ],
  [
    "subagent name 'kid' is offered twice",
    11,
    [
      ...['> profile: kid:', '  > effort: low', '> profile: boss:', '  > subagent: kid', '> use: boss'],
      ...capability('> subagent: kid', '> hooks:', '  pre_tool_use: `print`'),
    ],
  ],
  ['threshold must be a size', 1, ['> artifacts:', '  threshold: big']],
  ["needs the field 'url'", 1, ['> mcp:', '  transport: sse']],
  ['args must be a list of str', 1, ['> mcp:', '  command: x', '  args: `[1]`']],
  ["'./absent' could not be connected", 3, ['> mcp:', '  command: ./absent']],
  ["needs the field 'enabled'", 1, ['> skills:', '  max_skills: 5']],
  ['from 1 to 100', 1, ['> skills:', '  enabled: true', '  max_skills: 101']],
])('nothing is sent after the error "%s"', async (message, line, program) => {
  const { stderr, bodies } = await ask([...program, '>> go'], []);
  expect(stderr).toContain(message);
  expect(stderr).toContain(`main.kedi:${line}`);
  expect(bodies).toEqual([]);
});
