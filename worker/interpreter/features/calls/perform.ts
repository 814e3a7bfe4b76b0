/** Makes the model call for a question, under the record of its statement. */
import type { Tool } from '../../../models/agent/tool';
import { ArtifactBoundary } from '../../../models/artifacts/boundary';
import { type CallHost, ModelCall } from '../../../models/call';
import type { CodeMode } from '../../../models/code-mode/code-mode';
import type { AnswerFormat, CallPlan } from '../../../models/plan';
import type { AnswerStore } from '../../../models/recording/store';
import type { Spending } from '../../../models/spending';
import type { CallRecord } from '../../../protocol/calls';
import type { Value } from '../../../python';
import type { Lane, Site } from '../../state';
import { type AgentContext, agentFor, type CallEnvironment, modelSite, runIdOf } from '../agents/agent';
import { codeModeOn } from '../agents/code-mode';
import type { Subagent } from '../agents/contributions';
import { sandboxOn } from '../agents/sandbox';
import { openToolbox } from '../agents/toolbox';
import { requestOptions } from '../directives/backends';
import { addressBelow, type CallAddresses, liesAhead, mayHaveMoved } from './address';
import type { Arrivals } from './arrivals';
import { type Conversation, conversationAt, historyProcessor } from './conversation';
import { type Draft, renderDraft } from './drafts';
import { mediaAnswer, planToMake } from './media-answers';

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

export type Call = Question & { environment: CallEnvironment; record: CallRecord };

export async function perform(calls: CallContext, site: Site, question: Call): Promise<Value[]> {
  const { environment, record } = question;
  const { lane } = site;
  const { configuration, child } = environment;
  const { adapter, ...options } = requestOptions(configuration, calls.request.adapter);
  const { prompt, media, nameable, substitutions } = await renderDraft(site, question.draft, question.label ?? '');
  const asked = await question.format(site);
  const ofMedia = mediaAnswer(asked, question.kind === 'raw', nameable, record.model);
  const format = { repair: calls.request.words.repair, ...(ofMedia?.format ?? asked) };
  const outside =
    configuration.backend?.command &&
    (await calls.arrivals.after(import('./outside-agent'))).outsideAgentFor(calls, environment, format);
  const inModel = modelSite(site);
  addressBelow(inModel.scope.activation, record.address);
  const links = calls.linksOf(inModel, environment, runIdOf(environment, record));
  await links?.ready();
  const toolbox = await calls.arrivals.after(openToolbox(calls, configuration, lane, record.address), 'slow');
  const conversation = conversationAt(site, calls.conversation);
  const artifacts = new ArtifactBoundary(configuration.artifacts, {
    owner: conversation,
    blank: calls.blank,
    openSandbox: (limits) => sandboxOn(calls.lanes, lane, limits),
    runningTime: () => calls.clock.now(),
  });
  let codeMode: CodeMode | undefined;
  try {
    const tools = (): Tool[] => toolbox.tools.map((tool) => onLane(calls, tool, lane));
    if (configuration.codemode) {
      const asksForReasons = configuration.settings.tool_reason === true;
      const host = { tools, asksForReasons, spend: () => links?.plan.spend?.('tool calls', 1) };
      codeMode = await calls.arrivals.after(codeModeOn(calls.lanes, lane, configuration.codemode, host), 'slow');
    }
    const agent = agentFor(
      calls,
      inModel,
      environment,
      () =>
        ofMedia?.takesNoTools
          ? []
          : artifacts.offer([...(codeMode?.tools() ?? tools()), ...(links?.tools(toolbox.subagents) ?? [])]),
      record,
      adapter,
    );
    const models = [record.model, ...configuration.fallback];
    const settings = Object.entries(configuration.settings).sort();
    const past =
      configuration.history.enabled &&
      !child &&
      ofMedia?.output !== 'audio' &&
      !outside &&
      JSON.stringify([adapter, models, options.effort, settings, toolbox.servers, agent.definitions]);
    const { pasts } = conversation;
    const systemParts = [
      question.firstRules,
      configuration.instructions,
      ...toolbox.guidance,
      codeMode?.guidance,
      question.lastRules,
      ofMedia?.rules,
    ];
    const plan: CallPlan = {
      ...options,
      ...links?.plan,
      signal: lane.signal,
      models,
      prompt,
      media,
      system: systemParts.filter(Boolean).join('\n\n') || undefined,
      history: child?.history ?? ((past && pasts.get(past)) || []),
      format,
      outside,
      agent,
      processHistory: historyProcessor(inModel, configuration.history, adapter),
    };
    await artifacts.meet([plan.system, prompt, plan.history]);
    const call = new ModelCall(
      Object.assign(record, { lane: lane.name, substitutions }),
      ofMedia?.output ? planToMake(plan, ofMedia.output, configuration, toolbox) : plan,
      hostAt(calls, site, inModel, record),
    );
    await call.run();
    if (past) pasts.set(past, call.history);
    if (child) child.history = call.history;
    return call.values;
  } finally {
    codeMode?.close();
    links?.close();
    await calls.arrivals.after(toolbox.close(), 'slow');
  }
}

/** Like a model's answer, an MCP server's takes its turn among the arrivals, and is given up with its lane. */
function onLane({ arrivals, lanes }: CallContext, tool: Tool, lane: Lane): Tool {
  if (tool.origin !== 'mcp') return tool;
  return {
    ...tool,
    run: (given, python) =>
      lanes.interrupts.request(lane, lane.signal, (signal) => arrivals.after(tool.run(given, python, signal), 'slow')),
  };
}

function hostAt(calls: CallContext, site: Site, inModel: Site, record: CallRecord): CallHost {
  const { address, captures } = record;
  const { lane } = site;
  return {
    recording: calls.recording,
    spending: calls.spending,
    asking: calls.listener && ((parts) => calls.listener?.callAsking(record, parts)),
    stopForCost: (reason) => calls.listener?.costPassed?.(inModel, reason),
    asker: (signal) => ({
      address,
      captures,
      liesAhead: (other) => liesAhead(other, site),
      mayHaveMoved: (other) => mayHaveMoved(other, site),
      waitFor: (arrival) => calls.arrivals.waitFor(arrival, signal),
      arrive: () => calls.arrivals.arrive(),
      noteKept: () => {
        if (!record.changes?.some(({ what }) => what === 'request'))
          (record.changes ??= []).push({ what: 'request', at: 'model_input', isKept: true });
      },
    }),
    envFile: calls.request.envFile,
    addSecret: (value) => calls.addSecrets({ api_key: value }),
    now: () => calls.now(),
    reached: (boundary, call) => calls.listener?.modelBoundary(inModel, boundary, call),
    changed: (changed) => calls.listener?.callChanged(changed),
    transaction: (exchange) => {
      lane.site = inModel;
      lane.transactions++;
      return exchange().finally(() => {
        lane.transactions--;
        lane.site = site;
      });
    },
  };
}

/** What the model calls of one run share. */
export interface CallContext extends AgentContext {
  readonly arrivals: Arrivals;
  readonly addresses: CallAddresses;
  readonly conversation: Conversation;
  recording?: AnswerStore;
  spending?: Spending;
  callCount: number;
  blank: (text: string) => string;
  addSecrets(named: Record<string, unknown>): void;
  /** Undefined for a call that is neither a parent nor a child. */
  linksOf(inModel: Site, environment: CallEnvironment, runId: string): SubagentLinks | undefined;
}

/** What a call gains from being the parent of subagents, a subagent's run, or both. */
export interface SubagentLinks {
  /** Throws if its tools could not run. */
  ready(): Promise<void> | undefined;
  /** For the subagents that are on offer now. */
  tools(subagents: readonly Subagent[]): Tool[];
  plan: Pick<CallPlan, 'steering' | 'spend' | 'beforeAnswer'>;
  /** Cancels the children that outlive the call. */
  close(): void;
}
