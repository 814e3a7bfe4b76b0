import { expect, test } from 'vitest';
import { serve } from '../providers/servers';
import { debug, lines, Project, run } from '../support';

const history = (...fields: string[]) => ['> history:', ...['enabled: true', ...fields].map((field) => `  ${field}`)];
const NATIVE = ['compaction_mode: native', 'compaction_threshold: `60_000`'];
const SUMMARY = { type: 'compaction', content: 'They spoke of cats.' };
const ENCRYPTED = { type: 'compaction', id: 'cmp_1', encrypted_content: 'b3BhcXVl' };
const said = (text: string) => ({ type: 'text', text });
const tokens = (type: string, input_tokens: number) => ({ type, input_tokens, output_tokens: 5 });
const COMPACTED = {
  content: [SUMMARY, said('two')],
  stop_reason: 'end_turn',
  usage: { input_tokens: 40, output_tokens: 5, iterations: [tokens('compaction', 61_000), tokens('message', 40)] },
};
/** Together the first two are over what Kedi's own count lets through. */
const TALK = [
  '[a] << First <`"x " * 50_000`>',
  '[b] << Second <`"y " * 50_000`>',
  '[c] << Third',
  '> show: <a> <b> <c>',
];

test("Anthropic's summary replaces the earlier turns, shows in the call with its tokens, and replays", async () => {
  const { env, requests } = await serve({ text: 'one' }, { raw: COMPACTED }, { text: 'three' });
  const project = new Project(lines('> requires: native_compaction', ...history(...NATIVE), ...TALK));
  const options = { model: 'anthropic:claude-sonnet-4-6', env };
  const session = await debug(project, { ...options, record: 'calls.jsonl' });
  await session.printed('one two three');
  expect(requests[0].headers['anthropic-beta']).toContain('compact-2026-01-12');
  expect(requests[0].body.context_management).toEqual({
    edits: [{ type: 'compact_20260112', trigger: { type: 'input_tokens', value: 60_000 } }],
  });
  expect(requests[2].body.messages).toEqual([
    { role: 'assistant', content: [SUMMARY, said('two')] },
    { role: 'user', content: [said('Third')] },
  ]);
  const { calls } = await session.client.request('kediModelCalls', { id: 2 });
  expect(calls[0].attempts).toMatchObject([{ compaction: SUMMARY.content, usage: { input_tokens: 61_040 } }]);
  await session.send('kediSaveTrace', { path: 'run.keditrace' });
  for (const replay of ['calls.jsonl', 'run.keditrace'])
    expect(await run(project, { ...options, replay })).toMatchObject({ stdout: 'one two three\n' });
  expect(requests).toHaveLength(3);
});

test("OpenAI's item follows the instructions, outlives keep_recent_groups, and never reaches a fallback", async () => {
  const output = [
    { ...ENCRYPTED, created_by: 'server' },
    { type: 'message', content: 'one' },
  ];
  const { env, requests } = await serve(
    { raw: { output } },
    { text: 'two' },
    { status: 503, text: '' },
    { text: 'three' },
  );
  const program = lines(
    ...['@recent(ctx: Any) -> list[Any]:', '  = `ctx.keep_recent_groups(0)`'],
    ...['> instructions: Be brief.', '> fallback: anthropic:claude-sonnet-4-6', '> settings:', '  request_retries: 0'],
    ...history('compaction_mode: native', 'processor: `recent`'),
    ...['[a] << First', '[b] << Second', '[c] << Third', '> show: <c>'],
  );
  expect(await run(program, { model: 'openai-responses:m', env })).toMatchObject({ stdout: 'three\n' });
  const { input, context_management } = requests[2].body;
  expect(context_management).toEqual([{ type: 'compaction' }]);
  expect(input).toMatchObject([
    { content: 'Be brief.' },
    ENCRYPTED,
    { role: 'assistant' },
    { content: [{ text: 'Third' }] },
  ]);
  expect(input[1]).toEqual(ENCRYPTED);
  expect(requests[3].body.messages.flatMap(({ content }) => content)).toEqual(['First', 'one', 'Third'].map(said));
});

test('an inherited policy can be turned off, and a model without compaction is refused unasked', async () => {
  const { env, requests } = await serve({ text: 'one' });
  const off = [
    '@ask():',
    ...[...history('compaction_mode: disabled'), '[a] << First', '= <a>'].map((row) => `  ${row}`),
  ];
  const program = lines(...history(...NATIVE), ...off, '> show: <ask()>', '>> Second');
  const { stdout, stderr } = await run(program, { model: 'openai-chat:m', env });
  expect([stdout, requests.length]).toEqual(['one\n', 1]);
  expect(stderr).toContain("CompactionSettingsError: native compaction is not supported for 'openai-chat:m'");
});

test.each([
  [['> history:', '  enabled: false', '  compaction_mode: native'], 'requires history to be enabled'],
  [history('compaction_mode: disabled', 'compaction_threshold: 5'), 'needs compaction_mode: native'],
  [history('compaction_mode: native', 'compaction_threshold: 0'), 'at least 1'],
])('%j is an error', async (program, message) => {
  expect((await run(lines(...program))).stderr).toContain(message);
});

test('a checkpoint may come in a round of tools, and a processor must not drop it', async () => {
  const use = { type: 'tool_use', id: 'c1', name: 'look', input: {} };
  const { env, requests } = await serve({ raw: { content: [SUMMARY, use], stop_reason: 'tool_use' } }, { text: 'one' });
  const program = lines(
    ...['@look():', '  = seen', '> use: look', '> approval: allow'],
    ...history(...NATIVE, 'processor: `lambda ctx: ctx.messages[ctx.groups[-1].entry_start :]`'),
    ...['[a] << First', '[b] << Second'],
  );
  const { stderr } = await run(program, { model: 'anthropic:claude-sonnet-4-6', env });
  expect(requests.at(-1)?.body.messages).toMatchObject([
    { role: 'assistant', content: [SUMMARY, use] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1' }] },
  ]);
  expect(stderr).toContain("must keep the provider's last checkpoint");
});
