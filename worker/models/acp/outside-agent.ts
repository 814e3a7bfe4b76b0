/** An agent that runs as a process of its own, as a call knows it. Nothing of its protocol is loaded until it is asked. */
import type { AgentHost } from '../agent/agent';
import type { ModelRequest, Reply, Wire } from '../request';

/** Calls with the same one share a process. */
export interface AgentCommand {
  words: readonly string[];
  /** Absolute. */
  cwd: string;
  /** Added to the program's. */
  env: Record<string, string>;
}

export interface TurnOptions {
  wire: Wire;
  signal?: AbortSignal;
  host: AgentHost;
}

export interface OutsideAgent {
  /** Tells stored answers apart by its command, which may hold a credential and so reaches no file itself. */
  digest: string;
  sendRequest: (request: ModelRequest, options: TurnOptions) => Promise<Reply>;
}
