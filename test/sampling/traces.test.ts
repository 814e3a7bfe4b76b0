import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { requestOf } from '../../worker/models/sampling/rebuild';
import { opened, traced } from '../playback/support';
import { calls, lines, ModelServer, texts } from '../support';

test("a trace's call is asked again as it was, at the user's server and never at one that came with the trace", async () => {
  const theirs = await ModelServer.start(calls('lookup'), ...texts('47', 'b', 'c'));
  const mine = await ModelServer.start(...texts('47', 'mine'));
  const program = lines(
    '> model: openai:gpt-4o-mini',
    '> history: enabled',
    '> settings:',
    '  max_tokens: 99',
    '@lookup() -> int:',
    '  = `47`',
    '> use: lookup',
    '> approval: allow',
    '[a] << First',
    '[b] << Second <a>',
    '> adapter: langchain',
    '> settings:',
    `  base_url: ${theirs.env.OPENAI_BASE_URL}`,
    '[c] << Third <b>',
  );
  const { project } = await traced(program, { env: { ...theirs.env, KEDI_PARALLEL: '0' } });
  writeFileSync(
    project.path('.env'),
    `OPENAI_BASE_URL=${theirs.env.OPENAI_BASE_URL}\nOPENAI_CHAT_BASE_URL=${theirs.env.OPENAI_BASE_URL}\n`,
  );
  const { session } = await opened(project, { cwd: project.dir, env: mine.env });
  expect((await session.request('kediCosts')).total.cost).toBeCloseTo(4 * 12.15e-6, 10);

  expect((await session.request('kediSample', { id: 1, count: 1 })).groups).toMatchObject([
    { label: '47', isCurrent: true },
  ]);
  expect(mine.bodies).toEqual([theirs.bodies[1]]);
  await expect(session.request('kediSample', { id: 1, model: 'openai-chat:m' })).rejects.toThrow(
    'sets OPENAI_CHAT_BASE_URL',
  );
  await expect(session.request('kediSample', { id: 2 })).rejects.toThrow(
    'had earlier turns, which a trace does not hold',
  );
  await expect(session.request('kediSample', { id: 3 })).rejects.toThrow('Name a model');
  expect((await session.request('kediSample', { id: 3, count: 1, model: 'openai:m' })).summary).toBe('mine 1');
  expect(theirs.requests).toHaveLength(4);
});

test('settings for a server are not taken from a record', () => {
  const settings = {
    temperature: 1,
    base_url: 'http://127.0.0.1:1',
    extra_headers: { host: 'x' },
    extra_body: { a: 1 },
  };
  const request = { options: JSON.stringify({ settings, tools: [] }), omits: [] };
  const call = { model: 'openai:m', prompt: 'Hi', attempts: [], tools: [], request };
  expect(requestOf({ call } as never).settings).toEqual({ temperature: 1 });
});
