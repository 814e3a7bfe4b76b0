/** Builds the agent of one call from the record and the running nesting at its statement. */
import type { Clock } from '../../../clock';
import type { Agents } from '../../../models/acp/agents';
import { Agent, type AgentHost, type Budget } from '../../../models/agent/agent';
import { callHook } from '../../../models/agent/handlers';
import type { Tool, ToolArguments } from '../../../models/agent/tool';
import type { ModelCall } from '../../../models/call';
import type { RequestParts } from '../../../models/sampling/last-request';
import type { CallRecord, ToolCallRecord } from '../../../protocol/calls';
import type { ModelBoundary, RunRequest } from '../../../protocol/messages';
import type { Lanes } from '../../core/lanes/lanes';
import {
  Activation,
  type Configuration,
  MODEL_FRAME,
  type Place,
  Scope,
  type Site,
  type Suspension,
} from '../../state';
import type { Child } from './child';

/** What a listener is told of model calls. */
export interface CallListener {
  /** Before anything is sent, at each rejected answer, and at the accepted one. */
  modelBoundary(site: Site, boundary: ModelBoundary, call: ModelCall): Suspension;
  /** The model has asked for a tool, and its arguments have been checked. `site` is the `<model>` frame. */
  toolCall(site: Site, call: ToolCallRecord, tool?: Tool, given?: ToolArguments): Suspension;
  /** Before the first `callChanged`, at the statement that makes it. */
  callMade(place: Place, record: CallRecord): void;
  callChanged(record: CallRecord): void;
  callAsking(record: CallRecord, parts: RequestParts): void;
  /** Before a request, in a run that has passed its `maxCost`. The request fails unless this holds it. */
  costPassed?(site: Site, reason: string): Suspension;
}

/** What the agent of a call needs of its run. */
export interface AgentContext extends Pick<AgentHost, 'note' | 'now'> {
  readonly request: Pick<RunRequest, 'model' | 'adapter' | 'words' | 'env' | 'envFile'>;
  readonly lanes: Lanes;
  readonly clock: Clock;
  listener?: CallListener;
  /** Once a call has needed one. */
  outsideAgents?: Agents;
  /** Whether a person allows a tool call. Undefined when nobody is there to ask. */
  approve: AgentHost['askPerson'];
}

/** What a call takes from its statement, however late it runs. */
export interface CallEnvironment {
  configuration: Configuration;
  /** Outermost first. */
  budgets: Budget[];
  /** Present when the call is a subagent's run. */
  child?: Child;
}

export function runIdOf({ child }: CallEnvironment, record: CallRecord): string {
  return child?.runId ?? `run-${record.id}`;
}

export function environmentAt({ scope: innermost }: Site): CallEnvironment {
  const budgets: Budget[] = [];
  for (let scope: Scope | undefined = innermost; scope;) {
    budgets.push({ spent: (scope.spent ??= {}), limits: scope.limits });
    const { parent, activation }: Scope = scope;
    scope = parent?.activation === activation ? parent : activation.caller?.scope;
  }
  return { configuration: innermost.configuration, budgets: budgets.reverse() };
}

/** The `<model>` frame, from which a call's tools and handlers are called. */
export function modelSite(site: Site): Site {
  const { scope } = site;
  const { module } = scope.activation;
  return {
    ...site,
    scope: new Scope(scope, new Activation(MODEL_FRAME, module, scope.activation, site), scope.configuration),
  };
}

export function agentFor(
  context: AgentContext,
  site: Site,
  environment: CallEnvironment,
  tools: () => Tool[],
  record: CallRecord,
  adapter: string,
): Agent {
  const { lane } = site;
  const { lanes, clock, listener } = context;
  const { hooks, approval, settings } = environment.configuration;
  const python = lane.python.bind(lane);
  const { child } = environment;
  const { hooks: inherited = [], policies: above = [], parentRunId = null } = child?.lineage ?? {};
  const activeHooks = lane.hookDepth === 0 ? [...inherited, ...(hooks.enabled ? hooks.handlers : [])] : [];
  // A child with no policy leaves the decision to its ancestors.
  const policies = child && !approval ? above : [...above, approval];
  return new Agent(
    {
      tools,
      hooks: activeHooks,
      policies,
      budgets: environment.budgets,
      asksForReasons: settings.tool_reason === true,
      identity: {
        run_id: runIdOf(environment, record),
        adapter_shortname: adapter,
        parent_run_id: parentRunId,
        agent_name: child?.name ?? null,
        profile_name: environment.configuration.profileName ?? null,
      },
    },
    {
      python,
      callHook: (hook, fields) => {
        lane.hookDepth++;
        return callHook(python, hook, fields).finally(() => lane.hookDepth--);
      },
      toolReached: (tool, call, given) => listener?.toolCall(site, call, tool, given),
      toolChanged: (call) => {
        if (!record.tools.includes(call)) record.tools.push(call);
        listener?.callChanged(record);
      },
      askPerson: (call) => {
        clock.hold();
        return lanes.interrupts.during(site.lane, context.approve(call)).finally(() => clock.release());
      },
      interruptibly: (signal, send) => lanes.interrupts.request(site.lane, signal, send),
      note: (text) => context.note(text),
      now: () => context.now(),
      runningTime: () => clock.now(),
    },
  );
}
