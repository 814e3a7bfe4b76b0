/** Long loops, timed from `continue` at a breakpoint before the loop to Locals at the stop. */
import { againstDebugpy, type Row } from '../row';
import { expectLocal, Session } from '../session';

const PASSES = 100_000;
const LAST_PASS = `i == ${PASSES - 1}`;

const sumOf = (passes: number, term: (i: number) => number): string =>
  String(Array.from({ length: passes }, (_, i) => term(i)).reduce((sum, value) => sum + value));
const arithmetic = (i: number): number => (i * i) % 7;
const builtins = (i: number): number => String(i).length + Math.abs(i - 500);

function loopRow(name: string, work: string, atLeast: number, program: string, total: string, condition?: string): Row {
  return {
    name,
    work,
    unit: 'ms',
    target: { atLeast },
    maxRounds: 3,
    sides: againstDebugpy((contender) =>
      Session.use(contender, program, async (session) => {
        const start = await session.runToBreakpoint();
        const { time, shown } = await session.timeToLast(start, condition ? '# body' : '# last', condition);
        expectLocal(shown, 'total', total);
        return [time];
      }),
    ),
  };
}

export const LOOP_ROWS: Row[] = [
  loopRow(
    'condition-arithmetic',
    '100,000 passes of integer arithmetic under a conditional breakpoint',
    2,
    'arithmetic',
    sumOf(PASSES - 1, arithmetic),
    LAST_PASS,
  ),
  loopRow(
    'run-arithmetic',
    'The same loop, running to a breakpoint after it',
    1,
    'arithmetic',
    sumOf(PASSES, arithmetic),
  ),
  loopRow(
    'condition-builtins',
    '100,000 passes that call builtins, under a conditional breakpoint',
    0.1,
    'builtin_calls',
    sumOf(PASSES - 1, builtins),
    LAST_PASS,
  ),
];
