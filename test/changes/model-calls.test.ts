import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { debugToStop, lines, ModelServer, Project, SYMBOL } from '../support';
import { setterAt } from './support';

test("answers in the model's place need no request and no key", async () => {
  const model = await ModelServer.start();
  const program = lines(
    '> model: openai:test-model',
    '>> Gold is [symbol], number [number: int].',
    '[fact] << Say more of <symbol>.',
    '> if: <fact> is true',
    '  > show: <symbol> <number> <fact>',
  );
  const env = { OPENAI_BASE_URL: model.env.OPENAI_BASE_URL, OPENAI_API_KEY: null };
  const { session, stop } = await debugToStop(program, { filters: ['model_input'], env });
  const set = setterAt(session, stop, 'model_input');
  expect((await stop.scope('model_input')).answer).toBe('None');
  await expect(set('answer', '{"symbol": "Au"}')).rejects.toThrow('number: Field required');
  await expect(set('model', 'other')).rejects.toThrow('only rendered_input and answer');
  await set('answer', '{"symbol": "Au", "number": 79}');
  expect((await stop.scope('Model calls'))['call 1']).toContain('answer set in the debugger');

  const raw = await stop.continue();
  expect(await setterAt(session, raw, 'model_input')('answer', '"Soft" and "rare"')).toBe(`'"Soft" and "rare"'`);
  const claim = await raw.continue();
  await setterAt(session, claim, 'model_input')('answer', 'True');
  expect(await claim.finish()).toEqual({ exitCode: 0, stdout: 'Au 79 "Soft" and "rare"\n', stderr: '' });
  expect(model.requests).toEqual([]);
  expect(session.output('console')).toContain('Set the answer of call 3 in the debugger');
});

test('a changed prompt is sent, and a replaced answer reaches the conversation but not the recording', async () => {
  const model = await ModelServer.start(
    { expect: ['Name a fish.'], absent: ['bird'], text: 'Herring' },
    { expect: ['Name a fish.', 'Salmon'], absent: ['Herring'], text: 'Pink' },
  );
  const project = new Project(
    lines(
      '> model: openai:test-model',
      '> history: enabled',
      '[one] << Name a bird.',
      '[two] << Its colour?',
      '> show: <one> <two>',
    ),
  );
  const record = project.path('calls.jsonl');
  const options = { filters: ['model_input', 'model_result'], env: { ...model.env, KEDI_PARALLEL: '0' }, record };
  const { session, stop } = await debugToStop(project, { ...options, breakpoints: [5] });
  expect(await setterAt(session, stop, 'model_input')('rendered_input', "'Name a fish.'")).toBe("'Name a fish.'");
  const result = await stop.continue();
  await expect(setterAt(session, result, 'model_input')('rendered_input', 'Late')).rejects.toThrow('At this stop');
  expect(await setterAt(session, result, 'model_result')('result', 'Salmon')).toBe("'Salmon'");
  expect(await result.watch('$call1.attempts[0].answer')).toBe("'Herring'");
  expect(await result.watch('$call1.changes[0].original')).toContain('Name a bird.');

  await session.request('setExceptionBreakpoints', { filters: [] });
  const last = await result.continue();
  await expect(setterAt(session, last, 'model_result')('result', 'Late')).rejects.toThrow('only while');
  await setterAt(session, last)('two', '"Red"');
  expect((await last.scope('Model calls'))['call 2']).toContain('variable two set in the debugger');
  expect((await last.finish()).stdout).toBe('Salmon Red\n');
  const replies = readFileSync(record, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.stringify(JSON.parse(line).reply));
  expect(replies.join()).toContain('Herring');
  expect(replies.join()).not.toContain('Salmon');
});

test('a rejected answer is replaced without a repair, and again at the result', async () => {
  const model = await ModelServer.start({ fields: { wrong: 1 } });
  const { session, stop } = await debugToStop(SYMBOL, { filters: ['model_rejected', 'model_result'], env: model.env });
  await setterAt(session, stop, 'model_rejected')('answer', '{"symbol": "Ag"}');
  const result = await stop.continue();
  expect(await result.watch('result["symbol"]')).toBe("'Ag'");
  await setterAt(session, result, 'model_result')('answer', '{"symbol": "Au"}');
  expect((await result.finish()).stdout).toBe('Its symbol is Au.\n');
  expect(model.requests).toHaveLength(1);
});
