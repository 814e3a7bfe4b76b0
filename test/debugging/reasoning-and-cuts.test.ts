import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CallStore } from '../../extensions/vscode/src/model-calls/call-store';
import { factsOf } from '../../pages/calls/words';
import { connectAgent } from '../mcp/support';
import { chat } from '../providers/reply-bodies';
import { KEY, serve } from '../providers/servers';
import { CommandLine, debugToStop, lines, Project, run } from '../support';

const PROGRAM = lines(
  '> model: openai:m',
  '> settings:',
  '  max_tokens: 50',
  '[river] << Name a river.',
  '> show: <river>',
  '[end] = 1',
);
const CUT = { raw: chat({ text: `<think>Not ${KEY}.</think>The Glo`, isCut: true, isCounted: true }) };
const DETAILS = [{ type: 'reasoning.text', text: `Not ${KEY}.` }];
const SHOWN = 'Not <redacted>.';

test.each([
  ['openai', CUT],
  [
    'openrouter',
    { raw: { choices: [{ message: { content: 'The Glo', reasoning_details: DETAILS }, finish_reason: 'length' }] } },
  ],
  ['ollama', { raw: chat({ reasoning: `Not ${KEY}.`, text: 'The Glo', isCut: true }) }],
])('reasoning and the mark of a cut call are in its data, masked, live and replayed (%s)', async (prefix, script) => {
  const { env, requests } = await serve(script);
  const project = new Project(PROGRAM.replace('openai', prefix));
  for (const mode of ['record', 'replay']) {
    const launch = { [mode]: 'calls.jsonl', env, filters: ['model_result'] };
    const { session, stop } = await debugToStop(project, launch);
    expect((await session.request('kediModelCalls')).calls).toMatchObject([{ state: 'done', cut: true }]);
    const { calls } = await session.request('kediModelCalls', { id: 1 });
    expect(calls).toMatchObject([{ answer: 'The Glo', cut: true, attempts: [{ reasoning: SHOWN, cut: true }] }]);
    const view = new CallStore();
    view.update(calls[0]);
    expect(factsOf(view.summary(1)!, undefined)).toContain('cut at max_tokens');
    expect(JSON.stringify(await stop.scope('Model calls'))).toContain('done, cut at max_tokens');
    expect(JSON.stringify(await stop.scope('model_result'))).toContain(SHOWN);
    expect(await stop.finish()).toMatchObject({ exitCode: 0, stdout: 'The Glo\n' });
  }
  expect(readFileSync(project.path('calls.jsonl'), 'utf8')).not.toContain(KEY);
  expect(requests).toHaveLength(1);
});

test('the terminal and the MCP tool show both', async () => {
  const { env } = await serve(CUT);
  const terminal = new CommandLine(PROGRAM, ['debug', 'main.kedi'], env);
  terminal.process.stdin.end(lines('break 6', 'continue', 'calls', 'calls 1'));
  const agent = await connectAgent(PROGRAM, env);
  await agent.debug('launch', { program: 'main.kedi', stopOnEntry: false });
  expect(await agent.debug('model_calls', { callId: 1 })).toMatch(
    /cut at max_tokens[^]*answer:\nThe Glo\n[^]*attempt 1: .*\n {2}reasoning: Not <redacted>\./,
  );
  const { stdout } = await terminal.finished();
  expect(stdout).toMatch(/river +cut +30\+50[^]*cut at max_tokens[^]*Reasoning\n.*Not <redacted>\.\nAnswer\n.*The Glo/);
});

test('reasoning is hidden with the answer that it may spell out', async () => {
  const { env } = await serve({ raw: chat({ reasoning: 'I pick otter9.', text: '{"password": "otter9"}' }) });
  const program = lines('> model: openai:m', '>> A good one is [password].');
  const { session, stop } = await debugToStop(program, { env, filters: ['model_result'] });
  const { calls } = await session.request('kediModelCalls', { id: 1 });
  expect(calls[0].attempts).toMatchObject([{ reasoning: '<redacted>' }]);
  expect(JSON.stringify([calls, await stop.scope('model_result')])).not.toContain('otter9');
});

test('a call that is cut fails with its tokens counted, and record asks again', async () => {
  const { env, requests } = await serve(CUT, { raw: chat({ text: '' }) }, { text: 'Glomma' });
  const project = new Project(lines('> model: openai:m', '[river] << Name a river.', '> show: <river>'));
  const launch = { record: 'calls.jsonl', env };
  const { session, stop } = await debugToStop(project, launch);
  const { calls } = await session.request('kediModelCalls', { id: 1 });
  expect(calls[0]).toMatchObject({
    state: 'failed',
    error: expect.stringMatching(/max_tokens.*40 reasoning tokens/),
    usage: { input_tokens: 30, output_tokens: 50, reasoning_tokens: 40 },
    spans: [{ outcome: 'failed' }],
    attempts: [{ reasoning: SHOWN, answer: 'The Glo', cut: true }],
  });
  expect(await stop.finish()).toMatchObject({ exitCode: 1, stdout: '' });
  expect(await run(project, launch)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('empty answer') });
  expect(await run(project, launch)).toMatchObject({ exitCode: 0, stdout: 'Glomma\n' });
  expect(requests).toHaveLength(3);
});
