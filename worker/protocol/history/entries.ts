/** What a run's log holds beside its events. Entries are plain JSON; they point into the events, and outlive them. */
import type { CallRecord } from '../calls';
import type { EventId } from './events';

/** The first entry of a trace. */
export interface RunEntry {
  kind: 'run';
  /** 32 random hexadecimal digits. */
  id: string;
  /** The path of the main source. */
  program: string;
  cwd: string;
  /** Milliseconds since 1970. Every other time counts from here. */
  startedAt: number;
  /** The version that wrote it. */
  debugger: string;
  platform: string;
  /** `test` or `eval`, if those ran in place of the program. */
  suites?: string;
}

export interface SourceEntry {
  kind: 'source';
  path: string;
  text: string;
  isPython?: boolean;
  isLibrary?: boolean;
}

export interface OutputEntry {
  kind: 'output';
  category: 'stdout' | 'stderr' | 'console';
  text: string;
  /** The statement that wrote it, where that is known. */
  moment?: EventId;
  path?: string;
  line?: number;
  atMs: number;
}

/** An error that the debugger would stop at. `moment` is its mark, and `call` the model call whose failure it is. */
export interface ErrorEntry {
  kind: 'error';
  moment: EventId;
  lane: number;
  type: string;
  message: string;
  traceback: string;
  call?: number;
}

export interface EndEntry {
  kind: 'end';
  /** A run is `stopped` from outside or by a crash, and `saved` while it goes on. */
  how: 'finished' | 'stopped' | 'saved';
  exitCode?: number;
  moment?: EventId;
  durationMs: number;
  /** Why the run broke off, when neither the program nor the user ended it. */
  failure?: string;
}

export interface StoredCall extends CallRecord {
  /** Says why the texts are missing. */
  dropped?: string;
}

/** A new kind needs its section in `trace/frames.ts` and its shape in `trace/schemas.ts`. */
export type Entry =
  | RunEntry
  | SourceEntry
  | OutputEntry
  | ErrorEntry
  | EndEntry
  | { kind: 'lane'; lane: number; name: string }
  // The last one for an id holds.
  | { kind: 'call'; call: StoredCall }
  // An item of a recording, which a replay checks.
  | { kind: 'recorded'; item: Record<string, unknown> }
  // Some `statements`, `output`, `errors` or `calls` were dropped to keep within a limit.
  | { kind: 'loss'; what: string };
