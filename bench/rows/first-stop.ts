import { againstDebugpy, type Row } from '../row';
import { expectLocal, Session } from '../session';

export const firstStop: Row = {
  name: 'first-stop',
  work: 'Spawn to Locals at the first breakpoint, Python in use',
  unit: 'ms',
  target: { atLeast: 5 },
  sides: againstDebugpy((contender) =>
    Session.use(contender, 'word_lengths', async (session) => {
      expectLocal(await session.runToBreakpoint(), 'longest', '9');
      return [performance.now() - session.spawnedAt];
    }),
  ),
};
