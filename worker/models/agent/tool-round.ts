import { redactedAnswer } from '../../protocol/shown-text';
import type { ToolResults } from '../recording/store';
import { type Message, ModelError, type ToolRequest } from '../request';
import type { Agent } from './agent';
import { asCovered } from './hidden-parts';
import { type Round, ToolCall } from './tool-call';

/** A tool's next failure in a row fails the call. */
const CORRECTIONS = 3;

/** Runs the tool calls of one reply, in order, and gives the message with their results. */
export async function runToolCalls(agent: Agent, requests: ToolRequest[], results?: ToolResults): Promise<Message> {
  // What one of these calls loads is not on offer to the others.
  const tools = [...agent.plan.tools()];
  const round: Round = { agent, results, nextIndex: requests.length };
  const content: Extract<Message, { role: 'tool' }>['content'] = [];
  for (const [index, request] of requests.entries()) {
    const { text, outcome } = await new ToolCall(round, request, tools, index).run();
    const failures = outcome === 'done' ? 0 : (agent.failures.get(request.name) ?? 0) + Number(outcome === 'failed');
    agent.failures.set(request.name, failures);
    if (failures > CORRECTIONS) {
      const last = redactedAnswer(asCovered(text), []);
      throw new ModelError(`the model's call of ${request.name} failed ${failures} times in a row: ${last}`);
    }
    const output = { type: outcome === 'done' ? 'text' : 'error-text', value: text } as const;
    content.push({ type: 'tool-result', toolCallId: request.id, toolName: request.name, output });
  }
  return { role: 'tool', content };
}
