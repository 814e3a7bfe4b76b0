/** What every adapter but ours needs around it: a place to run, the known secrets, and an end. */
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { environmentOfProcess } from '../../../base/platform';
import { OUTPUT_MARKER, Secrets } from '../../../base/secrets';
import type { LaunchArguments } from '../../client/protocol';
import { cwdNotFound, messageOf } from '../../failures';
import { programEnvironment, secretValues } from '../../launch/environment';
import type { Variables } from '../../python/selection';
import { statOf } from '../../run/source-file';
import { disconnect, type OutputListener, type StartedAdapter } from '../adapter';
import { programFields, readEnvFile } from './env-file';
import { checked } from './fields';
import { type SpawnSettings, SessionProcesses } from './processes';
import { byDialOut, type Link } from './transports';

/** Of what an adapter wrote before it failed to start. */
const QUOTED_CHARS = 2000;
const KEPT_CHARS = 64 * 1024;

/** As debugpy names the place where a child waits. */
const childFields = z.object({ connect: z.optional(z.object({ host: z.string(), port: z.int() })) });

export interface LaunchEnvironment {
  cwd: string;
  programFolder?: string;
  /** The launch's own variables, over those of its `envFile`. */
  env: Record<string, string | null>;
  /** All the variables that a Kedi program would have. */
  programEnv: Variables;
  secrets: Secrets;
}

export async function launchEnvironmentOf(config: LaunchArguments, known: string[] = []): Promise<LaunchEnvironment> {
  const fields = checked(z.object(programFields), config, 'The launch');
  const programFolder = fields.program === undefined ? undefined : folderOf(fields.program);
  const cwd = fields.cwd ?? programFolder ?? process.cwd();
  if (!statOf(cwd)?.isDirectory()) throw cwdNotFound(cwd);
  const { env, secrets } = await readEnvFile(fields.envFile, fields.env, cwd);
  const environment = await programEnvironment(env, cwd);
  const pid = Number(config.pid ?? config.processId);
  const ofProcess = pid > 0 ? secretValues(await environmentOfProcess(pid)) : [];
  const all = new Secrets([...known, ...secrets, ...environment.secrets, ...ofProcess]);
  return { cwd, programFolder, env, programEnv: environment.variables, secrets: all };
}

/** For some adapters, such as Delve, a program may be a folder. */
function folderOf(program: string): string {
  const stats = statOf(program);
  if (!stats) throw new Error(`The program ${program} does not exist.`);
  return stats.isDirectory() ? program : dirname(program);
}

export interface ForeignAdapter extends Pick<StartedAdapter, 'id' | 'config'> {
  secrets: Secrets;
  place: SpawnSettings;
  open(processes: SessionProcesses): Promise<Link>;
}

export async function startForeign(adapter: ForeignAdapter, onOutput: OutputListener): Promise<StartedAdapter> {
  const { id, config, secrets } = adapter;
  let output = '';
  const processes = new SessionProcesses(adapter.place, (stream, text) => {
    if (output.length < KEPT_CHARS) output += text;
    onOutput(stream, text);
  });
  const link = await adapter.open(processes).catch(async (cause: unknown) => {
    await processes.end();
    const written = secrets.clip(output.trim(), QUOTED_CHARS);
    const message = secrets.mask(`The adapter "${id}" did not start. ${messageOf(cause)}`, OUTPUT_MARKER);
    throw new Error(written ? `${message} It wrote:\n${written}` : message, { cause });
  });
  const { client } = link;
  processes.serveRunInTerminal(client);

  const children = new Set<Link>();
  let ending: Promise<void> | undefined;
  const openChild = async (childConfig: LaunchArguments): Promise<Link> => {
    const address = checked(childFields, childConfig, "The child's configuration").connect ?? link.address;
    const child = await (address ? byDialOut(address.host, address.port) : adapter.open(processes));
    if (ending) child.close();
    children.add(child);
    void child.client.closed.then(() => children.delete(child));
    processes.serveRunInTerminal(child.client);
    return child;
  };
  const endAll = async (): Promise<void> => {
    // A launched program must not go on because a child that it waits for has gone first.
    if (config.request === 'attach') await Promise.all([...children].map((child) => disconnect(child.client, config)));
    await disconnect(client, config);
    for (const each of [link, ...children]) each.close();
    await processes.end();
  };
  const end = (): Promise<void> => (ending ??= endAll());
  // An adapter that dies must not leave its program running.
  void client.closed.then(end);
  return { id, client, config, secrets, openChild, end };
}
