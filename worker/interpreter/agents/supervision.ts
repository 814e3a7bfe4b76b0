/** Builds the agent of one call from the record and the running nesting at its statement. */
import { Agent } from '../../models/agent/agent';
import type { Ledger } from '../../models/agent/budgets';
import { callHook } from '../../models/agent/handlers';
import type { Tool } from '../../models/agent/tool';
import type { CallRecord } from '../../protocol/calls';
import type { Configuration } from '../directives/configuration';
import { Activation, MODEL_FRAME, Scope, type Site } from '../scope';
import type { Child } from '../subagents/child';

/** What a call takes from its statement, however late it runs. */
export interface Circumstances {
  configuration: Configuration;
  /** Outermost first. */
  ledgers: Ledger[];
  /** Present when the call is a subagent's run. */
  child?: Child;
}

export function runIdOf({ child }: Circumstances, record: CallRecord): string {
  return child?.runId ?? `run-${record.id}`;
}

export function circumstancesAt({ scope: innermost }: Site): Circumstances {
  const ledgers: Ledger[] = [];
  for (let scope: Scope | undefined = innermost; scope;) {
    ledgers.push({ spent: (scope.spent ??= {}), limits: scope.limits });
    const { parent, activation }: Scope = scope;
    scope = parent?.activation === activation ? parent : activation.caller?.scope;
  }
  return { configuration: innermost.configuration, ledgers: ledgers.reverse() };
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
  site: Site,
  circumstances: Circumstances,
  tools: () => Tool[],
  record: CallRecord,
  adapter: string,
): Agent {
  const { lane } = site;
  const { run } = lane;
  const { hooks, approval, settings } = circumstances.configuration;
  const python = lane.python.bind(lane);
  const { child } = circumstances;
  const { hooks: inherited = [], policies: above = [], parentRunId = null } = child?.lineage ?? {};
  const activeHooks = lane.hookDepth === 0 ? [...inherited, ...(hooks.enabled ? hooks.handlers : [])] : [];
  // A child with no policy leaves the decision to its ancestors.
  const policies = child && !approval ? above : [...above, approval];
  return new Agent(
    {
      tools,
      hooks: activeHooks,
      policies,
      ledgers: circumstances.ledgers,
      asksForReasons: settings.tool_reason === 'enabled' || settings.tool_reason === true,
      identity: {
        run_id: runIdOf(circumstances, record),
        adapter_shortname: adapter,
        parent_run_id: parentRunId,
        agent_name: child?.name ?? null,
        profile_name: circumstances.configuration.profileName ?? null,
      },
    },
    {
      python,
      callHook: (hook, fields) => {
        lane.hookDepth++;
        return callHook(python, hook, fields).finally(() => lane.hookDepth--);
      },
      toolReached: (tool, call, given) => run.listener?.toolCall(site, call, tool, given),
      toolChanged: (call) => {
        if (!record.tools.includes(call)) record.tools.push(call);
        run.listener?.callChanged(record);
      },
      askPerson: (call) => {
        run.clock.hold();
        return run.interrupts.during(site.lane, run.host.approve(call)).finally(() => run.clock.release());
      },
      interruptibly: (signal, send) => run.interrupts.request(site.lane, signal, send),
      note: (text) => run.note(text),
      now: () => run.now(),
      runningTime: () => run.clock.now(),
    },
  );
}
