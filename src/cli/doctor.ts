/** Says what a launch from this directory would use, and what it would lack. Without a call it changes nothing. */
import { readFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { limits } from '../../base/limits';
import {
  DEFAULT_MODEL,
  isProviderPrefix,
  MODEL_VARIABLES,
  providerAt,
  PROVIDERS,
  splitModelId,
} from '../../base/providers';
import { installCommand, OLDEST_MINOR_VERSION } from '../../base/python-packages';
import { notSupported, refused } from '../../base/refusals';
import { Secrets } from '../../base/secrets';
import { messageOf } from '../failures';
import { programEnvironment, SWITCHED_OFF } from '../launch/environment';
import { presences } from '../mcp/adapters/presence';
import { fallbackPython, managedPython } from '../python/choice';
import { ManagedEnvironment } from '../python/managed';
import { findObstacle } from '../python/obstacle';
import { probePython } from '../python/probe';
import { type PythonSettings, selectPython, type Variables } from '../python/selection';
import { type Finding, printFindings } from './findings';
import { examineProgram } from './refused-lines';
import { stepsOf, tryCall } from './trial-call';
import type { PythonChoice } from '../../worker/protocol/messages';

interface DoctorOptions {
  program?: string;
  python?: string;
  model?: string;
  call?: boolean;
}

const CHANGE_PYTHON = `Set --python, "python" in the launch or KEDI_PYTHON to a Python 3.${OLDEST_MINOR_VERSION} or newer.`;

/** Gives the exit code: 1 if a launch would fail, a line is refused, or the call did. */
export async function runDoctor({ program, python, model, call }: DoctorOptions): Promise<number> {
  const cwd = process.cwd();
  const asProblem = (error: unknown): Finding => ({ facts: [], problem: messageOf(error) });
  let dotenv: Finding | undefined;
  const environment = await programEnvironment({}, cwd).catch((error: unknown) => {
    dotenv = asProblem(error);
    return programEnvironment({ PYTHON_DOTENV_DISABLED: '1' }, cwd);
  });
  const env = environment.variables;
  const settings = { python, env, cwd, program: program && resolve(program) };
  const chosen = await chooseModel(model, program, env);
  const findings: Record<string, Finding> = {
    Python: await examinePython(settings).catch(asProblem),
    '.env': dotenv ?? examineDotenv(environment.file, cwd),
    Model: examineModel(chosen, env),
    Keys: examineKeys(env),
    Adapters: await examineAdapters(settings),
  };

  const secrets = new Secrets(environment.secrets);
  const canCall = Object.values(findings).every(({ problem }) => !problem);
  if (settings.program) findings.Program = await examineProgram(settings.program, env, secrets);
  const isFit = printFindings(findings, secrets);
  if (!call) return isFit ? 0 : 1;
  if (!canCall) {
    console.log('\nNo call was made, because of the problem above.');
    return 1;
  }
  console.log('\nOne model call, with a tool and a typed answer:');
  const trial = await tryCall({ model: chosen.id, cwd, python: selectPython(settings).command ?? python });
  return printFindings(stepsOf(trial, chosen.id, env), secrets) && isFit ? 0 : 1;
}

/** Only the agent tool uses them, so none that is missing is a problem. */
async function examineAdapters(settings: PythonSettings): Promise<Finding> {
  const all = await presences(settings);
  const missing = all.flatMap(({ id, isPresent }) => (isPresent ? [] : (id ?? []))).join(', ');
  const present = all.filter(({ isPresent }) => isPresent).map(({ line }) => line);
  return {
    facts: [...present, ...(missing ? [`Missing, and needed only for their languages: ${missing}`] : [])],
    advice: all.filter(({ id }) => id === undefined).map(({ line }) => line),
  };
}

async function examinePython(settings: PythonSettings): Promise<Finding> {
  const selection = selectPython(settings);
  if (selection.command !== undefined) return examineInterpreter(selection, settings);
  const managed = new ManagedEnvironment(settings.env);
  const choice = managedPython(managed, selection.chosenBy);
  if (managed.state() === 'ready') return examineInterpreter(choice, settings);
  const obstacle = findObstacle(managed, settings.env);
  if (obstacle !== undefined) return examineInterpreter(fallbackPython(obstacle, settings.env), settings);
  const needs = `That needs Python 3.${OLDEST_MINOR_VERSION} or newer on PATH, and a package index.`;
  return {
    facts: [...describe(choice), `It is not set up yet: the first program with Python in it does that. ${needs}`],
  };
}

const describe = ({ command, chosenBy }: PythonChoice): string[] => [command, `Chosen by ${chosenBy}.`];

async function examineInterpreter(choice: PythonChoice, { env, cwd }: PythonSettings): Promise<Finding> {
  const facts = describe(choice);
  const signal = AbortSignal.timeout(limits.workerReadyMs);
  const found = await probePython(choice.command, { env, cwd, signal }).catch(() => undefined);
  if (!found) return { facts, problem: `It is missing or does not start. ${CHANGE_PYTHON}` };
  if (!found.isNewEnough) return { facts, problem: `It is version ${found.version}, too old. ${CHANGE_PYTHON}` };

  const uses = { pydantic: 'Custom types need Pydantic 2', email_validator: 'The type Email needs email-validator' };
  const modules = ['pydantic', 'email_validator'] as const;
  const present = modules.filter((name) => found.packages[name]);
  const advice = modules
    .filter((name) => !found.packages[name])
    .map((name) => `${uses[name]}: ${installCommand(found.executable, found.hasPip, name)}`);
  return {
    facts: [...facts, `Version ${found.version}${present.length ? `, with ${present.join(' and ')}` : ''}.`],
    advice,
  };
}

function examineDotenv(file: string | undefined, cwd: string): Finding {
  if (file !== undefined) return { facts: [file, `It is the nearest one, from ${cwd} upwards.`] };
  if (SWITCHED_OFF.test(process.env.PYTHON_DOTENV_DISABLED ?? '')) {
    return { facts: ['none', 'PYTHON_DOTENV_DISABLED turns the search off.'] };
  }
  return { facts: ['none', `There is none in ${cwd} or above it.`] };
}

interface ModelChoice {
  id: string;
  why: string;
}

async function chooseModel(
  given: string | undefined,
  program: string | undefined,
  env: Variables,
): Promise<ModelChoice> {
  if (given) return { id: given, why: 'Chosen by --model.' };
  const written = program && (await modelNamedIn(program).catch(() => undefined));
  if (written) return { id: written, why: `Chosen by the program's first "> model:".` };
  const variable = MODEL_VARIABLES.find((name) => env[name]);
  const chosenBy = variable ?? `default, since neither ${MODEL_VARIABLES.join(' nor ')} is set`;
  return {
    id: (variable && env[variable]) ?? DEFAULT_MODEL,
    why: `Chosen by ${chosenBy}. A program's "> model:" and "model" in the launch come first.`,
  };
}

/** Only one that is written out at the top level, since nothing of the program is run. */
async function modelNamedIn(path: string): Promise<string | undefined> {
  const { parse } = await import('../../grammar/parse');
  const { statements } = parse(new TextDecoder().decode(await readFile(path)), basename(path)).program;
  const [value] = statements.flatMap((each) => (each.kind === 'directive' && each.word === 'model' ? each.value : []));
  return value?.kind === 'raw' ? value.text : undefined;
}

function examineModel({ id, why }: ModelChoice, env: Variables): Finding {
  const facts = [id, why];
  const prefix = splitModelId(id)?.prefix ?? '';
  const feature = refused.model(id);
  if (feature) return { facts, advice: [`Choose another: ${notSupported(feature)}.`] };
  if (!isProviderPrefix(prefix)) {
    return { facts, advice: [`Write it as provider:name, with one of ${Object.keys(PROVIDERS).join(', ')}.`] };
  }
  const { baseUrlVariables, defaultBaseUrl, account } = PROVIDERS[prefix];
  const baseUrl = baseUrlVariables.map((name) => env[name]).find(Boolean) ?? defaultBaseUrl;
  const { keyVariables, isKeyOptional, requiredVariables = [] } = providerAt(PROVIDERS[prefix], baseUrl);
  const missing = requiredVariables.filter((name) => !env[name]);
  if (!baseUrl && !account) missing.unshift(baseUrlVariables.join(' or '));
  if (!isKeyOptional && !keyVariables.some((name) => env[name])) missing.unshift(keyVariables.join(' or '));
  return { facts, advice: missing.map((names) => `To call this model, set ${names} in .env or the environment.`) };
}

function examineKeys(env: Variables): Finding {
  const providers = Object.values(PROVIDERS);
  const thoseSet = (names: string[]): string => [...new Set(names)].filter((name) => env[name]).join(', ');
  const keys = thoseSet(providers.flatMap(({ keyVariables }) => keyVariables));
  const baseUrls = thoseSet(providers.flatMap(({ baseUrlVariables }) => baseUrlVariables));
  return { facts: [keys || 'none', ...(baseUrls ? [`Requests are redirected by ${baseUrls}.`] : [])] };
}
