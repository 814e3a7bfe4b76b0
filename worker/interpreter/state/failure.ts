/** Work that has failed and can be done again. A listener may give it a remedy while it holds the lane for the error. */
import type * as tree from '../../../grammar/tree';
import type { Eventually } from '../../eventually';
import type { AnswerFormat } from '../../models/plan';
import type { CallRecord } from '../../protocol/calls';
import type { Value } from '../../python';

/** `changed` names the variables that may have been changed meanwhile. */
interface Retry {
  action: 'retry';
  changed: ReadonlySet<string>;
}

export interface FailedStatement {
  kind: 'statement';
  statement: tree.Statement;
  /** `instead` runs in the statement's place, and gives a value if that returns one. */
  remedy?: Retry | { action: 'skip'; instead?: () => Eventually<{ value: Value } | void> };
}

export interface FailedCall {
  kind: 'call';
  record: CallRecord;
  format(): Eventually<AnswerFormat>;
  /** Without an answer, the call stays failed, and nothing waits for it. */
  remedy?: Retry | { action: 'skip'; answer?: { text: string; values: Value[] } };
}

export type Failure = FailedStatement | FailedCall;
