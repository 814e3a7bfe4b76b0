/** How the calls of two runs differ: `kediCompareWith` and `kediCompare`. All of it is masked. */

/** In the order in which one leads to the next. */
export const COMPARED_PARTS = ['model', 'instructions', 'prompt', 'schema', 'tools', 'answer', 'error'] as const;
export type ComparedPart = (typeof COMPARED_PARTS)[number];

/** Those that are known before the model answers. */
export const ASKED: readonly ComparedPart[] = ['model', 'instructions', 'prompt', 'schema'];

export interface CallPlace {
  id: number;
  file: string;
  line: number;
}

export interface PartChange {
  /** Another `cost` alone is shown, but the runs still agree: caches and reasoning change it from run to run. */
  part: ComparedPart | 'cost';
  before: string;
  after: string;
}

export interface CallDifference {
  /** Its captures, or else its kind. */
  name: string;
  /** One of the two is absent for a call that only one run made. */
  before?: CallPlace;
  after?: CallPlace;
  changes: PartChange[];
}

export interface ComparisonTotals {
  /** These count calls. Those that differ only in cost are among `same`. */
  same: number;
  changed: number;
  added: number;
  removed: number;
  /** The run has not ended them, or not come to them yet. */
  pending: number;
  /** Their texts are no longer kept. */
  unknown: number;
  /** In how many of the changed calls each part differs. */
  parts: Partial<Record<ComparedPart, number>>;
  /** Of all the calls of each run, in words. */
  cost: { before: string; after: string };
}

export interface CompareArguments {
  start?: number;
  count?: number;
}

export interface CompareBody {
  /** A page. The first of all is where the runs diverge, and those that differ only in cost come last. */
  differences: CallDifference[];
  /** How many there are on all pages. */
  total: number;
  totals: ComparisonTotals;
}
