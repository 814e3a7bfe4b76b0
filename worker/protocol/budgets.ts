/** How much of a stopped program is copied. Passing a budget cuts the snapshot, and never fails the program. */
export const budgets = {
  frames: 256,
  closures: 16,
  /** Variables of one scope. */
  rows: 256,
  /** Levels below a variable. */
  depth: 6,
  /** Children of one container, values under one variable, and values of one stop. */
  children: 100,
  values: 150,
  stopValues: 4000,
  stopChars: 512 * 1024,
  stringChars: 1024,
  /** The history of a run: its statements, and the characters of the values that it has copied. */
  historyStatements: 100_000,
  historyChars: 48 * 1024 * 1024,
  /** What a trace copies at its end and at its first errors: children of one container, and values in all. */
  fullCopyChildren: 1000,
  fullCopyValues: 20_000,
  fullyCopiedErrors: 10,
  /** A prompt or an answer. */
  modelStringChars: 16 * 1024,
  /** A text that is asked for whole. */
  wholeTextChars: 4 * 1024 * 1024,
  /** The rows for a client that names no count, and the most that one request gets. */
  pageRows: 100,
  maxPageRows: 1000,
} as const;

export interface DescriptionBudget {
  /** Of a string: those that are shown, and those that are copied so that masking can come before the cut. */
  shownChars: number;
  chars: number;
  depth: number;
  /** Of one container, under one variable, and in all. */
  children: number;
  values: number;
  stopValues: number;
  /** Of a prelude's names. */
  rows: number;
}

/** `margin` is the length of the longest secret, which must be copied whole if it starts before a cut. */
export function descriptionBudget(margin: number): DescriptionBudget {
  const { stringChars, depth, children, values, stopValues, rows } = budgets;
  return { shownChars: stringChars, chars: stringChars + margin + 1, depth, children, values, stopValues, rows };
}

export function fullCopyBudget(margin: number): DescriptionBudget {
  const { fullCopyChildren: children, fullCopyValues: values } = budgets;
  return { ...descriptionBudget(margin), children, values, stopValues: values };
}
