// `npm run bench`: each row compares two things that are measured in one run. Exits with 1 if a row misses its target.
import { Argument, Command, InvalidArgumentError } from 'commander';
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { ensureVenv } from '../scripts/venv';
import type { Row } from './row';
import { firstStop } from './rows/first-stop';
import { historyMemory, historyOfList, historyOfScalars, stepBack } from './rows/history';
import { hugeValues } from './rows/huge-values';
import { longProgram } from './rows/long-program';
import { LOOP_ROWS } from './rows/loops';
import { manySteps } from './rows/many-steps';
import { modelCalls } from './rows/model-calls';
import { modelOverlap } from './rows/model-overlap';
import { outputFlood } from './rows/output-flood';
import { step, stepHuge } from './rows/step';

const ROWS: Row[] = [
  firstStop,
  step,
  stepHuge,
  ...LOOP_ROWS,
  longProgram,
  hugeValues,
  outputFlood,
  manySteps,
  modelCalls,
  modelOverlap,
  historyOfScalars,
  historyOfList,
  historyMemory,
  stepBack,
];

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/**
 * Each side's median. They take turns, and swap places each round, so that a change in the machine's load falls on
 * both. Before times are taken, a round that is not counted fills the file and bytecode caches.
 */
async function measure({ sides, unit, maxRounds = Infinity }: Row, python: string, rounds: number): Promise<number[]> {
  const entries = sides.map((side) => ({ side, figures: [] as number[] }));
  for (let round = unit === 'ms' ? 0 : 1; round <= Math.min(rounds, maxRounds); round++) {
    for (const { side, figures } of round % 2 === 0 ? entries : entries.toReversed()) {
      const sample = await side.sample(python);
      if (round > 0) figures.push(...sample);
    }
  }
  return entries.map(({ figures }) => median(figures));
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const cli = new Command('npm run bench --')
  .addArgument(new Argument('[rows...]', 'all by default').choices(ROWS.map(({ name }) => name)))
  .option('--rounds <count>', 'sessions for each side of a row', positiveInteger, 7)
  .parse();
const { rounds } = cli.opts<{ rounds: number }>();

const python = ensureVenv('bench-venv');
const ask = (...args: string[]): string => execFileSync(python, args, { encoding: 'utf8' }).trim();
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}`);
console.log(
  `${ask('--version')}, debugpy ${ask('-c', 'import debugpy; print(debugpy.__version__)')}, medians over ${rounds} sessions\n`,
);
console.log('| Row | Work | First | Second | Ratio | Target |\n|---|---|--:|--:|--:|---|');

for (const row of ROWS.filter(({ name }) => cli.args.length === 0 || cli.args.includes(name))) {
  const { name, work, unit, sides, target } = row;
  if (unit === 'MiB' && process.platform !== 'linux') {
    console.log(`| ${name} | ${work} | | | | measured only on Linux |`);
    continue;
  }
  const medians = await measure(row, python, rounds);
  const ratio = (medians[0] ?? NaN) / (medians[1] ?? NaN);
  const [goal, isMet] =
    'atLeast' in target
      ? [`at least ${target.atLeast}`, ratio >= target.atLeast]
      : [`at most ${target.atMost}`, ratio <= target.atMost];
  const figures = sides.map(({ label }, at) => `${label}: ${medians[at]?.toFixed(2)} ${unit}`);
  console.log(`| ${[name, work, ...figures, ratio.toFixed(2), `${goal}, ${isMet ? 'met' : 'MISSED'}`].join(' | ')} |`);
  if (!isMet) process.exitCode = 1;
}
