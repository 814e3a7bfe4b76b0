/** What the supervisor hears of each model call. It is not masked yet: the supervisor masks what it shows. */
import type { CallMedia } from './media';
import type { ArtifactEvent } from './artifact-events';

export interface TokenUsage {
  input_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  output_tokens?: number;
  reasoning_tokens?: number;
  /** These are among the input and output tokens. */
  input_audio_tokens?: number;
  output_audio_tokens?: number;
  output_image_tokens?: number;
}

export type AnswerSource = 'live' | 'replayed';

/** Where a request was sent. */
export interface Route {
  /** Without the user and the query, which may hold a key. */
  url: string;
  /** The variable that named its proxy. */
  proxy?: string;
  hasTlsFailed?: boolean;
  hasTimedOut?: boolean;
}

/** One request of a call. Times are milliseconds since the run began. */
export interface AttemptRecord {
  model: string;
  source: AnswerSource;
  startedMs: number;
  durationMs: number;
  route?: Route;
  status?: number;
  /** The provider compacted the conversation first: the summary that stands for it from here on. */
  compaction?: string;
  /** What the model thought before it answered, as far as the provider shows it. */
  reasoning?: string;
  /** The model's text. */
  answer?: string;
  /** The reply ended at a token limit. */
  cut?: true;
  /** Why the request failed, or why its answer was rejected. */
  errors?: string[];
  usage?: TokenUsage;
  /** In US dollars, if its price is known. For a replayed answer, what it would have cost. */
  cost?: number;
}

/** One call of a tool. Arguments are JSON data, or the model's text where that was not an object. */
export interface ToolCallRecord {
  id: string;
  name: string;
  arguments: unknown;
  /** The id of the call whose snippet made it. Absent if the model did. */
  parent?: string;
  /** The code that it runs in the sandbox, and what that has printed. */
  snippet?: { code: string; output: string };
  edits?: { by: 'hook' | 'approval'; arguments: unknown }[];
  approval?: { decision: 'allowed' | 'denied' | 'not needed'; reason: string };
  /** Present if the result or error was stored, and the body did not run. */
  source?: 'replayed';
  result?: string;
  error?: string;
  /** `error` is an exception of the tool's body, which was sent to the model and so failed nothing. */
  raised?: true;
  artifacts?: ArtifactEvent[];
  startedMs: number;
  /** Without the time spent stopped. Absent while it runs. */
  durationMs?: number;
}

/** Something that the user set in the debugger. The attempts keep what the model really said. */
export interface CallChange {
  /** `prompt`, `answer`, `variable NAME` for a capture, or `request` if an answer was kept although that changed. */
  what: string;
  /** The boundary at which it was set. */
  at?: string;
  /** The prompt as the program rendered it. */
  original?: string;
  /** It was carried over from an earlier run. */
  isKept?: true;
}

export interface CallRecord {
  /** Counts from 1, in the order of the statements. */
  id: number;
  kind: 'template' | 'raw' | 'claim' | 'subagent';
  path: string;
  line: number;
  /** Its statement, the calls above it and their loop passes. Unique in a run, and the same in the next. */
  address: string;
  /** The history's events at which it was made, and at which it ended. */
  moment?: number;
  ended?: number;
  /** The variables that it fills in. */
  captures: string[];
  /** It is `unfinished` if its run ended first. */
  state: 'queued' | 'running' | 'done' | 'failed' | 'unfinished';
  model: string;
  /** This and the rest are known once it runs. */
  lane?: string;
  startedMs?: number;
  /** When the request that is now in flight began. */
  sentMs?: number;
  system?: string;
  /** The user message. */
  prompt?: string;
  /** Where substituted values stand in `prompt`. */
  substitutions?: [start: number, end: number][];
  media?: CallMedia[];
  /** JSON. */
  schema?: string;
  /** For asking again: the effort, settings and tools of its last request as JSON, and the parts that no record holds. */
  request?: { options: string; omits: string[] };
  attempts: AttemptRecord[];
  tools: ToolCallRecord[];
  /** The accepted answer's text. */
  answer?: string;
  /** The accepted answer ends at the program's own `max_tokens`. */
  cut?: true;
  error?: string;
  changes?: CallChange[];
}

/** A reply or a tool's result as JSON, under a name for what it answers. Only the worker reads either. */
export type KeptAnswer = [name: string, reply: string];
/** Starts the name of a tool's result. */
export const KEPT_RESULT = 'result ';
/** Starts the name of what the user has set for a call, before that call's address. */
export const KEPT_CHANGE = 'change ';

/** A call has had the kept answer of this name. `keptFor` is the address under which the user chose it. */
export interface AnswerUse {
  address: string;
  name: string;
  keptFor?: string;
}

/** For whatever shows a snippet on lines of its own. */
export function argumentsBesideCode({ arguments: given, snippet, edits }: ToolCallRecord): unknown {
  return snippet && !edits ? { ...(given as object), code: undefined } : given;
}

/** Sums what the attempts reported; undefined if none reported anything. */
export function totalUsage(attempts: readonly AttemptRecord[]): TokenUsage | undefined {
  const total: TokenUsage = {};
  for (const { usage = {} } of attempts) {
    for (const [name, count] of Object.entries(usage) as [keyof TokenUsage, number | undefined][]) {
      if (count !== undefined) total[name] = (total[name] ?? 0) + count;
    }
  }
  return Object.keys(total).length > 0 ? total : undefined;
}

/** Undefined if none of the attempts from that source has a price. */
export function totalCost(attempts: readonly AttemptRecord[], source: AnswerSource = 'live'): number | undefined {
  return sumOfKnown(attempts.map((attempt) => (attempt.source === source ? attempt.cost : undefined)));
}

export function sumOfKnown(amounts: readonly (number | undefined)[]): number | undefined {
  return amounts.reduce((sum, amount) => (amount === undefined ? sum : (sum ?? 0) + amount), undefined);
}

/** In cents, or with two digits that count where cents would hide them. */
export function costText(dollars: number): string {
  const places = dollars > 0 ? Math.min(10, Math.max(2, 1 - Math.floor(Math.log10(dollars)))) : 2;
  return `$${dollars.toFixed(places).replace(/(\.\d\d\d*?)0+$/, '$1')}`;
}

/** Among `omits`, for a call with settings that choose its server or key. */
export const OWN_SERVER = 'server';

export const CUT_TEXT = 'cut at max_tokens';

export const counted = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? '' : 's'}`;

export const timeText = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

export function tokensText({ input_tokens, output_tokens }: TokenUsage): string {
  return `${input_tokens ?? '?'} in + ${output_tokens ?? '?'} out tokens`;
}
