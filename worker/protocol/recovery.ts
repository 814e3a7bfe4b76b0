/** Going on from an exception stop as if the error had not been raised. */

export interface RecoverRequest {
  action: 'retry' | 'skip';
  /** For `skip`, as the user typed it. */
  value?: string;
}

export interface RecoverArguments extends RecoverRequest {
  threadId: number;
}

/** What a stop would retry or skip. */
export interface RecoveryOffer<Text = string> {
  what: 'call' | 'statement';
  /** If `skip` needs a value: which, worded to follow "Give". */
  needs?: Text;
}
