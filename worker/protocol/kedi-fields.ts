/** What our adapter adds to DAP's bodies, so that no front end has to read a display text. */
import type { Stop } from './messages';
import type { RecoveryOffer } from './recovery';

export interface StoppedFields {
  /** Absent in the past, where nothing is under way. */
  kediBoundary?: Stop['boundary'];
  kediPast?: Stop['past'];
  /** At a model boundary, the id of its call. */
  kediCall?: number;
  /** At an error that `kediRecover` can retry or skip. */
  kediRecovery?: RecoveryOffer;
  /** It is a moment of an opened trace, and perhaps its first or last. */
  kediIsTrace?: true;
  kediEdge?: 'start' | 'end';
}

/** On a variable, and on the results of `evaluate` and `setVariable`. */
export interface ValueFields {
  /** A string's own characters, masked and cut. Absent if its name hides it. */
  kediText?: string;
  /** The text is cut. `evaluate` in the context `clipboard` gives more. */
  kediCut?: true;
  /** The display text names the type already. */
  kediShowsType?: true;
  /** A frame, a series, an array or a list of records, which `kediTable` shows best. */
  kediIsTable?: true;
  /** The procedure that has just returned this value. */
  kediReturnOf?: string;
  /** Which call produced this value, where that call is its only child. */
  kediOrigin?: string;
}

/** The `type` of a row that stands for a model call. */
export const MODEL_CALL_TYPE = 'model call';

/** The `data` of a console line about set-up. The command line shows these on stderr, even in a plain run. */
export const SET_UP_OUTPUT = { topic: 'pythonSetUp' } as const;

export function isSetUpOutput({ data }: { data?: unknown }): boolean {
  return (data as { topic?: unknown } | null | undefined)?.topic === SET_UP_OUTPUT.topic;
}

/** Where a stop at an error shows the error as a value. */
export const EXCEPTION_SCOPE = 'Exception';
export const EXCEPTION_ROW = 'exception';
