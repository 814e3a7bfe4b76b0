import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Secrets } from '../../base/secrets';
import { pythonOf } from '../../scripts/venv';
import { guardSettings } from '../../worker/inspector/evaluation/evaluate';

/**
 * Runs a script of this folder, which asks the kernel's evaluator directly: tens of thousands of expressions would
 * take too long in a session. `KEDI_PYTHON` names another Python, with Pydantic, to try.
 */
export function inKernel<Result>(script: string, expressions: string[], overrides = {}): Result {
  const surroundings = { prelude: null, promised: [], context: null, asTruth: false };
  const settings = { ...guardSettings(new Secrets()), ...surroundings, ...overrides };
  const output = execFileSync(process.env.KEDI_PYTHON ?? pythonOf('venv'), [join(import.meta.dirname, script)], {
    input: JSON.stringify({ settings, expressions }),
    env: { ...process.env, PYTHONPATH: join(import.meta.dirname, '../../worker/python/lib'), PYTHONHASHSEED: '0' },
    encoding: 'utf8',
    maxBuffer: 1 << 26,
  });
  return JSON.parse(output) as Result;
}
