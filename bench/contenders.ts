/** The debuggers under comparison. Both are driven by the same client and run their programs in the same Python. */
import { connect } from 'node:net';
import { join } from 'node:path';
import { LOOPBACK } from '../base/platform';
import { DapClient } from '../src/client/client';
import type { LaunchArguments } from '../src/client/protocol';
import { spawnAdapter } from '../test/support/spawn';
import type { CommandLine } from './processes';
import type { Extension } from './programs';

/** A client's connection to an adapter. */
export interface Link {
  client: DapClient;
  /** Absent if the client did not start the adapter. */
  process?: ReturnType<typeof spawnAdapter>['process'];
  /** Resolves when the adapter has gone, so that it cannot slow the next sample. */
  close(): Promise<unknown>;
}

export interface Contender {
  adapterID: string;
  extension: Extension;
  python: string;
  launchFields: LaunchArguments;
  /** The exception filter that stops at an error which nothing catches. */
  uncaughtFilter: string;
  startAdapter(): Link;
  /** Runs a program with no debugger. */
  plainRun(path: string): CommandLine;
  /** Runs a program that prints `on port N` and waits there for a debugger. */
  waitingRun(path: string): CommandLine;
  /** Reaches such a program as an editor would, with the fields for `attach`. */
  connect(port: number): { link: Link; fields: LaunchArguments };
}

export function kediCommand(...args: string[]): CommandLine {
  return [process.execPath, join(import.meta.dirname, '..', 'kedi-debugger.js'), ...args];
}

function spawnLink([command, ...args]: CommandLine): Link {
  const { client, process: child, exited } = spawnAdapter(command, args);
  child.stderr.pipe(process.stderr);
  const close = (): Promise<unknown> => {
    // debugpy may log a traceback when its input closes during its own shutdown.
    child.stderr.unpipe().resume();
    child.stdin.end();
    return exited;
  };
  return { client, process: child, close };
}

export function kedi(python: string): Contender {
  const startAdapter = (): Link => spawnLink(kediCommand('--stdio'));
  return {
    adapterID: 'kedi',
    extension: '.kedi',
    python,
    launchFields: { python },
    uncaughtFilter: 'exceptions',
    startAdapter,
    plainRun: (path) => kediCommand('run', '--python', python, path),
    waitingRun: (path) => kediCommand('run', '--python', python, '--listen', '0', '--wait', path),
    connect: (port) => ({ link: startAdapter(), fields: { port } }),
  };
}

/** debugpy's own command line does not tell which port it took. */
const LISTEN_AND_RUN = [
  'import debugpy, runpy, sys',
  `print("on port", debugpy.listen(("${LOOPBACK}", 0))[1], flush=True)`,
  'debugpy.wait_for_client()',
  'runpy.run_path(sys.argv[1])',
].join('\n');

export function debugpy(python: string): Contender {
  return {
    adapterID: 'debugpy',
    extension: '.py',
    python,
    launchFields: { python, console: 'internalConsole' },
    uncaughtFilter: 'uncaught',
    startAdapter: () => spawnLink([python, '-m', 'debugpy.adapter']),
    plainRun: (path) => [python, path],
    waitingRun: (path) => [python, '-c', LISTEN_AND_RUN, path],
    connect(port) {
      const socket = connect({ host: LOOPBACK, port, noDelay: true });
      const client = new DapClient(socket, socket);
      const close = (): Promise<unknown> => {
        socket.destroy();
        return client.closed;
      };
      return { link: { client, close }, fields: { connect: { host: LOOPBACK, port } } };
    },
  };
}

export function withFields(contender: Contender, fields: LaunchArguments): Contender {
  return { ...contender, launchFields: { ...contender.launchFields, ...fields } };
}
