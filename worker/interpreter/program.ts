/** A run from its first statement to its exit code. */
import { asKediError, type KediError } from '../errors';
import { callOneProcedure, injectGlobals } from './features/modules/single-call';
import { atSite, reportOf } from './core/failures';
import { INTERRUPTED_EXIT_CODE } from './core/lanes/interrupts';
import { openModule, runModule } from './features/modules/loading';
import { runPythonProgram } from './features/modules/python-files';
import { distinct } from './core/repeats';
import type { Run } from './run';
import { pythonText } from './core/text';

/** Writes the result or the errors, and gives the exit code. */
export async function runProgram(run: Run): Promise<number> {
  try {
    return await runUnlessInterrupted(run);
  } catch (thrown) {
    const error = asKediError(thrown);
    await run.lanes.interrupts.halt();
    if (!error.isAny(['KeyboardInterrupt'])) return reportEnd(run, error);
    if (!run.lanes.interrupts.wasSignalled) reportEnd(run, error);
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
  const scope = openModule(run.loader, run.request.source);
  try {
    const { suites, call, globals, literals } = run.request;
    if (globals ?? literals) await injectGlobals(run.loader, main, scope, run.request);
    if (run.request.main) return await runPythonProgram(main, scope, run.request.main);
    if (suites)
      return await (
        await import('./features/suites/suites')
      ).runSuites(
        {
          ...run.host,
          executor: run.executor,
          registry: run.registry,
          isDebugged: run.request.debug !== undefined,
        },
        run.loader,
        scope,
        suites,
      );
    const outcome = await (call ? callOneProcedure(run.loader, main, scope, call) : runModule(run.loader, main, scope));
    const site = main.site;
    const failures = await run.lanes.finishJobs();
    if (failures.length > 0) throw failures[0];
    await run.registry.requireAwaited();
    if (site && outcome && outcome.value !== null) {
      const text = await atSite(site, async () => pythonText(site, outcome.value));
      if (text !== '') run.host.write(`${text}\n`);
    }
    return 0;
  } catch (thrown) {
    const error = asKediError(thrown);
    if (run.lanes.interrupts.wasSignalled || run.lanes.interrupts.isInterrupt(error)) throw error;
    await run.registry.dismiss();
    const failures = (await run.lanes.finishJobs()).filter((failure) => failure !== thrown).map(asKediError);
    const others = distinct([error, ...failures]).slice(1);
    for (const other of others) run.host.writeError(`A model call failed as well:\n${reportOf(other)}\n`);
    const exitCode = reportEnd(run, error);
    return exitCode === 0 && others.length > 0 ? 1 : exitCode;
  }
}

/** The entries of `args`, from the words after the program's name. */
export function programOptions(words: string[]): [string, string | true][] {
  const options = new Map<string, string | true>();
  for (const [at, word] of words.entries()) {
    if (!word.startsWith('--')) continue;
    const name = word.slice(2).replaceAll('-', '_');
    const next = words[at + 1];
    if (!options.has(name)) options.set(name, !next || next.startsWith('--') ? true : next);
  }
  return [...options];
}
