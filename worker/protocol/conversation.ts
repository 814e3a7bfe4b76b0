/** A call's requests and the tools between them. */
import type { CallDetails } from './call-feed';
import type { AttemptRecord, ToolCallRecord } from './calls';

export type Turn = { kind: 'request'; attempt: AttemptRecord; number: number } | { kind: 'tool'; tool: ToolCallRecord };

/** In the order in which they began, which the spans keep even where their rounded times are equal. */
export function conversationOf({ spans, attempts = [], tools = [] }: CallDetails): Turn[] {
  const turns = {
    request: attempts.map((attempt, at): Turn => ({ kind: 'request', attempt, number: at + 1 })).values(),
    tool: tools.map((tool): Turn => ({ kind: 'tool', tool })).values(),
  };
  return spans.flatMap(({ kind }) => turns[kind].next().value ?? []);
}
