/** What a model call gains from being a parent, a child, or both. */
import type { Tool } from '../../models/agent/tool';
import type { CallPlan } from '../../models/plan';
import { Steering } from '../../models/steering';
import { hasSubagents, type Subagent } from '../agents/contributions';
import type { Circumstances } from '../agents/supervision';
import type { Site } from '../scope';
import { Delegation } from './delegation';
import { delegationTools, parentMessageTool } from './delegation-tools';

export interface Family {
  /** For the subagents that are on offer now. */
  tools(subagents: readonly Subagent[]): Tool[];
  plan: Pick<CallPlan, 'steering' | 'spend' | 'beforeAnswer'>;
  /** Cancels the children that outlive the call. */
  close(): void;
}

export function familyOf(inModel: Site, circumstances: Circumstances, runId: string): Family | undefined {
  const { child, configuration } = circumstances;
  const isParent = hasSubagents(configuration);
  if (!child && !isParent) return undefined;
  const steering = child?.steering ?? new Steering();
  const delegation = isParent ? new Delegation(inModel, circumstances, runId, steering) : undefined;
  return {
    tools: (subagents) => [
      ...(delegation && subagents.length > 0 ? delegationTools(delegation, subagents) : []),
      ...(child ? [parentMessageTool(child)] : []),
    ],
    plan: { steering, spend: child?.spend.bind(child), beforeAnswer: () => delegation?.requireSettled() },
    close: () => delegation?.close(),
  };
}
