import { join } from 'node:path';
import * as z from 'zod/mini';
import { limits } from '../../../base/limits';
import { installCommand } from '../../../base/python-packages';
import type { LaunchArguments } from '../../client/protocol';
import { choosePython, fallbackPython, managedPython } from '../../python/choice';
import { askPython } from '../../python/probe';
import { ManagedEnvironment } from '../../python/managed';
import { findObstacle } from '../../python/obstacle';
import { type PythonSettings, selectPython } from '../../python/selection';
import type { OutputListener, StartedAdapter } from '../adapter';
import { checked } from './fields';
import { type ForeignAdapter, startForeign, type LaunchEnvironment, launchEnvironmentOf } from './foreign';
import type { Presence } from './row';
import { byDialOut, type Link, overStdio } from './transports';

const address = z.object({
  host: z._default(z.string(), '127.0.0.1'),
  port: z.optional(z.int().check(z.refine((port) => port > 0 && port < 65_536, 'must be from 1 to 65535'))),
});

const debugpyFields = z.extend(address, {
  program: z.optional(z.string()),
  python: z.optional(z.string()),
  pythonPath: z.optional(z.string()),
  connect: z.optional(address),
});

type Fields = z.output<typeof debugpyFields>;

/** debugpy would ignore these, and a program meant to be replayed would then call its models. */
const KEDI_FIELDS = [
  'record',
  'replay',
  'replayTools',
  'maxCost',
  'trace',
  'test',
  'eval',
  'call',
  'globals',
  'model',
  'adapter',
  'kediAdapter',
  'promptWords',
];

const SETTINGS = {
  // On a pipe, Python would hold its output back, and on Windows encode it in a legacy code page.
  PYTHONUNBUFFERED: '1',
  PYTHONIOENCODING: 'utf-8',
  // No levels. debugpy would log each request that it refuses amid the program's own errors.
  DEBUGPY_LOG_STDERR: ' ',
  PYDEVD_DISABLE_FILE_VALIDATION: '1',
};

/** It imports nothing of debugpy, which is slow to load. The working directory is kept off the path. */
const PROBE = `
import sys
sys.path = [entry for entry in sys.path if entry]
import json
from importlib.util import find_spec
spec = find_spec("debugpy")
folder = spec.submodule_search_locations[0] if spec and spec.origin and spec.submodule_search_locations else None
print("\\nfacts " + json.dumps({"executable": sys.executable, "hasPip": bool(find_spec("pip")), "folder": folder}))
`;

interface Facts {
  executable: string;
  hasPip: boolean;
  folder: string | null;
}

export async function startDebugpy(
  given: LaunchArguments,
  onOutput: OutputListener,
  signal = new AbortController().signal,
): Promise<StartedAdapter> {
  const fields = checked(debugpyFields, given, 'The launch');
  const misplaced = KEDI_FIELDS.find((name) => given[name]);
  if (misplaced)
    throw new Error(`"${misplaced}" is only for Kedi's debugger ("type": "kedi"), and this launch goes to debugpy.`);
  const launchEnvironment = await launchEnvironmentOf(given);
  const { cwd, env, programEnv, secrets } = launchEnvironment;
  const { host, port } = fields.connect ?? fields;
  let way: Pick<ForeignAdapter, 'config' | 'open'>;
  if (given.request === 'attach' && port !== undefined) {
    // A program that listens has an adapter of its own.
    const config = { ...given, host: undefined, port: undefined, connect: { host, port } };
    way = { config, open: () => reachListener(host, port, signal) };
  } else {
    const { python, adapter } = await findDebugpy(fields, launchEnvironment, onOutput, signal);
    // Its own console turns CRLF into LF, and `redirectOutput` in a terminal would give everything twice.
    const forLaunch = { cwd, env, python, pythonPath: undefined, redirectOutput: undefined };
    const defaults = { console: given.console ?? 'integratedTerminal' };
    way = {
      config: given.request === 'attach' ? given : { ...given, ...defaults, ...forLaunch },
      // By its path, since `-m` would let a queue.py of the project shadow the adapter's imports.
      open: (processes) => overStdio([python, adapter], processes),
    };
  }
  const place = { cwd, env: { ...programEnv, ...SETTINGS } };
  return startForeign({ id: 'debugpy', secrets, place, ...way }, onOutput);
}

async function findDebugpy(
  { python, pythonPath, program }: Fields,
  { cwd, programEnv: env, secrets }: LaunchEnvironment,
  onOutput: OutputListener,
  signal: AbortSignal,
): Promise<{ python: string; adapter: string }> {
  const { command, chosenBy } = await choosePython(
    { python: python ?? pythonPath, env, cwd, program },
    {
      signal,
      mask: (text) => secrets.mask(text),
      step: (text) => onOutput('console', `Setting up Python: ${text}...\n`),
    },
  );
  const which = `${command}, chosen by ${chosenBy}`;
  const facts = await probe(command, { cwd, env }, signal);
  const failure = (problem: string): Error => new Error(secrets.mask(`The Python ${which}, ${problem}`));
  if (!facts) throw failure('does not run. Name another with "python" in the launch, or with KEDI_PYTHON.');
  const { executable, hasPip, folder } = facts;
  if (!folder) throw failure(`has no debugpy. Install it with: ${installCommand(executable, hasPip, 'debugpy')}`);
  onOutput('console', `Python: ${which}.\n`);
  return { python: executable, adapter: join(folder, 'adapter') };
}

function probe(python: string, { cwd, env }: PythonSettings, signal: AbortSignal): Promise<Facts | undefined> {
  return askPython(python, PROBE, { cwd, env, signal });
}

/** In the Python that a launch would get. Unlike a launch, this sets none up. */
export async function debugpyPresence(settings: PythonSettings): Promise<Presence> {
  const id = 'debugpy';
  const look = async (): Promise<Facts | undefined> =>
    probe(pythonAsItStands(settings), settings, AbortSignal.timeout(limits.workerReadyMs));
  const facts = await look().catch(() => undefined);
  if (facts?.folder) return { id, isPresent: true, line: `${id} (.py): ${facts.folder}` };
  const install = facts ? installCommand(facts.executable, facts.hasPip, id) : `pip install ${id}`;
  return { id, isPresent: false, line: `${id}: not found. To install: ${install}` };
}

function pythonAsItStands(settings: PythonSettings): string {
  const { command, chosenBy } = selectPython(settings);
  if (command !== undefined) return command;
  const managed = new ManagedEnvironment(settings.env);
  const obstacle = managed.state() === 'ready' ? undefined : findObstacle(managed, settings.env);
  return (obstacle === undefined ? managedPython(managed, chosenBy) : fallbackPython(obstacle, settings.env)).command;
}

function reachListener(host: string, port: number, signal: AbortSignal): Promise<Link> {
  return byDialOut(host, port, signal).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== 'ECONNREFUSED') throw cause;
    throw new Error(`Nothing listens on port ${port}. Start the program with: python -m debugpy --listen ${port} FILE`);
  });
}
