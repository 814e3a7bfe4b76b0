/** The ways in other than DAP: the terminal debugger, the MCP server, `run` and `test`. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { equal, match } from 'node:assert/strict';
import { againstDebugpy, betweenInputs, compare, onSmallAndLarge, type Side, time, timeEach } from '../comparison';
import { type Contender, debugpy, kedi, kediCommand } from '../contenders';
import { converse, runToEnd, type Variables } from '../processes';
import { manyProcedures, markedLine, TOUR_STEPS, TOURS, withProgram } from '../programs';
import { Session } from '../session';

/** Times the tour's steps. Each is given the pattern of the new local, which the reply must show. */
function timeTourSteps(step: (newLocal: RegExp) => Promise<unknown>): Promise<number[]> {
  const patterns = TOUR_STEPS.map(([name, value]) => new RegExp(`\\b${name}(: int)? = ${value}\\b`));
  return timeEach(patterns.length, (turn) => step(patterns[turn] as RegExp));
}

const terminal = compare({
  rows: {
    'terminal-stop': { measures: 'Terminal: spawn to the stop at a breakpoint' },
    'terminal-step': { measures: 'Terminal: a step, with its source and changed locals' },
  },
  maxRounds: 3,
  sides: betweenInputs(TOURS, ({ python }, tour) =>
    withProgram(tour, '.kedi', (path) => {
      const line = markedLine(path, 'breakpoint');
      const spawnedAt = performance.now();
      return converse(kediCommand('debug', '--python', python, path), async (prompt) => {
        prompt.type(`break ${line}\ncontinue`);
        await prompt.readUntil(/^changed +total: int = 0$/);
        return {
          'terminal-stop': performance.now() - spawnedAt,
          'terminal-step': await timeTourSteps((newLocal) => {
            prompt.type('next');
            return prompt.readUntil(newLocal);
          }),
        };
      });
    }),
  ),
});

/** Starts the MCP server for `work`, which begins once the tools are listed. */
async function withAgent<Result>(
  work: (debug: (fields: Record<string, unknown>) => Promise<string>) => Promise<Result>,
): Promise<Result> {
  const [command, ...args] = kediCommand('mcp');
  const client = new Client({ name: 'benchmark', version: '1' });
  try {
    // The SDK would pass only a few variables, where every other side gets them all.
    await client.connect(new StdioClientTransport({ command, args, env: process.env as Variables }));
    equal((await client.listTools()).tools[0]?.name, 'debug');
    return await work(async (fields) => {
      const { content } = await client.callTool({ name: 'debug', arguments: fields });
      return (content as [{ text: string }])[0].text;
    });
  } finally {
    await client.close();
  }
}

const mcpStart = compare({
  rows: { 'mcp-start': { measures: 'MCP: spawn to the list of tools, and a Node that runs nothing' } },
  sides: [
    {
      label: 'server',
      sample() {
        const spawnedAt = performance.now();
        return withAgent(() => Promise.resolve({ 'mcp-start': performance.now() - spawnedAt }));
      },
    },
    { label: 'Node', sample: async () => ({ 'mcp-start': await time(() => runToEnd([process.execPath, '-e', ''])) }) },
  ],
});

const mcp = onSmallAndLarge(TOURS, (tour) => ({
  rows: {
    'mcp-launch': { measures: 'MCP: `launch` to the stop at a breakpoint' },
    'mcp-step': { measures: 'MCP: a step, with its source and locals' },
  },
  maxRounds: 3,
  sides: againstDebugpy(({ python, extension }) =>
    withProgram(tour, extension, (program) =>
      withAgent(async (debug) => {
        const launch = {
          action: 'launch',
          program,
          python,
          breakpoints: [{ line: markedLine(program, 'breakpoint') }],
        };
        return {
          'mcp-launch': await time(async () => match(await debug(launch), /divisor = 1/)),
          'mcp-step': await timeTourSteps(async (newLocal) => match(await debug({ action: 'next' }), newLocal)),
        };
      }),
    ),
  ),
}));

const [, [, SMALL_TOUR]] = TOURS;

/** Both sides send `next`, `stackTrace`, `scopes` and `variables`. */
const mcpOverhead = compare({
  rows: {
    'mcp-overhead': { measures: "MCP: debugpy's step through the tool, and sent straight", target: { atMost: 1.2 } },
  },
  maxRounds: 3,
  sides: [
    {
      label: 'tool',
      sample: (python) =>
        withProgram(SMALL_TOUR, '.py', (program) =>
          withAgent(async (debug) => {
            const breakpoints = [{ line: markedLine(program, 'breakpoint') }];
            await debug({ action: 'launch', program, python, breakpoints });
            const steps = await timeTourSteps(async (newLocal) => match(await debug({ action: 'next' }), newLocal));
            return { 'mcp-overhead': steps };
          }),
        ),
    },
    {
      label: 'straight',
      sample: (python) =>
        Session.use(debugpy(python), SMALL_TOUR, async (session) => {
          await session.runToBreakpoint();
          const steps = await session.timeSteps(TOUR_STEPS.length);
          for (const [name, value] of TOUR_STEPS.slice(-1)) session.expectLocal(name, value);
          return { 'mcp-overhead': steps };
        }),
    },
  ],
});

const plainRuns = onSmallAndLarge(TOURS, (tour) => {
  const side = (label: string, contenderOn: (python: string) => Contender): Side<'run'> => ({
    label,
    sample(python) {
      const contender = contenderOn(python);
      return withProgram(tour, contender.extension, async (path) => ({
        run: await time(async () => equal((await runToEnd(contender.plainRun(path))).trim(), '999178')),
      }));
    },
  });
  return {
    rows: { run: { measures: '`run`: the whole tour, spawn to exit' } },
    maxRounds: 3,
    sides: [side('python', debugpy), side('ours', kedi)],
  };
});

const suite = (cases: number): string[] => [
  ...manyProcedures(cases),
  '@test: scales:',
  ...Array.from({ length: cases }, (_, n) => [`  > case: by${n}:`, `    \`assert scale${n}(3) == ${3 * n}\``]).flat(),
];

const tests = compare({
  rows: { test: { measures: '`test`: a case for each procedure, spawn to exit' } },
  maxRounds: 3,
  sides: betweenInputs(
    [
      ['1,000 cases', 1000],
      ['10 cases', 10],
    ],
    ({ python }, cases) =>
      withProgram(suite(cases), '.kedi', async (path) => ({
        test: await time(async () => {
          const report = await runToEnd(kediCommand('test', '--python', python, path));
          equal(report.match(/: OK$/gm)?.length, cases);
        }),
      })),
  ),
});

export const INTERFACES = [terminal, mcpStart, ...mcp, mcpOverhead, ...plainRuns, tests];
