/** Starts a child: under its own profile, within the limits, on a lane that has its name. */
import { KediError } from '../../../errors';
import type { AnswerFormat } from '../../../models/plan';
import type { Value } from '../../../python';
import { atSite } from '../../core/failures';
import { validatorOf } from '../../core/validation';
import { Activation, INITIAL_CONFIGURATION, type Lane, type Place, type Profile, Scope, type Site } from '../../state';
import { type CallEnvironment, environmentAt } from '../agents/agent';
import { type Child, childOfLane, type Lineage } from '../agents/child';
import { callAsChild } from '../calls/jobs';
import type { CallContext } from '../calls/perform';
import { applyProfile } from '../directives/profiles';
import { MAX_STARTS } from '../directives/subagent-members';
import type { DirectiveContext } from '../directives/values';
import { childFormat, resultOfType, type ResultType } from './envelope';
import type { TaskRegistry } from './task-registry';

const MAX_DEPTH = 5;

/** What the subagents of one run share. */
export interface SubagentContext {
  readonly calls: CallContext;
  readonly directives: DirectiveContext;
  readonly registry: TaskRegistry;
  /** A line of our own, for the debug console. */
  writeNote(text: string): void;
}

/** What a parent's children inherit. A parent that runs within a child, as a tool does, passes on that one's too. */
export function lineageBelow(
  lane: Lane,
  { configuration, budgets }: CallEnvironment,
  count: { used: number },
  parent: Pick<Lineage, 'parentRunId' | 'tell' | 'isInWorkflow'>,
): Lineage {
  const above = childOfLane.get(lane)?.lineage;
  const { hooks, approval, model, maxAgents = MAX_STARTS } = configuration;
  const direct = hooks.enabled && lane.hookDepth === 0 ? hooks.handlers.filter(({ isDirect }) => isDirect) : [];
  const inherited = above?.hooks ?? [];
  return {
    ...parent,
    isInWorkflow: above?.isInWorkflow || parent.isInWorkflow,
    depth: (above?.depth ?? 0) + 1,
    model: model ?? above?.model,
    hooks: [...inherited, ...direct.filter((hook) => !inherited.includes(hook))],
    policies: [...(above?.policies ?? []), approval],
    budgets,
    starts: [...(above?.starts ?? []), { count, limit: maxAgents }],
  };
}

/** The child's frame. Its profile is applied there to an empty record, and sees only its own file's top level. */
export async function childSite(
  { directives }: SubagentContext,
  origin: Site,
  profile: Profile,
  { model }: Lineage,
): Promise<Site> {
  const { activation } = profile.scope;
  const frame = new Activation(profile.node.name, activation.module, activation, origin);
  const scope = new Scope(profile.scope, frame, { ...INITIAL_CONFIGURATION, model });
  const site = { lane: origin.lane, scope, at: profile.node };
  try {
    scope.configuration = await applyProfile(directives, site, profile, scope.configuration);
  } finally {
    origin.lane.site = origin;
  }
  return site;
}

export async function declaredOutput(site: Site): Promise<ResultType | undefined> {
  const { output } = site.scope.configuration;
  return output && resultOfType(site.lane, await validatorOf(site, output));
}

/** Counts one start, or refuses it. */
export function admit({ depth, starts }: Lineage): void {
  if (depth > MAX_DEPTH) throw new KediError('ValueError', `subagents may nest only ${MAX_DEPTH} deep`);
  const full = starts.find(({ count, limit }) => count.used >= limit);
  if (full) throw new KediError('ValueError', `no more subagents may start: max_agents is ${full.limit}`);
  for (const { count } of starts) count.used++;
}

export interface Assignment {
  text: string;
  wanted: ResultType | undefined;
  /** Its failure goes to a model first, so it is not yet an exception of the program's. */
  isDelegated: boolean;
}

/** `site` is from `childSite`. The child ends no later than the lane that starts it is cancelled. */
export function launch(
  { calls }: SubagentContext,
  child: Child,
  site: Site,
  { text, wanted, isDelegated }: Assignment,
): void {
  const { lane: parent, scope } = site;
  const { lanes, clock } = calls;
  const origin = { ...(scope.activation.caller as Place), lane: parent };
  const cancel = (): void => child.cancel();
  parent.signal?.addEventListener('abort', cancel);
  if (parent.signal?.aborted) return cancel();
  void child.ended.then(() => parent.signal?.removeEventListener('abort', cancel));

  child.begin(clock);
  const budgets = [...child.lineage.budgets, ...environmentAt(site).budgets.slice(-1)];
  const work = (lane: Lane): Promise<Value[]> => {
    childOfLane.set(lane, child);
    lane.hookDepth = parent.hookDepth;
    const here = (lane.site = { ...site, lane });
    const draft = { parts: [text], gaps: [], inputs: [] };
    const environment = { configuration: scope.configuration, budgets, child };
    const format = (): AnswerFormat => childFormat(lane, wanted);
    const call = (): Promise<Value[]> =>
      callAsChild(calls, here, { kind: 'subagent', draft, captures: [], format, environment });
    return isDelegated ? call() : atSite(here, call);
  };
  lanes.runNamed(child.name, origin, child.signal, work).then(
    ([summary, output = null, json]) => child.complete({ summary: summary as string, output, json: json as string }),
    (error: unknown) => child.fail(error),
  );
}
