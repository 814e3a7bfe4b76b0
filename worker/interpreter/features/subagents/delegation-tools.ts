/** The tools with which a model runs its children, and a child speaks to its parent. */
import { KediError } from '../../../errors';
import type { Tool } from '../../../models/agent/tool';
import type { JsonSchema } from '../../../models/request';
import { Steering } from '../../../models/steering';
import type { Profile, Site } from '../../state';
import type { CallEnvironment } from '../agents/agent';
import { childOfLane } from '../agents/child';
import { hasSubagents, type Subagent } from '../agents/contributions';
import type { SubagentLinks } from '../calls/perform';
import { controlTool, FINAL_SCHEMA, listOf, TEXT } from './control-tool';
import { Delegation } from './delegation';
import { DynamicWorkflows } from './dynamic-workflow';
import type { SubagentContext } from './starting';

const FLAG = { type: 'boolean', default: false };

/** A call runs the hooks of the capability that brought the subagent which it concerns. */
function delegationTools(delegation: Delegation, subagents: readonly Subagent[]): Tool[] {
  const hooks: Tool['hooks'] = ({ subagent, run_id, task_id }) => {
    const name = subagent ?? delegation.subagentOf((run_id ?? task_id) as string);
    return subagents.find(({ profile }) => profile.node.name === name)?.hooks ?? [];
  };
  const profiles = subagents.map(({ profile }) => profile);
  return controlsOf(delegation, profiles)
    .filter(({ name }) => name === 'delegate_task' || delegation.offers(name))
    .map((control) => ({ ...control, hooks }));
}

function controlsOf(delegation: Delegation, children: readonly Profile[]): Tool[] {
  const names = children.map(({ node }) => node.name);
  return [
    controlTool<{ subagent: string; task: string; final_schema?: JsonSchema | null; background?: boolean }>(
      'delegate_task',
      `Give a task to a subagent. It sees nothing but the task, so include all that it needs. The subagents:${listOf(children)}`,
      { subagent: { ...TEXT, enum: names }, task: TEXT },
      {
        final_schema: FINAL_SCHEMA,
        ...(delegation.offers('wait_subagent') && {
          background: { ...FLAG, description: 'Return at once. You must then call wait_subagent before you answer.' },
        }),
      },
      ({ subagent, task, final_schema = null, background = false }) =>
        delegation.delegate(children[names.indexOf(subagent)] as Profile, task, final_schema, background),
    ),
    controlTool<{ run_id: string; task: string }>(
      'continue_subagent',
      'Give a further task to a subagent that has completed. It remembers its conversation.',
      { run_id: TEXT, task: TEXT },
      {},
      ({ run_id, task }) => delegation.continue(run_id, task),
    ),
    controlTool<{ run_id: string; timeout?: number | null }>(
      'wait_subagent',
      "Wait for a subagent's result. If this gives a status instead, wait again.",
      { run_id: TEXT },
      { timeout: { type: ['number', 'null'], minimum: 0, description: 'In seconds.' } },
      ({ run_id, timeout = null }) => delegation.wait(run_id, timeout),
    ),
    controlTool<{ run_id: string }>(
      'subagent_status',
      "Give a subagent's status.",
      { run_id: TEXT },
      {},
      ({ run_id }) => delegation.status(run_id),
    ),
    controlTool<{ run_id: string }>('cancel_subagent', 'Cancel a subagent.', { run_id: TEXT }, {}, ({ run_id }) =>
      delegation.cancel(run_id),
    ),
    controlTool<{ task_id: string; message: string; interrupt?: boolean }>(
      'send_subagent_input',
      'Send a message to a running subagent. task_id is its run_id.',
      { task_id: TEXT, message: TEXT },
      { interrupt: { ...FLAG, description: 'Abandon the answer that it is working on.' } },
      ({ task_id, message, interrupt = false }) => delegation.send(task_id, message, interrupt),
    ),
  ];
}

function parentMessageTool(tell: (message: string) => void): Tool {
  const description = 'Send a message to whoever gave you the task. It is not your answer, and may get no reply.';
  return controlTool<{ message: string }>('send_parent_message', description, { message: TEXT }, {}, ({ message }) => {
    tell(message);
    return { status: 'queued' };
  });
}

export function linksOf(
  context: SubagentContext,
  inModel: Site,
  environment: CallEnvironment,
  runId: string,
): SubagentLinks | undefined {
  const { child, configuration } = environment;
  const isParent = hasSubagents(configuration);
  const isDynamic = configuration.workflow?.mode === 'dynamic';
  if (isDynamic && !isParent) throw new KediError('ValueError', 'a dynamic workflow needs a > subagent:');
  if (isDynamic && childOfLane.get(inModel.lane)?.lineage.isInWorkflow)
    throw new KediError('ValueError', 'a dynamic workflow cannot run within another');
  if (!child && !isParent) return undefined;
  const steering = child?.steering ?? new Steering();
  const delegation = isParent ? new Delegation(context, inModel, environment, runId, steering) : undefined;
  const workflows =
    delegation && isDynamic ? new DynamicWorkflows(context.calls.lanes, inModel.lane, delegation) : undefined;
  const parentTools = (subagents: readonly Subagent[]): Tool[] => {
    if (!delegation || subagents.length === 0) return [];
    return workflows ? [workflows.tool(subagents)] : delegationTools(delegation, subagents);
  };
  return {
    ready: () => workflows?.requireSandbox(),
    tools: (subagents) => [
      ...parentTools(subagents),
      ...(child?.lineage.tell ? [parentMessageTool(child.lineage.tell)] : []),
    ],
    plan: { steering, spend: child?.spend.bind(child), beforeAnswer: () => delegation?.requireSettled() },
    close: () => delegation?.close(),
  };
}
