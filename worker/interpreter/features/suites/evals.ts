/** Scores each `@eval` suite's metric over its dataset. */
import { limits } from '../../../../base/limits';
import { metricName } from '../../../../grammar/definitions';
import type { EvalSuite } from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { counted } from '../../../protocol/calls';
import { detailsOf, scoreText, type SuiteChoice } from '../../../protocol/suites';
import { type DatasetRow, using } from '../../../python';
import { atSite } from '../../core/failures';
import { executeReturn } from '../../core/statements';
import type { CaseRunner, Verdict } from './case-runner';
import { reaches, type ScoredRow, scoreRows, type Scoring } from './rows';

type Dataset = EvalSuite['datasets'][number];
type Choice = SuiteChoice & { kind: 'eval' };

/** Writes the report, and gives the exit code. A failed dataset ends the run; a failed row only scores 0. */
export async function runEvals(runner: CaseRunner, suites: EvalSuite[], choice: Choice): Promise<number> {
  const { context } = runner;
  const { minScore } = choice;
  // Before any model is paid for.
  const plans = [];
  for (const suite of suites)
    plans.push(await atSite(runner.frame(suite.name, suite), () => Promise.resolve(planOf(suite))));
  const [means, worst, complaints]: [string[], string[], string[]] = [[], [], []];
  let longest = 0;
  let hasFailed = false;
  for (const { data, ...scoring } of plans) {
    const { label, name, metric } = scoring;
    const about = { kind: 'metric', name, line: metric.line } as const;
    const read = data && (await readRows(runner, `${label}::${data.name}`, data, choice));
    if (read?.error) {
      context.reportResult({ ...about, ...read.measured, outcome: 'error' });
      hasFailed = true;
      break;
    }
    const all = (read?.result ?? [{ values: [], texts: [] }]).map((row, at) => ({ ...row, number: at + 1 }));
    longest = Math.max(longest, all.length);
    const rows = all.filter(({ number }) => number === (choice.row ?? number));
    if (choice.row !== undefined && rows.length === 0) continue;

    context.reportResult({ ...about, outcome: 'started', rows: rows.length, texts: {} });
    const began = performance.now();
    const scored = await scoreRows(runner, { ...scoring, minScore }, rows);
    const mean = scored.reduce((sum, { score }) => sum + score, 0) / Math.max(1, scored.length);
    const isLow = minScore !== undefined && !reaches(mean, minScore);
    const message = isLow ? `${name} scored ${scoreText(mean)}, below the minimum of ${minScore}` : undefined;
    if (message) complaints.push(`${message}.\n`);
    const measured = { score: Number.isFinite(mean) ? mean : undefined, durationMs: performance.now() - began };
    const outcome = isLow ? 'failed' : 'passed';
    context.reportResult({ ...about, ...measured, outcome, rows: rows.length, texts: { message } });
    const remarks = scored.flatMap(({ feedback }) => feedback ?? []).join('; ');
    const feedback = rows.length > 0 ? remarks : 'no examples';
    means.push(`- ${name}: ${scoreText(mean)}${feedback && ' | '}${feedback}\n`);
    worst.push(worstRows(name, scored));
  }
  if (choice.row !== undefined && choice.row > longest && !hasFailed)
    complaints.push(`There is no row ${choice.row}: the longest dataset has ${counted(longest, 'row')}.\n`);
  context.write(['Evals:\n', ...means, ...worst].join(''));
  if (complaints.length > 0) context.writeError(complaints.join(''));
  return Number(hasFailed || complaints.length > 0);
}

function planOf(suite: EvalSuite): Scoring & { data?: Dataset } {
  const { name: label, metric, datasets } = suite;
  if (!metric) throw new KediError('ValueError', `the suite ${label} has no '> metric:'`);
  const named = datasets.filter((each) => each.name === metric.dataset);
  const data = named.findLast(({ word }) => word === 'test_data') ?? named.at(-1);
  if (data || (metric.dataset === undefined && datasets.length === 0))
    return { label, name: metricName(suite), metric, data };
  const known = [...new Set(datasets.map((each) => each.name))].join(', ') || 'none';
  throw new KediError('ValueError', `the metric ${metric.name} must name one of its suite's datasets (${known})`);
}

/** With one row chosen, the listener does not hear of the dataset, so that the entry stop is on that row. */
function readRows(
  runner: CaseRunner,
  name: string,
  { body }: Dataset,
  { row }: Choice,
): Promise<Verdict<DatasetRow[]>> {
  const site = runner.frame(name, body);
  const { lane, scope } = site;
  return runner.attempt(name, site, async () => {
    const outcome = await (row === undefined
      ? runner.context.executor.block(lane, scope, [body])
      : atSite(site, async () => executeReturn(site, body)));
    return atSite(site, () => using(outcome?.value ?? null, (value) => lane.python('datasetRows', value)));
  });
}

/** Those below 1, or on another scale below the best, lowest first. */
function worstRows(name: string, rows: ScoredRow[]): string {
  const best = rows.reduce((most, { score }) => (score > most ? score : most), 1);
  const rank = ({ score }: ScoredRow): number => (Number.isNaN(score) ? -Number.MAX_VALUE : score);
  const short = rows.filter((row) => rank(row) < best).sort((a, b) => rank(a) - rank(b));
  if (short.length === 0) return '';
  const listed = short
    .slice(0, limits.worstRows)
    .flatMap(({ score, result }) => [
      `- row ${result.row}: ${scoreText(score)}\n`,
      ...detailsOf(result).map((line) => `    ${line.replaceAll('\n', '\n      ')}\n`),
    ]);
  const others = short.length - limits.worstRows;
  return `\nWorst rows of ${name}:\n${listed.join('')}${others > 0 ? `and ${others} more below ${scoreText(best)}\n` : ''}`;
}
