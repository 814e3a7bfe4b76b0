/** A step, with the stack, the scopes and Locals that an editor reads after it. */
import { againstDebugpy, betweenInputs, compare } from '../comparison';
import type { Contender } from '../contenders';
import { Session } from '../session';

/** All of them are in one procedure's straight run of statements, so both debuggers stop at the same places. */
const STRAIGHT_STEPS = 8;
const LOOP_STEPS = 200;

function timeStraightSteps(contender: Contender, program: string, score: number): Promise<number[]> {
  return Session.use(contender, program, async (session) => {
    await session.runToBreakpoint();
    const times = await session.timeSteps(STRAIGHT_STEPS);
    session.expectLocal('score', score);
    return times;
  });
}

const step = compare({
  rows: { step: { measures: 'A step, with stack, scopes and Locals', target: { atLeast: 50 } } },
  sides: againstDebugpy(async (contender) => ({ step: await timeStraightSteps(contender, 'word_lengths', 53) })),
});

const stepHuge = compare({
  rows: { 'step-huge': { measures: 'A step beside a million-item list and a 10 MB string', target: { atLeast: 20 } } },
  sides: againstDebugpy(async (contender) => ({
    'step-huge': await timeStraightSteps(contender, 'huge_values', 11_000_051),
  })),
});

const RECORD_STEPS = 5;

const stepRecords = compare({
  rows: {
    'step-records': { measures: 'The first five steps after a million records are made', target: { atLeast: 25 } },
  },
  maxRounds: 3,
  sides: againstDebugpy((contender) =>
    Session.use(contender, 'many_records', async (session) => {
      await session.runToBreakpoint();
      const times = await session.timeSteps(RECORD_STEPS);
      session.expectLocal('score', 1_000_016);
      return { 'step-records': times.reduce((sum, time) => sum + time) };
    }),
  ),
});

const loopBeside = (items: number): string[] => [
  `[items: Any] = \`list(range(${items}))\``,
  `[text: str] = \`"x" * ${items * 10}\``,
  `> loop [n]: \`range(${LOOP_STEPS})\`:  # breakpoint`,
  '  [twice: int] = `n * 2`',
];

const hugeValues = compare({
  rows: { 'huge-values': { measures: 'A step in a loop, beside a list and a string', target: { atMost: 2 } } },
  maxRounds: 3,
  sides: betweenInputs(
    [
      ['a million items, 10 MB', 1_000_000],
      ['10 items', 10],
    ],
    (contender, items) =>
      Session.use(contender, loopBeside(items), async (session) => {
        await session.runToBreakpoint();
        const times = await session.timeSteps(LOOP_STEPS);
        session.expectLocal('items', `list (${items} items) [0, 1, 2, 3, 4, 5, 6, 7, …]`);
        return { 'huge-values': times };
      }),
  ),
});

export const STEPPING = [step, stepHuge, stepRecords, hugeValues];
