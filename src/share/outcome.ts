/** How a traced run ended. */
import { limits } from '../../base/limits';
import type { ErrorEntry } from '../../worker/protocol/history/entries';
import type { TraceFile } from '../../worker/protocol/trace/reader';

export interface Outcome {
  words: string;
  hasFailed: boolean;
  /** The last ones. */
  errors: ErrorEntry[];
  errorCount: number;
}

export function outcomeOf(trace: TraceFile): Outcome {
  const errors: ErrorEntry[] = [];
  let errorCount = 0;
  for (const error of trace.entries('error')) {
    if (++errorCount > limits.sharedErrors) errors.shift();
    errors.push(error);
  }
  const { how, exitCode, failure } = trace.ending ?? {};
  const ended = exitCode ? `Failed with exit code ${exitCode}` : 'Finished';
  const words = failure ?? (how ? { finished: ended, stopped: 'Stopped', saved: 'Still running' }[how] : 'Did not end');
  return { words, hasFailed: Boolean(failure ?? exitCode), errors, errorCount };
}
