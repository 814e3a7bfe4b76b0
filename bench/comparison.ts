/** What the benchmark is made of: comparisons of two sides, each of which fills one row of the table or several. */
import { type Contender, debugpy, kedi } from './contenders';
import { storedFile } from './programs';

export interface Row {
  measures: string;
  /** Milliseconds by default. */
  unit?: 'µs' | 'MiB';
  /** For the first side's median over the second's. */
  target?: { atLeast: number } | { atMost: number };
  /** Where the row can be measured, if not everywhere. */
  platforms?: NodeJS.Platform[];
}

/** What one session measured, by the name of the row. */
export type Figures<Name extends string> = Record<Name, number | number[]>;

export interface Side<Name extends string> {
  label: string;
  /** Does the work in a session of its own, and throws if the outcome is not the expected one. */
  sample(python: string): Promise<Figures<Name>>;
}

export type Sides<Name extends string> = [Side<Name>, Side<Name>];

export interface Comparison<Name extends string = string> {
  /** By the name that picks the row on the command line. */
  rows: Record<Name, Row>;
  sides: Sides<NoInfer<Name>>;
  /** For sessions that are long and whose figures vary little. With 1 there is no round to warm the caches either. */
  maxRounds?: number;
}

/** Lets the compiler check that both sides give a figure for every row. */
export function compare<Name extends string>(comparison: Comparison<Name>): Comparison {
  return comparison;
}

const DEBUGPY = 'debugpy';

/**
 * The same work by a debugpy whose sockets send at once, or undefined for any other side. As it comes, most of its
 * messages wait some 40 ms for TCP's delayed acknowledgement, which is no work of a debugger's.
 */
export function withoutSocketDelay(side: Side<string>): Side<string> | undefined {
  if (side.label !== DEBUGPY) return undefined;
  const sample: typeof side.sample = async (python) => {
    const { env } = process;
    process.env = { ...env, PYTHONPATH: storedFile('no_delay') };
    return side.sample(python).finally(() => (process.env = env));
  };
  return { label: side.label, sample };
}

/** The ratio says how many times faster, or smaller, we are. */
export function againstDebugpy<Name extends string>(
  sample: (contender: Contender) => Promise<Figures<Name>>,
): Sides<Name> {
  return [
    { label: DEBUGPY, sample: (python) => sample(debugpy(python)) },
    { label: 'ours', sample: (python) => sample(kedi(python)) },
  ];
}

/** Our debugger on two inputs, given by label. The ratio says how much more the first costs. */
export function betweenInputs<Name extends string, Input>(
  inputs: [[string, Input], [string, Input]],
  sample: (contender: Contender, input: Input) => Promise<Figures<Name>>,
): Sides<Name> {
  const side = ([label, input]: [string, Input]): Side<Name> => ({
    label,
    sample: (python) => sample(kedi(python), input),
  });
  return [side(inputs[0]), side(inputs[1])];
}

/** The same comparison on each of two inputs. The rows of the second have names that end in `-large`. */
export function onSmallAndLarge<Name extends string, Input>(
  [[, large], [, small]]: [[string, Input], [string, Input]],
  comparisonOn: (input: Input) => Comparison<Name>,
): Comparison[] {
  const renamed = <Value>(byName: Record<string, Value>, change = (value: Value) => value): Record<string, Value> =>
    Object.fromEntries(Object.entries(byName).map(([name, value]) => [`${name}-large`, change(value)]));
  const side = (original: Side<Name>): Side<string> => ({
    label: original.label,
    sample: async (python) => renamed(await original.sample(python)),
  });
  const { rows, sides, maxRounds } = comparisonOn(large);
  return [
    comparisonOn(small),
    {
      rows: renamed<Row>(rows, (row) => ({ ...row, measures: `${row.measures} (large program)` })),
      sides: [side(sides[0]), side(sides[1])],
      maxRounds,
    },
  ];
}

/** How long `work` takes, in milliseconds. */
export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The time of each of `count` turns. */
export async function timeEach(count: number, work: (turn: number) => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) times.push(await time(() => work(times.length)));
  return times;
}
