import { testCases } from '../../../grammar/test-cases';
import type { SuiteChoice } from '../../protocol/messages';
import { loadWithoutRunning } from '../modules';
import type { Run } from '../run';
import type { Scope } from '../scope';
import { runEvals } from './evals';
import { runTests } from './tests';
import { Trials } from './trials';

/** Runs the program's suites in place of its statements, and gives the exit code. */
export async function runSuites(run: Run, top: Scope, choice: SuiteChoice): Promise<number> {
  await loadWithoutRunning(run.lanes.main, top);
  const failures = await run.lanes.finishJobs();
  if (failures.length > 0) throw failures[0];

  const { program } = run.request.source;
  const trials = new Trials(run, top);
  const exitCode = await (choice.kind === 'eval'
    ? runEvals(
        trials,
        program.suites.filter((suite) => suite.kind === 'eval'),
      )
    : runTests(
        trials,
        testCases(program).filter(({ name }) => name === (choice.only ?? name)),
      ));
  trials.reportCounts();
  return exitCode;
}
