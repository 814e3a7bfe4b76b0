/** Which tests or evals a run takes, and what it tells of each as it goes. */
import { costText } from './calls';

export type SuiteChoice =
  // `only` is one case, as `procedure::case`.
  | { kind: 'test'; only?: string }
  // `only` is one metric, as `procedure::metric`. `row` counts from 1.
  | { kind: 'eval'; only?: string; row?: number; minScore?: number };

/** The body of the event `kediSuiteResult`. A case or a metric comes twice: as `started`, and with its outcome. */
export interface SuiteResult {
  kind: 'case' | 'metric' | 'row';
  /** `procedure::case` or `procedure::metric`. Two may share a name, but not the `line` of their header. */
  name: string;
  line: number;
  /** `failed` is a failed assertion or a low score, and `error` any other exception. */
  outcome: 'started' | 'passed' | 'failed' | 'error';
  /** A row's number, from 1, and how many rows a metric runs. */
  row?: number;
  rows?: number;
  /** A row's, or a metric's mean. Absent if it is not finite. */
  score?: number;
  durationMs?: number;
  /** In US dollars, for live requests to models whose price is known. */
  cost?: number;
  /** The innermost line of the program's own file that the error passed through. */
  failedLine?: number;
  texts: SuiteTexts;
}

export interface SuiteTexts {
  /** The error, or the metric's feedback. */
  message?: string;
  traceback?: string;
  /** Of a row, as Python writes them. `result` is what the procedure gave the metric. */
  input?: string;
  expected?: string;
  result?: string;
}

export const scoreText = (score: number | undefined): string => (score ?? NaN).toFixed(4);

/** What there is to say of a result, a line for each part. Reports, JUnit files and editors show the same. */
export function detailsOf({ texts: { input, expected, result, message }, cost, outcome }: SuiteResult): string[] {
  const remark = outcome === 'error' ? 'error' : 'feedback';
  const parts = { input, expected, result, [remark]: message, cost: cost === undefined ? undefined : costText(cost) };
  return Object.entries(parts).flatMap(([name, text]) => (text === undefined ? [] : `${`${name}:`.padEnd(9)} ${text}`));
}
