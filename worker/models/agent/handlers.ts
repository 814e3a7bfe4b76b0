/** Calls the program's hooks and approval handlers. */
import { asKediError, KediError } from '../../errors';
import type { Value } from '../../python/values';
import type { Json } from '../request';
import type { AskPython, Hook, HookEvent, JsonObject, Tool, ToolArguments } from './tool';

export interface Decision {
  action: 'allow' | 'edit' | 'deny';
  reason: string | null;
  /** The whole new prompt, or all the new arguments. */
  edited: Json;
  /** The same as Python wrote it, with large integers and floats intact. */
  editedJson: string;
}

/** Fields of an event or a request: plain `data`, and `natives` that are the program's own objects. */
export interface Fields {
  data: JsonObject;
  natives?: Record<string, Value | [string, Value][]>;
}

const DECISION_CLASSES: Partial<Record<HookEvent, string>> = {
  user_prompt_submit: 'UserPromptSubmitDecision',
  pre_tool_use: 'PreToolUseDecision',
};

export async function callHandler(
  python: AskPython,
  handler: Value,
  decisionClass: string | null,
  { data, natives = {} }: Fields,
): Promise<Decision> {
  const json = await python('callHandler', handler, decisionClass, JSON.stringify(data), natives);
  return json === null
    ? { action: 'allow', reason: null, edited: null, editedJson: 'null' }
    : (JSON.parse(json) as Decision);
}

export async function callHook(python: AskPython, { event, handler }: Hook, fields: Fields): Promise<Decision> {
  try {
    return await callHandler(python, handler, DECISION_CLASSES[event] ?? null, fields);
  } catch (thrown) {
    const cause = asKediError(thrown);
    if (cause.exitCode !== undefined) throw cause;
    const error = new KediError('HookExecutionError', `a ${event} hook failed with ${cause.type}: ${cause.message}`);
    throw Object.assign(error, { cause, pythonFrames: cause.pythonFrames });
  }
}

/** The fields that every event of a tool call has, under Kedi's names, with those of one event. */
export function toolFields(id: string, tool: Tool, given: ToolArguments, own: Partial<Fields> = {}): Fields {
  const { name, origin, description, risk } = tool;
  return {
    data: {
      tool_call_id: id,
      tool_name: name,
      native_tool_name: name,
      origin: origin === 'mcp' ? 'mcp' : 'kedi',
      description,
      arguments: given.data,
      metadata: { risk },
      ...own.data,
    },
    natives: { ...own.natives, ...(given.values && { arguments: given.values }) },
  };
}

export function failureData({ type, message }: KediError): JsonObject {
  return { error_type: type, error_message: message, interrupted: false };
}
