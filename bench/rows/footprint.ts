/** Four times the work must not take much more memory: these rows find leaks and buffers without a bound. */
import { equal } from 'node:assert/strict';
import { budgets } from '../../worker/protocol/budgets';
import { betweenInputs, compare } from '../comparison';
import { MEMORY, peakMemory } from '../processes';
import { Session } from '../session';

const flood = (megabytes: number): string[] => [
  `> loop [n]: \`range(${megabytes * 10})\`:`,
  '  `print("x" * 99_999)`',
  '> show: done  # breakpoint',
];

const outputFlood = compare({
  rows: {
    'output-flood': {
      measures: 'Peak memory, printing to a client that rests after each read',
      ...MEMORY,
      target: { atMost: 1.25 },
    },
  },
  maxRounds: 1,
  sides: betweenInputs(
    [
      ['200 MB', 200],
      ['50 MB', 50],
    ],
    (contender, megabytes) =>
      Session.use(contender, flood(megabytes), async (session) => {
        let received = 0;
        session.client.on('output', ({ category, output }) => (received += category === 'stdout' ? output.length : 0));
        session.readSlowly();
        await session.runToBreakpoint();
        equal(received, megabytes * 1e6);
        return { 'output-flood': peakMemory(session.pids) };
      }),
  ),
});

/** A pass has two statements, so these fill the history twice over. From then on it drops as much as it takes. */
const FILLING_PASSES = budgets.historyStatements;

/** Each pass leaves a list and a long text in Python, which a leak would keep. */
const ROWS_OF_TEXT = [
  `> loop [n]: \`range(${FILLING_PASSES + 20_000})\`:  # breakpoint`,
  '  [row: Any] = `[n, str(n) * 500]`  # body',
  '  [size: int] = `len(row)`',
];

const manySteps = compare({
  rows: {
    'many-steps': { measures: 'Peak memory, stepping on from a full history', ...MEMORY, target: { atMost: 1.25 } },
  },
  maxRounds: 1,
  sides: betweenInputs(
    [
      ['10,000 steps', 10_000],
      ['2,500', 2500],
    ],
    (contender, steps) =>
      Session.use(contender, ROWS_OF_TEXT, async (session) => {
        await session.runToBreakpoint();
        await session.timeContinue({ body: { condition: `n == ${FILLING_PASSES}` } });
        await session.setBreakpoints({});
        await session.timeSteps(steps);
        session.expectLocal('n', FILLING_PASSES + steps / 2);
        return { 'many-steps': peakMemory(session.pids) };
      }),
  ),
});

export const FOOTPRINT = [outputFlood, manySteps];
