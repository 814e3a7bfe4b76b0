import { type FrontEnd, initialize } from '../client/launch';
import { actAsTerminal } from './program-terminal';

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
