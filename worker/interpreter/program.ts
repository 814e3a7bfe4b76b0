/** A run from its first statement to its exit code. */
import { asKediError, type KediError } from '../errors';
import { callOneProcedure, injectGlobals } from './entry';
import { atSite, reportOf } from './failures';
import { INTERRUPTED_EXIT_CODE } from './interrupts';
import { openModule, runModule } from './modules';
import { distinct } from './repeats';
import type { Run } from './run';
import { pythonText } from './text';

/** Writes the result or the errors, and gives the exit code. */
export async function runProgram(run: Run): Promise<number> {
  try {
    return await runUnlessInterrupted(run);
  } catch (thrown) {
    const error = asKediError(thrown);
    await run.interrupts.halt();
    if (!error.isAny(['KeyboardInterrupt'])) return reportEnd(run, error);
    if (!run.interrupts.wasSignalled) reportEnd(run, error);
    return INTERRUPTED_EXIT_CODE;
  }
}

function reportEnd({ host }: Run, error: KediError): number {
  if (error.exitCode === undefined) host.writeError(reportOf(error));
  else if (error.message) host.writeError(`${error.message}\n`);
  return error.exitCode ?? 1;
}

/** Throws the error that an interrupt has led to, without waiting for the calls that are queued. */
async function runUnlessInterrupted(run: Run): Promise<number> {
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
    if (run.interrupts.wasSignalled || run.interrupts.isInterrupt(error)) throw error;
    await run.roster.dismiss();
    const failures = (await run.lanes.finishJobs()).filter((failure) => failure !== thrown).map(asKediError);
    const others = distinct([error, ...failures]).slice(1);
    for (const other of others) run.host.writeError(`A model call failed as well:\n${reportOf(other)}\n`);
    const exitCode = reportEnd(run, error);
    return exitCode === 0 && others.length > 0 ? 1 : exitCode;
  }
}
