import type { Operations } from '../../python/operations';
import type { Value } from '../../python/values';
import type { Json, ToolDefinition } from '../request';
import type { Hook } from './handlers';

export const RISKS = ['read_only', 'mutating', 'sensitive'] as const;
export type Risk = (typeof RISKS)[number];

/** Asks the kernel, on the thread of the lane that makes the call. */
export type AskPython = <Name extends keyof Operations>(
  name: Name,
  ...parameters: Parameters<Operations[Name]>
) => Promise<ReturnType<Operations[Name]>>;

export type JsonObject = Record<string, Json>;

/** Arguments that have passed a tool's check. */
export interface ToolArguments {
  /** As the model or the last edit wrote them. */
  text: string;
  data: JsonObject;
  /** As a Python tool gets them, defaults included. */
  values?: [name: string, value: Value][];
}

/** `allow`, `deny`, or a handler. Where there is none, risky tools are denied. */
export type Policy = 'allow' | 'deny' | { handler: Value };

export interface Tool extends ToolDefinition {
  risk: Risk;
  /** `builtin` shows to hooks as `kedi`. It and `mcp` become sensitive when an argument names a `.env` file. */
  origin: 'kedi' | 'builtin' | 'mcp';
  /** Extra runs of a body that raised one of the classes in `retryOn`, or any `Exception` if that is empty. */
  retries?: number;
  retryOn?: string[];
  /** Those of the capability that owns it. The policy replaces the agent's own, and the hooks follow the agent's. */
  policy?: Policy;
  hooks?(given: JsonObject): readonly Hook[];
  /** The MCP server that has it, by which two tools of one name are told apart. */
  server?: object;
  /** The size from which Kedi would store a result as an artifact. */
  artifactBytes?: number;
  /** Where its definition stands, for the stack. */
  place?: { path: string; line: number; column: number };
  /** Keeps what the tool needs for a model call that may outlast its scope. Gives what to call at that call's end. */
  reserve?(): () => void;
  check(text: string, python: AskPython): Promise<{ values?: ToolArguments['values'] } | { problems: string[] }>;
  /**
   * The model is sent a string as it is, and any other value as JSON. Throws a `ValueError`, `LookupError` or `OSError`
   * to tell the model, and anything else to fail the call. The caller drops a hold on the result. An MCP tool gives
   * up when `signal` aborts.
   */
  run(given: ToolArguments, python: AskPython, signal?: AbortSignal): Promise<Value>;
}
