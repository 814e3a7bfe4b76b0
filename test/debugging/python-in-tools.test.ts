import { expect, test } from 'vitest';
import { calls, debugWithModel, DONE, lines } from '../support';

const PROGRAM = lines(
  '@share(n: int) -> int:',
  '  = ```',
  '  each = 12 // n',
  '  return each',
  '  ```',
  '> use: share',
  '> approval: allow',
  '[reply] << go',
);

test.each([
  [[], ['<python>:4']],
  [['tool_call'], ['share:1', '<python>:4']],
])('with the filters %j, a tool’s Python stops at %j', async (filters, expected) => {
  const { session } = await debugWithModel(PROGRAM, [calls('share', { n: 4 }), DONE], { breakpoints: [4], filters });
  const seen = [];
  for (let stop; (stop = await session.stoppedOrEnded()); await stop.resume()) seen.push(stop.stack[0]);
  expect(seen).toEqual(expected);
});
