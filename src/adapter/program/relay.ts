/** Has the client run our `relay` command in a terminal, which then connects that terminal to the session. */
import { join } from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { systemPythons } from '../../../base/installations';
import { limits } from '../../../base/limits';
import { nodeLacksConsole } from '../../../base/platform';
import { noTerminal, unknownCommand } from '../../failures';
import { readyPython } from '../../python/choice';
import type { PythonSettings } from '../../python/selection';
import { TokenServer, tokenPath, type Peer } from '../attach/token-server';
import type { Clients } from '../clients';

export interface TerminalPlace extends Pick<DebugProtocol.RunInTerminalRequestArguments, 'kind' | 'cwd'> {
  python: PythonSettings;
}

/** Resolves when the relay has connected. However it settles, the port that it opened is closed by then. */
export async function startRelay(
  clients: Clients,
  place: TerminalPlace,
  signal: AbortSignal,
  lost: () => void,
): Promise<Peer> {
  let onRelay: (relay: Peer) => void;
  let timer: NodeJS.Timeout | undefined;
  const server = new TokenServer({}, (relay) => {
    onRelay(relay);
    return {
      request: ({ command }) => {
        throw unknownCommand(command);
      },
      congested: (isCongested) => clients.noteCongestion(relay.connection, isCongested),
      lost,
    };
  });
  await server.listen(0);
  return new Promise<Peer>((resolve, reject) => {
    onRelay = resolve;
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    timer = setTimeout(() => reject(noTerminal('nothing started in it')), limits.terminalReadyMs);
    // The relay may connect before or after the client answers, so only a refusal counts.
    askForTerminal(clients, place, server.port).catch(reject);
  }).finally(() => {
    clearTimeout(timer);
    server.close();
  });
}

async function askForTerminal({ owner }: Clients, { python, ...place }: TerminalPlace, port: number): Promise<void> {
  const relay = [process.execPath, join(import.meta.dirname, 'main.cjs'), 'relay', tokenPath(port)];
  const response = await owner.ask('runInTerminal', {
    ...place,
    title: 'Kedi' as const,
    args: nodeLacksConsole ? [...consoleLender(python), ...relay] : relay,
    // An editor's own executable is a Node only with this variable.
    ...(process.env.ELECTRON_RUN_AS_NODE && { env: { ELECTRON_RUN_AS_NODE: '1' } }),
  } satisfies DebugProtocol.RunInTerminalRequestArguments);
  if (!response.success) throw noTerminal(response.message ?? 'the client refused');
}

/** Python is the one console program that users are sure to have. Any will do, so none is set up for this. */
function consoleLender(settings: PythonSettings): string[] {
  const python = readyPython(settings)?.command ?? systemPythons(settings.env.PATH)[0];
  return [python, '-E', '-S', join(import.meta.dirname, 'python', 'lend_console.py')];
}
