/** Setting a value at a stop. */
import type { CallRecord } from './calls';
import type { Snapshot } from './snapshot';

export interface ChangeRequest {
  /** Positions in the snapshot on show: of the frame, and of the scope within it. */
  frame: number;
  scope: number;
  name: string;
  /** As the user typed it. */
  text: string;
  /** The text is no edit of what was shown, so it is a literal even where it replaces a string. */
  isLiteral?: boolean;
}

export interface ChangeResult {
  /** The same frames and scopes as before, with the values of now. */
  snapshot: Snapshot;
  /** The call whose prompt or answer was set. No event reports this state of it. */
  call?: CallRecord;
  /** The id of the call that had filled in the variable which was set. */
  overriddenCall?: number;
}
