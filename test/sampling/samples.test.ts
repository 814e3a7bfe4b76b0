import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { calls, commandLine, debugWithModel, lines, messagesOf, MODEL_KEY, ModelServer, texts } from '../support';
import type { Turn } from '../support/model-server';

const MODEL = 'openai:gpt-4o-mini';
const TRIAGE = ['>> The queue for "I was charged twice" is [queue].', '> show: <queue>'];
const queues = (...names: unknown[]): Turn[] => names.map((queue) => ({ fields: { queue } }));

test("samples are validated, grouped and counted, and one is taken at the call's stop", async () => {
  const turns = [
    ...queues('refunds', 'billing', 'refunds', 'billing', 7),
    { text: '{ "queue" : "billing" }' },
    { status: 500 },
  ];
  const { session, model } = await debugWithModel(TRIAGE, turns, { model: MODEL, filters: ['model_result'] });
  const stop = await session.stopped();
  const plan = await session.request('kediSample', { id: 1, count: 6, dryRun: true });
  expect(plan.notice).toBe(`Sending 6 requests to ${MODEL}, about $0.000073.`);
  expect(model.requests).toHaveLength(1);

  const { groups, summary, cost } = await session.request('kediSample', { id: 1, count: 6 });
  expect(model.bodies).toEqual(Array(7).fill(model.bodies[0]));
  expect(summary).toMatch(/^billing 3, /);
  expect(groups.map(({ label, count, isCurrent, problems }) => [label, count, isCurrent, problems]).sort()).toEqual([
    ['7 (invalid)', 1, false, ['queue must be string']],
    ['billing', 3, false, undefined],
    ['failed', 1, false, [expect.stringContaining('500')]],
    ['refunds', 1, true, undefined],
  ]);
  expect(cost).toBeCloseTo(5 * 12.15e-6, 10);
  expect(await session.request('kediCosts')).toMatchObject({
    total: { requests: 7, unpriced: 0 },
    samples: { requests: 6 },
  });
  expect((await session.request('kediModelCalls', { id: 1 })).calls[0].attempts).toHaveLength(1);

  const invalid = groups.findIndex(({ outcome }) => outcome === 'invalid');
  await expect(session.request('kediTakeSample', { id: 1, group: invalid })).rejects.toThrow('does not fit');
  await expect(session.request('kediSample', { id: 1, count: 51 })).rejects.toThrow('at most 50');
  await expect(session.request('kediSample', { id: 1, model: 'nope:x' })).rejects.toThrow("unknown provider 'nope'");
  await session.request('kediTakeSample', { id: 1, group: 0 });
  expect((await stop.finish()).stdout).toBe('billing\n');
  expect(session.output('console')).toContain('1 model call, 6 samples: 7 live requests');
});

test('after the run, the last request is sent with its history and tool results, and no tool runs', async () => {
  const program = [
    '> history: enabled',
    '@lookup() -> int:',
    '  > show: ran',
    '  = `47`',
    '> use: lookup',
    '> approval: allow',
    '[a] << First',
    '[b] << Second',
  ];
  const turns = [...texts('one'), calls('lookup'), ...texts('two', `my key is ${MODEL_KEY}`), calls('lookup')];
  const { session, model } = await debugWithModel(program, turns);
  await session.finished();
  const same = await session.request('kediSample', { id: 2, count: 1 });
  expect(model.bodies[3]).toEqual(model.bodies[2]);
  expect([same.summary, same.cost]).toEqual(['my key is <redacted> 1', undefined]);

  const variation = { model: 'openai:gpt-5', effort: 'high', prompt: 'Third', instructions: 'Be brief.' };
  const other = await session.request('kediSample', { id: 2, count: 1, ...variation });
  expect(other.summary).toBe('lookup({}) (tool call) 1');
  expect(model.bodies[4]).toMatchObject({ model: 'gpt-5', reasoning_effort: 'high' });
  expect(model.requests[4].text).toContain('Be brief.');
  expect(messagesOf('user', model.bodies)[4]).toEqual(['First', 'Third']);
  expect(session.output()).toBe('ran\n');
});

test("a call's own key and server are not given to another provider, and a cancel keeps what has come", async () => {
  const [own, other] = [
    await ModelServer.start(...texts('a', 'b'), { text: 'c', hold: true }),
    await ModelServer.start(...texts('d')),
  ];
  const settings = [
    '> adapter: langchain',
    '> settings:',
    `  base_url: ${own.env.OPENAI_BASE_URL}`,
    '  api_key: sk-own-0123456789abcdef',
  ];
  const groq = [
    '```',
    'import os',
    `os.environ.update(GROQ_BASE_URL="${other.env.OPENAI_BASE_URL}", GROQ_API_KEY="gsk-0123456789")`,
    '```',
  ];
  const { session } = await debugWithModel([...groq, ...settings, '[a] << Hi'], []);
  await session.finished();
  await session.request('kediSample', { id: 1, count: 1, model: 'groq:m' });
  expect(other.requests[0].headers.authorization).toBe('Bearer gsk-0123456789');

  const cancellation = new AbortController();
  const response = session.client.send('kediSample', { id: 1, count: 2 }, cancellation.signal);
  expect((await own.request(2)).headers.authorization).toBe('Bearer sk-own-0123456789abcdef');
  cancellation.abort();
  const { body } = await response;
  expect(body.requests).toBe(2);
  expect(body.samples.at(-1)).toMatchObject({ outcome: 'failed', problems: ['cancelled'] });
});

test('the terminal samples a call before it is sent, and takes an answer in its place', async () => {
  const model = await ModelServer.start(...queues('billing', 'billing'));
  const input = lines(
    'filter model_input',
    'continue',
    'sample x',
    'sample 2 --prompt Which -- queue? --instructions "Be\\nbrief"',
    'take 1',
    'costs',
    'continue',
  );
  const { stdout } = await commandLine(lines(...TRIAGE), ['debug', '--model', MODEL, 'main.kedi'], {
    input,
    env: model.env,
  });
  expect(stdout).toMatch(
    /Sending 2 requests to .*\n2 samples of call 1 from .*\$0\.000024: billing 2\n1\. 2 times, valid/,
  );
  expect(stdout).toMatch(
    /By line\n +main\.kedi:1 +\$0\.000024 +2 requests\nBy model\n +openai:gpt-4o-mini[^]*^billing$/m,
  );
  expect(model.requests.map(({ text }) => text)).toEqual(Array(2).fill('system\nBe\nbrief\nuser\nWhich -- queue?'));
});

test("an agent samples a Python program's call, takes an answer and reads the costs", async () => {
  const model = await ModelServer.start(...queues('refunds', 'billing'));
  const python = lines(
    'import kedi',
    '@kedi.query',
    'def triage() -> str:',
    '    """kedi',
    '    >> The queue is [queue].',
    '    = <queue>',
    '    """',
    'print(triage())',
  );
  const agent = await connectAgent({ 'app.py': python }, model.env);
  await agent.debug('launch', {
    program: 'app.py',
    type: 'kedi',
    model: MODEL,
    stopOnEntry: false,
    filters: ['model_result'],
  });
  expect(await agent.debug('sample', { callId: 1, count: 1, model: 'openai:gpt-4o' })).toMatch(
    /from openai:gpt-4o, .*: billing 1/,
  );
  await agent.debug('take_sample', { callId: 1, group: 1 });
  expect(await agent.debug('costs')).toMatch(
    /openai:gpt-4o: \$0\.0002, 1 request\n.*mini.*\napp\.py:5: \$0\.00021, 2 requests/,
  );
  expect(await agent.debug('continue')).toContain('billing');
});

test('a number may come as text, as in a run, and a sensitive field is hidden but still tells answers apart', async () => {
  const answers = [
    [1, 'hunter2-a'],
    ['3', 'hunter2-a'],
    ['3', 'hunter2-b'],
    ['1.5', 'hunter2-a'],
  ];
  const turns = answers.map(([n, password]) => ({ fields: { n, password } }));
  const { session } = await debugWithModel(['>> Give [n: int | None] and [password].', '> show: <n>'], turns);
  await session.finished();
  const body = await session.request('kediSample', { id: 1, count: 3 });
  expect(body.groups.map(({ outcome }) => outcome).sort()).toEqual(['invalid', 'valid', 'valid']);
  expect(JSON.stringify(body)).not.toContain('hunter2');
});
