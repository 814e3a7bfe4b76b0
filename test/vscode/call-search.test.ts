import { expect, test } from 'vitest';
import { CallStore } from '../../extensions/vscode/src/model-calls/call-store';
import { Search } from '../../extensions/vscode/src/model-calls/search';
import type { CallDetails } from '../../worker/protocol/call-feed';

const call = (id: number, prompt: string, state: CallDetails['state'] = 'done'): CallDetails => ({
  ...{ id, prompt, state, kind: 'raw', line: 1, captures: [], model: 'openai:small', source: {}, spans: [] },
});

test("the view's search follows the calls as they change, and outlasts a query that is half typed", () => {
  const [store, search] = [new CallStore(), new Search()];
  store.update(call(1, 'A refund', 'running'));
  store.update(call(2, 'A parcel', 'running'));
  search.ask('running refund', store);
  expect(search.found).toEqual({ ids: [1] });

  store.update(call(1, 'A refund'));
  store.update(call(3, 'Another refund', 'running'));
  search.judge(store, [1, 3]);
  search.ask('running /(/', store);
  expect(search.found).toEqual({ ids: [3], problem: expect.stringContaining('regular expression') });
  search.ask(' ', store);
  expect(search.found).toEqual({});
});

test('a regular expression that never ends is given up', () => {
  const [store, search] = [new CallStore(), new Search(50)];
  store.update(call(1, `${'a'.repeat(80)}!`));
  search.ask('/^(a+)+$/', store);
  expect(search.found).toEqual({ problem: expect.stringContaining('took too long') });
});
