/** Puts a tool's call before the agent's policies, and gives them the means to ask a handler or a person. */
import type { Json } from '../request';
import type { Agent } from './agent';
import { type Approval, approve, type PendingCall } from './approvals';
import { callHandler, type Decision, toolFields } from './handlers';
import type { Tool, ToolArguments } from './tool';

interface AskedCall {
  id: string;
  tool: Tool;
  /** The model's, if it was asked for one. */
  reason: Json;
  /** As the last edit left them. */
  arguments: () => ToolArguments;
  edit: (decision: Decision) => Promise<void>;
}

export async function seekApproval(agent: Agent, call: AskedCall): Promise<Approval> {
  const { plan, host } = agent;
  const { tool } = call;
  const policies = tool.policy ? plan.policies.with(-1, tool.policy) : plan.policies;
  const { lacksPolicy, ...approval } = await approve(pendingCall(agent, call), policies);
  if (lacksPolicy) {
    host.note(
      `The tool ${tool.name} was denied, because ${approval.reason}. To let it run, put "> approval: allow" (or a handler) before the prompt.`,
    );
  }
  return approval;
}

function pendingCall({ plan, host }: Agent, { id, tool, reason, arguments: given, edit }: AskedCall): PendingCall {
  return {
    tool,
    arguments: () => given().data,
    edit,
    askPerson: (risk) => host.askPerson({ tool: tool.name, risk, arguments: given().data }),
    ask: ({ handler }, risk) => {
      const { adapter_shortname } = plan.identity;
      const data = { risk, adapter_shortname, reason, tool_reason_enabled: plan.asksForReasons };
      return callHandler(host.python, handler, 'ApprovalDecision', toolFields(id, tool, given(), { data }));
    },
  };
}
