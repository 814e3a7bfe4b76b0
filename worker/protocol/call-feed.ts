/** What front ends hear of the model calls, through `kediModelCalls` and its event. All of it is masked. */
import type { DebugProtocol } from '@vscode/debugprotocol';
import type { AnswerSource, CallRecord, TokenUsage } from './calls';
import type { ComparedPart } from './comparison';
import type { ModelBoundary } from './messages';

/** All are absent until an attempt has ended, or the user has answered. */
export interface CallMeasures {
  usage?: TokenUsage;
  /** In US dollars: what its live requests cost, and what its replayed ones would have. */
  cost?: number;
  saved?: number;
  /** The attempts' own time, without waits between them or time spent stopped. */
  timeMs?: number;
  answered?: AnswerSource | 'mixed' | 'debugger';
}

export interface Span {
  kind: 'request' | 'tool';
  /** The model's or the tool's. */
  name: string;
  outcome: 'running' | 'done' | 'replayed' | 'rejected' | 'failed' | 'unfinished';
  /** Since the run began. */
  startedMs: number;
  /** Absent unless it has ended. */
  durationMs?: number;
}

export interface CallSummary
  extends
    Pick<CallRecord, 'id' | 'kind' | 'line' | 'captures' | 'state' | 'cut' | 'model' | 'lane' | 'startedMs'>,
    CallMeasures {
  source: DebugProtocol.Source;
  spans: Span[];
  /** One line that sets it apart: the substituted values that vary at its line, or else its prompt's start. */
  label?: string;
  /** Once it has ended: what is not as in the previous run, if anything. */
  differs?: ('new' | ComparedPart)[];
}

export interface CallDetails extends CallSummary, Partial<Omit<CallRecord, keyof CallSummary | 'path' | 'sentMs'>> {
  /** Says why the texts are missing. */
  dropped?: string;
  /** With `differs`: both calls as texts, for a diff editor. */
  comparison?: { previousId?: number; before: string; after: string };
}

/** A lane that stands at a boundary of a call, where `setVariable` can change it. */
export interface CallStop {
  id: number;
  threadId: number;
  boundary: ModelBoundary;
}

export interface ModelCallsArguments {
  id?: number;
  /** Lists these calls only. */
  ids?: number[];
  start?: number;
  count?: number;
  subscribe?: boolean;
  details?: boolean;
  stops?: boolean;
}

export interface FindCallsBody {
  ids: number[];
  /** How many calls the run has made, and of how many the texts are no longer kept. */
  total: number;
  unsearched: number;
}

/** Names the previous run: a trace, or the details that an earlier session sent, in batches with `append`. */
export type CompareWithArguments = { trace: string } | { calls: CallDetails[]; append?: boolean };

export interface ModelCallsBody {
  /** With an `id`, that call alone, with its texts. */
  calls: CallDetails[];
  /** How many calls the run has made. */
  total: number;
  stops?: CallStop[];
}
