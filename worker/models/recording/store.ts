/** What a model call asks of a recording, of a trace, or of the answers that outlive a restart. */
import { KediError } from '../../errors';
import type { JsonObject } from '../agent/tool';
import type { ModelRequest, Reply, ToolDefinition } from '../request';
import type { Asker } from './matching';

export interface AnswerStore {
  /** `live` holds the retries and fallbacks. A failure is not stored. */
  answer(request: ModelRequest, live: () => Promise<Reply>, asker: Asker): Promise<Answered>;
  /** `live` connects to the server. Only a replay does without it. */
  listTools(server: ServerUse, live: () => Promise<ToolDefinition[]>): Promise<ToolDefinition[]>;
  /** Throws if an answer could no longer be kept, and so must not be paid for. */
  requireWritable?(): void;
}

/** A tool's result belongs to the answer that asked for it, so the tools of a fresh answer always run. */
export interface Answered {
  reply: Reply;
  /** If the reply calls tools, and a store has it. */
  results?: ToolResults;
}

export interface ToolResults {
  /** Undefined if the tool is to run. Throws if it may not run and has no result. */
  find(use: ToolUse): ToolResult | undefined;
  /** Hears of every result, also of one that was found. */
  keep(use: ToolUse, result: ToolResult): void;
}

export interface ToolUse {
  /** Among the tool calls of the answer. */
  index: number;
  tool: string;
  /** As hooks and approvals left them. */
  arguments: JsonObject;
  isMcp: boolean;
  /** Names something to keep about the call besides its result. A stored answer always has it, if only as ''. */
  fact?: string;
}

/** How a tool's body ended. */
export interface ToolResult {
  /** What the tool gave, or the message of the error. */
  text: string;
  /** The body returned something other than a string. */
  isJson?: true;
  /** The class of what it raised. */
  error?: string;
  /** The error failed the model call, and did not go to the model. */
  isFatal?: true;
  /** How often it ran, if more than once. */
  attempts?: number;
}

/** One MCP server of one call. */
export interface ServerUse {
  /** Only for messages: it may hold a credential. */
  name: string;
  /** A digest of its name and arguments. */
  server: string;
  /** The call's, and the server's place among those of the call. */
  address: string;
  index: number;
}

export const recordingError = (message: string): KediError => new KediError('RecordingError', message);

export function replayMiss(message: string): KediError {
  return Object.assign(new KediError('ReplayMissError', message), { commonCause: 'replay miss' });
}
