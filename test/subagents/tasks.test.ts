import { expect, test } from 'vitest';
import { ask, calls, debugWithModel, DONE, FENCE, procedure, toolResults } from '../support';
import { envelope, family, kid, task } from './support';

test('a child gets the task alone, its captures are strict, and an invalid envelope is repaired once', async () => {
  const { stdout, stderr, bodies, users, systems } = await ask(
    [
      '> model: openai:parent',
      '> instructions: Secret.',
      ...family(),
      '[place] = Rome',
      ...task('a', '<place> earns [stars: int].'),
      '> await [r]: a',
      '> await [again]: a',
      '> show: `(r.output.stars, r.task_summary, r.run_id, r.subagent, again is r, "stars" in globals())`',
      ...task('b', 'Chat.'),
      '> await [s]: b',
      '> show: `(s.output, s.task_summary)`',
      ...task('c', '[n: int]'),
      '> await: c',
    ],
    [
      envelope({ stars: '4' }),
      envelope({ stars: 4 }),
      { text: 'hello' },
      envelope({ n: 1 }, 'x'.repeat(1001)),
      { fields: { task_summary: '', final_result: { n: 1 }, more: 1 } },
    ],
  );
  expect(stdout).toBe("(4, 'summary', 'kid-1', 'kid', True, False)\n(None, 'hello')\n");
  expect([users[0], systems[0], bodies[0].model]).toEqual([['Rome earns [stars: int].'], 'Be the kid.', 'parent']);
  expect(stderr).toMatch(/rejected again[^]*at most 1000[^]*exactly task_summary/);
});

test('> output: types the result, and cannot stand beside captures', async () => {
  const program = ['~Pet(name: str)', ...family(['> output: list[Pet]']), ...task('a', 'Pets?'), '> await [r]: a'];
  const { stdout, stderr, bodies } = await ask(
    [...program, '> show: `isinstance(r.output[0], Pet)`', ...task('b', '[x]')],
    [envelope([{ name: 'Rex' }])],
  );
  expect(stdout).toBe('True\n');
  expect(bodies[0].tools.at(-1).function.parameters.$defs).toHaveProperty('Pet');
  expect(stderr).toMatch(/main\.kedi:12[^]*captures, but kid has an > output:/);
});

const guarded = ['> output: int', '> if: `True`:', '  > output: str'];
test.each<[string, string[], RegExp]>([
  ['an unknown child', family([], ['> subagent: kit']), /unknown profile 'kit'/],
  ['a cycle', family(['> subagent: boss']), /cycle: boss -> kid -> boss/],
  ['a child that is not direct', [...family(), '> task [a]: boss:', '  >> x'], /'boss' is not a subagent here/],
  ['max_agents over 100', family([], ['> max_agents: 101']), /at most 100/],
  ['a start too many', [...family([], ['> max_agents: 1']), ...task('a', 'x'), ...task('b', 'y')], /max_agents is 1/],
  ['a task never awaited', [...family(), ...task('a', 'x')], /main\.kedi:6[^]*a was never awaited/],
  ['a late message', [...family(), ...task('a', 'x'), '> await: a', '> send: a:', '  >> y'], /a has finished/],
  ['a second output under a guard', family(guarded), /only once/],
  [
    'a nested return in a process',
    ['> task_group:', '  > await: a', '  > process:', '    > if: `True`:', '      = 1'],
    /cannot return/,
  ],
  ["a parent's budget", ['> budget:', '  request_limit: 0', ...family(), ...task('a', 'x'), '> await: a'], /RunBudget/],
])('%s is an error', async (_, program, message) => {
  expect(await ask(program, [DONE])).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
});

test('a child has eight requests, and its calls of tools pass the policies and direct hooks above it', async () => {
  const { stdout, stderr, bodies } = await ask(
    [
      FENCE,
      'def say(who): return lambda e: print(who, e.agent_name, e.profile_name, e.run_id, e.parent_run_id)',
      FENCE,
      ...procedure('poke() -> str'),
      '  = poked',
      '> hooks:',
      '  user_prompt_submit: `say("direct")`',
      ...family(
        ['> use: poke', '> approval: allow', '> hooks:', '  user_prompt_submit: `say("own")`'],
        ['> hooks:', '  user_prompt_submit: `say("profile")`'],
      ),
      ...task('a', 'x'),
      '> await: a',
      '> approval: allow',
      ...task('b', 'y'),
      '> await: b',
    ],
    [calls('poke'), DONE, ...Array.from({ length: 9 }, () => calls('poke'))],
  );
  expect(stdout).toBe([1, 2].map((n) => `direct kid kid kid-${n} None\nown kid kid kid-${n} None\n`).join(''));
  expect(toolResults({ bodies: bodies.slice(0, 2) })[0]).toContain('no approval policy');
  expect([toolResults({ bodies })[0], bodies.length]).toEqual(['poked', 10]);
  expect(stderr).toContain('more than its 8 requests');
});

test('a fifth task waits for a place, and each process runs in private as soon as its child is done', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const arms = names.flatMap((name) => [`  > await [r]: ${name}`, '  > process:', '    > show: `r.task_summary`']);
  const { model, session } = await debugWithModel(
    [...family(), ...names.flatMap((name) => task(name, `${name}?`)), '> task_group:', ...arms, '> show: <r>'],
    names.map((name) => kid({ text: name.toUpperCase(), hold: name !== 'e' }, `${name}?`)),
    { noDebug: true },
  );
  await model.request(3);
  expect(model.requests.some(({ text }) => text.includes('e?'))).toBe(false);
  model.requests.find(({ text }) => text.includes('d?'))!.release();
  await session.printed('D');
  await session.printed('E');
  for (const request of model.requests) request.release();
  const { stdout, stderr } = await session.finished();
  expect(stdout).toMatch(/^([DE]\n){2}([ABC]\n){3}$/);
  expect(stderr).toContain("unknown name 'r'");
});

test('> interrupt: abandons the request in flight and keeps tool results; > send: lets it finish', async () => {
  const { model, session } = await debugWithModel(
    [
      ...family(['> use: look']),
      ...task('a', 'Count.'),
      '> interrupt: a:',
      '  >> In French.',
      '> send: a:',
      '  >> Louder.',
      '> await [r]: a',
      '> show: `r.task_summary`',
      ...procedure('look() -> str', 'risk: read_only'),
      '  = seen',
    ],
    [calls('look'), { text: 'one', hold: true }, { text: 'un', hold: true }, { text: 'UN' }],
    { breakpoints: [9, 11] },
  );
  const first = await session.stopped();
  await model.request(1);
  const second = await first.continue();
  const redirected = await model.request(2);
  expect(redirected.text).toMatch(/seen[^]*In French/);
  const third = await second.next();
  redirected.release();
  await third.resume();
  expect((await session.finished()).stdout).toBe('UN\n');
  expect(model.requests[3].text).toMatch(/\bun\b[^]*Louder/);
});

test('process blocks that update one variable lose nothing, and a failure frees those that wait for it', async () => {
  const group = (...handles: string[]) => [
    ...handles.flatMap((handle) => task(handle, `${handle}?`)),
    '> task_group:',
    ...handles.flatMap((handle) => [
      `  > await [r]: ${handle}`,
      '  > process:',
      '    [before: int] = `total`',
      '    `__import__("time").sleep(0.03)`',
      '    [total] := `before + int(r.task_summary)`',
    ]),
  ];
  const { stdout, stderr } = await ask(
    [...family(), '[total: int] = `0`', ...group('a', 'b', 'c'), '> show: <total>', ...group('d', 'e')],
    Object.entries({ a: '1', b: '20', c: '300', d: 'x', e: 'y' }).map(([name, text]) => kid({ text }, `${name}?`)),
    { KEDI_PARALLEL: '1' },
  );
  expect(stdout).toBe('321\n');
  expect(stderr).toMatch(/updates 'total' here[^]*ValueError: invalid literal/);
});
