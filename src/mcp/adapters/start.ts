import * as z from 'zod/mini';
import { limits } from '../../../base/limits';
import { importsKedi } from '../../../grammar/python-outline';
import { startInProcess } from '../../adapter/in-process';
import type { LaunchArguments } from '../../client/protocol';
import { statOf, textOf } from '../../run/source-file';
import { builtInFor, disconnect, namesTest, type Start, type StartedAdapter } from '../adapter';
import { findTest } from '../tests/find';
import { startDebugpy } from './debugpy';
import { programFields, readEnvFile } from './env-file';
import { checked } from './fields';
import { SessionProcesses } from './processes';
import { startRow } from './rows';

const KEDI_HINT =
  'This file imports kedi, and debugpy sees only its Python. To stop in Kedi too, and see or replay model calls, launch with "type": "kedi".\n';

const text = z.optional(z.string());
const any = z.optional(z.unknown());
const choiceSchema = z.object({ type: text, request: text, program: text, module: any, pid: any });

/**
 * Starts the adapter that `type` names, or else the one for the program's extension. `program` and `cwd` must be
 * absolute. It rejects with a message for the user, and then leaves nothing running.
 */
export async function startAdapter(config: LaunchArguments, start: Start): Promise<StartedAdapter> {
  const { onOutput, signal } = start;
  signal.throwIfAborted();
  if (config.postDebugTask) onOutput('console', `The launch's "postDebugTask" is not run.\n`);
  if (!namesTest(config)) return startChosen(config, start);
  const { name, runner, file, entry, config: launch } = await findTest(config, start);
  onOutput('console', `${runner} runs ${name}\n`);
  return { ...(await startChosen(launch, start)), test: { file, entry: config.stopOnEntry ? entry : {} } };
}

async function startChosen(config: LaunchArguments, start: Start): Promise<StartedAdapter> {
  const adapter = await startByChoice(config, start);
  adapter.secrets?.add(start.known);
  return adapter;
}

function startByChoice(config: LaunchArguments, start: Start): Promise<StartedAdapter> {
  const { onOutput, signal } = start;
  const choice = checked(choiceSchema, config, 'The launch');
  switch (builtInFor(choice)) {
    case 'kedi':
      if (choice.pid !== undefined) throw new Error('A Kedi program is attached to by "port", not by "pid".');
      return startOurs(config, start);
    case 'debugpy':
      if (usesKedi(choice.program)) onOutput('console', KEDI_HINT);
      return startDebugpy({ processId: choice.pid, ...config }, onOutput, signal);
    case undefined:
      return startRow(choice, config, onOutput, signal);
  }
}

function usesKedi(program: string | undefined): boolean {
  const stat = program === undefined ? undefined : statOf(program);
  if (!program || !stat?.isFile() || stat.size > limits.sourceBytes) return false;
  return importsKedi(textOf(program) ?? '');
}

async function startOurs(given: LaunchArguments, { onOutput, known }: Start): Promise<StartedAdapter> {
  // Our adapter reads no `envFile`, so it is given the file's variables, and the secrets that `env` replaced too.
  const fields = checked(z.object(programFields), given, 'The launch');
  const { env, secrets } = await readEnvFile(fields.envFile, fields.env, fields.cwd ?? '.');
  const config = { ...given, env };
  const adapter = await startInProcess({ secrets: [...secrets, ...known] });
  const processes = new SessionProcesses({ cwd: process.cwd(), env: process.env }, onOutput);
  processes.serveRunInTerminal(adapter.client);
  let ending: Promise<void> | undefined;
  const end = async (): Promise<void> => {
    await disconnect(adapter.client, config);
    await adapter.end();
    await processes.end();
  };
  return { id: 'kedi', client: adapter.client, config, end: () => (ending ??= end()) };
}
