/** The stop at a call of a tool, in a live run and in a trace alike. */
import type { Json } from '../models/request';
import type { ToolCallRecord } from '../protocol/calls';
import { redactedTool } from '../protocol/shown-text';
import type { Filter } from '../protocol/messages';
import type { ModelScopes } from './snapshots/model-scopes';

export const TOOL_FILTERS = ['model_code', 'tool_call'] as const satisfies Filter[];
export type ToolFilter = (typeof TOOL_FILTERS)[number];

/** Those of the filters that are `on` which this call meets. It stops once, for the first whose condition holds. */
export function toolFilters({ snippet }: ToolCallRecord, on: readonly Filter[]): ToolFilter[] {
  return TOOL_FILTERS.filter((filter) => on.includes(filter) && (snippet ?? filter === 'tool_call'));
}

export function toolScopes(call: ToolCallRecord, risk?: string): ModelScopes {
  const { name, arguments: given, id, snippet } = call.snippet ? redactedTool(call) : call;
  return {
    ...(snippet && { model_code: { code: snippet.code } }),
    tool_call: { name, arguments: given as Json, risk, id },
  };
}
