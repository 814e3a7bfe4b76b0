/** `kediSample` and `kediTakeSample`: asking a call's last request again, beside the run. */
import type { AttemptRecord, CallRecord, TokenUsage } from './calls';

export const DEFAULT_SAMPLES = 5;

/** What is to differ from the call's own request. */
export interface Variation {
  model?: string;
  effort?: string;
  prompt?: string;
  instructions?: string;
}

export interface SampleArguments extends Variation {
  id: number;
  count?: number;
  /** Sends nothing, and only gives the `notice`. */
  dryRun?: boolean;
}

export interface Sample {
  /** With `tools`, the model asked for tools in place of an answer. None was run. */
  outcome: 'valid' | 'invalid' | 'tools' | 'failed';
  answer?: string;
  problems?: string[];
  reasoning?: string;
  timeMs: number;
  usage?: TokenUsage;
  cost?: number;
}

/** Equal samples. Its time is their mean, and its cost their sum. */
export interface SampleGroup extends Pick<Sample, 'outcome' | 'answer' | 'problems' | 'timeMs' | 'cost'> {
  label: string;
  count: number;
  /** Positions in `SampleBody.samples`. */
  samples: number[];
  /** It equals the call's own answer. */
  isCurrent: boolean;
}

export interface SampleBody {
  id: number;
  model: string;
  requests: number;
  /** How many requests go where, at about what price. */
  notice: string;
  samples: Sample[];
  /** The largest first. */
  groups: SampleGroup[];
  /** Such as "billing 7, refunds 3". */
  summary: string;
  cost?: number;
  timeMs: number;
}

export interface TakeSampleArguments {
  id: number;
  /** A position in the `groups` that this call got last. */
  group: number;
}

/** What a request reads of its process. */
export interface RequestPlace {
  cwd: string;
  env: Record<string, string>;
  envFile?: string;
  /** The base URLs that `envFile` sets, and that were not taken from it. */
  unread?: string[];
}

/** For a worker that has no run. Nothing in it is masked. */
export interface SampleJob extends Variation {
  call: CallRecord;
  /** What the worker reported of the call's last request beside its record. A trace has none. */
  rest?: string;
  count: number;
  place: RequestPlace;
}

export interface SampleResults {
  /** Those that were sent. */
  drawn: { outcome: Sample['outcome']; attempt: AttemptRecord }[];
  /** Credentials that are in no variable, to be masked. */
  secrets: string[];
}
