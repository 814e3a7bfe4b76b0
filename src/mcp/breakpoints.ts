import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { resolve } from 'node:path';
import { type Breakpoint, type Group, keyOf, type Options, type Location } from '../client/breakpoints';
import { shortPath } from '../client/places';
import type { Target } from '../client/target';
import type { PlacedRow, RequestedBreakpoints } from './adapter';
import type { NamedRow } from './input';
import type { Plan } from './plan';
import type { TreeBreakpoints } from './tree-breakpoints';

interface Owner {
  readonly target: Target;
  readonly tree: { readonly breakpoints: TreeBreakpoints };
  readonly plan: Plan;
  readonly testFile: string | undefined;
  readonly adapterId: string | undefined;
  require(capability: keyof Dap.Capabilities, what: string): void;
}

const CAPABILITY_FOR = {
  condition: 'supportsConditionalBreakpoints',
  hitCondition: 'supportsHitConditionalBreakpoints',
  logMessage: 'supportsLogPoints',
} as const;

const WORDS_FOR = { procedure: 'function', data: 'assignment to', instruction: 'instruction', filter: 'filter' };

/** Checks and sets the rows of a call as breakpoints, and words the adapter's status for each. */
export class Breakpoints {
  /** What a reply last said of each. */
  private readonly reported = new WeakMap<Breakpoint, string>();

  constructor(private readonly session: Owner) {}

  /** Whether any was set to stop the program, apart from the adapter's default filters. */
  get isAnySet(): boolean {
    const { defaultFilters } = this.session.target;
    return this.sent.all.some(({ site, logMessage }) =>
      site.kind === 'filter' ? !defaultFilters.includes(site.name) : logMessage === undefined,
    );
  }

  private get sent(): TreeBreakpoints {
    return this.session.tree.breakpoints;
  }

  async set({ breakpoints, functions, filters }: RequestedBreakpoints): Promise<void> {
    if (breakpoints) await this.setLines(breakpoints);
    if (functions) await this.setFunctions(functions);
    if (filters) await this.setFilters(filters);
  }

  /** Filters join the adapter's defaults here, so that asking for prompts does not let errors pass. `[]` has none. */
  setFirst({ filters, ...rest }: RequestedBreakpoints): Promise<void> {
    const defaults = filters?.length === 0 ? [] : this.session.target.defaultFilters;
    const kept = defaults.filter((name) => !filters?.some((row) => row.name === name)).map((name) => ({ name }));
    return this.set({ ...rest, filters: [...kept, ...(filters ?? [])] });
  }

  /** `find` tells the adapter where a name is. */
  async setData(rows: NamedRow[], find: (name: string) => Promise<Dap.DataBreakpointInfoArguments>): Promise<void> {
    const breakpoints: Breakpoint[] = [];
    for (const { name, ...options } of rows) {
      const { dataId, description } = await this.session.target.client.request('dataBreakpointInfo', await find(name));
      if (dataId === null) throw new Error(`${name} cannot be watched: ${description}`);
      breakpoints.push(this.checked({ kind: 'data', dataId, name }, options));
    }
    await this.sent.replace({ kind: 'data' }, breakpoints);
  }

  /** `find` gives the address that a name stands for. */
  async setInstructions(rows: NamedRow[], find: (name: string) => Promise<string>): Promise<void> {
    const breakpoints: Breakpoint[] = [];
    for (const { name, ...options } of rows) {
      breakpoints.push(this.checked({ kind: 'instruction', reference: await find(name), name }, options));
    }
    await this.sent.replace({ kind: 'instruction' }, breakpoints);
  }

  list(): string[] {
    return this.sent.all.map((breakpoint) => this.report(breakpoint));
  }

  /** Those that are not where they were asked for, or not verified, and of which no reply has said so. */
  unreported(): string[] {
    return this.sent.all.flatMap((breakpoint) => {
      const label = this.labelOf(breakpoint);
      const before = this.reported.get(breakpoint) ?? label;
      const text = this.report(breakpoint);
      return text === before ? [] : [`Breakpoint ${text === label ? `${text}: now verified` : text}`];
    });
  }

  private async setLines(rows: PlacedRow[]): Promise<void> {
    const { base, config } = this.session.plan;
    const byFile = new Map<string, [Group, Breakpoint[]]>();
    const add = (file: Group, added: Breakpoint[]): void => {
      const key = keyOf(file);
      byFile.set(key, [file, [...(byFile.get(key)?.[1] ?? []), ...added]]);
    };
    if (rows.length === 0) for (const { site } of this.sent.all) if (site.kind === 'line') add(site, []);
    for (const { path: given = this.session.testFile ?? config.program, line, lines, column, ...options } of rows) {
      if (typeof given !== 'string') throw new Error('A row of "breakpoints" needs "path" in this session.');
      if (line === undefined && !lines) throw new Error('A row of "breakpoints" needs "lines" or "line".');
      const path = resolve(base, given);
      const added = [line ?? [], lines ?? []]
        .flat()
        .map((at) => this.checked({ kind: 'line', path, line: at, column }, options));
      add({ kind: 'line', path }, added);
    }
    for (const [file, breakpoints] of byFile.values()) await this.sent.replace(file, breakpoints);
  }

  private async setFunctions(rows: NamedRow[]): Promise<void> {
    if (rows.length === 0 && this.sent.in({ kind: 'procedure' }).length === 0) return;
    this.session.require('supportsFunctionBreakpoints', 'function breakpoints');
    const breakpoints = rows.map(({ name, ...options }) => this.checked({ kind: 'procedure', name }, options));
    await this.sent.replace({ kind: 'procedure' }, breakpoints);
  }

  private async setFilters(rows: NamedRow[]): Promise<void> {
    const { capabilities, filters } = this.session.target;
    const breakpoints = rows.map(({ name, condition }): Breakpoint => {
      const filter = filters.find((each) => each.filter === name);
      const names = filters.map((each) => each.filter).join(', ') || 'none';
      if (!filter) throw new Error(`There is no filter "${name}"; the ${this.session.adapterId} adapter has ${names}.`);
      if (condition && !(filter.supportsCondition && capabilities.supportsExceptionFilterOptions)) {
        throw new Error(`The filter "${name}" takes no condition.`);
      }
      return { site: { kind: 'filter', name }, condition };
    });
    if (filters.length > 0) await this.sent.replace({ kind: 'filter' }, breakpoints);
  }

  /** An adapter would ignore an option that it does not know, and so stop where it was told not to. */
  private checked(site: Location, options: Options): Breakpoint {
    for (const option of Object.keys(CAPABILITY_FOR) as (keyof Options)[]) {
      if (options[option]) this.session.require(CAPABILITY_FOR[option], `"${option}"`);
    }
    return { site, ...options };
  }

  private labelOf({ site, condition, hitCondition, logMessage }: Breakpoint): string {
    return [
      site.kind === 'line'
        ? `${shortPath(this.session.plan.base, site.path)}:${site.line}`
        : `${WORDS_FOR[site.kind]} ${site.name}`,
      condition && ` if ${condition}`,
      hitCondition && ` at hit ${hitCondition}`,
      logMessage && ` logs ${logMessage}`,
    ].join('');
  }

  /** Describes it, and remembers having done so. */
  private report(breakpoint: Breakpoint): string {
    const text = this.labelOf(breakpoint) + statusText(breakpoint.site, this.sent.statusOf(breakpoint));
    this.reported.set(breakpoint, text);
    return text;
  }
}

function statusText(site: Location, status: Dap.Breakpoint | undefined): string {
  if (!status?.verified) return `: not verified. ${status?.message ?? 'The adapter gave no reason.'}`;
  const hasMoved = site.kind === 'line' && status.line !== undefined && status.line !== site.line;
  return hasMoved ? `: moved to line ${status.line}` : '';
}
