/** Opening a trace, against a launch and against a shorter trace. */
import { equal } from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compare, type Side } from '../comparison';
import { kedi, kediCommand } from '../contenders';
import { serveCalls } from '../loopback';
import { MEMORY, peakMemory, runToEnd } from '../processes';
import { Session } from '../session';

const CALLS = 1000;
const STATEMENTS_IN_PASS = 10;

const program = (statements: number): string[] => [
  `> loop [country]: \`range(${CALLS})\`:`,
  '  >> The capital of country <country> is [capital].',
  '[total: int] = `0`',
  `> loop [n]: \`range(${statements / STATEMENTS_IN_PASS})\`:`,
  '  [total] := `total + 1`',
  ...Array<string>(STATEMENTS_IN_PASS - 1).fill('  [label] = pass <n>'),
];

/** By the number of statements. Each is made once. */
const traces = new Map<number, string>();

async function traceOf(python: string, statements: number): Promise<string> {
  const known = traces.get(statements);
  if (known) return known;
  const folder = mkdtempSync(join(tmpdir(), 'kedi-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const [source, trace] = [join(folder, 'main.kedi'), join(folder, 'run.keditrace')];
  writeFileSync(source, program(statements).join('\n'));
  const command = kediCommand('run', '--python', python, '--trace', trace, source);
  await serveCalls({ calls: CALLS, delayMs: 0 }, (env) => runToEnd(command, env));
  traces.set(statements, trace);
  return trace;
}

async function open(python: string, statements: number): Promise<{ time: number; memory: number }> {
  return Session.openTrace(kedi(python), await traceOf(python, statements), async (session) => {
    const figures = { time: session.elapsed, memory: peakMemory(session.pids) };
    session.expectLocal('total', statements / STATEMENTS_IN_PASS);
    equal((await session.client.request('kediModelCalls', { count: 1 })).total, CALLS);
    return figures;
  });
}

const opening = compare({
  rows: { 'trace-open': { measures: 'Spawn to Locals: 1,000,000 statements and 1,000 calls', target: { atMost: 5 } } },
  maxRounds: 5,
  sides: [
    { label: 'trace', sample: async (python) => ({ 'trace-open': (await open(python, 1_000_000)).time }) },
    {
      label: 'a launch',
      sample: (python) =>
        Session.use(kedi(python), 'word_lengths', async (session) => {
          await session.runToBreakpoint();
          session.expectLocal('longest', 9);
          return { 'trace-open': session.elapsed };
        }),
    },
  ],
});

const memoryWith = (label: string, statements: number): Side<'trace-memory'> => ({
  label,
  sample: async (python) => ({ 'trace-memory': (await open(python, statements)).memory }),
});

const memory = compare({
  rows: { 'trace-memory': { measures: 'Peak memory of an opened trace', ...MEMORY, target: { atMost: 1.1 } } },
  maxRounds: 1,
  sides: [memoryWith('1,000,000 statements', 1_000_000), memoryWith('250,000', 250_000)],
});

export const OPENING_TRACES = [opening, memory];
