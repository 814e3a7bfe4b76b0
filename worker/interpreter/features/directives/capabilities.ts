/** `> use:`. A capability is a bundle that adds to the record, where a profile would override it. */
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { raiseAt } from '../../core/failures';
import { unknownName } from '../../core/variables';
import { type Configuration, INITIAL_CONFIGURATION, type Profile, type Site } from '../../state';
import { toolNamed } from '../agents/tools';
import { applyProfile } from './profiles';
import type { DirectiveContext } from './values';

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
  const use = { node, bundle, guides: true };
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
