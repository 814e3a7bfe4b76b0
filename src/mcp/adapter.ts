import type { Secrets } from '../../base/secrets';
import { settlesWithin } from '../../base/waiting';
import type { DapClient } from '../client/client';
import type { LaunchArguments } from '../client/protocol';
import type { Input, LineRow } from './input';
import { extname } from 'node:path';

export type OutputStream = 'stdout' | 'stderr' | 'console';

/** A column tells the body of a one-line test from the call that declares it. */
export type PlacedRow = LineRow & { column?: number };

export type RequestedBreakpoints = Pick<Input, 'functions' | 'filters'> & { breakpoints?: PlacedRow[] };

export interface Connection {
  client: DapClient;
  close(): void;
}

/** A debug adapter that runs and has been sent nothing yet, with all that starting a session on it takes. */
export interface StartedAdapter {
  /** `kedi`, `debugpy`, or a row's id. It is also the `adapterID` of `initialize`. */
  id: string;
  /** It already serves `runInTerminal`. */
  client: DapClient;
  /** The launch or attach to send, with the adapter's defaults filled in. */
  config: LaunchArguments;
  /** What to mask in every text that comes from it. Absent for our own adapter, which has masked already. */
  secrets?: Secrets;
  /** A further connection, for the configuration of a `startDebugging`. It is closed at the end. */
  openChild?: (config: LaunchArguments) => Promise<Connection>;
  /** Of a launch by a test's name. `entry` joins the first breakpoints. */
  test?: { file: string | undefined; entry: RequestedBreakpoints };
  /** Resolves when the adapter and all that it started have ended. It may be called again. */
  end(): Promise<void>;
}

/** Gets, unmasked, what the adapter's processes write outside DAP. */
export type OutputListener = (stream: OutputStream, text: string) => void;

/** What the session gives to the start of its adapter. */
export interface Start {
  onOutput: OutputListener;
  /** Cancels only the start. */
  signal: AbortSignal;
  /** Secrets that the launch itself does not show, as those of its tasks. */
  known: string[];
}

const DISCONNECT_MS = 2000;

/** Lets an adapter tidy up, as by deleting what it built. An attached program goes on. It never rejects or waits long. */
export async function disconnect(client: DapClient, config: LaunchArguments): Promise<void> {
  const sent = client.send('disconnect', { terminateDebuggee: config.request !== 'attach' });
  await settlesWithin(sent, DISCONNECT_MS);
}

/** The fields of a launch that choose its adapter. */
export interface Choice {
  type?: string;
  request?: string;
  program?: string;
  module?: unknown;
  pid?: unknown;
}

type BuiltIn = 'kedi' | 'debugpy';

const BY_TYPE = new Map<string, BuiltIn>([
  ['kedi', 'kedi'],
  ['debugpy', 'debugpy'],
  ['python', 'debugpy'],
]);

const BY_EXTENSION = new Map<string, BuiltIn>([
  ['.kedi', 'kedi'],
  ['.keditrace', 'kedi'],
  ['.py', 'debugpy'],
]);

export const extensionOf = (program: string): string => extname(program).toLowerCase();

/** Whether `test` is a name for another language's runner, and not a case of a .kedi program. */
export function namesTest({ test, program, module }: LaunchArguments): boolean {
  const isKedi = typeof program === 'string' && BY_EXTENSION.get(extensionOf(program)) === 'kedi';
  return typeof test === 'string' && !isKedi && module === undefined;
}

/** Undefined where the launch is for one of the user's rows. */
export function builtInFor({ type, request, program, module, pid }: Choice): BuiltIn | undefined {
  if (type !== undefined) return BY_TYPE.get(type);
  if (request === 'attach' && pid === undefined) return 'kedi';
  if (request === 'attach' && program === undefined) return undefined;
  if (program === undefined) return module === undefined ? 'kedi' : 'debugpy';
  return BY_EXTENSION.get(extensionOf(program));
}
