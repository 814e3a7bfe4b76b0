import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import { commandLine, debug, lines, MODEL_KEY, ModelServer, refusal } from '../support';
import { tracedRun } from '../sharing/traced-run';

const PROGRAM = lines(
  '> model: openai:m',
  '@route(ticket: str) -> str:',
  '  [policy] = Be brief.',
  '  >> <policy> The team for "<ticket>" is [team].',
  '  = <team>',
  '[start] = Dear support team, I am writing to you about',
  '> show: <`route(start + " my Refund")`>',
  '> show: <`route(start + " key " + __import__("os").environ["OPENAI_API_KEY"])`>',
  '>> The new one is [password].',
  '> show: <`len(password)`>',
);

test('a search sees only what may be shown, and a label holds what varies at its line', async () => {
  const { env } = await ModelServer.start(
    { expect: ['Refund'], fields: { team: 'billing' } },
    { expect: ['key'], fields: { team: 'c++ (core)' } },
    { expect: ['new one'], fields: { password: 'opensesame' } },
  );
  const session = await debug(PROGRAM, { env: { ...env, KEDI_PARALLEL: '0' } });
  await session.finished();
  const find = (query: string) => session.client.request('kediFindCalls', { query });
  const expected = {
    '': [1, 2, 3],
    refund: [1],
    '/billing|c\\+\\+/ line:4': [1, 2],
    'c++ (core': [2],
    '"my refund" done model:openai file:main': [1],
    '"refund my"': [],
    failed: [],
    'line:9': [3],
    'tool:': [],
    [MODEL_KEY.slice(0, 16)]: [],
    opensesame: [],
  };
  for (const [query, ids] of Object.entries(expected)) expect((await find(query)).ids, query).toEqual(ids);
  expect(await refusal(session, 'kediFindCalls', { query: '/(/' })).toContain('Invalid regular expression');
  expect(await refusal(session, 'kediFindCalls', { query: 'line:x' })).toContain('takes a number');

  const { calls } = await session.client.request('kediModelCalls', { ids: [1, 2, 3, 99] });
  expect(calls.map(({ label }) => label)).toEqual(['...my Refund', '...key <redacted>', 'The new one is [password].']);
});

test('the terminal and an agent filter calls, and read a tool loop in its order', async () => {
  const project = await tracedRun();
  const input = lines('calls failed', 'calls rejected', 'calls tool:find /depot/', 'calls nowhere', 'calls 2');
  const { stdout } = await commandLine(project, ['debug', 'run.keditrace'], { input });
  expect(stdout).toMatch(/Found 1 of 3.*\n.*\n3 [^]*Found 1 of 3.*\n.*\n1 [^]*Found 1 of 3.*\n.*\n2 [^]*Found 0 of 3/);
  expect(stdout).toMatch(
    /Attempt 1.*\nTool find_order .*approval: allowed[^]*depot[^]*Attempt 2.*\nReasoning[^]*Answer/,
  );

  const agent = await connectAgent(project);
  await agent.debug('launch', { program: 'run.keditrace' });
  expect(await agent.debug('model_calls', { query: 'failed' })).toMatch(/Found 1 of 3.*\ncall 3 .*: .*Sent\./);
  expect(await agent.debug('model_calls', { callId: 2 })).toMatch(
    /attempt 1.*\ntool find_order [^]*result: .*depot.*\nattempt 2.*\n {2}reasoning: The tool knows/,
  );
});
