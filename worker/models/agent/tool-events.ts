/** What hooks and approval handlers are told of a tool call, under Kedi's names. */
import type { KediError } from '../../errors';
import type { Fields } from './handlers';
import type { JsonObject, Tool, ToolArguments } from './tool';

/** The fields that every event of a call has, with those of one event. */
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
