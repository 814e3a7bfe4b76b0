/** The members of a profile. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { isTrue } from '../../core/control-flow';
import { atSite } from '../../core/failures';
import { Activation, type Configuration, type Place, type Profile, Scope, type Site } from '../../state';
import { narrowBudget } from './agent-directives';
import { applyAgentMember } from './subagent-members';
import { dataOf, type DirectiveContext } from './values';

/** Its members are evaluated now. They see the variables at `site`, unless the profile comes from another file. */
export async function applyProfile(
  context: DirectiveContext,
  site: Site,
  { node, scope: home }: Profile,
  before: Configuration,
): Promise<Configuration> {
  if (node.kind === 'profile' && site.scope.profile?.kind === 'capability')
    throw new KediError('ValueError', `a capability cannot use the profile '${node.name}'`);
  const { module } = home.activation;
  const around = module === site.scope.activation.module ? site.scope : home;
  for (let caller: Place | undefined = site; caller; caller = caller.scope.activation.caller) {
    if (caller.scope.profile === node) throw new KediError('ValueError', `the profile '${node.name}' uses itself`);
  }
  const scope = new Scope(around, new Activation(node.name, module, around.activation, site), before);
  scope.profile = node;
  const selected = new Set<string>();

  const applyMembers = async (members: tree.Member[]): Promise<void> => {
    for (const member of members) {
      const here = { lane: site.lane, scope, at: member };
      await atSite(here, async () => {
        if (member.kind === 'guard')
          return applyMembers((await isTrue(here, member.condition)) ? member.body : (member.otherwise ?? []));
        if (member.kind === 'defer') {
          scope.configuration = { ...scope.configuration, isDeferred: await deferralOf(here, member.value) };
          return;
        }
        if (member.kind !== 'directive') {
          scope.configuration = await applyAgentMember(here, member);
          return;
        }
        if (/^(?:adapter|agent)$/.test(member.word) && selected.add(member.word).size > 1) {
          throw new KediError('ValueError', 'a profile cannot select both an adapter and an agent');
        }
        scope.configuration = await context.apply(here, member, scope.configuration);
      });
    }
  };
  await applyMembers(node.members);
  site.lane.site = site;
  narrowBudget(site.scope, scope.limits);
  return { ...scope.configuration, profileName: node.name };
}

async function deferralOf(site: Site, setting: tree.Setting): Promise<boolean> {
  const data = await dataOf(site, setting);
  if (typeof data !== 'boolean') throw new KediError('TypeError', '> defer: must be a bool');
  return data;
}
