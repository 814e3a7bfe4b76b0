import { dirname, join, resolve } from 'node:path';
import { DEFAULT_WORDS } from '../../base/prompt-words';
import { MODEL_VARIABLES } from '../../base/providers';
import type { Secrets } from '../../base/secrets';
import type { RunRequest } from '../../worker/protocol/messages';
import {
  badCall,
  cwdNotFound,
  globalsNotFound,
  notAProgram,
  nothingToReplay,
  onlyForEval,
  onlyForKedi,
  programNotFound,
  programOrModule,
  recordAndReplay,
  recordIntoTrace,
  testAndEval,
  traceOverReplay,
} from '../failures';
import { realPath, statOf } from '../run/source-file';
import { programEnvironment, secretValues } from './environment';
import { hashSeedFor } from './hash-seed';
import { planTrace } from './opened-trace';
import { isKediFile, isPythonFile, isTraceFile, resolvePath, tracePath } from './paths';
import type { LaunchFields } from './schema';

/** A launch with its paths checked and its defaults filled in. */
export interface LaunchPlan extends Omit<RunRequest, 'source' | 'nonce'> {
  /** Absolute, in the client's spelling. For a module, the name of its stand-in, where there is no file. */
  program: string;
  python?: string;
}

const KEDI_FIELDS = ['test', 'eval', 'call', 'globals'] as const;

/** Adds the environment's secrets to `secrets` first, so that they are masked in a failure too. */
export async function planLaunch(fields: LaunchFields, secrets: Secrets): Promise<LaunchPlan> {
  secrets.add(secretValues(fields.env));
  const place = locate(fields);
  if (isTraceFile(place.program)) return { ...planTrace(place.program, fields), program: place.program };
  const forKedi = place.main && KEDI_FIELDS.find((name) => fields[name]);
  if (forKedi) throw onlyForKedi(forKedi);
  const environment = await programEnvironment(fields.env, place.cwd);
  secrets.add(environment.secrets);
  const env = environment.variables;
  const recording = recordingOf(fields, place.cwd);
  const trace = traceOf(fields, place.cwd, recording?.path);
  const hashSeed = env.PYTHONHASHSEED || hashSeedFor(recording, !fields.noDebug || trace !== undefined);
  if (hashSeed) env.PYTHONHASHSEED = hashSeed;
  // Zed's own field "adapter" names the debugger, and "kedi" is no model framework.
  const adapter = fields.kediAdapter ?? (fields.adapter === 'kedi' ? undefined : fields.adapter);
  return {
    ...place,
    args: fields.args,
    env,
    envFile: environment.file,
    dotenv: environment.dotenv,
    secrets: environment.secrets,
    model: firstSet(fields.model, ...MODEL_VARIABLES.map((name) => env[name])),
    adapter: firstSet(adapter, env.KEDI_ADAPTER),
    words: await wordsOf(fields, place.cwd),
    recording,
    trace,
    maxCost: fields.maxCost,
    replaysTools: fields.replayTools,
    suites: suitesOf(fields),
    globals: globalsOf(fields, place.cwd),
    literals: fields.kediCommandLine?.set,
    passedOptions: fields.kediCommandLine?.passed,
    python: fields.python,
    debug: fields.noDebug
      ? undefined
      : { stopOnEntry: fields.stopOnEntry, history: fields.history, justMyCode: fields.justMyCode },
  };
}

function locate(fields: LaunchFields): Pick<LaunchPlan, 'program' | 'cwd' | 'main'> {
  const cwd = fields.cwd === undefined ? undefined : resolvePath(fields.cwd, '.');
  if (cwd !== undefined && !statOf(cwd)?.isDirectory()) throw cwdNotFound(cwd);
  if (fields.module !== undefined && fields.program === undefined) {
    const folder = cwd ?? resolve();
    return { program: join(folder, '<module>'), cwd: folder, main: { module: fields.module } };
  }
  if (fields.module !== undefined || fields.program === undefined) throw programOrModule();
  const program = resolvePath(fields.program, cwd ?? '.');
  if (!statOf(program)?.isFile()) throw programNotFound(program);
  const folder = cwd ?? dirname(program);
  // For `sys.argv[0]`, if it leads to the file from where the program runs.
  const asTyped = resolve(folder, fields.program) === program ? fields.program : program;
  const main = isPythonFile(program) ? { file: program, asTyped } : undefined;
  if (!main && !isKediFile(program) && !isTraceFile(program)) throw notAProgram(program);
  return { program, cwd: folder, main };
}

async function wordsOf({ promptWords }: LaunchFields, cwd: string): Promise<LaunchPlan['words']> {
  if (promptWords === undefined) return DEFAULT_WORDS;
  return (await import('./words-file')).readWordsFile(resolvePath(promptWords, cwd));
}

function recordingOf({ record, replay, replayTools }: LaunchFields, cwd: string): LaunchPlan['recording'] {
  if (record !== undefined && replay !== undefined) throw recordAndReplay();
  const name = record ?? replay;
  if (name === undefined) {
    if (replayTools) throw nothingToReplay();
    return undefined;
  }
  const path = resolvePath(name, cwd);
  if (!isTraceFile(path)) return { mode: record === undefined ? 'replay' : 'record', path };
  if (record !== undefined) throw recordIntoTrace();
  return { mode: 'trace', path };
}

function traceOf({ trace }: LaunchFields, cwd: string, recording?: string): LaunchPlan['trace'] {
  if (trace === undefined) return undefined;
  const path = tracePath(trace, cwd);
  if (recording && realPath(recording) === realPath(path)) throw traceOverReplay();
  return path;
}

function suitesOf({ test, eval: evaluate, call, row, minScore }: LaunchFields): LaunchPlan['suites'] {
  if (call && (test || evaluate)) throw badCall('cannot be combined with "test" or "eval"');
  if (test && evaluate) throw testAndEval();
  if (!evaluate && (row ?? minScore) !== undefined) throw onlyForEval(row === undefined ? 'minScore' : 'row');
  if (test) return { kind: 'test', only: test === true ? undefined : test };
  return evaluate ? { kind: 'eval', only: evaluate === true ? undefined : evaluate, row, minScore } : undefined;
}

function globalsOf({ globals }: LaunchFields, cwd: string): LaunchPlan['globals'] {
  if (typeof globals !== 'string') return globals;
  const path = resolvePath(globals, cwd);
  if (!statOf(path)?.isFile()) throw globalsNotFound(path);
  return path;
}

function firstSet(...values: (string | undefined)[]): string | undefined {
  return values.find(Boolean);
}
