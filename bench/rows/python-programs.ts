/** Both debuggers on the same `.py` program, on the machine's Python and on 3.14, which has another tracing engine. */
import { type Base, ensureVenv } from '../../scripts/venv';
import { againstDebugpy, compare, type Comparison, type Side, type Sides } from '../comparison';
import { type Contender, kedi } from '../contenders';
import { runToEnd } from '../processes';
import { storedFile } from '../programs';
import { Session } from '../session';

const onPython = (contender: Contender): Contender => ({ ...contender, extension: '.py' });

function timeFirstStop(contender: Contender): Promise<number> {
  return Session.use(onPython(contender), 'collatz', async (session) => {
    await session.runToBreakpoint();
    session.expectLocal('limit', 10_000);
    return session.elapsed;
  });
}

/** The chain from 1161, the first to be this long, ends after 70,700 passes. */
function timeCondition(contender: Contender, condition: string): Promise<number> {
  return Session.use(onPython(contender), 'collatz', async (session) => {
    await session.runToBreakpoint();
    const time = await session.timeContinue({ body: { condition } });
    session.expectLocal('start', 1161);
    return time;
  });
}

/** By the program's own clock, which a plain run has too. */
function timeLoop(contender: Contender): Promise<number> {
  return Session.use(onPython(contender), 'collatz', async (session) => {
    await session.runToBreakpoint();
    await session.timeContinue({ last: {} });
    session.expectLocal('longest', 262);
    return Number(session.local('milliseconds').value);
  });
}

function comparisonsOn(base: Base): Comparison[] {
  const [suffix, note] = base === 'default' ? ['', ''] : [`-${base}`, `, on Python ${base}`];
  const row = (name: string, row: Comparison['rows'][string], sides: Sides<'time'>, maxRounds?: number): Comparison => {
    const named = (side: Side<'time'>): Side<string> => ({
      label: side.label,
      sample: async () => ({ [name + suffix]: (await side.sample(ensureVenv('bench-venv', base))).time }),
    });
    const rows = { [name + suffix]: { ...row, measures: row.measures + note } };
    return compare({ rows, sides: [named(sides[0]), named(sides[1])], maxRounds });
  };
  const both = (time: (contender: Contender) => Promise<number>): Sides<'time'> =>
    againstDebugpy(async (contender) => ({ time: await time(contender) }));
  const besidePlain: Sides<'time'> = [
    { label: 'ours', sample: async (python) => ({ time: await timeLoop(kedi(python)) }) },
    {
      label: 'plain',
      sample: async (python) => ({ time: parseFloat(await runToEnd([python, storedFile('collatz.py')])) }),
    },
  ];
  const elsewhere = 'A loop of 850,000 calls in a `.py` file, with a breakpoint in another function';
  return [
    row(
      'py-first-stop',
      { measures: 'Spawn to Locals in a `.py` program', target: { atLeast: 4 } },
      both(timeFirstStop),
    ),
    row(
      'py-condition',
      { measures: '70,700 passes in a `.py` file under a condition on numbers', target: { atLeast: 2 } },
      both((contender) => timeCondition(contender, 'length > 180')),
      3,
    ),
    row(
      'py-condition-call',
      { measures: 'The same, with a call in the condition' },
      both((contender) => timeCondition(contender, 'abs(length) > 180')),
      3,
    ),
    base === 'default'
      ? row('py-elsewhere', { measures: elsewhere, target: { atLeast: 1 } }, both(timeLoop), 3)
      : row('py-elsewhere', { measures: elsewhere, target: { atMost: 1.1 } }, besidePlain),
  ];
}

export const PYTHON_PROGRAMS = [...comparisonsOn('default'), ...comparisonsOn('3.14')];
