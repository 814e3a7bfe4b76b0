/** A run from its first statement to its exit code. */
import { asKediError } from '../errors';
import { callOneProcedure, injectGlobals } from './entry';
import { atSite, reportOf } from './failures';
import { openModule, runModule } from './modules';
import { distinct } from './repeats';
import type { Run } from './run';
import { pythonText } from './text';

/** Writes the result or the errors, and gives the exit code. */
export async function runProgram(run: Run): Promise<number> {
  const { main } = run.lanes;
  const scope = openModule(main, run.request.source);
  try {
    const { suites, call, globals } = run.request;
    if (globals) await injectGlobals(main, scope, globals);
    if (suites) return await (await import('./suites/suites')).runSuites(run, scope, suites);
    const outcome = await (call ? callOneProcedure(main, scope, call) : runModule(main, scope));
    const site = main.site;
    const failures = await run.lanes.finishJobs();
    if (failures.length > 0) throw failures[0];
    await run.roster.requireAwaited();
    if (site && outcome && outcome.value !== null) {
      const text = await atSite(site, async () => pythonText(site, outcome.value));
      if (text !== '') run.host.write(`${text}\n`);
    }
    return 0;
  } catch (thrown) {
    const error = asKediError(thrown);
    await run.roster.dismiss();
    const failures = (await run.lanes.finishJobs()).filter((failure) => failure !== thrown).map(asKediError);
    const others = distinct([error, ...failures]).slice(1);
    for (const other of others) run.host.writeError(`A model call failed as well:\n${reportOf(other)}\n`);
    if (error.exitCode === undefined) run.host.writeError(reportOf(error));
    else if (error.message) run.host.writeError(`${error.message}\n`);
    return error.exitCode === 0 && others.length > 0 ? 1 : (error.exitCode ?? 1);
  }
}
