import { againstDebugpy, type Row } from '../row';
import { expectLocal, Session } from '../session';

/** All of them are in one procedure's straight run of statements, so both debuggers stop at the same places. */
const STEPS = 8;

export const step: Row = {
  name: 'step',
  work: 'Step, with stack, scopes and variables',
  unit: 'ms',
  target: { atLeast: 50 },
  sides: againstDebugpy((contender) =>
    Session.use(contender, 'word_lengths', async (session) => {
      const { times, shown } = await session.timeSteps(await session.runToBreakpoint(), STEPS);
      expectLocal(shown, 'score', '53');
      return times;
    }),
  ),
};

export const stepHuge: Row = {
  name: 'step-huge',
  work: 'The same beside a million-item list and a 10 MB string',
  unit: 'ms',
  target: { atLeast: 20 },
  sides: againstDebugpy((contender) =>
    Session.use(contender, 'huge_values', async (session) => {
      const { times, shown } = await session.timeSteps(await session.runToBreakpoint(), STEPS);
      expectLocal(shown, 'score', '11000051');
      return times;
    }),
  ),
};
