import type { Secrets } from '../../base/secrets';
import type { DapClient } from '../client/client';
import type { LaunchArguments } from '../client/protocol';

export type OutputStream = 'stdout' | 'stderr' | 'console';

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
  /** Resolves when the adapter and all that it started have ended. It may be called again. */
  end(): Promise<void>;
}

/** Hears, unmasked, what the adapter's processes write outside DAP. */
export type OutputListener = (stream: OutputStream, text: string) => void;
