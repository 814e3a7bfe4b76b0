/** Scores each `@eval` suite's metric over its dataset. */
import type { EvalSuite, Position, Return } from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { type DatasetRow, drop, using, type Value } from '../../../python';
import { atSite } from '../../core/failures';
import { declare } from '../../core/variables';
import type { Scope, Site } from '../../state';
import { type CaseRunner, summaryOf, type Verdict } from './case-runner';

type Metric = NonNullable<EvalSuite['metric']>;

/** Writes the report, and gives the exit code. A failed dataset ends the run; a failed row only scores 0. */
export async function runEvals(runner: CaseRunner, suites: EvalSuite[]): Promise<number> {
  // Before any model is paid for.
  const plans = [];
  for (const suite of suites) {
    plans.push(await atSite(siteIn(runner, runner.frame(suite.name), suite), () => Promise.resolve(planOf(suite))));
  }
  let report = 'Evals:\n';
  let exitCode = 0;
  for (const { label, metric, data } of plans) {
    const rows: Verdict<(DatasetRow | undefined)[]> = data
      ? await readRows(runner, `${label}::${data.name}`, data.body)
      : { result: [undefined] };
    if (rows.error) {
      exitCode = 1;
      break;
    }
    const name = `${label}::${metric.name}`;
    report += `- ${name}: ${await score(runner, name, metric, rows.result)}\n`;
  }
  runner.context.write(report);
  return exitCode;
}

function planOf({ name, metric, datasets }: EvalSuite): {
  label: string;
  metric: Metric;
  data?: EvalSuite['datasets'][number];
} {
  if (!metric) throw new KediError('ValueError', `the suite ${name} has no '> metric:'`);
  const named = datasets.filter((each) => each.name === metric.dataset);
  const data = named.findLast(({ word }) => word === 'test_data') ?? named.at(-1);
  if (data || (metric.dataset === undefined && datasets.length === 0)) return { label: name, metric, data };
  const known = [...new Set(datasets.map((each) => each.name))].join(', ') || 'none';
  throw new KediError('ValueError', `the metric ${metric.name} must name one of its suite's datasets (${known})`);
}

function readRows(runner: CaseRunner, name: string, body: Return): Promise<Verdict<DatasetRow[]>> {
  const site = siteIn(runner, runner.frame(name), body);
  return runner.attempt(name, site.scope, () =>
    returned(runner, site, body, (value) => site.lane.python('datasetRows', value)),
  );
}

/** The mean, then the rows' feedback. A metric without a dataset has one row, which binds nothing. */
async function score(
  runner: CaseRunner,
  name: string,
  metric: Metric,
  rows: (DatasetRow | undefined)[],
): Promise<string> {
  let total = 0;
  const remarks: string[] = [];
  for (const [at, row] of rows.entries()) {
    const site = siteIn(runner, runner.frame(name, at + 1), metric.body);
    const verdict = await runner.attempt(`Row ${at + 1} of ${name}`, site.scope, () => {
      if (row && metric.dataset) declare(site.scope, metric.dataset, row[0]);
      if (row?.length === 2) declare(site.scope, 'expected', row[1]);
      row?.forEach(drop);
      return returned(runner, site, metric.body, (value) => site.lane.python('scoreOf', value));
    });
    if (!verdict.error) total += verdict.result[0].value;
    const feedback = verdict.error ? summaryOf(verdict.error) : verdict.result[1];
    if (feedback) remarks.push(feedback);
  }
  const mean = (total / Math.max(1, rows.length)).toFixed(4);
  return remarks.length > 0 ? `${mean} | ${remarks.join('; ')}` : mean;
}

/** Runs a return and interprets its value, so that an unfit value is an error on the same line. */
async function returned<Result>(
  { context }: CaseRunner,
  site: Site,
  body: Return,
  read: (value: Value) => Promise<Result>,
): Promise<Result> {
  const outcome = await context.executor.block(site.lane, site.scope, [body]);
  return atSite(site, () => using(outcome?.value ?? null, read));
}

function siteIn({ context }: CaseRunner, scope: Scope, at: Position): Site {
  return { lane: context.executor.lanes.main, scope, at };
}
