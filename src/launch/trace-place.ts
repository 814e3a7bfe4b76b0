/** The environment in which a call of an opened trace is asked again. */
import { PROVIDERS } from '../../base/providers';
import type { Secrets } from '../../base/secrets';
import type { RequestPlace } from '../../worker/protocol/samples';
import { programEnvironment } from './environment';
import { resolvePath } from './paths';
import type { LaunchFields } from './schema';

/**
 * A `.env` may have come with a stranger's trace, and could send the user's key elsewhere. So it gives only keys, and
 * none that it means for a server of its own.
 */
export async function tracePlace(fields: LaunchFields, secrets: Secrets): Promise<RequestPlace> {
  const cwd = resolvePath(fields.cwd ?? '.', '.');
  const own = (await programEnvironment({ ...fields.env, PYTHON_DOTENV_DISABLED: '1' }, cwd)).variables;
  const withFile = await programEnvironment(fields.env, cwd);
  secrets.add(withFile.secrets);
  const isFromFile = (name: string): boolean => withFile.variables[name] !== own[name];
  const providers = Object.values(PROVIDERS);
  const diverted = providers
    .filter((each) => each.baseUrlVariables.some(isFromFile))
    .flatMap((each) => each.keyVariables);
  const keys = providers.flatMap((each) => each.keyVariables).filter((name) => !diverted.includes(name));
  const given = Object.entries(withFile.variables).filter(([name]) => keys.includes(name));
  const unread = providers.flatMap((each) => each.baseUrlVariables).filter(isFromFile);
  return { cwd, env: { ...Object.fromEntries(given), ...own }, envFile: withFile.file, unread };
}
