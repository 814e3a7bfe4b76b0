import type { Tool } from '../../../models/agent/tool';
import type { CallPlan } from '../../../models/plan';
import type { AnswerStore } from '../../../models/recording/matching';
import type { Site } from '../../state';
import type { AgentContext, CallEnvironment } from '../agents/agent';
import type { Subagent } from '../agents/contributions';
import type { CallAddresses } from './address';
import type { Arrivals } from './arrivals';
import type { Conversation } from './conversation';

/** What the model calls of one run share. */
export interface CallContext extends AgentContext {
  readonly arrivals: Arrivals;
  readonly addresses: CallAddresses;
  readonly conversation: Conversation;
  recording?: AnswerStore;
  callCount: number;
  addSecrets(named: Record<string, unknown>): void;
  /** Undefined for a call that is neither a parent nor a child. */
  linksOf(inModel: Site, environment: CallEnvironment, runId: string): SubagentLinks | undefined;
}

/** What a call gains from being the parent of subagents, a subagent's run, or both. */
export interface SubagentLinks {
  /** For the subagents that are on offer now. */
  tools(subagents: readonly Subagent[]): Tool[];
  plan: Pick<CallPlan, 'steering' | 'spend' | 'beforeAnswer'>;
  /** Cancels the children that outlive the call. */
  close(): void;
}
