/** From nothing to the first stop. */
import { ok } from 'node:assert/strict';
import { againstDebugpy, betweenInputs, compare, onSmallAndLarge } from '../comparison';
import type { Contender } from '../contenders';
import { converse, dataMemory, MEMORY, peakMemory } from '../processes';
import { manyProcedures, type Program, TOURS, withProgram } from '../programs';
import { Session } from '../session';

function timeFirstStop(contender: Contender, program: Program, local: string, expected: number): Promise<number> {
  return Session.use(contender, program, async (session) => {
    await session.runToBreakpoint();
    session.expectLocal(local, expected);
    return session.elapsed;
  });
}

const firstStop = compare({
  rows: { 'first-stop': { measures: 'Spawn to Locals at a breakpoint, Python in use', target: { atLeast: 7 } } },
  sides: againstDebugpy(async (contender) => ({
    'first-stop': await timeFirstStop(contender, 'word_lengths', 'longest', 9),
  })),
});

const pydantic = compare({
  rows: { 'first-stop-pydantic': { measures: 'Spawn to Locals, after Pydantic has validated a record' } },
  maxRounds: 5,
  sides: againstDebugpy(async (contender) => ({
    'first-stop-pydantic': await timeFirstStop(contender, 'typed_order', 'doubled', 24),
  })),
});

const longProgram = compare({
  rows: { 'long-program': { measures: 'Spawn to Locals on the last line', target: { atMost: 4 } } },
  maxRounds: 3,
  sides: betweenInputs(
    [
      ['50,000 lines', 50_000],
      ['12,500 lines', 12_500],
    ],
    async (contender, lineCount) => {
      const program = ['[first: int] = `1`', ...manyProcedures(lineCount / 5), '> show: done  # breakpoint'];
      return { 'long-program': await timeFirstStop(contender, program, 'first', 1) };
    },
  ),
});

const isLarge = (tour: Program): boolean => tour === TOURS[0][1];

const launches = onSmallAndLarge(TOURS, (tour) => ({
  rows: {
    launch: { measures: 'Spawn to Locals in the tour', target: isLarge(tour) ? { atLeast: 4 } : undefined },
    memory: {
      measures: 'Peak memory of all processes at that stop',
      ...MEMORY,
      target: isLarge(tour) ? undefined : { atLeast: 0.85 },
    },
    'memory-data': { measures: 'What they hold there besides executables and libraries', ...MEMORY },
  },
  maxRounds: 3,
  sides: againstDebugpy((contender) =>
    Session.use(contender, tour, async (session) => {
      await session.runToBreakpoint();
      const { elapsed, pids } = session;
      const pid = Number(session.local('pid').value);
      ok(process.platform !== 'linux' || pids.includes(pid), "The program's own process is not counted.");
      return { launch: elapsed, memory: peakMemory(pids), 'memory-data': dataMemory(pids) };
    }),
  ),
}));

const attaches = onSmallAndLarge(TOURS, (tour) => ({
  rows: {
    attach: {
      measures: 'Attaching to a waiting program, to Locals at a breakpoint',
      target: isLarge(tour) ? { atLeast: 2 } : undefined,
    },
  },
  maxRounds: 3,
  sides: againstDebugpy((contender) =>
    withProgram(tour, contender.extension, (path) =>
      converse(contender.waitingRun(path), async (program) => {
        const [, port] = await program.readUntil(/on port (\d+)/);
        return Session.attach(contender, path, Number(port), (session) => {
          session.expectLocal('divisor', 1);
          return { attach: session.elapsed };
        });
      }),
    ),
  ),
}));

export const LAUNCHING = [firstStop, pydantic, longProgram, ...launches, ...attaches];
