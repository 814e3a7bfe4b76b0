/** Runs the cases of `@test` suites against one loaded program. */
import type { TestCase } from '../../../../grammar/definitions';
import { KediError } from '../../../errors';
import { drop, type PyObject } from '../../../python';
import { atSite } from '../../core/failures';
import { runFragment } from '../../core/python/fragments';
import { declare } from '../../core/variables';
import type { Site } from '../../state';
import type { CaseRunner } from './case-runner';
import { explainAssert, summaryOf } from './shown-values';

/** Writes the report, and gives the exit code. */
export async function runTests(runner: CaseRunner, cases: TestCase[]): Promise<number> {
  const { context } = runner;
  let exitCode = 0;
  let report = 'Tests:\n';
  for (const { name, line, body } of cases) {
    const site = runner.frame(name, body);
    context.reportResult({ kind: 'case', name, line, outcome: 'started', texts: {} });
    const { error, measured } = await runner.attempt(name, site, () => atSite(site, () => runCase(site, body)));
    context.reportResult({ kind: 'case', name, line, ...measured });
    if (error) exitCode = 1;
    report += `- ${name}: ${error ? `FAIL: ${summaryOf(error)}` : 'OK'}\n`;
  }
  context.write(report);
  return exitCode;
}

async function runCase(site: Site, { python }: TestCase['body']): Promise<void> {
  const { listener } = site.lane;
  await listener?.statement(site);
  try {
    await runFragment(site, python, 'effect');
  } catch (error) {
    if (!(error instanceof KediError)) throw error;
    await explainAssert(site, error);
    if (listener && error.exception) await adoptVariables(site, error.exception);
    throw error;
  }
}

/** Puts the names that the failed Python made into the case's scope, where a stop shows them. */
async function adoptVariables({ lane, scope }: Site, exception: PyObject): Promise<void> {
  const { path } = scope.activation.module.source;
  for (const [name, value] of await lane.python('namesAtFailure', exception, path, scope.visibleNames())) {
    declare(scope, name, value);
    drop(value);
  }
}
