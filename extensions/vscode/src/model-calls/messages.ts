/** What the extension and its webview say to each other. */
import type { CallDetails, CallStop, CallSummary } from '../../../../worker/protocol/call-feed';

export type { CallDetails, CallStop, CallSummary };

export type Field = 'prompt' | 'answer';

export interface Update {
  kind: 'update';
  /** When this changes, all that was sent before is void. */
  run: number;
  /** Those that have changed. */
  calls: CallSummary[];
  /** No call before this one is kept. */
  firstId: number;
  stops: CallStop[];
  /** The run's clock, on which spans are timed. It stands still once the run is over. */
  nowMs: number;
  isOver: boolean;
}

export type ToView = Update | { kind: 'details'; call: CallDetails } | { kind: 'edited'; id: number; problem?: string };

export type FromView =
  | { kind: 'ready' }
  // `reveal` shows a call's line. `open` is a click or Enter, which in a trace goes to its moment too.
  | { kind: 'select' | 'reveal' | 'open'; id: number }
  | { kind: 'copy'; text: string }
  | { kind: 'edit'; id: number; field: Field; text: string };
