/** The request `kediGoTo`, which shows a moment of the run, live or in a trace. */

/** One of these. */
export interface Destination {
  /** An event of the history, as a link or a line of output names it. */
  moment?: number;
  /** A model call's id. */
  call?: number;
  /** In a live run the end is the present. */
  edge?: 'start' | 'end';
}

export interface GoToArguments extends Destination {
  /** The stopped lane that is to show it, in a live run. By default the one that stopped last. */
  threadId?: number;
}

/** The events `continued` and `stopped` follow, the latter for this thread. */
export interface GoToBody {
  threadId: number;
}

export const MOMENT_GONE = 'The history does not hold that moment.';
