/** The tools that the code of one model call may find, and those of them that it may call. */
import { createHash } from 'node:crypto';
import { KediError } from '../../errors';
import { definitionOf } from '../agent/agent';
import type { JsonObject, Tool } from '../agent/tool';
import type { JsonSchema } from '../request';
import type { CodeModeSettings } from './settings';

/** Python's keywords and built-in functions, and the module that code needs to await several calls. */
const RESERVED =
  `False None True and as assert async await break class continue def del elif else except finally for from
  global if import in is lambda nonlocal not or pass raise return try while with yield asyncio
  abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex delattr
  dict dir divmod enumerate eval exec filter float format frozenset getattr globals hasattr hash hex id input int
  isinstance issubclass iter len list locals map max memoryview min next object oct open ord pow print property range
  repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip`.split(/\s+/);

/** Undefined for a tool that does not say what it returns. */
export type ResultSchema = (tool: Tool) => Promise<JsonSchema | undefined>;

export class Catalog {
  /** By the name that the code calls: the name of the tool. */
  readonly hydrated = new Map<string, string>();

  constructor(
    private readonly tools: () => Tool[],
    private readonly settings: CodeModeSettings,
    private readonly asksForReasons = false,
  ) {}

  named(name: string): Tool | undefined {
    return this.tools().find((tool) => tool.name === name);
  }

  hasCallable(callable: string): boolean {
    return this.tools().some(({ name }) => callableName(name) === callable);
  }

  /** Names that hold more of the query's words come first. */
  search(query: string, limit: number, cursor: string): string {
    const { max_search_limit: most } = this.settings;
    if (limit < 1 || limit > most) refuse(`limit must be from 1 to ${most}`);
    const all = this.tools()
      .map(({ name }) => name)
      .sort();
    const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const score = (name: string): number => words.filter((word) => name.toLowerCase().includes(word)).length;
    const found = words.length > 0 ? all.filter(score).sort((a, b) => score(b) - score(a)) : all;
    const cursorAt = (offset: number): string =>
      `${offset}-${createHash('sha256')
        .update(JSON.stringify([all, query, limit, offset]))
        .digest('hex')
        .slice(0, 8)}`;
    const start = cursor ? parseInt(cursor) : 0;
    if (cursor && cursor !== cursorAt(start)) refuse('this cursor is of another query, limit or list of tools');
    const end = start + limit;
    return this.bounded({
      tool_names: found.slice(start, end),
      next_cursor: end < found.length ? cursorAt(end) : null,
    });
  }

  /** Gives the schemas of all these tools and lets the code call them, or fails and changes nothing. */
  async hydrate(names: string[], resultSchema: ResultSchema): Promise<string> {
    if (names.length === 0) refuse('name at least one tool');
    const next = new Map(this.hydrated);
    const schemas: JsonObject[] = [];
    for (const [at, name] of names.entries()) {
      const tool = this.named(name) ?? refuse(`there is no tool named '${name}'`);
      if (names.indexOf(name) < at) refuse(`the tool '${name}' is named twice`);
      const callable = callableName(name);
      const other = next.get(callable) ?? name;
      if (other !== name) refuse(`the tools '${other}' and '${name}' would both be called as ${callable}`);
      next.set(callable, name);
      const output = await resultSchema(tool);
      schemas.push({
        name,
        callable_name: callable,
        description: tool.description,
        input_schema: definitionOf(tool, this.asksForReasons).parameters,
        ...(output && { output_schema: output }),
        sequential: true,
      });
    }
    const { max_hydrated_tools: most } = this.settings;
    if (next.size > most) refuse(`that makes ${next.size} tools, and max_hydrated_tools is ${most}`);
    const text = this.bounded({ tools: schemas });
    for (const [callable, name] of next) this.hydrated.set(callable, name);
    return text;
  }

  private bounded(result: JsonObject): string {
    const text = JSON.stringify(result);
    const [bytes, most] = [Buffer.byteLength(text), this.settings.max_discovery_result_bytes];
    return bytes <= most ? text : refuse(`that takes ${bytes} bytes, and max_discovery_result_bytes is ${most}`);
  }
}

/** A tool may have a name that Python cannot spell or already uses, as those of MCP servers often do. */
export function callableName(name: string): string {
  const word = name.normalize('NFKC').replace(/\P{XID_Continue}/gu, '_');
  if (RESERVED.includes(word)) return `${word}_`;
  return /^[\p{XID_Start}_]/u.test(word) ? word : `_${word}`;
}

function refuse(problem: string): never {
  throw new KediError('ValueError', problem);
}
