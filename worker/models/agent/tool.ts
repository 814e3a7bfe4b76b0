import { isRecord, parseJson } from '../../../base/json';
import type { ToolCallRecord } from '../../protocol/calls';
import type { Operations } from '../../python/operations';
import { PyObject, type Value } from '../../python/values';
import type { Json, ToolDefinition } from '../request';
import type { Finder } from './hidden-parts';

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

export const HOOK_EVENTS = [
  'user_prompt_submit',
  'pre_tool_use',
  'post_tool_use',
  'post_tool_use_failure',
  'post_tool_result_failure',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export interface Hook {
  event: HookEvent;
  handler: Value;
}

/** `allow`, `deny`, or a handler. Where there is none, risky tools are denied. */
export type Policy = 'allow' | 'deny' | { handler: Value };

export interface Tool extends ToolDefinition {
  risk: Risk;
  /** `builtin` shows to hooks as `kedi`. It and `mcp` become sensitive when an argument names a `.env` file. */
  origin: 'kedi' | 'builtin' | 'mcp';
  /** A stored result may stand for its body. Not so for the tools that steer the run, such as those of subagents. */
  isReplayable?: boolean;
  /** Its argument `code` is a snippet for the sandbox. */
  runsCode?: boolean;
  /** No budget is charged for it. */
  isFree?: boolean;
  /** The kernel's description of a Python function. */
  signature?: PyObject;
  /** Extra runs of a body that raised one of the classes in `retryOn`, or any `Exception` if that is empty. */
  retries?: number;
  retryOn?: string[];
  /** Those of the capability that owns it. The policy replaces the agent's own, and the hooks follow the agent's. */
  policy?: Policy;
  hooks?(given: JsonObject): readonly Hook[];
  /** The MCP server that has it, by which two tools of one name are told apart. */
  server?: object;
  /** Base64 for a result that is to be stored as bytes, and otherwise null. */
  encode?(value: PyObject, python: AskPython): Promise<string | null>;
  /** What the model is sent for a result: itself, or the reference to an artifact. Absent if no model gets it. */
  admit?(delivery: Delivery, step: ToolStep): Promise<string>;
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
  run(given: ToolArguments, python: AskPython, signal?: AbortSignal, step?: ToolStep): Promise<Value>;
}

/** A tool's result as text. One that is replayed has no `value`. */
export interface Delivery {
  text: string;
  form: 'text' | 'json' | 'base64';
  value?: Value;
}

/** The call of a tool that is under way. */
export interface ToolStep {
  record: ToolCallRecord;
  python: AskPython;
  /** What was remembered for this call, or '' if nothing was. Undefined unless a stored answer asked for the call. */
  recall(fact: string): string | undefined;
  /** Stores with the answer something that depends on timing, for a replay to follow. */
  remember(fact: string, text: string): void;
  /** Each finds what the record must not hold of its result, error or output. The model is sent all of it. */
  finders: Finder[];
  /** Notes all that its snippet has printed so far. */
  printed: (output: string) => void;
  /** Calls a tool for its snippet, with arguments as JSON. A rejection fails the model call. */
  call(tool: Tool, given: string): Promise<ToolOutcome>;
}

export interface ToolOutcome {
  /** What the model is told. */
  text: string;
  /** `failed` uses up one of the model's corrections; a policy's denial does not. */
  outcome: 'done' | 'failed' | 'unapproved';
}

/** Ends a tool call with something for the model to put right. */
export class Correction extends Error {}

export function parseArguments(text: string): JsonObject {
  const data = parseJson(text);
  if (!isRecord(data)) throw new Correction('The arguments must be a JSON object.');
  return data as JsonObject;
}

export async function checkArguments(tool: Tool, text: string, python: AskPython): Promise<ToolArguments> {
  const data = parseArguments(text);
  const checked = await tool.check(text, python);
  if ('problems' in checked) throw new Correction(`The arguments are wrong: ${checked.problems.join('; ')}`);
  return { text, data, values: checked.values };
}

export async function deliveryOf(tool: Tool, value: Value, python: AskPython): Promise<Delivery> {
  if (typeof value === 'string') return { text: value, form: 'text', value };
  const base64 = value instanceof PyObject ? await tool.encode?.(value, python) : undefined;
  const form = base64 ? 'base64' : value instanceof PyObject && value.type === 'str' ? 'text' : 'json';
  return { text: base64 || (await python(form === 'text' ? 'textForm' : 'toJson', value)), form, value };
}

/** The other numbers stay as they were written: `JSON.parse` would round a long one, and make `1.0` an integer. */
export async function withoutReason(text: string): Promise<string> {
  const { parseLosslessly, stringifyExactly } = await import('../exact-json');
  return stringifyExactly({ ...(parseLosslessly(text) as object), reason: undefined });
}
