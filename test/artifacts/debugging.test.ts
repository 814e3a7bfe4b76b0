import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectAgent } from '../mcp/support';
import {
  calls,
  commandLine,
  debug,
  debugWithModel,
  DONE,
  fenced,
  lines,
  MODEL_KEY,
  ModelServer,
  Project,
  run,
  toolResults,
} from '../support';
import { FIRST, policy, read, TOOLS } from './support';

const PROGRAM = [...TOOLS, '[reply] << go', '> show: <reply>'];
const TURNS = [
  calls('log'),
  read({ offset: 1000, max_chars: 500 }),
  calls('release_artifact', { ref_id: FIRST }),
  DONE,
];
const SUMMARY =
  'from log in call 1, builtins.str, 400000 bytes, memory store, released; the model saw 1500 of 400000 characters';

test('the editor, why, a trace, the terminal and the MCP tool tell what the model saw', async () => {
  const { session, model } = await debugWithModel(PROGRAM, TURNS, {
    trace: 'run.keditrace',
    filters: ['model_result'],
  });
  const stop = await session.stopped();
  const rowsOf = async ({ variablesReference }) =>
    (await session.request('variables', { variablesReference })).variables;
  const { scopes } = await session.request('scopes', { frameId: stop.frames[0]!.id });
  const row = (await rowsOf(scopes.find(({ name }) => name === 'Model calls')!)).at(-1)!;
  expect(row).toMatchObject({ name: 'artifacts', value: '1 artifact' });
  expect(await rowsOf(row)).toMatchObject([{ value: `${FIRST} ${SUMMARY}`, evaluateName: '$artifacts[0]' }]);
  await stop.resume('continue');
  await session.finished();
  const listed = await session.request('kediArtifacts', { id: 1 });
  expect(listed.artifacts).toMatchObject([{ ref: FIRST, state: 'released', seenChars: 1500 }]);
  expect(listed.artifacts[0].uses!.map(({ sent }) => sent)).toEqual(toolResults(model));

  const program = session.project.path('run.keditrace');
  const opened = await debug({}, { program });
  const end = await opened.stopped();
  expect(await opened.request('kediArtifacts', { id: 1 })).toEqual(listed);
  expect(await end.watch('$artifacts[0].seenChars')).toBe('1500');
  const why = JSON.stringify(await opened.request('kediWhy', { expression: 'reply', frameId: end.frames[0]!.id }));
  expect(why).toContain(`result of the tool log, stored as ${FIRST} (400000 bytes); the model saw characters 0-1200`);
  expect(why).toContain(`the model saw characters 1000-1500 of ${FIRST}`);

  const { stdout } = await commandLine({}, ['debug', program], {
    input: lines('artifacts', 'artifacts 1', 'calls 1', 'artifacts 2'),
  });
  expect(stdout).toContain(`1 ${FIRST} ${SUMMARY}`);
  expect(stdout).toMatch(/Call 1 read_artifact .*characters 1000-1500[^]*00050 all is well[^]*Tool log[^]*stored as/);
  const agent = await connectAgent({});
  await agent.debug('launch', { program });
  expect(await agent.debug('artifacts')).toContain(SUMMARY);
  expect(await agent.debug('artifacts', { artifactId: 1 })).toContain('00050 all is well');
});

test('a replay gives each artifact its recorded name and expiry, whatever its own timing', async () => {
  const program = [
    ...fenced(
      'import os, threading',
      'told = threading.Event()',
      'def slow() -> str:',
      '    if os.environ.get("WAIT"): told.wait()',
      '    return "s" * 200',
      'def fast() -> str: return "f" * 200',
      'def tell() -> str:',
      '    told.set()',
      '    return "told"',
    ),
    ...['> use:', '  slow', '  fast', '  tell', '> approval: allow'],
    ...policy('threshold: 100b', 'idle_ttl: `"0.000001ms" if os.environ.get("WAIT") else None`'),
    ...['[a] << first', '[b] << second', '> show: <a> <b>'],
  ];
  const of = (word: string, ...turns) => turns.map((turn) => ({ ...turn, expect: [word] }));
  const model = await ModelServer.start(
    ...of('first', calls('slow'), read({ ref_id: 'tool_call_result_2' }), DONE),
    ...of('second', calls('fast'), calls('tell'), DONE),
  );
  const project = new Project(lines(...program));
  const options = { model: 'openai:m', env: model.env };
  const recorded = await run(project, {
    ...options,
    env: { ...model.env, WAIT: '1' },
    record: 'r.jsonl',
    trace: 'r.keditrace',
  });
  expect([recorded.stderr, recorded.stdout]).toEqual(['', 'done done\n']);
  expect(JSON.stringify(model.bodies)).toContain('tool_call_result_2 has expired');
  for (const replay of [{ replay: 'r.jsonl' }, { replay: 'r.jsonl', replayTools: true }, { replay: 'r.keditrace' }])
    expect(await run(project, { ...options, ...replay })).toMatchObject({ stderr: '', stdout: 'done done\n' });
  expect(model.bodies).toHaveLength(6);
});

test('a preview shows no piece of a key, and no field that its name hides', async () => {
  const tool = fenced(
    'import os',
    'def config(): return {"password": "hunter2-x", "note": os.environ["OPENAI_API_KEY"], "pad": "p" * 200}',
  );
  const { session } = await debugWithModel(
    [...tool, '> use: config', '> approval: allow', ...policy('threshold: 100', 'preview_chars: 55'), '>> go'],
    [calls('config'), read({ offset: 40 }), read({ path: '/password' }), read(), DONE],
    { record: 'r.jsonl' },
  );
  await session.finished();
  const shown = JSON.stringify([
    await session.request('kediArtifacts', { id: 1 }),
    await session.request('kediModelCalls', { id: 1 }),
  ]);
  expect(shown).toContain('ppp');
  expect(shown).not.toContain('hunter2');
  expect(shown + readFileSync(session.project.path('r.jsonl'), 'utf8')).not.toContain(MODEL_KEY.slice(12, 20));
});
