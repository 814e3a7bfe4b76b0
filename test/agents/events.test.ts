import { expect, test } from 'vitest';
import { ask, calls, DONE, FENCE, procedure, toolResults } from '../support';

const IMPORTS = [FENCE, 'from kedi import ApprovalDecision, PreToolUseDecision, UserPromptSubmitDecision', FENCE];

test('events and requests have all their fields, under the name and description that the tool block gives', async () => {
  const outcome = await ask(
    [
      ...IMPORTS,
      ...procedure('inner(n: int) -> int', 'name: outer', 'description: Fails.', 'risk: sensitive'),
      '  = `int("x")`',
      '> use: inner',
      '> approval: `lambda r: print(*sorted(vars(r)), r.risk) or ApprovalDecision.allow()`',
      '> hooks:',
      '  user_prompt_submit: `lambda e: print(*sorted(vars(e)))`',
      '  post_tool_use_failure: `lambda e: print(e.tool_name, e.description, type(e.error), e.interrupted, e.duration_seconds >= 0)`',
      '>> go',
    ],
    [calls('outer', { n: 1 }), DONE],
  );
  const [prompt, request, failure] = outcome.stdout.split('\n');
  expect(prompt).toBe('adapter_shortname agent_name content event media parent_run_id profile_name run_id sequence');
  expect(request.split(' ')).toEqual(
    expect.arrayContaining(
      'tool_name arguments risk adapter_shortname description metadata reason tool_reason_enabled sensitive'.split(' '),
    ),
  );
  expect(failure).toBe("outer Fails. <class 'ValueError'> False True");
});

test('a denial ends the chain before approval and post events, and an edit keeps large integers', async () => {
  const outcome = await ask(
    [
      ...IMPORTS,
      ...procedure('echo(n: int) -> int'),
      '  = `n`',
      '> use: echo',
      '> approval: `lambda r: print("asked") or ApprovalDecision.allow()`',
      '> hooks:',
      '  pre_tool_use: `[lambda e: PreToolUseDecision.edit({"n": 2**53 + 1}) if e.arguments["n"] else PreToolUseDecision.deny("zero"), lambda e: print("second")]`',
      '  post_tool_use: `lambda e: print("post")`',
      '>> go',
    ],
    [calls('echo', { n: 0 }), calls('echo', { n: 1 }), DONE],
  );
  expect(toolResults(outcome)).toEqual(['A hook denied this call: zero', '9007199254740993']);
  expect(outcome.stdout).toBe('second\nasked\npost\n');
});

test('a prompt hook sees the whole message once, and history keeps its edit', async () => {
  const outcome = await ask(
    [
      ...IMPORTS,
      '> history: enabled',
      '> instructions: Unseen.',
      '> hooks:',
      '  user_prompt_submit: `lambda e: print(repr(e.content)) or UserPromptSubmitDecision.edit(e.content[-3:].upper())`',
      '>> Count [n: int] now',
      '>> two',
    ],
    [{ fields: { n: 'x' } }, { fields: { n: 1 } }, DONE],
  );
  expect(outcome.stdout).toBe("'Gaps: n\\n\\nTemplate:\\nCount [n] now'\n'two'\n");
  expect(outcome.users.at(-1)).toEqual(['NOW', 'TWO']);
});

test('wrong arguments, denials and ordinary calls cost no tool attempt, and a limit of 0 starts nothing', async () => {
  const outcome = await ask(
    [
      ...procedure('peek(n: int)', 'risk: read_only'),
      '  > show: ran <n>',
      ...procedure('burn()'),
      '  = warm',
      ...['> use: peek', '> use: burn', '> budget:', '  tool_attempt_limit: 1', '`peek(0)`', '>> go'],
      ...['> budget:', '  request_limit: 0', '>> again'],
    ],
    [calls('peek', { n: 'x' }), calls('burn'), calls('peek', { n: 1 }), DONE],
  );
  expect([outcome.stdout, outcome.bodies.length]).toEqual(['ran 0\nran 1\n', 4]);
  expect(outcome.stderr).toContain('RunBudgetExceeded');
});
