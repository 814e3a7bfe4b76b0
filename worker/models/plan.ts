/** What the interpreter asks of one model call. */
import type { Value } from '../python/values';
import type { OutsideAgent } from './acp/outside-agent';
import type { Agent } from './agent/agent';
import type { Attachment } from './media';
import type { JsonSchema, Message, ModelRequest } from './request';
import type { Steering } from './steering';

/** A user message and all that followed it, up to the answer. */
export type Turn = Message[];

export type Verdict = { values: Value[] } | { problems: string[] };

export interface AnswerFormat {
  /** Absent for plain text. */
  schema?: JsonSchema;
  /** The run's words for sending a rejected answer back. */
  repair?: string;
  /** `media` is what the answer may hold: what the model made, or the attachments that it may name. */
  judge(text: string, media?: Attachment[]): Verdict | Promise<Verdict>;
}

export interface CallPlan extends Pick<ModelRequest, 'system' | 'settings' | 'effort'> {
  /** The model, then its fallbacks. */
  models: string[];
  prompt: string;
  media: Attachment[];
  history: Turn[];
  format: AnswerFormat;
  agent: Agent;
  /** Answers in the place of a provider. */
  outside?: OutsideAgent;
  retries: number;
  contextLimit: number;
  /** Before each request: the earlier turns to keep. */
  processHistory?(history: Turn[], current: Turn, model: string): Promise<Turn[]>;
  /** Cancels the call. */
  signal?: AbortSignal;
  steering?: Steering;
  /** Each may throw, to fail the call. */
  spend?(what: 'requests' | 'tool calls', count: number): void;
  beforeAnswer?(): void;
}
