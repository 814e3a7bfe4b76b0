/** The front ends that are only the program's terminal: a plain run, and the relay in an editor. */
import { type FrontEnd, type Host, initialize } from '../client/launch';
import { isatty } from 'node:tty';
import { asTextBlock } from '../client/plain-text';
import { createConnection } from 'node:net';
import { basename } from 'node:path';
import { LOOPBACK, nodeLacksConsole } from '../../base/platform';
import { DapClient } from '../client/client';
import { textOf } from '../run/source-file';
import { hostFrontEnd } from './host';

export interface Listening {
  /** The port on which a debugger may attach. */
  listen?: number;
  /** Nothing runs until one has. */
  wait?: boolean;
}

/** A plain run: our streams and exit code are the program's. */
export function runProgram({ listen, wait }: Listening): FrontEnd {
  return async (host, config) => {
    const { client, write } = host;
    const start = async (): Promise<void> => {
      await initialize(client);
      const noDebug = listen === undefined;
      await client.request('launch', { ...config, noDebug, stopOnEntry: false, kediTerminal: true });
      if (listen !== undefined) {
        const { port } = await client.request('kediListen', { port: listen });
        write('stderr', `${wait ? 'Waiting' : 'Listening'} on port ${port} for: kedi-debugger attach ${port}\n`);
      }
      if (!wait) await client.request('configurationDone');
    };
    const [exitCode] = await Promise.all([actAsTerminal(host), start()]);
    return exitCode;
  };
}

/** Makes this process's streams the program's, without the debugger's own remarks. Gives the program's exit code. */
async function actAsTerminal({ client, write, signal }: Host, isOnLentConsole = false): Promise<number> {
  client.on('output', ({ category, output }) => {
    if (category === 'stdout' || category === 'stderr') write(category, output);
  });
  client.serve('kediReadInput', async ({ question }) => {
    if (question === undefined) return { text: await nextInput(signal) };
    if (!isOnLentConsole && !(isatty(0) && isatty(2))) return {};
    write('stderr', asTextBlock(question));
    return { text: await nextInput(signal) };
  });
  return (await client.collect('exited').take()).body.exitCode;
}

/** Reads only while it waits, so that the rest stays for the program, or for the shell. Undefined at the end. */
function nextInput(signal: AbortSignal): Promise<string | undefined> {
  const { stdin } = process;
  return new Promise((resolve) => {
    if (stdin.readableEnded) return resolve(undefined);
    const finish = (text?: unknown): void => {
      stdin.pause().off('data', finish).off('end', finish).off('error', finish);
      signal.removeEventListener('abort', finish);
      resolve(typeof text === 'string' ? text : undefined);
    };
    signal.addEventListener('abort', finish);
    stdin.setEncoding('utf8').on('data', finish).on('end', finish).on('error', finish).resume();
  });
}

/** Runs in an editor's terminal, and makes it the terminal of the session that wrote the token file. Gives the exit code. */
export async function runRelay(tokenPath: string): Promise<number> {
  const token = textOf(tokenPath);
  if (token === undefined) {
    process.stderr.write('This debug session is over. Start a new one from the editor.\n');
    return 1;
  }
  const socket = createConnection({ port: Number(basename(tokenPath)), host: LOOPBACK, noDelay: true });
  const client = new DapClient(socket, socket);
  const end = (): Promise<void> => Promise.resolve(void socket.destroy());
  const outcome = await hostFrontEnd({ client, fromAdapter: socket, end }, async (host) => {
    const [exitCode] = await Promise.all([actAsTerminal(host, nodeLacksConsole), client.request('attach', { token })]);
    return exitCode;
  });
  // A blocking read of the lender's pipe could keep us alive. Nothing is lost, as Windows writes to a pipe at once.
  if (nodeLacksConsole) process.exit(outcome);
  return outcome;
}
