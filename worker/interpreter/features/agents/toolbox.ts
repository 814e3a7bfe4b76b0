import { unsupported } from '../../../errors';
import type { McpConnection, McpServer } from '../../../models/agent/mcp';
import { openSkills } from '../../../models/agent/skills';
import type { Tool } from '../../../models/agent/tool';
import type { AnswerStore } from '../../../models/recording/store';
import type { ToolDefinition } from '../../../models/request';
import type { Configuration, Lane } from '../../state';
import type { AgentContext } from './agent';
import { type Contribution, contributionsOf, Offer, type Subagent } from './contributions';

/** Everything that one call offers the model. */
export interface Toolbox {
  /** Those on offer now. Loading a capability adds to them in place. */
  tools: Tool[];
  subagents: Subagent[];
  /** The parts of the system message that follow the program's instructions. */
  guidance: string[];
  servers: McpServer[];
  /** Ends what was started for the call, however it went. */
  close(): Promise<void>;
}

export async function openToolbox(
  { lanes, request, recording }: AgentContext & { recording?: AnswerStore },
  configuration: Configuration,
  lane: Lane,
  address: string,
): Promise<Toolbox> {
  const contributions = contributionsOf(configuration);
  if (configuration.backend?.name === 'langchain' && contributions.some(({ gates }) => gates.length > 0))
    throw unsupported("a deferred capability under the adapter 'langchain'");
  const servers = new Map(
    contributions.flatMap(({ bundle }) => bundle.mcp).map((server) => [JSON.stringify(server), server]),
  );
  const connections = new Map<string, McpConnection>();
  const close = async (): Promise<void> =>
    void (await Promise.all([...connections.values()].map((each) => each.close())));
  try {
    if (servers.size > 0)
      await lanes.interrupts.request(lane, lane.signal, (signal) =>
        connectAll(servers, connections, signal, address, recording),
      );
    const skills = configuration.skills && (await openSkills(configuration.skills));
    const firesHooks = configuration.hooks.enabled && lane.hookDepth === 0;
    const toolsOf = ({ node, bundle, policy, hooks }: Contribution): Tool[] =>
      [
        ...bundle.tools,
        ...bundle.mcp.flatMap((server) => connections.get(JSON.stringify(server))?.tools ?? []),
        ...(!node && skills ? skills.tools : []),
      ].map((tool) => ({
        ...tool,
        policy,
        hooks: () => hooks,
      }));
    const active = firesHooks ? contributions : contributions.map((each) => ({ ...each, hooks: [] }));
    const { tools, subagents, instructions } = new Offer(active.map((each) => ({ ...each, tools: toolsOf(each) })));
    const hasTools = tools.length + servers.size > 0;
    const guidance = [
      ...instructions,
      ...(hasTools ? [request.words.toolRules] : []),
      ...(skills ? [skills.guidance] : []),
    ];
    return { tools, subagents, guidance, servers: [...servers.values()], close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Connects to all at once. After a failure, `connections` still holds every one that must be closed. */
async function connectAll(
  servers: Map<string, McpServer>,
  connections: Map<string, McpConnection>,
  signal: AbortSignal,
  address: string,
  recording: AnswerStore | undefined,
): Promise<void> {
  const { connect, digestOf, unconnected } = await import('../../../models/agent/mcp');
  const attempts = [...servers].map(async ([key, server], index) => {
    const live = async (): Promise<ToolDefinition[]> => {
      const connection = await connect(server, signal);
      connections.set(key, connection);
      return connection.tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
    };
    const use = { name: server.name, server: digestOf(server), address, index };
    const listed = await (recording ? recording.listTools(use, live) : live());
    if (!connections.has(key)) connections.set(key, unconnected(server, listed));
  });
  await Promise.allSettled(attempts);
  await Promise.all(attempts);
}
