/** Model calls, all to a loopback server. */
import { equal, ok } from 'node:assert/strict';
import { againstDebugpy, betweenInputs, compare, time, timeEach } from '../comparison';
import { type Contender, kedi, kediCommand, withFields } from '../contenders';
import { serveCalls } from '../loopback';
import { runToEnd, type Variables } from '../processes';
import { type Program, storedFile, withProgram } from '../programs';
import { Session } from '../session';

const MANY = { calls: 1000, delayMs: 0 };
const SLOW = { calls: 8, delayMs: 500 };

const capitals = (calls: number): string[] => [
  '[capitals: list[str]] = `[]`',
  `> loop [country]: \`range(${calls})\`:`,
  '  >> The capital of country <country> is [capital].',
  '> map:',
  '  `capitals.append(capital)`',
  '[found: int] = `capitals.count("Lima")`',
  '= `found`  # breakpoint',
];

/** Runs to the breakpoint, where `found` counts the right answers. Gives the time at which the adapter was spawned. */
function debug(contender: Contender, program: Program, calls: number, env: Variables): Promise<number> {
  return Session.use(withFields(contender, { env }), program, async (session) => {
    await session.runToBreakpoint();
    session.expectLocal('found', calls);
    return session.startedAt;
  });
}

async function timeCalls(load: typeof MANY, work: (env: Variables) => Promise<unknown>): Promise<number> {
  const { firstRequestAt, lastAnswerAt } = await serveCalls(load, work);
  return lastAnswerAt - firstRequestAt;
}

const timeDebugged = (python: string, load: typeof MANY): Promise<number> =>
  timeCalls(load, (env) => debug(kedi(python), capitals(load.calls), load.calls, env));

const firstRequest = compare({
  rows: {
    'first-request': { measures: 'Spawn to the first model request; Python posts it with `urllib`, not an SDK' },
  },
  maxRounds: 5,
  sides: againstDebugpy(async (contender) => {
    const served = await serveCalls({ calls: 1, delayMs: 0 }, (env) => debug(contender, 'one_call', 1, env));
    return { 'first-request': served.firstRequestAt - served.result };
  }),
});

const modelCalls = compare({
  rows: { 'model-calls': { measures: '1,000 calls to an instant server, 8 at once', target: { atMost: 1.5 } } },
  maxRounds: 3,
  sides: [
    { label: 'debugged', sample: async (python) => ({ 'model-calls': await timeDebugged(python, MANY) }) },
    {
      label: 'AI SDK',
      sample: async () => ({
        'model-calls': await timeCalls(MANY, (env) => runToEnd([process.execPath, storedFile('many_calls.js')], env)),
      }),
    },
  ],
});

const modelOverlap = compare({
  rows: { 'model-overlap': { measures: '8 calls that each take 500 ms', target: { atMost: 1.1 } } },
  maxRounds: 3,
  sides: [
    { label: 'debugged', sample: async (python) => ({ 'model-overlap': await timeDebugged(python, SLOW) }) },
    {
      label: 'plain run',
      sample: (python) =>
        withProgram(capitals(SLOW.calls), '.kedi', async (path) => {
          const time = await timeCalls(SLOW, (env) => runToEnd(kedi(python).plainRun(path), env));
          // Two runs that both made their calls in turn would also have a ratio of 1.
          ok(time < 2 * SLOW.delayMs, `The calls took ${time} ms together.`);
          return { 'model-overlap': time };
        }),
    },
  ],
});

const recorded = compare({
  rows: {
    replay: { measures: 'Spawn to Locals after replaying a recording' },
    'call-list': { measures: 'Listing those model calls' },
  },
  maxRounds: 3,
  sides: betweenInputs(
    [
      ['1,000 calls', 1000],
      ['10 calls', 10],
    ],
    (contender, calls) =>
      withProgram(capitals(calls), '.kedi', async (path) => {
        const replay = `${path}.jsonl`;
        // The server counts the calls, so the replay cannot have sent any.
        const { result } = await serveCalls({ calls, delayMs: 0 }, async (env) => {
          await runToEnd(kediCommand('run', '--python', contender.python, '--record', replay, path), env);
          return Session.use(withFields(contender, { env, replay }), capitals(calls), async (session) => {
            await session.runToBreakpoint();
            session.expectLocal('found', calls);
            const list = async (): Promise<void> =>
              equal((await session.client.request('kediModelCalls')).calls.length, calls);
            return { replay: session.elapsed, 'call-list': await timeEach(3, list) };
          });
        });
        return result;
      }),
  ),
});

const returning = compare({
  rows: { 'return-here': { measures: 'Returning to a stop after 1,000 reused calls', target: { atMost: 5 } } },
  maxRounds: 3,
  sides: [
    {
      label: 'return',
      sample: async (python) => {
        const { result } = await serveCalls(MANY, (env) =>
          Session.use(withFields(kedi(python), { env }), capitals(MANY.calls), async (session) => {
            await session.runToBreakpoint();
            const request = (): Promise<unknown> => session.client.request('restart', { kediReturnHere: true });
            const elapsed = await time(() => request().then(() => session.readStop()));
            session.expectLocal('found', MANY.calls);
            return elapsed;
          }),
        );
        return { 'return-here': result };
      },
    },
    {
      label: 'launch',
      sample: (python) =>
        Session.use(kedi(python), capitals(0), async (session) => {
          await session.runToBreakpoint();
          return { 'return-here': performance.now() - session.startedAt };
        }),
    },
  ],
});

export const MODELS = [firstRequest, modelCalls, modelOverlap, recorded, returning];
