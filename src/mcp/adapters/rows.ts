/** Starts the adapter of a row, and puts a launch into that adapter's words. */
import * as z from 'zod/mini';
import { isRecord } from '../../../base/json';
import { LOOPBACK } from '../../../base/platform';
import type { LaunchArguments } from '../../client/protocol';
import type { Choice, OutputListener, StartedAdapter } from '../adapter';
import { chooseRow } from './choose';
import { checked } from './fields';
import { type LaunchEnvironment, launchEnvironmentOf, startForeign } from './foreign';
import type { SessionProcesses } from './processes';
import { ADAPTER, ADAPTER_FOLDER, ARGS, CWD, PROGRAM, type Row } from './row';
import { byDialIn, byDialOut, byListening, type Link, overStdio } from './transports';

const TRANSPORTS = { stdio: overStdio, tcp_dial_in: byDialIn, tcp_listen: byListening };

type Macros = Record<string, unknown>;

export async function startRow(
  choice: Choice,
  given: LaunchArguments,
  onOutput: OutputListener,
  signal?: AbortSignal,
): Promise<StartedAdapter> {
  const { row, path, folder } = await chooseRow(choice);
  const isAttach = given.request === 'attach';
  const macros: Macros = row.whereabouts
    ? { [ADAPTER]: path, [ADAPTER_FOLDER]: folder, [PROGRAM]: given.program, [ARGS]: given.args, [CWD]: given.cwd }
    : {};
  const defaults = Object.entries((isAttach ? row.attach : row.launch) ?? {});
  const config = withDefaults(given, Object.fromEntries(defaults.map(([name, each]) => [name, filled(each, macros)])));
  const { cwd, programFolder, env, secrets } = await launchEnvironmentOf(config);
  if (config.stopOnEntry && !isAttach && row.fields?.stopOnEntry === null) {
    onOutput('console', `The adapter "${row.id}" cannot stop on entry. Launch with a breakpoint.\n`);
  }

  const runsProgram = ARGS in macros && row.command.includes(ARGS);
  const open = (processes: SessionProcesses): Promise<Link> => {
    // The program that is attached to is then its own adapter.
    if (runsProgram && isAttach) {
      return byDialOut(LOOPBACK, checked(z.object({ port: z.int() }), config, 'The attach').port, signal);
    }
    return TRANSPORTS[row.transport ?? 'stdio'](filled(row.command, macros) as string[], processes, signal);
  };
  // Delve can build a program only from within its module.
  const place =
    row.envAs === 'inherited'
      ? { cwd, env: inheritedWith(env) }
      : { cwd: programFolder ?? cwd, env: inheritedWith({}) };
  return startForeign({ id: row.id, config: inWordsOf(row, config, env), secrets, place, open }, onOutput);
}

/** In a list, a macro that stands alone gives as many items as it has, which may be none. */
function filled(value: unknown, macros: Macros): unknown {
  if (Array.isArray(value)) {
    return value.flatMap((item: unknown) =>
      typeof item === 'string' && Object.hasOwn(macros, item) ? (macros[item] ?? []) : [filled(item, macros)],
    );
  }
  if (typeof value !== 'string') return value;
  return value.replace(/\$\{\w+\}/g, (macro) => (typeof macros[macro] === 'string' ? macros[macro] : macro));
}

function withDefaults(given: LaunchArguments, defaults: Record<string, unknown>): LaunchArguments {
  // An editor's extension settles "auto" before its adapter sees it, as Go's does for "mode".
  const isSet = ([name, value]: [string, unknown]): boolean =>
    value !== undefined && !(value === 'auto' && name in defaults);
  const set = Object.fromEntries(Object.entries(given).filter(isSet));
  const env = isRecord(defaults.env) && isRecord(given.env) && { env: { ...defaults.env, ...given.env } };
  return { ...defaults, ...set, ...env };
}

/** A field that is given under the adapter's own name wins. */
function inWordsOf(row: Row, config: LaunchArguments, env: LaunchEnvironment['env']): LaunchArguments {
  const { fields = {}, sentType, envAs } = row;
  const sent: LaunchArguments = { ...config, ...(sentType && { type: sentType }) };
  for (const [ours, theirs] of Object.entries(fields)) {
    if (theirs !== null) sent[theirs] ??= config[ours];
    sent[ours] = undefined;
  }
  if (envAs === 'quotes') {
    const escaped = Object.entries(env).map(([name, value]) => [name, (value ?? '').replaceAll("'", `'\\''`)] as const);
    return { ...sent, env: Object.fromEntries(escaped) };
  }
  if (envAs === 'inherited' || Object.keys(env).length === 0) return envAs ? { ...sent, env: undefined } : sent;
  const list = Object.entries(env).map(([name, value]) => `${name}=${value ?? ''}`);
  return Object.assign(sent, { env: envAs === 'list' ? list : env });
}

function inheritedWith(changes: LaunchEnvironment['env']): Record<string, string | undefined> {
  const variables = Object.entries({ ...process.env, ELECTRON_RUN_AS_NODE: null, ...changes });
  return Object.fromEntries(variables.map(([name, value]) => [name, value ?? undefined]));
}
