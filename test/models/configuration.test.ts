import { expect, test } from 'vitest';
import { ask, debugWithModel, FENCE, lines, messagesOf, texts } from '../support';

test('directives hold for their block, procedures keep those of their definition, and profiles merge in order', async () => {
  const { bodies, systems, stderr } = await ask(
    [
      '> import: shared',
      '> profile: terse:',
      '  > if: `mood == "calm"`:',
      '    > instructions: Stay <mood>.',
      '  > else:',
      '    > instructions: Shout.',
      '  > settings:',
      '    temperature: 0.5',
      '@bare():',
      '  >> one',
      '[mood] = calm',
      '> model: openai:caller',
      '> settings:',
      '  seed: 7',
      '  temperature: 1',
      '  stop_sequences: `["END"]`',
      '  max_turns: 3',
      '> use: terse',
      '[mood] := wild',
      '`bare()`',
      '> if: `True`:',
      '  > use: imported',
      '  >> two',
      '>> three',
    ],
    texts('1', '2', '3'),
    {},
    {
      'shared.kedi': lines(
        '[tone] = dry',
        '> profile: imported:',
        '  > instructions: Be <tone>.',
        '> export:',
        '  imported',
      ),
    },
  );
  expect(stderr).toBe('');
  expect(systems).toEqual([undefined, 'Be dry.', 'Stay calm.']);
  expect(bodies.map(({ model, temperature }) => [model, temperature])).toEqual([
    ['caller', undefined],
    ['caller', 0.5],
    ['caller', 0.5],
  ]);
  expect(bodies[2]).toMatchObject({ seed: 7, stop: ['END'] });
});

test('history runs in statement order, keeps only accepted turns, and has a past for each model', async () => {
  const { model, session } = await debugWithModel(
    [
      '> history: enabled',
      '>> a [x]',
      '> if: `True`:',
      '  > model: openai:other',
      '  >> b',
      '> if: `True`:',
      '  > history: disabled',
      '  >> c',
      '>> d',
      '> show: all queued',
    ],
    [
      { expect: ['a [x]'], text: 'bad', hold: true },
      { expect: ['a [x]', 'rejected'], fields: { x: 'good' } },
      ...texts('1', '2', '3').map((turn) => ({ ...turn, absent: ['rejected'] })),
    ],
    { noDebug: true },
  );
  // The later calls have their chance to overtake the first.
  await Promise.all([session.printed('all queued'), model.request(1)]);
  for (const request of model.requests) request.release();
  const { stderr } = await session.finished();
  expect(stderr).toBe('');
  expect(
    messagesOf('user', model.bodies)
      .filter((sent) => /^[bcd]$/.test(sent.at(-1)!))
      .map((sent) => sent.map((text) => text.slice(-5)))
      .sort(),
  ).toEqual([['a [x]', 'd'], ['b'], ['c']]);
});

test('a history processor trims the past when its condition holds', async () => {
  const { users, stderr } = await ask(
    [
      FENCE,
      'async def is_long(state): return state.estimated_tokens > 0',
      FENCE,
      '@recent(ctx: Any) -> list[Any]:',
      '  = `ctx.keep_recent_groups(1)`',
      '> history:',
      '  enabled: true',
      '  processor: `recent`',
      '  processor_condition: `is_long`',
      '>> a',
      '>> b',
      '>> c',
    ],
    texts('1', '2', '3'),
  );
  expect([users, stderr]).toEqual([[['a'], ['a', 'b'], ['b', 'c']], '']);
});

test('a history processor sees where messages came from, and cannot part a tool call from its result', async () => {
  const { stdout, stderr, bodies } = await ask(
    [
      FENCE,
      'from kedi.agent_adapter import HistoryProcessorContext',
      'def trim(ctx: HistoryProcessorContext[dict]) -> list:',
      '    if len(ctx.groups) == 1: return ctx.messages',
      '    for group in ctx.groups:',
      '        print(group.protected_reasons, *[(each.kind, each.tool_name) for each in group.origins])',
      '    return ctx.messages[2:]',
      FENCE,
      '@peek() -> str:',
      '  = seen',
      '> use: peek',
      '> history:',
      '  enabled: true',
      '  processor: `trim`',
      '>> a',
      '>> b',
    ],
    [{ tool: { name: 'peek', arguments: {} } }, ...texts('1')],
  );
  expect(stdout.split('\n')).toEqual([
    "() ('user', None) ('tool-call', 'peek') ('tool-result', 'peek') ('assistant', None)",
    "('current_request',) ('user', None)",
    '',
  ]);
  expect(stderr).toContain('HistoryProcessingValidationError: a history processor must keep or drop a tool call');
  expect(bodies).toHaveLength(2);
});

test("LangChain's objects matter only under its adapter, and a misspelt tool_reason is an error", async () => {
  const start = ['> requires: stream_events', '> settings:', '  callbacks: `[print]`', '>> a'];
  const [objects, misspelt] = await Promise.all([
    ask([...start, '> adapter: langchain', '>> b'], texts('1')),
    ask(['> settings:', '  tool_reason: enable'], []),
  ]);
  expect([objects.users, objects.stderr]).toEqual([[['a']], expect.stringContaining("'callbacks' is not supported")]);
  expect(misspelt.stderr).toContain('the setting tool_reason must be enabled or disabled');
});

test('a passing fault is retried and then falls back, and the fallback carries on with the repair', async () => {
  const { bodies, stdout } = await ask(
    ['> fallback: openai:spare', '> settings:', '  request_retries: 1', '>> [x]', '= <x>'],
    [{ status: 503 }, { status: 429 }, { text: 'bad' }, { fields: { x: 'good' } }],
  );
  expect([stdout, bodies.map(({ model }) => model)]).toEqual(['good\n', ['default', 'default', 'spare', 'spare']]);
});

test('a refused key is neither retried nor passed to a fallback', async () => {
  const { bodies, exitCode } = await ask(['> fallback: openai:spare', '>> [x]'], [{ status: 401 }]);
  expect([exitCode, bodies.length]).toEqual([1, 1]);
});
