/**
 * How much of a stopped program is copied. Passing a budget cuts the snapshot, and never fails the program. `npm run docs`
 * lists these as it does `base/limits.ts`.
 */
export const budgets = {
  /** A stack, and one frame's enclosing scopes. */
  frames: 256,
  closures: 16,
  /** Variables of one scope. */
  rows: 256,
  /** Levels below a variable. */
  depth: 6,
  /** Of one container, and below one variable. */
  children: 100,
  values: 150,
  /** One stop. Past its characters, strings get a short preview. */
  stopValues: 4000,
  stopChars: 512 * 1024,
  /** One string. */
  stringChars: 1024,
  /** What stepping back and `why` can reach. The characters are those of the copied values. */
  historyStatements: 100_000,
  historyChars: 48 * 1024 * 1024,
  /** Larger copies at a trace's end and first errors. The children are of one container, and the values in all. */
  fullCopyChildren: 1000,
  fullCopyValues: 20_000,
  fullyCopiedErrors: 10,
  /** A prompt or an answer. */
  modelStringChars: 16 * 1024,
  /** Copy Value. It asks for a text whole. */
  wholeTextChars: 4 * 1024 * 1024,
  /** One page, by default and at most. */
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
