/** Long runs, timed from `continue` at a breakpoint before the work to the stop. */
import { isWindows } from '../../base/platform';
import { againstDebugpy, compare, type Comparison, type Row } from '../comparison';
import { type Contender, kedi, kediCommand } from '../contenders';
import { runToEnd } from '../processes';
import { storedFile } from '../programs';
import { Session } from '../session';

const PASSES = 100_000;

interface Run {
  program: string;
  breakpoints: Parameters<Session['timeContinue']>[0];
  /** What Locals must show at the stop. */
  total: number;
}

const sumOf = (passes: number, term: (i: number) => number): number =>
  Array.from({ length: passes }, (_, i) => term(i)).reduce((sum, value) => sum + value);

const TERMS = {
  arithmetic: (i: number) => (i * i) % 7,
  builtin_calls: (i: number) => String(i).length + Math.abs(i - 500),
  library_calls: (i: number) => Math.floor(Math.sqrt(i)),
};

const toEnd = (program: string, total: number): Run => ({ program, breakpoints: { last: {} }, total });
const wholeLoop = (program: keyof typeof TERMS): Run => toEnd(program, sumOf(PASSES, TERMS[program]));
const toLastPass = (program: keyof typeof TERMS): Run => ({
  program,
  breakpoints: { body: { condition: `i == ${PASSES - 1}` } },
  total: sumOf(PASSES - 1, TERMS[program]),
});

function timeRun(contender: Contender, { program, breakpoints, total }: Run): Promise<number> {
  return Session.use(contender, program, async (session) => {
    await session.runToBreakpoint();
    const time = await session.timeContinue(breakpoints);
    session.expectLocal('total', total);
    return time;
  });
}

function besideDebugpy(name: string, measures: string, run: Run, target?: Row['target']): Comparison {
  return {
    rows: { [name]: { measures, target } },
    sides: againstDebugpy(async (contender) => ({ [name]: await timeRun(contender, run) })),
  };
}

async function bareRoundTrip(python: string, kind: 'awaited' | 'blocking'): Promise<number> {
  return Number(await runToEnd([process.execPath, storedFile('round_trip.js'), python, kind]));
}

const fragment = compare({
  rows: {
    fragment: {
      measures: 'A pass with one fragment that calls a library, and an awaited round trip',
      unit: 'µs',
      target: { atMost: 1.5 },
    },
    'fragment-blocking': {
      measures: 'The same pass, and a round trip that blocks',
      unit: 'µs',
      platforms: ['linux', 'darwin'],
    },
  },
  maxRounds: 3,
  sides: [
    {
      label: 'ours',
      async sample(python) {
        const pass = ((await timeRun(kedi(python), wholeLoop('library_calls'))) * 1000) / PASSES;
        return { fragment: pass, 'fragment-blocking': pass };
      },
    },
    {
      label: 'bare',
      sample: async (python) => ({
        fragment: await bareRoundTrip(python, 'awaited'),
        'fragment-blocking': isWindows ? [] : await bareRoundTrip(python, 'blocking'),
      }),
    },
  ],
});

/** One of a run's `count` passes or calls, in awaited round trips. */
function perBareTrip(name: string, what: string, run: Run, count: number, atMost: number): Comparison {
  return {
    rows: { [name]: { measures: `${what}, and an awaited round trip`, unit: 'µs', target: { atMost } } },
    sides: [
      { label: 'ours', sample: async (python) => ({ [name]: ((await timeRun(kedi(python), run)) * 1000) / count }) },
      { label: 'bare', sample: async (python) => ({ [name]: await bareRoundTrip(python, 'awaited') }) },
    ],
  };
}

const INVOICES = toEnd('invoices', 2_082_176);
const RECORDS = 3000;

const recordPass = perBareTrip(
  'record-pass',
  'A pass over a record, with text, a branch and a procedure call',
  INVOICES,
  RECORDS,
  4,
);

const FIBONACCI = toEnd('fibonacci', 987);
const CALLS = 3193;

const recursiveCall = perBareTrip('recursive-call', 'A recursive procedure call', FIBONACCI, CALLS, 2);

const query = compare({
  rows: {
    query: {
      measures: 'A call from Python of a query with one fragment and no model, and an awaited round trip',
      unit: 'µs',
      target: { atMost: 10 },
    },
  },
  maxRounds: 3,
  sides: [
    {
      label: 'ours',
      sample: async (python) => ({
        query: Number(await runToEnd(kediCommand('run', '--python', python, storedFile('queries.py')))),
      }),
    },
    { label: 'bare', sample: async (python) => ({ query: await bareRoundTrip(python, 'awaited') }) },
  ],
});

export const LOOPS = [
  besideDebugpy(
    'condition-arithmetic',
    '100,000 passes of integer arithmetic under a conditional breakpoint',
    toLastPass('arithmetic'),
    { atLeast: 2 },
  ),
  besideDebugpy('run-arithmetic', 'The same loop, running to a breakpoint after it', wholeLoop('arithmetic'), {
    atLeast: 1.5,
  }),
  besideDebugpy(
    'condition-builtins',
    '100,000 passes that call builtins, under a conditional breakpoint',
    toLastPass('builtin_calls'),
    { atLeast: 0.33 },
  ),
  fragment,
  recordPass,
  recursiveCall,
  query,
  besideDebugpy('run-mixed', '3,000 passes over records, with text, a branch and a procedure call', INVOICES),
  besideDebugpy('run-recursion', '3,193 recursive procedure calls', FIBONACCI),
];
