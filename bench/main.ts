// `npm run bench`: each row compares two things that are measured in one run. Exits with 1 if a row misses its target.
import { Argument, Command, InvalidArgumentError } from 'commander';
import { ensureVenv } from '../scripts/venv';
import { type Comparison, withoutSocketDelay } from './comparison';
import { describeMachine, formatTable, isMissed, type Result } from './report';
import { FEATURES } from './rows/features';
import { FOOTPRINT } from './rows/footprint';
import { HISTORY } from './rows/history';
import { PROVENANCE } from './rows/provenance';
import { INTERFACES } from './rows/interfaces';
import { LAUNCHING } from './rows/launching';
import { LOOPS } from './rows/loops';
import { MASKING } from './rows/masking';
import { MODELS } from './rows/models';
import { OPENING_TRACES } from './rows/opening-traces';
import { PYTHON_PROGRAMS } from './rows/python-programs';
import { STEPPING } from './rows/stepping';
import { TABLES } from './rows/tables';

const COMPARISONS = [
  LAUNCHING,
  STEPPING,
  TABLES,
  LOOPS,
  PYTHON_PROGRAMS,
  FEATURES,
  HISTORY,
  PROVENANCE,
  OPENING_TRACES,
  MODELS,
  INTERFACES,
  MASKING,
  FOOTPRINT,
].flat();

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/**
 * Gives the sides' medians for a row's name. The sides take turns, and swap places each round, so that a change in the
 * machine's load falls on both. Round 0 is not counted: it fills the file and bytecode caches.
 */
async function measure(
  { sides, maxRounds = Infinity }: Comparison,
  python: string,
  rounds: number,
): Promise<(name: string) => Result['sides']> {
  const entries = [...sides, withoutSocketDelay(sides[0])]
    .filter((side) => !!side)
    .map((side) => ({ side, samples: [] as Record<string, number | number[]>[] }));
  for (let round = maxRounds === 1 ? 1 : 0; round <= Math.min(rounds, maxRounds); round++) {
    for (const { side, samples } of round % 2 === 0 ? entries : entries.toReversed()) {
      const sample = await side.sample(python);
      if (round > 0) samples.push(sample);
    }
  }
  return (name) =>
    entries.map(({ side, samples }) => ({
      label: side.label,
      median: median(samples.flatMap((sample) => sample[name] ?? [])),
    }));
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const cli = new Command('npm run bench --')
  .addArgument(
    new Argument('[rows...]', 'all by default').choices(COMPARISONS.flatMap(({ rows }) => Object.keys(rows))),
  )
  .option('--rounds <count>', 'sessions for each side of a row, at most', positiveInteger, 7)
  .parse();
const { rounds } = cli.opts<{ rounds: number }>();
const python = ensureVenv('bench-venv');

const results: Result[] = [];
for (const comparison of COMPARISONS) {
  const rows = Object.entries(comparison.rows).filter(
    ([name, { platforms }]) =>
      (cli.args.length === 0 || cli.args.includes(name)) && (platforms?.includes(process.platform) ?? true),
  );
  if (rows.length === 0) continue;
  console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${rows.map(([name]) => name).join(', ')}`);
  try {
    const sidesOf = await measure(comparison, python, rounds);
    results.push(...rows.map(([name, row]) => ({ name, ...row, sides: sidesOf(name) })));
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
}

console.log(`\n${describeMachine(python)}\n\n${await formatTable(results)}`);
if (results.some(isMissed)) process.exitCode = 1;
