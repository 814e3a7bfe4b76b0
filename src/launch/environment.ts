import { limits } from '../../base/limits';
import { environmentName } from '../../base/platform';
import { secretsIn } from '../../base/environment-secrets';
import type { DotenvRules } from '../../worker/protocol/messages';
import { badDotenv, dotenvTooLarge } from '../failures';
import { findDotenv, readDotenv } from './dotenv-file';

type Variables = Record<string, string | null | undefined>;
/** A name that maps to `undefined` is unset, whatever a lower layer says. */
type Layer = Map<string, string | undefined>;

export interface Environment {
  variables: Record<string, string>;
  /** A value that a later layer or line replaced or removed is a secret all the same. */
  secrets: string[];
  /** The `.env` that was read. */
  file?: string;
  dotenv: DotenvRules;
}

const SWITCH = 'PYTHON_DOTENV_DISABLED';
export const SWITCHED_OFF = /^(?:1|true|t|yes|y)$/i;

/**
 * The program's environment: the launch's `env`, where `null` removes a name, over what the supervisor inherited, over
 * the `.env` nearest to `cwd`. Rejects with a `Failure` if that file is unfit.
 */
export async function programEnvironment(launchEnv: Variables, cwd: string): Promise<Environment> {
  const given: Layer = new Map();
  // It makes an editor's Electron act as our Node, and would break any Electron app that the program starts.
  const inherited: Variables = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  for (const [name, value] of [...Object.entries(inherited), ...Object.entries(launchEnv)]) {
    given.set(environmentName(name), value ?? undefined);
  }
  const isOff = SWITCHED_OFF.test(given.get(SWITCH) ?? '');
  const file = isOff ? undefined : findDotenv(cwd);
  const assigned = file === undefined ? [] : await assignmentsIn(file, given);
  // A bare load_dotenv(), in a child process too, must neither bring back a removed name nor pull in another file.
  const merged: Layer = new Map([...assigned, ...given, [SWITCH, '1']]);
  const set = [...merged].filter((entry): entry is [string, string] => entry[1] !== undefined);
  const layers = [process.env, launchEnv, ...assigned.map(([name, value]) => ({ [name]: value }))];
  const launched = Object.keys(launchEnv).map((name) => environmentName(name));
  const dotenv = { isOff, launched, removed: launched.filter((name) => given.get(name) === undefined) };
  return { variables: Object.fromEntries(set), secrets: layers.flatMap(secretValues), file, dotenv };
}

export function secretValues(variables: Variables): string[] {
  const set = Object.entries(variables).map(([name, value]) => [name, value ?? undefined] as const);
  return secretsIn(Object.fromEntries(set)).map(({ value }) => value);
}

/** Every assignment in order, each expanded from `given`, else the lines before it, else `below`. */
export async function assignmentsIn(
  file: string,
  given: Layer,
  below?: Layer,
): Promise<[string, string | undefined][]> {
  const text = await readDotenv(file);
  const { expandReferences, statementsIn } = await import('./dotenv-syntax');
  const soFar: Layer = new Map(below);
  let expandedChars = 0;
  const valueOf = (written: string): string | undefined => {
    const name = environmentName(written);
    const value = (given.has(name) ? given : soFar).get(name);
    // A few lines that each double the last would fill the memory.
    expandedChars += value?.length ?? 0;
    if (expandedChars > limits.dotenvBytes) throw dotenvTooLarge(file);
    return value;
  };
  const invalidAt = (line: number): Error =>
    badDotenv(file, `has a syntax error on line ${line}, which must read NAME=value with any quote closed`);
  return Array.from(statementsIn(text, invalidAt), (statement) => {
    const name = environmentName(statement.name);
    const value = statement.value && expandReferences(statement.value, valueOf);
    soFar.set(name, value);
    return [name, value];
  });
}
