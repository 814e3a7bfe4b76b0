/** What a model call gains from being a parent, a child, or both. */
import { Steering } from '../../../models/steering';
import type { Site } from '../../state';
import type { CallEnvironment } from '../agents/agent';
import { hasSubagents } from '../agents/contributions';
import type { SubagentLinks } from '../calls/context';
import { Delegation } from './delegation';
import { delegationTools, parentMessageTool } from './delegation-tools';
import type { SubagentContext } from './starting';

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
      ...(child ? [parentMessageTool(child)] : []),
    ],
    plan: { steering, spend: child?.spend.bind(child), beforeAnswer: () => delegation?.requireSettled() },
    close: () => delegation?.close(),
  };
}
