/** What a record and its capabilities offer one call, as the model loads those that are deferred. */
import { isDeepStrictEqual } from 'node:util';
import type * as tree from '../../../grammar/tree';
import { KediError } from '../../errors';
import { builtinTool } from '../../models/agent/builtin-tool';
import type { Hook } from '../../models/agent/handlers';
import type { Tool } from '../../models/agent/tool';
import type { Configuration } from '../directives/configuration';

export const LOADER = 'load_capability';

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

/** Each call has its own, so that what one loads stays closed to the next. */
export class Offer {
  /** Changed in place as capabilities are loaded. */
  readonly tools: Tool[] = [];
  /** Those of the capabilities that need no loading. */
  readonly instructions: string[];
  private readonly loaded = new Set<tree.Profile>();
  private readonly heard = new Set<tree.Profile>();

  constructor(private readonly contributions: (Contribution & { tools: Tool[] })[]) {
    const everyTool = contributions.flatMap(({ tools, rules }) => tools.map((tool) => ({ ...tool, rules })));
    const defers = contributions.some(({ gates }) => gates.length > 0);
    refuseClashes(defers ? [...everyTool, this.loader([])] : everyTool);
    this.instructions = this.reveal();
  }

  /** Adds the tools that are now within reach, and gives the instructions that come with them. */
  private reveal(): string[] {
    const instructions: string[] = [];
    const catalogue = new Set<tree.Profile>();
    for (const { node, bundle, gates, guides, tools } of this.contributions) {
      const closed = gates.find((gate) => !this.loaded.has(gate));
      if (closed) {
        catalogue.add(closed);
        continue;
      }
      for (const tool of tools) if (!this.tools.some(({ name }) => name === tool.name)) this.tools.push(tool);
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

/** A name may come twice only for the same tool under the same policy and hooks. */
function refuseClashes(tools: (Tool & Partial<Pick<Contribution, 'rules'>>)[]): void {
  const seen = new Map<string, unknown>();
  for (const { name, origin, place, description, parameters, rules, server } of tools) {
    const facts = [origin, place, description, parameters, rules, server];
    if (seen.has(name) && !isDeepStrictEqual(seen.get(name), facts))
      throw new KediError(
        'ValueError',
        `the tool name '${name}' is offered twice, by different owners or under different policies`,
      );
    seen.set(name, facts);
  }
}
