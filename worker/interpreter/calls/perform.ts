/** Makes the model call for a question, under the record of its statement. */
import type { Tool } from '../../models/agent/tool';
import { type CallHost, ModelCall } from '../../models/call';
import type { AnswerFormat, CallPlan } from '../../models/plan';
import type { CallRecord } from '../../protocol/calls';
import type { Value } from '../../python/values';
import { addressBelow, liesAhead } from '../address';
import { agentFor, type Circumstances, modelSite, runIdOf } from '../agents/supervision';
import { openToolbox } from '../agents/toolbox';
import { requestOptions } from '../directives/backends';
import type { Site } from '../scope';
import { familyOf } from '../subagents/family';
import { historyProcessor } from './conversation';
import { type Draft, renderDraft } from './drafts';

export interface Question {
  kind: CallRecord['kind'];
  draft: Draft;
  captures: string[];
  /** Stands before the text in the user message. */
  label?: string;
  /** Open and close the system message. */
  firstRules?: string;
  lastRules?: string;
  /** Runs on the lane that makes the call. */
  format(site: Site): AnswerFormat | Promise<AnswerFormat>;
}

export async function perform(
  site: Site,
  question: Question,
  circumstances: Circumstances,
  record: CallRecord,
): Promise<Value[]> {
  const { lane } = site;
  const { run } = lane;
  const { configuration, child } = circumstances;
  const { adapter, ...options } = requestOptions(configuration, run.request.adapter);
  const { prompt, media, substitutions } = await renderDraft(site, question.draft, question.label ?? '');
  const format = await question.format(site);
  const inModel = modelSite(site);
  addressBelow(inModel.scope.activation, record.address);
  const family = familyOf(inModel, circumstances, runIdOf(circumstances, record));
  const toolbox = await run.arrivals.after(openToolbox(configuration, site), 'slow');
  try {
    const agent = agentFor(
      inModel,
      circumstances,
      () => [...toolbox.tools.map((tool) => onLane(tool, site)), ...(family?.tools(toolbox.subagents) ?? [])],
      record,
      adapter,
    );
    const models = [record.model, ...configuration.fallback];
    const settings = Object.entries(configuration.settings).sort();
    const past =
      configuration.history.enabled &&
      !child &&
      JSON.stringify([adapter, models, options.effort, settings, toolbox.servers, agent.definitions]);
    const systemParts = [question.firstRules, configuration.instructions, ...toolbox.guidance, question.lastRules];
    const plan: CallPlan = {
      ...options,
      ...family?.plan,
      signal: lane.signal,
      models,
      prompt,
      media,
      system: systemParts.filter(Boolean).join('\n\n') || undefined,
      history: child?.history ?? ((past && run.conversation.pasts.get(past)) || []),
      format,
      agent,
      processHistory: historyProcessor(inModel, configuration.history, adapter),
    };
    const call = new ModelCall(
      Object.assign(record, { lane: lane.name, substitutions }),
      plan,
      hostAt(site, inModel, record),
    );
    await call.run();
    if (past) run.conversation.pasts.set(past, call.history);
    if (child) child.history = call.history;
    return call.values;
  } finally {
    family?.close();
    await run.arrivals.after(toolbox.close(), 'slow');
  }
}

/** Like a model's answer, an MCP server's takes its turn among the arrivals, and is given up with its lane. */
function onLane(tool: Tool, { lane }: Site): Tool {
  if (tool.origin !== 'mcp') return tool;
  const { arrivals, interrupts } = lane.run;
  return {
    ...tool,
    run: (given, python) =>
      interrupts.request(lane, lane.signal, (signal) => arrivals.after(tool.run(given, python, signal), 'slow')),
  };
}

function hostAt(site: Site, inModel: Site, { address }: CallRecord): CallHost {
  const { lane } = site;
  const { run } = lane;
  return {
    recording: run.recording,
    asker: (signal) => ({
      address,
      liesAhead: (other) => liesAhead(other, site),
      waitFor: (arrival) => run.arrivals.waitFor(arrival, signal),
      arrive: () => run.arrivals.arrive(),
    }),
    envFile: run.request.envFile,
    addSecret: (value) => run.host.addSecrets({ api_key: value }),
    now: () => run.now(),
    reached: (boundary, call) => run.listener?.modelBoundary(inModel, boundary, call),
    changed: (record) => run.listener?.callChanged(record),
    transaction: (exchange) => {
      lane.site = inModel;
      return lane.transact(exchange).finally(() => (lane.site = site));
    },
  };
}
