import { expect, test } from 'vitest';
import { ask, calls, DONE, FENCE, procedure, toolResults } from '../support';

const BURN = [...procedure('burn(logs: int = `1`)'), '  > show: burning <logs>', '  = warm'];

test('a policy governs only risky tools that the model calls, and its denials are not corrections', async () => {
  const outcome = await ask(
    [
      ...BURN,
      ...procedure('peek()', 'risk: read_only'),
      '  = cold',
      '> use: burn',
      '> use: peek',
      '> approval: deny',
      '>> go',
      '`burn()`',
    ],
    [...Array(5).fill(calls('burn')), calls('peek'), DONE],
  );
  expect(outcome.stdout).toBe('burning 1\n');
  expect(toolResults(outcome)).toEqual([...Array(5).fill('This call was denied: the policy is deny.'), 'cold']);
});

test('a handler gets a read-only request with the reason, may be async, and its edit is validated', async () => {
  const outcome = await ask(
    [
      FENCE,
      'from kedi import ApprovalDecision',
      'answers = iter([ApprovalDecision.deny("too hot"), ApprovalDecision.edit({"logs": "x"}), ApprovalDecision.allow(), True])',
      'async def judge(request):',
      '    try: request.arguments["logs"] = 0',
      '    except TypeError: print(request.risk, dict(request.arguments), request.reason, request.tool_reason_enabled)',
      '    return next(answers)',
      FENCE,
      ...BURN,
      '> use: burn',
      '> settings:',
      '  tool_reason: enabled',
      '> approval: `judge`',
      '>> go',
    ],
    Array(4).fill(calls('burn', { reason: 'cold' })),
  );
  const asked = "mutating {'logs': 1} cold True\n";
  expect(outcome.bodies[0].tools[0].function.parameters.properties).toHaveProperty('reason');
  expect(outcome.stdout).toBe(`${asked.repeat(3)}burning 1\n${asked}`);
  expect(toolResults(outcome)).toEqual(
    [/too hot/, /valid integer/, /warm/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(outcome.stderr).toContain('must return ApprovalDecision, but gave bool');
});

test('tool hooks run in order around approval and the body, and see each edit', async () => {
  const { stdout, stderr } = await ask(
    [
      FENCE,
      'from kedi import PreToolUseDecision',
      'seen = []',
      'def double(event): return PreToolUseDecision.edit({"logs": event.arguments["logs"] * 2})',
      'def log(event):',
      '    seen.append(event.sequence)',
      '    extra = [getattr(event, name) for name in ("result", "error_type") if hasattr(event, name)]',
      '    print(event.event, event.tool_name, event.origin, event.arguments["logs"], *extra)',
      FENCE,
      ...procedure('burn(logs: int) -> list[int]'),
      '  = `[[logs], None][logs // 4] or int("x")`',
      '> use: burn',
      '> approval: allow',
      '> hooks:',
      '  pre_tool_use: `[double, log]`',
      '  post_tool_use: `log`',
      '  post_tool_use_failure: `log`',
      '>> go',
      '= `seen == sorted(set(seen))`',
    ],
    [calls('burn', { logs: 1 }), calls('burn', { logs: 2 }), DONE],
  );
  expect([stdout.split('\n'), stderr]).toEqual([
    [
      'pre_tool_use burn kedi 2',
      'post_tool_use burn kedi 2 [2]',
      'pre_tool_use burn kedi 4',
      'post_tool_use_failure burn kedi 4 ValueError',
      'True',
      '',
    ],
    '',
  ]);
});

test("hooks can be switched off or cleared, and a handler's own calls fire none", async () => {
  const { stdout, stderr } = await ask(
    [
      '> hooks:',
      '  user_prompt_submit: `lambda event: print("hook", event.content)`',
      '@consult(event: Any):',
      '  >> inner',
      '> hooks:',
      '  user_prompt_submit: `consult`',
      '>> one',
      '> hooks: disabled',
      '>> two',
      '> hooks: enabled',
      '>> three',
      '> hooks:',
      '  user_prompt_submit: `[]`',
      '>> four',
    ],
    Array(6).fill(DONE),
  );
  expect([stdout, stderr]).toEqual(['hook one\nhook three\n', '']);
});

test.each([
  ['denies', '__import__("kedi").UserPromptSubmitDecision.deny("rude")', /HookDeniedError.*rude/],
  ['raises', '1 / 0', /HookExecutionError.*ZeroDivisionError/],
  ['returns something else', '"yes"', /HookExecutionError.*must return UserPromptSubmitDecision or None/],
])('a prompt hook that %s fails the call, unsent', async (_, body, message) => {
  const outcome = await ask(['> hooks:', `  user_prompt_submit: \`lambda event: ${body}\``, '>> go'], []);
  expect(outcome).toMatchObject({ exitCode: 1, bodies: [], stderr: expect.stringMatching(message) });
});

test('a result that cannot be delivered fires its own event and fails the call', async () => {
  const { stdout, exitCode } = await ask(
    [
      ...procedure('odd() -> Any', 'risk: read_only'),
      '  = `object()`',
      '> use: odd',
      '> hooks:',
      '  post_tool_result_failure: `lambda e: print(e.tool_call.attempt, e.tool_call.failure_stage, e.tool_call.output_available, e.tool_call.tool_call_id == e.tool_call_id, type(e.tool_call.output))`',
      '>> go',
    ],
    [calls('odd')],
  );
  expect([stdout, exitCode]).toEqual(["1 delivery True True <class 'object'>\n", 1]);
});
