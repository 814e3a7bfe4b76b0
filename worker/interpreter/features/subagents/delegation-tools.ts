/** The tools with which a model runs its children, and a child speaks to its parent. */
import type { JsonObject, Tool } from '../../../models/agent/tool';
import type { JsonSchema } from '../../../models/request';
import { Steering } from '../../../models/steering';
import type { Profile, Site } from '../../state';
import type { CallEnvironment } from '../agents/agent';
import { hasSubagents, type Subagent } from '../agents/contributions';
import type { SubagentLinks } from '../calls/perform';
import { Delegation } from './delegation';
import { resultOfSchema } from './envelope';
import type { SubagentContext } from './starting';

const TEXT = { type: 'string' };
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
  const list = children.map(({ node: { name, docstring } }) => `\n- ${name}${docstring ? `: ${docstring}` : ''}`);
  return [
    tool<{ subagent: string; task: string; final_schema?: JsonSchema | null; background?: boolean }>(
      'delegate_task',
      `Give a task to a subagent. It sees nothing but the task, so include all that it needs. The subagents:${list.join('')}`,
      { subagent: { ...TEXT, enum: names }, task: TEXT },
      {
        final_schema: { type: ['object', 'null'], description: 'A JSON Schema for final_result.' },
        ...(delegation.offers('wait_subagent') && {
          background: { ...FLAG, description: 'Return at once. You must then call wait_subagent before you answer.' },
        }),
      },
      ({ subagent, task, final_schema = null, background = false }) =>
        delegation.delegate(children[names.indexOf(subagent)] as Profile, task, final_schema, background),
    ),
    tool<{ run_id: string; task: string }>(
      'continue_subagent',
      'Give a further task to a subagent that has completed. It remembers its conversation.',
      { run_id: TEXT, task: TEXT },
      {},
      ({ run_id, task }) => delegation.continue(run_id, task),
    ),
    tool<{ run_id: string; timeout?: number | null }>(
      'wait_subagent',
      "Wait for a subagent's result. If this gives a status instead, wait again.",
      { run_id: TEXT },
      { timeout: { type: ['number', 'null'], minimum: 0, description: 'In seconds.' } },
      ({ run_id, timeout = null }) => delegation.wait(run_id, timeout),
    ),
    tool<{ run_id: string }>('subagent_status', "Give a subagent's status.", { run_id: TEXT }, {}, ({ run_id }) =>
      delegation.status(run_id),
    ),
    tool<{ run_id: string }>('cancel_subagent', 'Cancel a subagent.', { run_id: TEXT }, {}, ({ run_id }) =>
      delegation.cancel(run_id),
    ),
    tool<{ task_id: string; message: string; interrupt?: boolean }>(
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
  return tool<{ message: string }>('send_parent_message', description, { message: TEXT }, {}, ({ message }) => {
    tell(message);
    return { status: 'queued' };
  });
}

function tool<Given>(
  name: string,
  description: string,
  required: JsonObject,
  optional: JsonObject,
  act: (given: Given & JsonObject) => JsonObject | Promise<JsonObject>,
): Tool {
  const properties = { ...required, ...optional };
  const parameters = { type: 'object', properties, required: Object.keys(required), additionalProperties: false };
  return {
    name,
    description,
    parameters,
    risk: 'read_only',
    origin: 'kedi',
    check: async (text) => {
      const problems = (await resultOfSchema(parameters)).problemsOf(JSON.parse(text) as JsonObject);
      return problems.length > 0 ? { problems } : { values: undefined };
    },
    run: async ({ data }) => {
      const { stringifyExactly } = await import('../../../models/exact-json');
      return stringifyExactly(await act(data as Given & JsonObject));
    },
  };
}

export function linksOf(
  context: SubagentContext,
  inModel: Site,
  environment: CallEnvironment,
  runId: string,
): SubagentLinks | undefined {
  const { child, configuration } = environment;
  const isParent = hasSubagents(configuration);
  if (!child && !isParent) return undefined;
  const steering = child?.steering ?? new Steering();
  const delegation = isParent ? new Delegation(context, inModel, environment, runId, steering) : undefined;
  return {
    tools: (subagents) => [
      ...(delegation && subagents.length > 0 ? delegationTools(delegation, subagents) : []),
      ...(child?.lineage.tell ? [parentMessageTool(child.lineage.tell)] : []),
    ],
    plan: { steering, spend: child?.spend.bind(child), beforeAnswer: () => delegation?.requireSettled() },
    close: () => delegation?.close(),
  };
}
