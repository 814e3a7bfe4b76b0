/** The members that concern children: `subagent`, `max_agents`, `output` and `workflow`. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { contractFor } from '../../core/contracts';
import { unknownName } from '../../core/variables';
import type { Configuration, Module, Place, Profile, Site } from '../../state';

export const MAX_STARTS = 100;

type Member = Extract<tree.Member, { kind: 'subagent' | 'maxAgents' | 'output' | 'workflow' }>;

export async function applyAgentMember(site: Site, member: Member): Promise<Configuration> {
  const { configuration: before, activation } = site.scope;
  switch (member.kind) {
    case 'subagent': {
      const child = profileNamed(activation.module, member.name);
      refuseCycles(child, beingApplied(site), new Set());
      const others = (before.subagents ?? []).filter(({ node }) => node.name !== child.node.name);
      return { ...before, subagents: [...others, child], taskStarts: { used: 0 } };
    }
    case 'maxAgents':
      if (member.count > MAX_STARTS) throw new KediError('ValueError', `> max_agents: is at most ${MAX_STARTS}`);
      return { ...before, maxAgents: member.count, taskStarts: { used: 0 } };
    case 'output':
      return { ...before, output: await contractFor(site, member.type) };
    case 'workflow':
      return { ...before, workflow: member };
  }
}

/** The profile or capability that holds a member, after those whose `> use:` led to it. All gain what it adds. */
function beingApplied({ scope: { profile, activation } }: Place): tree.Profile[] {
  return profile && activation.caller ? [...beingApplied(activation.caller), profile] : [];
}

function profileNamed({ profiles }: Module, name: string): Profile {
  const profile = profiles.get(name);
  if (profile?.node.kind !== 'profile') throw unknownName('profile', name, [...profiles.keys()]);
  return profile;
}

/** A member under a guard is checked when its profile is applied, since only then is it known to count. */
function refuseCycles({ node, scope }: Profile, path: tree.Profile[], cleared: Set<tree.Profile>): void {
  if (path.includes(node)) {
    const names = [...path.slice(path.indexOf(node)), node].map(({ name }) => name);
    throw new KediError('ValueError', `subagents form a cycle: ${names.join(' -> ')}`);
  }
  if (cleared.has(node)) return;
  for (const member of node.members) {
    if (member.kind === 'subagent')
      refuseCycles(profileNamed(scope.activation.module, member.name), [...path, node], cleared);
  }
  cleared.add(node);
}
