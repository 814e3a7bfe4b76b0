/** From the fields of a call to the launch or attach that an adapter is sent. */
import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { isInside } from '../client/places';
import type { LaunchArguments } from '../client/protocol';
import { namesTest } from './adapter';
import { checked } from './adapters/fields';
import { readLaunchEntry } from './adapters/launch-json';
import { readTasks, type Task } from './adapters/tasks-json';
import type { Input } from './input';

export interface Plan {
  config: LaunchArguments;
  /** Where the agent's relative paths start, and those in replies. */
  base: string;
  /** To run before each start of the program, in this order. */
  tasks: Task[];
}

export async function planOf(input: Input): Promise<Plan> {
  const workspace = resolve(input.workspace ?? '.');
  const base = resolve(workspace, input.cwd ?? '.');
  const given = {
    ...input.adapterOptions,
    ...input.launchFields,
    program: input.program,
    cwd: input.cwd,
    port: input.port,
    pid: input.pid,
  };
  const replaced = Object.entries(given).flatMap(([name, value]) =>
    value === undefined || name === 'env' || name === 'execute' ? [] : name,
  );
  const entry =
    input.configuration === undefined ? undefined : await readLaunchEntry(input.configuration, workspace, replaced);
  if (input.action === 'attach' && entry?.request === 'launch') {
    throw new Error(`The entry "${input.configuration}" starts a program; use the action launch.`);
  }
  const config: LaunchArguments = { request: input.action, ...entry, ...input.adapterOptions, ...input.launchFields };
  if (entry?.env && input.launchFields.env) config.env = { ...entry.env, ...input.launchFields.env };
  // What the user has forbidden in a launch file, the agent cannot allow.
  if (entry?.execute === false) config.execute = false;
  for (const name of ['type', 'port', 'pid'] as const) if (input[name] !== undefined) config[name] = input[name];

  if ([process.pid, process.ppid].includes(Number(config.pid))) {
    throw new Error(`Process ${Number(config.pid)} is this server or its client, so nothing could end its stop.`);
  }
  const { preLaunchTask } = checked(z.object({ preLaunchTask: z.nullish(z.string()) }), config, 'The launch');
  const tasks = preLaunchTask ? await readTasks(preLaunchTask, workspace) : [];
  delete config.preLaunchTask;

  const hasBreakpoints = [input.breakpoints, input.functions, input.filters].some((rows) => rows?.length);
  config.stopOnEntry = input.stopOnEntry ?? config.stopOnEntry ?? !hasBreakpoints;

  const entryCwd = typeof config.cwd === 'string' ? resolve(workspace, config.cwd) : undefined;
  const entryProgram = typeof config.program === 'string' ? resolve(entryCwd ?? workspace, config.program) : undefined;
  const program = input.program === undefined ? entryProgram : resolve(base, input.program);
  if (program !== undefined) config.program = program;
  if (program === undefined && config.module === undefined && !namesTest(config) && !entry && !input.adapterOptions) {
    if (input.action === 'launch')
      throw new Error('The action launch needs "program", "module", "test" or "configuration".');
    if (!input.port && !input.pid) throw new Error('The action attach needs "port", "pid" or "configuration".');
  }

  // As in a shell, unless the agent started this server somewhere that has nothing to do with the program.
  const isUnderBase = program === undefined || (!entry && base !== dirname(base) && isInside(base, program));
  config.cwd = input.cwd === undefined ? (entryCwd ?? (isUnderBase ? base : dirname(program))) : base;
  return { config, base, tasks };
}
