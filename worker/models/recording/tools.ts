/** The results of tools and the tool lists of MCP servers, as every store keeps and finds them. */
import { isDeepStrictEqual } from 'node:util';
import type { ToolDefinition } from '../request';
import { asFields, type Fields, type ListEntry, type ResultEntry, type ToolEntry } from './format';
import { outlineOf } from './matching';
import { diffOf } from './nearest';
import type { Restored } from './placeholders';
import { recordingError, replayMiss, type ServerUse, type ToolResult, type ToolResults, type ToolUse } from './store';

/** How a store keeps secrets out of what it holds. */
export interface Hiding {
  hide(fields: Fields): Fields;
  /** What was stored, as `hide` would give it now. */
  hideAfresh(stored: Fields): Fields;
  restore(stored: Fields): Restored;
}

export const NO_HIDING: Hiding = {
  hide: (fields) => fields,
  hideAfresh: (stored) => stored,
  restore: (fields) => ({ fields, gaps: [] }),
};

export interface ToolRules {
  /** The results of the program's own tools are given too, and not only those of MCP servers. */
  replaysOwn: boolean;
  hiding(): Hiding;
  /** Present if what the store lacks is a miss. `hasServers` is false for a recording from before they were kept. */
  replay?: { path: string; advice: string; hasServers: boolean };
  add?(entry: ToolEntry): void;
}

export class StoredTools {
  private readonly results = new Map<string, ResultEntry>();
  private readonly lists = new Map<string, ListEntry>();

  /** Of two entries for one use the later wins, since a tool that ran again is what later requests followed. */
  constructor(
    entries: ToolEntry[],
    private readonly rules: ToolRules,
  ) {
    for (const entry of entries) {
      if ('tool' in entry) this.results.set(`${entry.answer} ${entry.index}`, entry);
      else for (const key of keysOf(entry)) this.lists.set(key, entry);
    }
  }

  /** `answer` names one answer for as long as the store lasts. */
  resultsOf(answer: string, origin: 'stored' | 'fresh'): ToolResults {
    const ownerOf = ({ fact }: ToolUse): string => (fact ? `${answer} ${fact}` : answer);
    const held = (use: ToolUse): ResultEntry | undefined => this.results.get(`${ownerOf(use)} ${use.index}`);
    return {
      find: (use) => (origin === 'stored' ? this.find(use, held(use)) : undefined),
      keep: (use, result) => {
        if (!this.rules.add) return;
        const { tool, index } = use;
        const hidden = this.rules.hiding().hide(asFields({ arguments: use.arguments, result }));
        const entry = { tool, answer: ownerOf(use), index, ...hidden } as ResultEntry;
        if (!isDeepStrictEqual(entry, held(use))) this.rules.add(entry);
      },
    };
  }

  async listTools(use: ServerUse, live: () => Promise<ToolDefinition[]>): Promise<ToolDefinition[]> {
    const { rules } = this;
    const { name, server, address, index } = use;
    const held = keysOf(use).flatMap((key) => this.lists.get(key) ?? [])[0];
    if (rules.replay?.hasServers) {
      const subject = `the tools of the MCP server '${name}'`;
      if (!held) throw this.miss(`does not hold ${subject}.`);
      return this.restored({ tools: held.tools }, subject)?.tools as unknown as ToolDefinition[];
    }
    const tools = await live();
    if (!rules.add) return tools;
    const entry = { server, address, index, ...rules.hiding().hide(asFields({ tools })) } as ListEntry;
    if (!isDeepStrictEqual(entry, held)) rules.add(entry);
    return tools;
  }

  private find(use: ToolUse, held: ResultEntry | undefined): ToolResult | undefined {
    const { rules } = this;
    if (use.fact) return (held?.result as ToolResult | undefined) ?? { text: '' };
    if (!use.isMcp && !rules.replaysOwn) return undefined;
    const hiding = rules.hiding();
    const asked = hiding.hide(asFields({ tool: use.tool, arguments: use.arguments }));
    const recorded = held && hiding.hideAfresh({ tool: held.tool, arguments: held.arguments });
    // A failed call is made again wherever that is allowed, as a failed request is.
    if (held && isDeepStrictEqual(asked, recorded) && (rules.replay || !held.result.isFatal)) {
      return this.restored({ result: held.result }, `the result of ${use.tool}`)?.result as ToolResult | undefined;
    }
    if (!rules.replay || (use.isMcp && !rules.replay.hasServers)) return undefined;
    const difference = recorded ? `\n${diffOf(recorded, asked)}` : '';
    throw this.miss(`does not hold a result for this call of ${use.tool}, which was not run.${difference}`);
  }

  /** Undefined if a secret cannot be put back, and the tool may run instead. */
  private restored(stored: Fields, subject: string): Fields | undefined {
    const { replay } = this.rules;
    const { fields, gaps } = this.rules.hiding().restore(stored);
    if (gaps.length === 0) return fields;
    if (!replay) return undefined;
    throw recordingError(`In ${subject}, ${replay.path} holds ${gaps.join(', and ')}.`);
  }

  private miss(problem: string): Error {
    const { path, advice } = this.rules.replay ?? {};
    return replayMiss(`${path} ${problem}\n${advice}`);
  }
}

/**
 * The closest first. A server's path or port often differs between machines, so its place in the call serves too. A
 * wrong list does no harm: it is part of the request, which then misses.
 */
function keysOf({ server, address, index }: Omit<ServerUse, 'name'>): string[] {
  const places = [`${address} ${index}`, `${outlineOf(address)} ${index} outline`];
  return [...places.map((place) => `${server} ${place}`), server, ...places];
}
