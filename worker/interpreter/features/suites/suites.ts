import { metricName, testCases } from '../../../../grammar/definitions';
import type { SuiteChoice } from '../../../protocol/suites';
import type { Scope } from '../../state';
import { type Loader, loadWithoutRunning } from '../modules/loading';
import { CaseRunner, type SuiteContext } from './case-runner';
import { runEvals } from './evals';
import { runTests } from './tests';

/** Runs the program's suites in place of its statements, and gives the exit code. */
export async function runSuites(
  context: SuiteContext,
  loader: Loader,
  top: Scope,
  choice: SuiteChoice,
): Promise<number> {
  const { lanes } = context.executor;
  await lanes.main.python('explainAsserts');
  await loadWithoutRunning(loader, lanes.main, top);
  const failures = await lanes.finishJobs();
  if (failures.length > 0) throw failures[0];

  const { program } = top.activation.module.source;
  const runner = new CaseRunner(context, top);
  const isChosen = (name: string): boolean => name === (choice.only ?? name);
  const exitCode = await (choice.kind === 'eval'
    ? runEvals(
        runner,
        program.suites.filter((suite) => suite.kind === 'eval').filter((suite) => isChosen(metricName(suite))),
        choice,
      )
    : runTests(
        runner,
        testCases(program).filter(({ name }) => isChosen(name)),
      ));
  runner.reportCounts();
  return runner.isOverBudget ? 1 : exitCode;
}
