import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { commandLine, debug, lines, MODEL_KEY, ModelServer, Project, refusal, type Turn } from '../support';

const program = (wording: string, ...first: string[]): string =>
  lines(
    '> model: openai:gpt-4o-mini',
    ...first,
    '@route(ticket: str) -> str:',
    `  >> ${wording} "<ticket>" is [team].`,
    '  = <team>',
    '>> A greeting is [hello].',
    '> show: <hello>',
    '> show: <`route("a refund")`>',
    '> show: <`route("a crash")`>',
  );
const [BEFORE, AFTER] = [program('The team for'), program('The best team for', '# Every line has moved.')];
const SERIAL = { KEDI_PARALLEL: '0' };

const turns = (refund: string): Turn[] => [
  { expect: ['greeting'], fields: { hello: 'hi' } },
  { expect: ['a refund'], fields: { team: refund } },
  { expect: ['a crash'], fields: { team: 'bugs' } },
];

async function record(project: Project, name: string, source: string, script: Turn[]): Promise<void> {
  project.write({ 'main.kedi': source });
  const { env } = await ModelServer.start(...script);
  await commandLine(project, ['run', '--trace', `${name}.keditrace`, 'main.kedi'], { env: { ...env, ...SERIAL } });
}

test('diff pairs calls across an edit, names the first divergence, and exits with 0, 1 or 2', async () => {
  const project = new Project({ 'junk.keditrace': 'junk' });
  await record(project, 'a', BEFORE, turns('billing'));
  const usage = { prompt_tokens: 9000, completion_tokens: 1, total_tokens: 9001 };
  await record(project, 'same', BEFORE, turns('billing').with(0, { text: '{ "hello" : "h\\u0069" }', usage }));
  await record(project, 'b', AFTER, turns(`sales \x1b[2J ${MODEL_KEY}`));
  await record(project, 'short', BEFORE.replace(/.*a refund.*/, '> show: <`1 / 0`>'), turns(''));
  const diff = (...names: string[]) => commandLine(project, ['diff', ...names.map((name) => `${name}.keditrace`)]);

  const same = await diff('a', 'same');
  expect(same).toMatchObject({ exitCode: 0, stderr: '' });
  expect(same.stdout).toMatch(
    /^The runs agree\. 3 model calls: 3 the same\.\n[^]*\nCall 1 .*: cost\n.*-> 9000 in.*\$0\.001/,
  );

  const { exitCode, stdout } = await diff('a', 'b');
  expect(exitCode).toBe(1);
  expect(stdout).toContain('The runs differ. 3 model calls: 2 changed, 1 the same.');
  expect(stdout).toContain('First divergence: call 2 at main.kedi:4 (was line 3), for team: prompt, answer');
  expect(stdout).toMatch(/The \{\+best \+\}team for "a refund"[^]*"\[-billing-\]\{\+sales[^]*Call 3 .*: prompt/);
  expect(stdout).toMatch(/Changed: prompt in 2, answer in 1\n[^]*prompt: the same edit as in call 2/);
  expect(stdout).not.toMatch(new RegExp(`${MODEL_KEY}|\x1b`));

  const short = await diff('a', 'short');
  expect(short.exitCode).toBe(1);
  expect(short.stdout).toMatch(/Ending: Finished -> Failed.*\n[^]*First divergence: call 2 .*only in a\.keditrace/);

  for (const names of [['a', 'junk'], ['missing', 'a'], ['a']])
    expect(await diff(...names)).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining('error: ') });

  const input = lines('diff', 'diff a.keditrace', 'calls');
  const terminal = await commandLine(project, ['debug', 'b.keditrace'], { input });
  expect(terminal.stdout).toMatch(/no earlier run[^]*First divergence: call 2[^]*\n1 [^]*\n2\* [^]*\n3\* /);

  const agent = await connectAgent(project);
  await agent.debug('launch', { program: 'b.keditrace' });
  expect(await agent.debug('compare', { path: 'a.keditrace', count: 1 })).toMatch(/\{\+best \+\}[^]*start=1/);
});

test('calls are marked against the run before a restart, or against one that the client kept', async () => {
  const model = await ModelServer.start(...turns('billing'), ...turns('sales'), ...turns('sales'));
  const env = { ...model.env, ...SERIAL };
  const session = await debug(BEFORE, { env, breakpoints: [8] });
  const { client } = session;
  await session.stopped();
  expect(await refusal(session, 'kediCompare')).toContain('no earlier run');
  const details = async (id: number) => (await client.request('kediModelCalls', { id })).calls[0]!;
  const kept = [await details(1), await details(2)];

  await client.request('restart');
  await session.stopped();
  expect((await details(1)).differs).toBeUndefined();
  expect(await details(2)).toMatchObject({
    differs: ['answer'],
    comparison: {
      previousId: 2,
      before: expect.stringContaining('## answer\n{"team": "billing"}'),
      after: expect.stringContaining('## answer\n{"team": "sales"}'),
    },
  });
  expect((await client.request('kediCompare')).totals).toMatchObject({ same: 1, changed: 1, removed: 0 });

  expect((await client.request('kediFindCalls', { query: 'differs:answer' })).ids).toEqual([2]);

  const next = await debug(AFTER, { env });
  await next.finished();
  await next.client.request('kediModelCalls', { subscribe: true });
  await next.client.request('kediCompareWith', { calls: kept.slice(0, 1) });
  await next.client.request('kediCompareWith', { calls: kept.slice(1), append: true });
  const marks = new Map(next.events('kediModelCall').map(({ call }) => [call.id, call.differs]));
  expect(Object.fromEntries(marks)).toEqual({ 2: ['prompt', 'answer'], 3: ['new'] });
  expect(await refusal(next, 'kediCompareWith', { trace: 'main.kedi' })).toContain('main.kedi');
});
