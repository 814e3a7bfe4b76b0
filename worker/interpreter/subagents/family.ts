/** What a model call gains from being a parent, a child, or both. */
import type { Tool } from '../../models/agent/tool';
import type { CallPlan } from '../../models/plan';
import { Steering } from '../../models/steering';
import type { Circumstances } from '../agents/supervision';
import type { Site } from '../scope';
import { Delegation } from './delegation';
import { delegationTools, parentMessageTool } from './delegation-tools';

export interface Family {
  tools: Tool[];
  plan: Pick<CallPlan, 'steering' | 'spend' | 'beforeAnswer'>;
  /** Cancels the children that outlive the call. */
  close(): void;
}

export function familyOf(inModel: Site, circumstances: Circumstances, runId: string): Family | undefined {
  const { child, configuration } = circumstances;
  const { subagents } = configuration;
  if (!child && !subagents) return undefined;
  const steering = child?.steering ?? new Steering();
  const delegation = subagents && new Delegation(inModel, circumstances, runId, steering);
  return {
    tools: [
      ...(delegation ? delegationTools(delegation, subagents) : []),
      ...(child ? [parentMessageTool(child)] : []),
    ],
    plan: { steering, spend: child?.spend.bind(child), beforeAnswer: () => delegation?.requireSettled() },
    close: () => delegation?.close(),
  };
}
