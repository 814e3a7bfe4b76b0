/** Runs a metric for the rows of its dataset, several at once where that is safe. */
import type { EvalSuite } from '../../../../grammar/tree';
import type { SuiteResult } from '../../../protocol/suites';
import { type DatasetRow, drop, using } from '../../../python';
import { atSite } from '../../core/failures';
import { futureUsesOf } from '../../core/lanes/uses';
import { declare } from '../../core/variables';
import { Entry, type Lane, Semaphore, type Site } from '../../state';
import type { CaseRunner } from './case-runner';
import { showing, type Shown } from './shown-values';

export interface Scoring {
  /** The suite's label, which usually names the procedure that it scores. */
  label: string;
  name: string;
  metric: NonNullable<EvalSuite['metric']>;
  minScore?: number;
}

/** A metric without a dataset has one row, which binds nothing. */
export interface Row extends DatasetRow {
  number: number;
}

export interface ScoredRow {
  score: number;
  /** For the suite's line in the report. */
  feedback?: string;
  result: SuiteResult;
}

const HISTORY_DIRECTIVE = /^\s*>\s*history\b/m;
/** What a sum of floats may lose. */
const ROUNDING = 1e-9;

export const reaches = (score: number, least: number): boolean => score + ROUNDING >= least;

/** Gives them in the order of the rows. */
export async function scoreRows(runner: CaseRunner, scoring: Scoring, rows: Row[]): Promise<ScoredRow[]> {
  const { name, metric } = scoring;
  const { lanes } = runner.context.executor;
  const origin = runner.frame(name, metric.body);
  const frameOf = ({ number }: Row, lane?: Lane): Site => runner.frame(name, metric.body, number, lane);
  if (rows.length < 2 || !mayOverlap(runner, origin)) {
    const scored = [];
    for (const row of rows) scored.push(await scoreRow(runner, scoring, row, frameOf(row)));
    return scored;
  }
  lanes.main.site = origin;
  const future = await futureUsesOf(origin, [metric.body], [metric.dataset ?? '', 'expected']);
  const slots = new Semaphore(lanes.width);
  const { path } = origin.scope.activation.module.source;
  const runs = rows.map((row) =>
    lanes.spawn('kedi-map', origin, slots, ({ lane }) => {
      lane.signal?.throwIfAborted();
      const site = frameOf(row, lane);
      site.scope.activation.entry = new Entry(origin, path, name, [], lane.signal as AbortSignal);
      return lanes.sections.run('body', site, future, future.all, () => scoreRow(runner, scoring, row, site));
    }),
  );
  return lanes.main.wait('Waiting for the rows', Promise.all(runs));
}

/** A person follows one row at a time, and rows that share a conversation must take turns in it. */
function mayOverlap({ context }: CaseRunner, { lane, scope }: Site): boolean {
  const converses = [...scope.modules.values()].some(({ source }) => HISTORY_DIRECTIVE.test(source.text));
  return lane.isParallel && !context.isDebugged && !converses;
}

async function scoreRow(runner: CaseRunner, scoring: Scoring, row: Row, site: Site): Promise<ScoredRow> {
  const { label, name, metric, minScore } = scoring;
  const { lane, scope } = site;
  // That of the procedure which the label names, or else of the first that the metric calls.
  let given: { name: string; text: string } | undefined;
  scope.activation.onResult = async (thread, procedure, value) => {
    if (given && (procedure !== label || given.name === label)) return;
    given = { name: procedure, text: await lane.bridge.ask(thread, 'reprOf', value) };
  };
  const verdict = await runner.attempt(`Row ${row.number} of ${name}`, site, async () => {
    for (const [at, value] of row.values.entries()) {
      declare(scope, at === 0 ? (metric.dataset as string) : 'expected', value);
      drop(value);
    }
    const outcome = await runner.context.executor.block(lane, scope, [metric.body]);
    // An unfit value is an error on the same line.
    return atSite(site, () => using(outcome?.value ?? null, (value) => lane.python('scoreOf', value)));
  });
  const score = verdict.error ? 0 : verdict.result[0].value;
  const parts = row.texts.map((text, at): Shown => [text, 0, at === 0 ? [metric.dataset as string] : []]);
  const show = showing(site, [...parts, [given?.text ?? '']]);
  const [input, expected] = parts.map(show);
  const { texts, ...measured } = verdict.measured;
  const isLow = minScore === undefined ? !(score > 0) : !reaches(score, minScore);
  const result: SuiteResult = {
    ...measured,
    kind: 'row',
    name,
    line: metric.line,
    row: row.number,
    score: Number.isFinite(score) ? score : undefined,
    ...(!verdict.error && isLow && { outcome: 'failed' }),
    texts: {
      ...(verdict.error ? texts : { message: verdict.result[1] || undefined }),
      input,
      expected,
      result: given && show([given.text]),
    },
  };
  runner.context.reportResult(result);
  return { score, result, feedback: verdict.error ? `error: ${texts.message}` : result.texts.message };
}
