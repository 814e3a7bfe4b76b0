/** What the extension and its webview say to each other. */
import type { CallCommand } from '../../../../pages/calls/commands';
import type { ListedCall } from '../../../../pages/calls/listed';
import type { CallDetails, CallStop } from '../../../../worker/protocol/call-feed';
import type { CostRow } from '../../../../worker/protocol/costs';
import type { SampleArguments, TakeSampleArguments } from '../../../../worker/protocol/samples';

export type { CallDetails, CallStop, ListedCall };

export type Field = 'prompt' | 'answer';

export interface Found {
  /** Absent while nothing is searched for. */
  ids?: number[];
  problem?: string;
}

/** The call that the debugger has stopped for. `turn` differs for each stop. */
export interface Followed {
  id: number;
  turn: number;
}

export interface Update {
  kind: 'update';
  /** When this changes, all that was sent before is void. */
  run: number;
  /** Those that have changed. */
  calls: ListedCall[];
  /** No call before this one is kept. */
  firstId: number;
  stops: CallStop[];
  followed?: Followed;
  found: Found;
  /** What Try again has spent. */
  samples?: CostRow;
  /** The run's clock, on which spans are timed. It stands still once the run is over. */
  nowMs: number;
  isOver: boolean;
  /** It is a program's run, which can be restarted, and neither a trace nor an attached one. */
  canRestart: boolean;
}

/** What the page waits for an answer to. */
export type Question = { kind: 'sample'; args: SampleArguments } | { kind: 'take'; args: TakeSampleArguments };

export type ToView =
  | Update
  | { kind: 'details'; call: CallDetails }
  | { kind: 'edited'; id: number; problem?: string }
  | { kind: 'answer'; ticket: number; body?: unknown; problem?: string }
  | { kind: 'focus' };

export type FromView =
  | { kind: 'ready' }
  // `reveal` shows a call's line. `open` is a click or Enter, which also goes to its lane, or in a trace to its moment.
  | { kind: 'select' | 'reveal' | 'open' | 'cancel'; id: number }
  | { kind: 'copy' | 'find'; text: string }
  | { kind: 'edit'; id: number; field: Field; text: string }
  | { kind: 'command'; id: number; command: CallCommand }
  | (Question & { ticket: number });
