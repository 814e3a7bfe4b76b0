/** Adapters that the user describes. The file is the user's own, so that opening a project never runs its commands. */
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import type { LaunchArguments } from '../../client/protocol';
import { kediHome, resolvePath } from '../../launch/paths';
import { type Choice, extensionOf, type OutputListener, type StartedAdapter } from '../adapter';
import { refuseOtherFields } from '../field-names';
import { readSettingsFile } from '../../settings-file';
import { anyObject, checked, isObject } from './fields';
import { startForeign, launchEnvironmentOf } from './foreign';
import { ADDRESS_MACRO, byDialIn, overStdio } from './transports';

const word = z.string().check(z.minLength(1));

const rowSchema = z
  .strictObject({
    id: word,
    command: z.tuple([word], z.string(), 'must be a list of the program and its arguments'),
    extensions: z._default(z.array(z.string().check(z.regex(/^\.[^./\\]+$/, 'must look like ".go"'))), []),
    transport: z._default(z.enum(['stdio', 'tcp_dial_in']), 'stdio'),
    launch: z._default(anyObject, {}),
    attach: z._default(anyObject, {}),
  })
  .check(
    z.refine((row) => (row.transport === 'tcp_dial_in') === row.command.some((part) => part.includes(ADDRESS_MACRO)), {
      path: ['command'],
      error: `must hold ${ADDRESS_MACRO} with the transport "tcp_dial_in", and only then`,
    }),
  );

type Row = z.output<typeof rowSchema>;

export async function startUserAdapter(
  choice: Choice,
  given: LaunchArguments,
  onOutput: OutputListener,
  signal?: AbortSignal,
): Promise<StartedAdapter> {
  const path = join(kediHome(process.env), 'debug-adapters.json');
  const row = await findRow(choice, path);
  const config = withDefaults(given, given.request === 'attach' ? row.attach : row.launch);
  const { cwd, programFolder, env, secrets } = await launchEnvironmentOf(config);
  const [program, ...args] = row.command;
  // A bare name is left for PATH to resolve. A relative path must not come to mean a file of the project.
  const argv = [basename(program) === program ? program : resolvePath(program, dirname(path)), ...args];
  return startForeign(
    {
      id: row.id,
      config: { ...config, ...(Object.keys(env).length > 0 && { env }) },
      secrets,
      // Delve can build a program only from within its module.
      place: { cwd: programFolder ?? cwd, env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined } },
      open: (processes) => (row.transport === 'stdio' ? overStdio(argv, processes) : byDialIn(argv, processes, signal)),
    },
    onOutput,
  );
}

function withDefaults(given: LaunchArguments, defaults: Record<string, unknown>): LaunchArguments {
  // An editor's extension settles "auto" before its adapter sees it, as Go's does for "mode".
  const isSet = ([name, value]: [string, unknown]): boolean =>
    value !== undefined && !(value === 'auto' && name in defaults);
  const set = Object.fromEntries(Object.entries(given).filter(isSet));
  const env = isObject(defaults.env) && isObject(given.env) && { env: { ...defaults.env, ...given.env } };
  return { ...defaults, ...set, ...env };
}

/** The first row that fits. Only that one has to be valid. */
async function findRow({ type, program = '' }: Choice, path: string): Promise<Row> {
  const rows = (await readSettingsFile(path)) ?? [];
  if (!Array.isArray(rows)) throw new Error(`${path} must hold a list of rows, as [{"id": ...}].`);
  const check = (row: unknown, index: number): Row => {
    const subject = `Row ${index + 1} of ${path}`;
    if (isObject(row)) refuseOtherFields(subject, Object.keys(row), Object.keys(rowSchema.shape));
    return checked(rowSchema, row, subject);
  };
  const extension = extensionOf(program);
  const index = rows.findIndex((row) => {
    if (!isObject(row)) return false;
    if (type !== undefined) return row.id === type;
    return [row.extensions].flat().some((each) => typeof each === 'string' && each.toLowerCase() === extension);
  });
  if (index >= 0) return check(rows[index], index);

  // A bad row may be the very one that was meant.
  const ids = ['kedi', 'debugpy'];
  const problems: string[] = [];
  for (const [each, row] of rows.entries()) {
    try {
      ids.push(check(row, each).id);
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  const wanted = type === undefined ? `is for ${basename(program)}` : `has the id "${type}"`;
  const advice = `Give "type" as one of ${ids.join(', ')}, or add a row to ${path}.`;
  const mayBeEntry = type === undefined && !extension;
  const entryHint = mayBeEntry ? ' The name of a launch.json entry goes in "configuration".' : '';
  throw new Error([`No debug adapter ${wanted}. ${advice}${entryHint}`, ...problems].join('\n'));
}
