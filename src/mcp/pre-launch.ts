/** Runs the `preLaunchTask` of a launch. */
import * as z from 'zod/mini';
import { Secrets } from '../../base/secrets';
import type { LaunchArguments } from '../client/protocol';
import { messageOf } from '../failures';
import { programEnvironment, secretValues } from '../launch/environment';
import { resolvePath } from '../launch/paths';
import { statOf } from '../run/source-file';
import { programFields, readEnvFile } from './adapters/env-file';
import { checked } from './adapters/fields';
import { SessionProcesses } from './adapters/processes';
import type { Task } from './adapters/tasks-json';
import type { OutputListener } from './adapter';
import { Masking } from './masking';

interface Listener {
  /** Both get masked text. */
  note(line: string): void;
  write: OutputListener;
}

/**
 * Gives the secrets that the tasks had, since one may have built them into the program. Rejects at the first that
 * fails. Nothing that a task started outlives it, or `signal`.
 */
export async function runTasks(
  tasks: Task[],
  config: LaunchArguments,
  listener: Listener,
  signal: AbortSignal,
): Promise<string[]> {
  const known = tasks.flatMap((task) => secretValues(task.env));
  const secrets = new Secrets(known);
  for (const task of tasks) {
    known.push(...secrets.add(await secretsOf(task, config)));
    signal.throwIfAborted();
    listener.note(secrets.mask(`Task "${task.label}": ${task.shown}`));
    const outcome = await run(task, secrets, listener, signal).catch(messageOf);
    if (outcome !== 'exit code 0') throw new Error(secrets.mask(`The task "${task.label}" failed: ${outcome}`));
  }
  return known;
}

/** The launch's program, folder and `envFile` may be what the task is to make. */
async function secretsOf(task: Task, config: LaunchArguments): Promise<string[]> {
  const { cwd = task.cwd, env, envFile } = checked(z.object(programFields), config, 'The launch');
  const layers = await Promise.all([
    readEnvFile(envFile && statOf(resolvePath(envFile, cwd)) ? envFile : undefined, env, cwd),
    programEnvironment(env, cwd),
    programEnvironment(task.env, task.cwd),
  ]);
  return layers.flatMap(({ secrets }) => secrets);
}

async function run(task: Task, secrets: Secrets, listener: Listener, signal: AbortSignal): Promise<string> {
  const masking = new Masking(secrets);
  const place = { cwd: task.cwd, env: { ...process.env, ...task.env }, isVerbatim: task.isVerbatim };
  const processes = new SessionProcesses(place, (stream, text) => listener.write(stream, masking.output(stream, text)));
  const end = (): void => void processes.end();
  signal.addEventListener('abort', end);
  try {
    return await (
      await processes.start(task.command, 'captured')
    ).exited;
  } finally {
    signal.removeEventListener('abort', end);
    await processes.end();
    masking.flush(listener.write);
  }
}
