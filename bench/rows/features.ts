/** Each feature of the adapter, in one session on the tour. The parts below follow the tour's own order. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { equal, ok } from 'node:assert/strict';
import { againstDebugpy, betweenInputs, compare, type Figures, onSmallAndLarge, time, timeEach } from '../comparison';
import type { Contender } from '../contenders';
import { TOUR_STEPS, TOURS } from '../programs';
import { Session } from '../session';

const TURNS = 3;
/** The first loads the evaluator, once for the session. */
const EXPRESSION_TURNS = 9;
const PASSES = 1000;
/** Past the first page in both debuggers. */
const LATER_ITEM = 150;

/** Opens what a user would open to see an item: a range of indexes where the adapter pages, else its row for the rest. */
async function findItem({ client }: Session, list: Dap.Variable, index: number): Promise<string | undefined> {
  const range = list.indexedVariables ? { filter: 'indexed' as const, start: index - (index % 100), count: 100 } : {};
  let parent: Dap.Variable | undefined = list;
  while (parent) {
    const { variables }: { variables: Dap.Variable[] } = await client.request('variables', {
      variablesReference: parent.variablesReference,
      ...range,
    });
    const item = variables.find(({ name }) => Number(name) === index);
    if (item) return item.value;
    parent = variables.find(({ name }) => /^(more|<snapshot>|\[\d+:\d+\])$/.test(name));
  }
  return undefined;
}

async function inspect(session: Session): Promise<Figures<'expand' | 'page' | 'watch' | 'expression' | 'completions'>> {
  const { client } = session;
  const frameId = session.stop.frame.id;
  const timeItem = (index: number): Promise<number> =>
    time(async () => equal(await findItem(session, session.local('items'), index), String(index)));
  return {
    expand: await timeItem(0),
    page: await timeItem(LATER_ITEM),
    watch: await timeEach(TURNS, async (turn) => {
      const { result } = await client.request('evaluate', {
        expression: `items[${900 + turn}]`,
        frameId,
        context: 'watch',
      });
      equal(result, String(900 + turn));
    }),
    expression: await timeEach(EXPRESSION_TURNS, async (turn) => {
      const expression = `sum(n + ${turn} for n in items[:1000] if n % 2)`;
      const { result } = await client.request('evaluate', { expression, frameId, context: 'watch' });
      equal(result, String(250_000 + 500 * turn));
    }),
    completions: await timeEach(TURNS, async () => {
      const { targets } = await client.request('completions', { text: 'div', column: 4, frameId });
      ok(targets.some(({ label }) => label === 'divisor'));
    }),
  };
}

async function stepIntoPython(session: Session): Promise<number> {
  await session.timeContinue({ python: {} });
  const elapsed = await time(() => session.move('stepIn'));
  equal(session.stop.frame.name, 'double');
  return elapsed;
}

async function runToHitCount(session: Session): Promise<number> {
  const elapsed = await session.timeContinue({ counted: { hitCondition: String(PASSES) } });
  session.expectLocal('i', PASSES - 1);
  return elapsed;
}

async function runPastLogpoint(session: Session): Promise<number> {
  const logged = new Promise<void>((resolve) => {
    let count = 0;
    session.client.on('output', ({ output }) => {
      count += output.match(/pass \d+/g)?.length ?? 0;
      if (count === PASSES) resolve();
    });
  });
  await session.setBreakpoints({ logged: { logMessage: 'pass {j}' }, call: {} });
  return time(() => Promise.all([session.move('continue'), logged]));
}

async function runToFunction(session: Session): Promise<number> {
  await session.client.request('setFunctionBreakpoints', { breakpoints: [{ name: 'settle' }] });
  const elapsed = await session.timeContinue({});
  session.expectLocal('amount', 999_178);
  return elapsed;
}

/** The last value is 0, by which the tour then divides. */
function setDivisor(session: Session): Promise<number[]> {
  return timeEach(TURNS, async (turn) => {
    const value = String(TURNS - 1 - turn);
    const args = { variablesReference: session.stop.localsReference, name: 'divisor', value };
    equal((await session.client.request('setVariable', args)).value, value);
  });
}

async function runToException(session: Session, { uncaughtFilter }: Contender): Promise<number> {
  await session.client.request('setExceptionBreakpoints', { filters: [uncaughtFilter] });
  return time(async () => {
    await session.move('continue');
    const details = await session.client.request('exceptionInfo', { threadId: session.stop.threadId });
    ok(JSON.stringify(details).includes('ZeroDivisionError'));
  });
}

const shared = onSmallAndLarge(TOURS, (tour) => ({
  rows: {
    expand: { measures: 'Expanding a list' },
    page: { measures: 'Reaching item 150, on a later page' },
    watch: { measures: 'A watch on one item' },
    expression: { measures: 'An expression over 1,000 items', target: { atLeast: 10 } },
    completions: { measures: 'Completing a name' },
    'step-into-python': { measures: 'A step into a Python function' },
    'hit-count': { measures: '1,000 passes to a hit count' },
    logpoint: { measures: '1,000 passes that each log a message' },
    'function-breakpoint': { measures: 'Continuing to a function breakpoint' },
    'set-variable': { measures: 'Setting a variable' },
    exception: { measures: 'Continuing to an uncaught error, with its details' },
  },
  maxRounds: 3,
  sides: againstDebugpy((contender) =>
    Session.use(contender, tour, async (session) => {
      await session.runToBreakpoint();
      return {
        ...(await inspect(session)),
        'step-into-python': await stepIntoPython(session),
        'hit-count': await runToHitCount(session),
        logpoint: await runPastLogpoint(session),
        'function-breakpoint': await runToFunction(session),
        'set-variable': await setDivisor(session),
        exception: await runToException(session, contender),
      };
    }),
  ),
}));

async function stepBack(session: Session): Promise<number[]> {
  const { line } = session.stop.frame;
  await session.timeSteps(TOUR_STEPS.length);
  const times = await session.timeSteps(TOUR_STEPS.length, 'stepBack');
  equal(session.stop.frame.line, line);
  return times;
}

async function restart(session: Session): Promise<number> {
  const pid = session.local('pid').value;
  const elapsed = await time(() => session.client.request('restart').then(() => session.readStop()));
  ok(session.local('pid').value !== pid);
  return elapsed;
}

async function runToAssignment(session: Session): Promise<number> {
  await session.timeContinue({ python: {} });
  const variable = { variablesReference: session.stop.localsReference, name: 'total' };
  const { dataId } = await session.client.request('dataBreakpointInfo', variable);
  ok(dataId);
  await session.client.request('setDataBreakpoints', { breakpoints: [{ dataId, condition: 'new == 499500' }] });
  const elapsed = await session.timeContinue({});
  session.expectLocal('i', PASSES - 1);
  return elapsed;
}

const oursAlone = compare({
  rows: {
    'step-back-tour': { measures: 'A step back in the tour' },
    restart: { measures: 'Restarting, to Locals at the breakpoint' },
    'data-breakpoint': { measures: '1,000 assignments under a conditional data breakpoint' },
  },
  maxRounds: 3,
  sides: betweenInputs(TOURS, (contender, tour) =>
    Session.use(contender, tour, async (session) => {
      await session.runToBreakpoint();
      return {
        'step-back-tour': await stepBack(session),
        restart: await restart(session),
        'data-breakpoint': await runToAssignment(session),
      };
    }),
  ),
});

export const FEATURES = [...shared, oursAlone];
