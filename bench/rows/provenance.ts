/** How long the question where a value came from takes, after a long run. */
import { equal } from 'node:assert/strict';
import { betweenInputs, compare, time } from '../comparison';
import { Session } from '../session';

/** The chain reaches into the loop's last passes, and back to values that were made long before. */
const PROGRAM = [
  '@price(size: int, rate: int) -> int:',
  '  = `size * rate`',
  '[total: int] = `0`  # breakpoint',
  '[rate: int] = `3`',
  '> loop [n]: `range(20_000)`:',
  '  > if: `n % 2 == 0`:',
  '    `total += price(n, rate)`',
  '> loop [n]: `range(300)`:  # last',
  '  [label] = pass <n>',
];

const why = compare({
  rows: { why: { measures: 'The first `why` after 20,000 passes', target: { atMost: 20 } } },
  maxRounds: 3,
  sides: betweenInputs(
    [
      ['why', true],
      ['a step', false],
    ],
    (contender, asksWhy) =>
      Session.use(contender, PROGRAM, async (session) => {
        await session.runToBreakpoint();
        await session.timeContinue({ last: {} });
        if (!asksWhy) return { why: await session.timeSteps(200) };
        const ask = async (): Promise<void> => {
          const { links } = await session.client.request('kediWhy', { expression: 'total' });
          equal(links.length, 30);
          equal(links[0]?.value, session.local('total').value);
        };
        return { why: await time(ask) };
      }),
  ),
});

export const PROVENANCE = [why];
