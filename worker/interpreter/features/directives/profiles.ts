/** `> use:`. A profile overrides the record, and a capability is a bundle that adds to it. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { isTrue } from '../../core/control-flow';
import { atSite, raiseAt } from '../../core/failures';
import { unknownName } from '../../core/variables';
import {
  Activation,
  type Configuration,
  INITIAL_CONFIGURATION,
  type Place,
  type Profile,
  Scope,
  type Site,
} from '../../state';
import { objectNamed, toolNamed } from '../agents/tools';
import { narrowBudget } from './agent-directives';
import { capabilityIn } from './layers';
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

const MEMBER_WORDS = ['instructions', 'use', 'mcp', 'approval', 'hooks', 'requires'];

export async function use(
  context: DirectiveContext,
  site: Site,
  names: tree.Identifier[],
  before: Configuration,
): Promise<Configuration> {
  const { activation } = site.scope;
  let configuration = before;
  for (const { name } of names) {
    const tool = await toolNamed(context.sections, site, name);
    if (tool) {
      configuration = {
        ...configuration,
        tools: [...configuration.tools.filter((each) => each.name !== tool.name), tool],
      };
      continue;
    }
    const profile = activation.module.profiles.get(name);
    const object = profile ? undefined : await objectNamed(site, name);
    const layer = object && (await site.lane.python('layerOfCapability', object));
    if (layer) {
      configuration = withCapability(configuration, await capabilityIn(context, site, layer));
      continue;
    }
    if (!profile)
      throw unknownName('tool or profile', name, [...activation.module.profiles.keys(), ...site.scope.visibleNames()]);
    const apply = profile.node.kind === 'capability' ? useCapability : applyProfile;
    configuration = await apply(context, site, profile, configuration);
  }
  return configuration;
}

async function useCapability(
  context: DirectiveContext,
  site: Site,
  capability: Profile,
  before: Configuration,
): Promise<Configuration> {
  const { node, scope } = capability;
  for (const member of directivesIn(node.members)) {
    const breach = breachBy(member);
    if (!breach) continue;
    const error = new KediError('ValueError', `${breach} belongs to the agent, and cannot stand in a capability`);
    await raiseAt({ lane: site.lane, scope, at: member }, error);
  }
  const bundle = await applyProfile(context, site, capability, { ...INITIAL_CONFIGURATION, model: before.model });
  return withCapability(before, { node, bundle, guides: true });
}

function withCapability(before: Configuration, use: Configuration['capabilities'][number]): Configuration {
  const { node, bundle } = use;
  const { capabilities } = before;
  const isGuiding = capabilities.some((each) => each.node === node && each.guides);
  return {
    ...before,
    requires: [...before.requires, ...bundle.requires],
    taskStarts: before.taskStarts ?? bundle.taskStarts,
    capabilities: isGuiding
      ? capabilities.map((each) => (each.node === node ? use : each))
      : [...capabilities.filter((each) => each.node !== node), use],
  };
}

export function withoutGuidance({ capabilities }: Configuration): Configuration['capabilities'] {
  return capabilities.map((use) => ({ ...use, guides: false }));
}

/** Those of every branch, taken or not. */
function directivesIn(members: tree.Member[]): tree.Directive[] {
  return members.flatMap((member) => {
    if (member.kind === 'guard') return directivesIn([...member.body, ...(member.otherwise ?? [])]);
    return member.kind === 'directive' ? member : [];
  });
}

function breachBy(directive: tree.Directive): string | undefined {
  if (!MEMBER_WORDS.includes(directive.word)) return `> ${directive.word}:`;
  const bindsPrompt = directive.word === 'hooks' && directive.fields.some(({ name }) => name === 'user_prompt_submit');
  return bindsPrompt ? 'a user_prompt_submit hook' : undefined;
}
