import * as z from 'zod/mini';
import { environmentName } from '../../../base/platform';
import { DotenvFailure } from '../../failures';
import { assignmentsIn, secretValues } from '../../launch/environment';
import { resolvePath } from '../../launch/paths';
import { statOf } from '../../run/source-file';
import { launchEnv } from './fields';

type LaunchEnv = z.output<typeof launchEnv>;

/** The fields of any adapter's launch that say what runs, where, and with which variables. */
export const programFields = {
  program: z.optional(z.string()),
  cwd: z.optional(z.string()),
  env: launchEnv,
  envFile: z.optional(z.string()),
};

/**
 * A launch's `env` over its `envFile`, which unlike the nearest `.env` wins over what is inherited. The file's secrets
 * include the values that were replaced.
 */
export async function readEnvFile(
  envFile: string | undefined,
  env: LaunchEnv,
  base: string,
): Promise<{ env: LaunchEnv; secrets: string[] }> {
  if (!envFile) return { env, secrets: [] };
  const file = resolvePath(envFile, base);
  if (!statOf(file)) throw new Error('The file that "envFile" names does not exist.');
  const assigned = await assignmentsIn(file, layerOf(env), layerOf(process.env)).catch((cause: unknown) => {
    // The switch that turns the nearest .env off does not apply here.
    throw cause instanceof DotenvFailure ? new Error(`${cause.problem}.`, { cause }) : cause;
  });
  const given = layerOf(env);
  const added = assigned.filter((entry): entry is [string, string] => entry[1] !== undefined && !given.has(entry[0]));
  return {
    env: { ...Object.fromEntries(added), ...env },
    secrets: assigned.flatMap(([name, value]) => secretValues({ [name]: value })),
  };
}

function layerOf(variables: Record<string, string | null | undefined>): Map<string, string | undefined> {
  return new Map(Object.entries(variables).map(([name, value]) => [environmentName(name), value ?? undefined]));
}
