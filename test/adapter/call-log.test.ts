import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limits } from '../../base/limits';
import { callIn, CallLog } from '../../src/run/call-log';
import type { CallRecord } from '../../worker/protocol/calls';
import { redactedAnswer } from '../../worker/protocol/shown-text';

const usage = { input_tokens: 3, output_tokens: 1 };

function call(id: number, fields: Partial<CallRecord> = {}, source: 'live' | 'replayed' = 'live'): CallRecord {
  const attempts = [{ model: 'm', source, startedMs: 0, durationMs: 2, usage, answer: fields.answer }];
  return {
    id,
    kind: 'raw',
    path: '/a.kedi',
    line: 1,
    captures: [],
    state: 'done',
    model: 'm',
    attempts,
    tools: [],
    ...fields,
  };
}

test('past the limit on text the oldest calls lose theirs and say so, but not in a list frozen before', () => {
  const log = new CallLog();
  const answer = 'x'.repeat(limits.modelCallChars / 5);
  log.update(call(1, { answer }));
  const frozen = log.freeze();
  log.update(call(2, { answer }));
  log.update(call(3, { answer }, 'replayed'));
  const { calls } = log.freeze();
  expect(calls.map((each) => each!.answer?.length)).toEqual([undefined, answer.length, answer.length]);
  expect(calls[0]).toMatchObject({ dropped: expect.stringContaining('made room'), attempts: [{ usage }] });
  expect(calls[0]!.attempts[0].answer).toBeUndefined();
  expect(frozen.calls.map((each) => each!.answer?.length)).toEqual([answer.length]);
  expect(log.totals.describe()).toBe(
    '3 model calls: 2 live requests, 6 in + 2 out tokens, 4 ms; 1 replayed request, 3 in + 1 out tokens.',
  );
});

test('past the limit on calls the oldest are forgotten, and still count once', () => {
  const log = new CallLog();
  const last = limits.modelCalls + 1;
  log.update(call(1, { state: 'running' }));
  for (let id = 2; id <= last; id++) log.update(call(id));
  log.update(call(1, { state: 'failed' }));
  const list = log.freeze();
  expect(list.calls.length).toBeLessThanOrEqual(limits.modelCalls);
  expect([callIn(list, 1), callIn(list, last)?.id]).toEqual([undefined, last]);
  expect(log.totals.describe()).toContain(`${last} model calls, 1 failed: ${last} live requests`);
});

test('a sensitive field never shows in a raw answer, wherever the answer breaks off', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 2 }), fc.nat(8), (before, missing) => {
      const answer = JSON.stringify({ before, rows: [{ api_key: 'hidden-value' }] });
      expect(redactedAnswer(answer.slice(0, answer.length - missing), [])).not.toContain('hidden-');
    }),
    { seed: 1 },
  );
  expect(redactedAnswer('{ "note": "a token: none" }', ['note'])).toBe('{ "note": "a token: none" }');
});
