import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Input } from '../input';
import type { Session } from '../session';
import type { Sessions } from '../sessions';

export interface Call {
  input: Input;
  sessions: Sessions;
  /** The one that the call names, or the latest. Reading it throws if there is none. Its secrets mask the reply. */
  session: Session;
  timeoutMs: number;
  /** Aborts once nobody will read the reply. */
  signal: AbortSignal;
}

export interface Action {
  /** Without this capability the action is refused. */
  needs?: keyof Dap.Capabilities;
  /** It waits for the program, and reports a deadline itself. */
  waits?: true;
  /** Gives the reply's lines, or throws a sentence for the agent. */
  run: (call: Call) => string[] | Promise<string[]>;
}
