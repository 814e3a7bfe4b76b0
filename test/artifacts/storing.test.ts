import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ask, calls, DONE, lines, ModelServer, Project, run, toolResults } from '../support';
import { FIRST, policy, read, toolNames, TOOLS } from './support';

const parsed = (outcome) => toolResults(outcome).map((text) => (text.startsWith('{') ? JSON.parse(text) : text));

test('a large result becomes a reference that the model can read, query, search and release', async () => {
  const second = { ref_id: 'tool_call_result_2' };
  const outcome = await ask(
    [
      ...TOOLS,
      ...policy('query_artifacts: enabled', 'idle_ttl: none', 'ttl: `timedelta(days=1, minutes=30)`'),
      ...[
        '> requires: artifacts',
        '> hooks:',
        '  post_tool_use: `lambda e: e.tool_name == "rows" and print(len(e.result)) or None`',
      ],
      '>> go',
    ],
    [
      ...[calls('log'), calls('log'), calls('rows')],
      ...[read({ offset: 20, max_chars: 1e6 }), read({ offset_from: 'end', max_chars: 20 }), read({ pattern: 'disk' })],
      read({ ...second, path: '/5999' }),
      read({ ...second, path: '/7/a~1b' }),
      calls('query_artifact', { ref_id: FIRST, query: 'Failure of disks?', max_chars: 100 }),
      ...[read({ pattern: 'x', offset: 1 }), read({ ...second, path: '/length' }), read({ offset: 'x' })],
      ...[calls('release_artifact', { ref_id: FIRST }), calls('release_artifact', { ref_id: FIRST })],
      ...[read(second), read(), read({ ref_id: 'other' }), calls('search_artifacts'), DONE],
    ],
  );
  expect([outcome.stderr, outcome.stdout]).toEqual(['', '6000\n']);
  const results = parsed(outcome);
  expect(results).toMatchObject([
    { ref_id: FIRST, logical_type: 'builtins.str', size_bytes: 400_000, ttl_seconds: 88_200 },
    { ref_id: FIRST },
    { ...second, logical_type: 'builtins.list', media_type: 'application/json' },
    { returned_chars: 4000, complete: false, continuation: { arguments: { offset: 4020 } } },
    { content: '19999 all is well..\n', next_offset: 20 },
    { matches: [{ match_offset: 246_906 }], complete: true },
    { content: `{"id":${2n ** 60n + 5999n},"team":"t2","a/b":5999}`, complete: true },
    { content: '7' },
    { matches: [{ content: expect.stringContaining('12345 disk failures') }], returned_chars: 100 },
    expect.stringMatching(/^ArtifactInputError: pattern/),
    'ArtifactInputError: there is nothing at the path /length',
    expect.stringMatching(/arguments are wrong: offset: .*expected number/),
    { already_released: false },
    { already_released: true },
    second,
    expect.stringMatching(/^ArtifactReleasedError/),
    expect.stringMatching(/^ArtifactNotFoundError/),
    { artifacts: [{ ...second, source: 'rows' }] },
  ]);
  expect(results[0].preview).toHaveLength(1200);
  expect(toolNames(outcome.bodies[0])).toEqual(['log', 'rows']);
  expect(toolNames(outcome.bodies[1])).toEqual(expect.arrayContaining(['read_artifact', 'query_artifact']));
  expect(new Set(outcome.systems).size).toBe(1);
});

test('a later call has the tools only if it can know of an artifact, and history goes on', async () => {
  const { bodies, users } = await ask(
    [
      ...TOOLS,
      '>> Name an artifact.',
      '> history: enabled',
      '>> one',
      '>> two',
      '> history: disabled',
      '>> three',
      `>> See ${FIRST}.`,
    ],
    [DONE, calls('log'), DONE, DONE, DONE, DONE],
  );
  const offered = bodies.map((body) => toolNames(body).includes('read_artifact'));
  expect(offered).toEqual([false, false, true, true, false, true]);
  expect(users[3]).toEqual(['one', 'two']);
  expect(toolNames(bodies[2])).not.toContain('query_artifact');
});

test.each([
  [/ToolOutputTooLargeError: the result of log is 400000 bytes.*disabled/, ['enabled: false']],
  [/ToolOutputTooLargeError: .*kept out of artifacts/, ['exclude_tools: `["log"]`']],
  [/ArtifactQuotaExceededError: the result of log.*session_quota/, ['threshold: 1gb', 'session_quota: 390kib']],
  [/ArtifactQuotaExceededError: the result of rows.*max_artifacts/, ['max_artifacts: 1']],
  [/ArtifactAccessError: .*main.kedi/, ['store: file', 'path: main.kedi']],
  [/ArtifactPolicyError: .*no field 'size'/, ['size: 1']],
  [/ArtifactPolicyError: exclude_tools must/, ['exclude_tools: `1`']],
  [/\nValueError: invalid literal/, ['ttl: `int("x")`']],
  [/ArtifactPolicyError: store must be one of memory, file/, ['store: disk']],
  [/ArtifactPolicyError: ttl must be a duration above zero/, ['ttl: `timedelta(seconds=-1)`']],
])('the run fails with %s', async (message, fields) => {
  const { stderr, exitCode } = await ask([...TOOLS, ...policy(...fields), '>> go'], [calls('log'), calls('rows')]);
  expect([stderr, exitCode]).toEqual([expect.stringMatching(message), 1]);
});

test('the file store holds a payload until it is released, and a later run removes one that has expired', async () => {
  const fileOf = (pid: number, expires: number) => `artifact-${pid}-${expires}-${'0'.repeat(36)}.txt`;
  const noProcess = 2 ** 31 - 2;
  const spared = [fileOf(process.pid, 1), fileOf(noProcess, 2 ** 50), 'mine.txt'];
  const project = new Project({
    'main.kedi': lines(...TOOLS, ...policy('store: file', 'path: kept é'), '>> go'),
    ...Object.fromEntries([...spared, fileOf(noProcess, 1)].map((name) => [`kept é/${name}`, 'old'])),
  });
  const release = calls('release_artifact', { ref_id: FIRST });
  const model = await ModelServer.start(calls('log'), calls('rows'), read({ max_chars: 5 }), release, DONE);
  expect((await run(project, { model: 'openai:m', env: model.env })).stderr).toBe('');
  expect(parsed(model)[2].content).toBe('00000');
  const starts = readdirSync(project.path('kept é')).map((name) =>
    readFileSync(project.path(`kept é/${name}`), 'utf8').slice(0, 3),
  );
  expect(starts.sort()).toEqual(['[{"', 'old', 'old', 'old']);
});

test("streams and bytes are stored from Python, and an artifact is its session's alone", async () => {
  const model = await ModelServer.start(
    calls('blob'),
    calls('items'),
    calls('few'),
    DONE,
    read({ max_chars: 4 }),
    DONE,
    DONE,
    calls('blob'),
  );
  const app = lines(
    'import kedi',
    'from datetime import timedelta',
    'from kedi.errors import ToolOutputTooLargeError',
    'async def numbers():',
    '    for n in range(500): yield n',
    'def blob() -> kedi.ArtifactStream[bytes]: return kedi.ArtifactStream.bytes([b"\\xff" * 100_000] * 2)',
    'def items(): return kedi.ArtifactStream.json_items(numbers())',
    'def few(): return kedi.ArtifactStream.text(iter("abc"))',
    'kedi.configure(approval="allow", artifacts=kedi.ArtifactPolicy(threshold_bytes=1000, idle_ttl=None, ttl=timedelta(hours=2)))',
    '@kedi.query(tools=[blob, items, few])',
    'def ask():',
    ...['    """kedi', '    > use: blob', '    > use: items', '    > use: few', '    >> Read the artifact.', '    """'],
    ...['with kedi.session():', '    ask()', '    ask()', 'ask()'],
    ...[
      'try:',
      '    with kedi.context(artifacts={"exclude_tools": ["blob"]}): ask()',
      'except ToolOutputTooLargeError:',
      '    print("too large")',
    ],
  );
  const outcome = await run({ 'app.py': app }, { program: 'app.py', model: 'openai:m', env: model.env });
  expect([outcome.stderr, outcome.stdout]).toEqual(['', 'too large\n']);
  expect(parsed({ bodies: model.bodies.slice(0, 6) })).toMatchObject([
    { size_bytes: 200_000, char_count: null, media_type: 'application/octet-stream', ttl_seconds: 7200 },
    { logical_type: 'builtins.list' },
    'abc',
    { content: '////' },
  ]);
  expect(toolNames(model.bodies[6])).not.toContain('read_artifact');
});
