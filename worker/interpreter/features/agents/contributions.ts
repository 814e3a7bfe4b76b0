/** What a record and its capabilities offer one call, as the model loads those that are deferred. */
import { isDeepStrictEqual } from 'node:util';
import type * as tree from '../../../../grammar/tree';
import { KediError } from '../../../errors';
import { builtinTool } from '../../../models/agent/builtin-tool';
import type { Hook, Tool } from '../../../models/agent/tool';
import type { Configuration, Profile } from '../../state';

const LOADER = 'load_capability';

/** A record or a capability, as one chain of `> use:` reaches it. */
export interface Contribution extends Pick<Tool, 'policy'> {
  hooks: readonly Hook[];
  bundle: Configuration;
  /** Absent for the record itself. */
  node?: tree.Profile;
  /** The deferred capabilities on the chain, outermost first. All must be loaded. */
  gates: tree.Profile[];
  guides: boolean;
  /** Where its policy and hooks come from. Handlers cannot be compared, since each use evaluates them anew. */
  rules: { policy?: string | tree.Profile; hooks: tree.Profile[] };
}

/** A profile that a model may start, with the hooks of the capability that brings it. */
export interface Subagent {
  profile: Profile;
  hooks: readonly Hook[];
}

/** The record, then its capabilities, each before its children. */
export function contributionsOf(configuration: Configuration): Contribution[] {
  const from = (parent: Contribution): Contribution[] => [
    parent,
    ...parent.bundle.capabilities.flatMap(({ node, bundle, guides }) =>
      from({
        node,
        bundle,
        gates: bundle.isDeferred ? [...parent.gates, node] : parent.gates,
        guides: parent.guides && guides,
        policy: bundle.approval ?? parent.policy,
        hooks: bundle.hooks.enabled ? [...parent.hooks, ...bundle.hooks.handlers] : [],
        rules: {
          policy: typeof bundle.approval === 'object' ? node : (bundle.approval ?? parent.rules.policy),
          hooks: bundle.hooks.enabled ? [...parent.rules.hooks, ...bundle.hooks.handlers.map(() => node)] : [],
        },
      }),
    ),
  ];
  return from({ bundle: configuration, gates: [], guides: true, hooks: [], rules: { hooks: [] } });
}

/** Also those that are deferred. */
export function hasSubagents({ subagents, capabilities }: Configuration): boolean {
  return subagents !== undefined || capabilities.some(({ bundle }) => hasSubagents(bundle));
}

/** For `> task`. Only a model can load a deferred capability, so the subagents of one are out of its reach. */
export function subagentNamed(configuration: Configuration, name: string): Profile | undefined {
  const eager = contributionsOf(configuration).filter(({ gates }) => gates.length === 0);
  refuseSubagentClashes(eager);
  return eager.flatMap(({ bundle }) => bundle.subagents ?? []).find(({ node }) => node.name === name);
}

/** Each call has its own, so that what one loads stays closed to the next. */
export class Offer {
  /** These two are changed in place as capabilities are loaded. */
  readonly tools: Tool[] = [];
  readonly subagents: Subagent[] = [];
  /** Those of the capabilities that need no loading. */
  readonly instructions: string[];
  private readonly loaded = new Set<tree.Profile>();
  private readonly heard = new Set<tree.Profile>();

  constructor(private readonly contributions: (Contribution & { tools: Tool[] })[]) {
    const everyTool = contributions.flatMap(({ tools, rules }) => tools.map((tool) => ({ ...tool, rules })));
    const defers = contributions.some(({ gates }) => gates.length > 0);
    refuseToolClashes(defers ? [...everyTool, this.loader([])] : everyTool);
    refuseSubagentClashes(contributions);
    this.instructions = this.reveal();
  }

  /** Adds the tools and subagents that are now within reach, and gives the instructions that come with them. */
  private reveal(): string[] {
    const instructions: string[] = [];
    const catalogue = new Set<tree.Profile>();
    for (const { node, bundle, gates, guides, tools, hooks } of this.contributions) {
      const closed = gates.find((gate) => !this.loaded.has(gate));
      if (closed) {
        catalogue.add(closed);
        continue;
      }
      for (const tool of tools) if (!this.tools.some(({ name }) => name === tool.name)) this.tools.push(tool);
      for (const profile of bundle.subagents ?? [])
        if (!this.subagents.some((each) => each.profile.node === profile.node)) this.subagents.push({ profile, hooks });
      if (!node || !guides || this.heard.has(node)) continue;
      this.heard.add(node);
      if (bundle.instructions) instructions.push(bundle.instructions);
    }
    if (catalogue.size + this.loaded.size > 0) {
      const at = this.tools.findIndex(({ name }) => name === LOADER);
      this.tools[at < 0 ? this.tools.length : at] = this.loader([...catalogue]);
    }
    return instructions;
  }

  /** It knows only the catalogue that the model was shown, so one reply cannot load a parent and its child. */
  private loader(catalogue: tree.Profile[]): Tool {
    const entries = catalogue.map(({ name, docstring }) => `\n- ${name}${docstring ? `: ${docstring}` : ''}`);
    const description = `Loads a capability, which brings instructions and tools. Not yet loaded:${entries.join('') || ' none.'}`;
    return builtinTool(LOADER, description, { id: { type: 'string' } }, ({ id }) => {
      const wanted = catalogue.filter(({ name }) => name === id);
      if (wanted.length === 0 && ![...this.loaded].some(({ name }) => name === id))
        throw new KediError('LookupError', `there is no capability ${JSON.stringify(id)} to load`);
      for (const node of wanted) this.loaded.add(node);
      return [`The capability ${id as string} is loaded.`, ...this.reveal()].join('\n\n');
    });
  }
}

function refuseToolClashes(tools: (Tool & Partial<Pick<Contribution, 'rules'>>)[]): void {
  refuseClashes(
    'tool',
    tools.map(({ name, origin, place, description, parameters, rules, server }) => [
      name,
      [origin, place, description, parameters, rules, server],
    ]),
  );
}

/** Starting a child needs no approval, so its owner's policy does not count. */
function refuseSubagentClashes(contributions: Contribution[]): void {
  refuseClashes(
    'subagent',
    contributions.flatMap(({ bundle: { subagents = [] }, rules }) =>
      subagents.map(({ node, scope }): Offered => [node.name, [scope.activation.module.source.path, rules.hooks]]),
    ),
  );
}

type Offered = [name: string, facts: unknown];

/** A name may come twice only for the same thing under the same policy and hooks. */
function refuseClashes(what: string, offered: Offered[]): void {
  const seen = new Map<string, unknown>();
  for (const [name, facts] of offered) {
    if (seen.has(name) && !isDeepStrictEqual(seen.get(name), facts))
      throw new KediError(
        'ValueError',
        `the ${what} name '${name}' is offered twice, by different owners or under different policies`,
      );
    seen.set(name, facts);
  }
}
