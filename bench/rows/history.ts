/** What the history for stepping back costs, and a trace of it. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { betweenInputs, compare, type Comparison } from '../comparison';
import { withFields } from '../contenders';
import { MEMORY, peakMemory } from '../processes';
import { Session } from '../session';

const loop = (passes: number, ...body: string[]): string[] => [
  '[total: int] = `0`',
  '[items: Any] = `[]`',
  `> loop [n]: \`range(${passes})\`:  # breakpoint`,
  ...body.map((line) => `  ${line}`),
  '[done] = yes',
  '> show: end  # last',
];

async function timeLoop(session: Session): Promise<number> {
  await session.runToBreakpoint();
  const time = await session.timeContinue({ last: {} });
  session.expectLocal('done', "'yes'");
  return time;
}

function historyCost(name: string, measures: string, atMost: number, statement: string): Comparison {
  return {
    rows: { [name]: { measures, target: { atMost } } },
    maxRounds: 3,
    sides: betweenInputs(
      [
        ['history on', true],
        ['off', false],
      ],
      async (contender, history) => ({
        [name]: await Session.use(withFields(contender, { history }), loop(20_000, statement), timeLoop),
      }),
    ),
  };
}

function traceCost(name: string, measures: string, program: string[]): Comparison {
  return {
    rows: { [name]: { measures, target: { atMost: 1.25 } } },
    maxRounds: 3,
    sides: betweenInputs(
      [
        ['traced', true],
        ['history alone', false],
      ],
      async (contender, isTraced) => {
        const scratch = mkdtempSync(join(tmpdir(), 'kedi-bench-'));
        const trace = isTraced ? join(scratch, 'run.keditrace') : undefined;
        try {
          return { [name]: await Session.use(withFields(contender, { trace }), program, timeLoop) };
        } finally {
          rmSync(scratch, { recursive: true });
        }
      },
    ),
  };
}

const historyMemory = compare({
  rows: { 'history-memory': { measures: 'Peak memory with history', ...MEMORY, target: { atMost: 1.25 } } },
  maxRounds: 1,
  sides: betweenInputs(
    [
      ['1,000,000 statements', 100_000],
      ['250,000', 25_000],
    ],
    (contender, passes) => {
      const program = loop(
        passes,
        '`items.append(n); del items[:-50]`',
        ...Array<string>(9).fill('[label] = pass <n>'),
      );
      return Session.use(contender, program, async (session) => {
        await timeLoop(session);
        return { 'history-memory': peakMemory(session.pids) };
      });
    },
  ),
});

const stepBack = compare({
  rows: { 'step-back': { measures: 'A step after 20,000 passes', target: { atMost: 1.1 } } },
  maxRounds: 3,
  sides: betweenInputs(
    [
      ['back', 'stepBack' as const],
      ['forward, live', 'next' as const],
    ],
    (contender, movement: 'stepBack' | 'next') => {
      const program = loop(20_300, '`items.append(n)`', '> if: `n == 20_000`:', '  [done] = nearly  # last');
      return Session.use(contender, program, async (session) => {
        await session.runToBreakpoint();
        await session.timeContinue({ last: {} });
        session.expectLocal('n', 20_000);
        return { 'step-back': await session.timeSteps(200, movement) };
      });
    },
  ),
});

export const HISTORY = [
  historyCost('history-scalars', '20,000 passes that call Python on small values', 1.25, '`total += abs(hash(n)) % 7`'),
  historyCost('history-list', '20,000 passes that append to a list', 1.3, '`items.append(n)`'),
  historyCost(
    'history-records',
    '20,000 passes that append a record to a list',
    1.3,
    '`items.append({"id": n, "city": f"City {n}", "tags": ["a", "b"]})`',
  ),
  historyMemory,
  traceCost('trace-arithmetic', '1,000,000 passes of arithmetic', loop(1_000_000, '`total += n % 7`')),
  traceCost(
    'trace-records',
    '2,000 passes that build a record and keep the last five',
    loop(
      5000,
      '[row: dict] = `{"id": n, "city": f"City {n}", "tags": ["a", "b"]}`',
      '`items.append(row); del items[:-5]`',
    ),
  ),
  stepBack,
];
