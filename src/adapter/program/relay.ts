/** Has the client run our `relay` command in a terminal, which then lends that terminal to the session. */
import { join } from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { limits } from '../../../base/limits';
import { noTerminal, unknownCommand } from '../../failures';
import { Door, type Visit } from '../attach/door';
import { tokenPath } from '../attach/token-file';
import type { ConnectionListener } from '../connection';
import type { Session } from '../session';
import { unlessAborted } from './unless-aborted';

export type TerminalPlace = Pick<DebugProtocol.RunInTerminalRequestArguments, 'kind' | 'cwd'>;

/** Resolves when the relay has connected. However it settles, the port that it opened is closed by then. */
export async function startRelay(session: Session, place: TerminalPlace, signal: AbortSignal): Promise<Visit> {
  let arrive!: (relay: Visit) => void;
  const arrival = new Promise<Visit>((resolve) => (arrive = resolve));
  const door = await Door.open(0, {
    capabilities: {},
    admit: (relay) => {
      arrive(relay);
      return listenerFor(session, relay);
    },
  });
  const lateness = new AbortController();
  const timer = setTimeout(() => lateness.abort(noTerminal('nothing started in it')), limits.terminalReadyMs);
  try {
    signal.throwIfAborted();
    // The relay may connect before or after the client answers, so only a refusal counts.
    const refusal = askForTerminal(session, place, door.port).then(() => arrival);
    return await unlessAborted(Promise.race([arrival, refusal]), AbortSignal.any([signal, lateness.signal]));
  } finally {
    clearTimeout(timer);
    door.close();
  }
}

async function askForTerminal({ owner }: Session, place: TerminalPlace, port: number): Promise<void> {
  const response = await owner.ask('runInTerminal', {
    ...place,
    title: 'Kedi',
    args: [process.execPath, join(import.meta.dirname, 'main.cjs'), 'relay', tokenPath(port)],
    // An editor's own executable is a Node only with this variable.
    ...(process.env.ELECTRON_RUN_AS_NODE && { env: { ELECTRON_RUN_AS_NODE: '1' } }),
  } satisfies DebugProtocol.RunInTerminalRequestArguments);
  if (!response.success) throw noTerminal(response.message ?? 'the client refused');
}

function listenerFor(session: Session, relay: Visit): ConnectionListener {
  return {
    request: ({ command }) => {
      throw unknownCommand(command);
    },
    congested: (isCongested) => session.noteCongestion(relay.connection, isCongested),
    // Ctrl-C was pressed there, or the terminal was closed. A relay that we have dismissed is no longer heard.
    lost: () => void session.debuggee.terminate(),
  };
}
