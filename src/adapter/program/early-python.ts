import type { LaunchPlan } from '../../launch/plan';
import { readyPython } from '../../python/choice';
import type { Run } from '../../run/run';
import { readSourceFile } from '../../run/source-file';

/**
 * Python takes as long to start as the program takes to parse and the interpreter to load, so all three go together.
 * It is a guess: a backtick may be in a comment, and a Python that nobody asks anything does no harm.
 */
export function startPythonEarly(run: Run, plan: LaunchPlan): void {
  const file = readSourceFile(plan.program);
  if (file.kind !== 'text' || !file.text.includes('`')) return;
  try {
    const python = readyPython(plan);
    if (python) void run.worker.startPython(python, { cwd: plan.cwd, env: plan.env });
  } catch {
    // What is wrong with the settings is said when the program turns out to need them.
  }
}
