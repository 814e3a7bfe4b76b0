import { expect, test } from 'vitest';
import { calls, debugWithModel, DONE, lines } from '../support';

const PROGRAM = lines(
  '@guard(request: ApprovalRequest) -> ApprovalDecision:',
  '  = `ApprovalDecision.edit({"n": request.arguments["n"] - 1}, reason="one less")`',
  '@share(n: int) -> int:',
  '  [each: int] = `12 // n if n >= 0 else int("x")`',
  '  = `each`',
  '> use: share',
  '> approval: `guard`',
  '[reply] << go',
  '> show: <reply>',
);

test('by default a breakpoint in a tool stops, steps go on from there, and the tool’s calls are listed', async () => {
  const turns = [calls('share', { n: 0 }), calls('share', { n: 4 }), DONE];
  const { session } = await debugWithModel(PROGRAM, turns, {
    breakpoints: [4],
    filters: ['exceptions', 'model_result'],
  });
  let stop = await session.stopped();
  expect(stop.stack).toEqual(['share:4', '<model>:8', '<program>:8']);
  stop = await (await stop.move('continue')).move('next');
  expect(stop.stack[0]).toBe('share:5');
  stop = await stop.move('continue');
  expect(stop.stack).toEqual(['<model>:8', '<program>:8']);
  const { calls: listed } = (await session.send('kediModelCalls', { id: 1 })).body;
  expect(listed[0].tools).toMatchObject([
    { name: 'share', arguments: { n: 0 }, error: expect.stringContaining('ValueError') },
    {
      edits: [{ by: 'approval', arguments: { n: 3 } }],
      approval: { decision: 'allowed', reason: 'one less' },
      result: '4',
      durationMs: expect.any(Number),
    },
  ]);
  expect(await stop.watch('$call1.tools[1].result')).toBe("'4'");
});

test('with the filter on, a tool stops with its arguments, and it and its handler can be stepped', async () => {
  const { session, model } = await debugWithModel(PROGRAM, [calls('share', { n: 4 }), DONE], {
    filters: ['tool_call'],
  });
  let stop = await session.stopped();
  expect([stop.stack, await stop.locals()]).toEqual([['share:3', '<model>:8', '<program>:8'], { n: '4' }]);
  const visited = [];
  for (let steps = 0; steps < 3; steps++) {
    await stop.resume('next');
    visited.push((stop = await session.stopped()).stack.join(' '));
  }
  expect(visited).toEqual(['guard:2', 'share:4', 'share:5'].map((top) => `${top} <model>:8 <program>:8`));
  await stop.resume('continue');
  expect([(await session.finished()).stdout, model.requests.length]).toEqual(['done\n', 2]);
});

test('a tool error that escapes stops once, at its own line', async () => {
  const { session } = await debugWithModel(PROGRAM, [calls('share', { n: 1 })]);
  const stops = await session.walk('continue');
  expect(stops.map(({ reason, stack }) => [reason, ...stack])).toEqual([
    ['exception', 'share:4', '<model>:8', '<program>:8'],
  ]);
  expect(session.outcome.exitCode).toBe(1);
});

test('debugging approves nothing, and the console names the directive that would', async () => {
  const { session } = await debugWithModel(PROGRAM.replace('> approval: `guard`', ''), [
    calls('share', { n: 4 }),
    DONE,
  ]);
  await session.finished();
  expect(session.output('console')).toMatch(/share was denied.*> approval: allow/);
});

test('model_input is the prompt before hooks and request the one after, and input() in a tool does not hang', async () => {
  const program = lines(
    '@listen():',
    '  = ```',
    '  try: return input()',
    '  except EOFError: return "silence"',
    '  ```',
    '> use: listen',
    '> approval: allow',
    '> hooks:',
    '  user_prompt_submit: `lambda event: __import__("kedi").UserPromptSubmitDecision.edit("edited")`',
    '[reply] << written',
  );
  const { session } = await debugWithModel(program, [calls('listen'), DONE], { filters: ['model_result'] });
  const stop = await session.stopped();
  expect((await stop.scope('model_input')).rendered_input).toBe("'written'");
  expect((await stop.scope('request')).prompt).toBe("'edited'");
  expect(await stop.watch('$call1.tools[0].result')).toBe("'silence'");
});
