import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapClient } from './client';
import type { LaunchArguments } from './protocol';

/** What the command line gives a front end. */
export interface Host {
  client: DapClient;
  /** Writes to our own stream, and holds the adapter back while the reader is behind. */
  write: (stream: 'stdout' | 'stderr', text: string) => void;
  /** Aborts when the session is over, for whatever reason. */
  signal: AbortSignal;
}

/** Launches `config`, sees the session through and gives the exit code. The host disconnects afterwards. */
export type FrontEnd = (host: Host, config: LaunchArguments) => Promise<number>;

export async function initialize(
  client: DapClient,
  overrides: Partial<Dap.InitializeRequestArguments> = {},
): Promise<Dap.Capabilities> {
  const capabilities = await client.request('initialize', {
    clientID: 'kedi-debugger',
    adapterID: 'kedi',
    pathFormat: 'path',
    linesStartAt1: true,
    columnsStartAt1: true,
    supportsVariableType: true,
    supportsVariablePaging: true,
    supportsInvalidatedEvent: true,
    ...overrides,
  });
  return capabilities ?? {};
}

/**
 * Launches or attaches after `initialize`, calling `configure` at the point where breakpoints and filters are due. Some adapters
 * send `initialized` only after `launch`, and answer `launch` only after `configurationDone`, so neither is awaited
 * before the other is sent.
 */
export async function launch(
  client: DapClient,
  config: LaunchArguments,
  configure?: () => Promise<unknown>,
  awaitsConfigurationDone = true,
): Promise<void> {
  const launched = client.request(config.request === 'attach' ? 'attach' : 'launch', config);
  const configured = client.initialized.then(configure).then(async () => {
    const done = client.request('configurationDone');
    if (awaitsConfigurationDone) await done;
    else done.catch(() => undefined);
  });
  // With nothing to debug, debugpy and Delve answer the launch and never send `initialized`.
  const isDue = Promise.race([client.initialized.then(() => true), launched.then(() => !config.noDebug)]);
  configured.catch(() => undefined);
  await Promise.all([launched, isDue.then((due) => (due ? configured : undefined))]);
}
