import { createConnection } from 'node:net';
import { basename } from 'node:path';
import { LOOPBACK } from '../../base/platform';
import { DapClient } from '../client/client';
import { textOf } from '../run/source-file';
import { hostFrontEnd } from './host';
import { actAsTerminal } from './program-terminal';

/** Runs in an editor's terminal, and lends it to the session that wrote the token file. Gives the exit code. */
export async function runRelay(tokenPath: string): Promise<number> {
  const token = textOf(tokenPath);
  if (token === undefined) {
    process.stderr.write('This debug session is over. Start a new one from the editor.\n');
    return 1;
  }
  const socket = createConnection({ port: Number(basename(tokenPath)), host: LOOPBACK, noDelay: true });
  const client = new DapClient(socket, socket);
  const end = (): Promise<void> => Promise.resolve(void socket.destroy());
  return hostFrontEnd({ client, fromAdapter: socket, end }, async (host) => {
    const [exitCode] = await Promise.all([actAsTerminal(host), client.request('attach', { token })]);
    return exitCode;
  });
}
