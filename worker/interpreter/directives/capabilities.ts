/** `> use:` of a capability: a bundle that adds to the record, where a profile would override it. */
import type * as tree from '../../../grammar/tree';
import { KediError } from '../../errors';
import { raiseAt } from '../failures';
import type { Profile, Site } from '../scope';
import { type Configuration, INITIAL_CONFIGURATION } from './configuration';
import { applyProfile } from './profiles';
import { dataOf } from './values';

export interface CapabilityUse {
  /** Its identity. */
  node: tree.Profile;
  /** What its members make of an empty record. */
  bundle: Configuration;
  /** A later `> instructions:` withdraws its instructions, and leaves its tools. */
  guides: boolean;
}

const MEMBER_WORDS = ['instructions', 'use', 'mcp', 'approval', 'hooks', 'requires'];

export async function useCapability(site: Site, capability: Profile, before: Configuration): Promise<Configuration> {
  const { node, scope } = capability;
  for (const member of directivesIn(node.members)) {
    const breach = breachBy(member);
    if (!breach) continue;
    const error = new KediError('ValueError', `${breach} belongs to the agent, and cannot stand in a capability`);
    await raiseAt({ lane: site.lane, scope, at: member }, error);
  }
  const bundle = await applyProfile(site, capability, { ...INITIAL_CONFIGURATION, model: before.model });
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

export function withoutGuidance({ capabilities }: Configuration): CapabilityUse[] {
  return capabilities.map((use) => ({ ...use, guides: false }));
}

export async function deferralOf(site: Site, setting: tree.Setting): Promise<boolean> {
  const data = await dataOf(site, setting);
  if (typeof data !== 'boolean') throw new KediError('TypeError', '> defer: must be a bool');
  return data;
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
