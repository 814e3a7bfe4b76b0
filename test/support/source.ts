/** Builders of Kedi source text. */

export const FENCE = '```';

/** A source text from its lines, which keeps line numbers easy to count and backticks free of escapes. */
export function lines(...rows: string[]): string {
  return rows.map((row) => `${row}\n`).join('');
}

/** The rows of a fence around these rows of Python. */
export const fenced = (...rows: string[]) => [FENCE, ...rows, FENCE];

/** The start of a file whose prelude holds these rows of Python. The first of them is line 2. */
export const prelude = (...rows: string[]) => lines(...fenced(...rows));

/** The rows of a procedure's header and, if there are fields, of its `> tool:` block. */
export const procedure = (header: string, ...fields: string[]) => [
  `@${header}:`,
  ...(fields.length > 0 ? ['  > tool:', ...fields.map((field) => `    ${field}`)] : []),
];
