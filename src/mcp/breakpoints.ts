import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { resolve } from 'node:path';
import type { Input, LineRow, NamedRow } from './input';
import type { Session } from './session';

export type Wanted = Pick<Input, 'breakpoints' | 'functions' | 'filters'>;

interface Entry {
  label: string;
  /** The line that was asked for. */
  line?: number;
  isLogpoint?: boolean;
  verdict: Dap.Breakpoint;
  /** What a reply last said of it. */
  told?: string;
}

const OPTIONS = {
  condition: 'supportsConditionalBreakpoints',
  hitCondition: 'supportsHitConditionalBreakpoints',
  logMessage: 'supportsLogPoints',
} as const;

/** A session's breakpoints of every kind, with the adapter's latest verdict on each. */
export class Breakpoints {
  /** Each list is replaced whole, as in the protocol. */
  private readonly files = new Map<string, Entry[]>();
  private readonly others = new Map<'functions' | 'data' | 'filters', Entry[]>();
  private hasChosenFilter = false;

  constructor(private readonly session: Session) {}

  /** Whether any was set that can stop the program, apart from the adapter's default filters. */
  get canStop(): boolean {
    const filters = this.others.get('filters') ?? [];
    const stops = (entry: Entry): boolean => entry.verdict.verified && !entry.isLogpoint && !filters.includes(entry);
    return this.hasChosenFilter || this.entries.some(stops);
  }

  private get entries(): Entry[] {
    return [...this.files.values(), ...this.others.values()].flat();
  }

  async set({ breakpoints, functions, filters }: Wanted): Promise<void> {
    if (breakpoints) await this.setLines(breakpoints);
    if (functions) await this.setFunctions(functions);
    if (filters) await this.setFilters(filters);
  }

  /** Filters join the adapter's defaults here, so that asking for prompts does not let errors pass. `[]` has none. */
  setFirst({ filters, ...rest }: Wanted): Promise<void> {
    const defaults = filters?.length === 0 ? [] : this.session.target.defaultFilters;
    const kept = defaults.filter((name) => !filters?.some((row) => row.name === name)).map((name) => ({ name }));
    return this.set({ ...rest, filters: [...kept, ...(filters ?? [])] });
  }

  /** `find` tells the adapter where a name is. */
  async setData(rows: NamedRow[], find: (name: string) => Promise<Dap.DataBreakpointInfoArguments>): Promise<void> {
    const { client } = this.session.target;
    const breakpoints: Dap.DataBreakpoint[] = [];
    for (const { name, ...options } of rows) {
      this.checkOptions(options);
      const { dataId, description } = await client.request('dataBreakpointInfo', await find(name));
      if (dataId === null) throw new Error(`${name} cannot be watched: ${description}`);
      breakpoints.push({ dataId, ...options });
    }
    const verdicts = await client.request('setDataBreakpoints', { breakpoints });
    this.others.set('data', named('assignment to', rows, verdicts.breakpoints));
  }

  update(verdict: Dap.Breakpoint): void {
    const entry = this.entries.find((each) => each.verdict.id !== undefined && each.verdict.id === verdict.id);
    if (entry) entry.verdict = { line: entry.verdict.line, ...verdict };
  }

  list(): string[] {
    return this.entries.map((entry) => (entry.told = describe(entry)));
  }

  /** Those that are not where they were asked for, or not verified, and of which no reply has said so. */
  news(): string[] {
    return this.entries.flatMap((entry) => {
      const text = describe(entry);
      const isNews = text !== (entry.told ?? entry.label);
      entry.told = text;
      return isNews ? [`Breakpoint ${text === entry.label ? `${text}: now verified` : text}`] : [];
    });
  }

  private async setLines(rows: LineRow[]): Promise<void> {
    const { plan, target } = this.session;
    const byFile = new Map<string, Dap.SourceBreakpoint[]>();
    if (rows.length === 0) for (const path of this.files.keys()) byFile.set(path, []);
    for (const { path = plan.config.program, line, lines, ...options } of rows) {
      if (typeof path !== 'string') throw new Error('A row of "breakpoints" needs "path" in this session.');
      if (line === undefined && !lines) throw new Error('A row of "breakpoints" needs "lines" or "line".');
      this.checkOptions(options);
      const file = resolve(plan.base, path);
      const added = [line ?? [], lines ?? []].flat().map((each) => ({ line: each, ...options }));
      byFile.set(file, [...(byFile.get(file) ?? []), ...added]);
    }
    for (const [path, breakpoints] of byFile) {
      const verdicts = await target.client.request('setBreakpoints', { source: { path }, breakpoints });
      const entries = breakpoints.map((row, index) => ({
        label: `${this.session.shortPath(path)}:${row.line}${optionsText(row)}`,
        line: row.line,
        isLogpoint: row.logMessage !== undefined,
        verdict: verdicts.breakpoints[index] ?? { verified: false },
      }));
      this.files.set(path, entries);
    }
  }

  private async setFunctions(breakpoints: NamedRow[]): Promise<void> {
    if (breakpoints.length === 0 && !this.others.has('functions')) return;
    this.session.require('supportsFunctionBreakpoints', 'function breakpoints');
    for (const row of breakpoints) this.checkOptions(row);
    const verdicts = await this.session.target.client.request('setFunctionBreakpoints', { breakpoints });
    this.others.set('functions', named('function', breakpoints, verdicts.breakpoints));
  }

  private async setFilters(rows: NamedRow[]): Promise<void> {
    const { capabilities, client, defaultFilters } = this.session.target;
    const known = capabilities.exceptionBreakpointFilters ?? [];
    for (const { name, condition } of rows) {
      const filter = known.find((each) => each.filter === name);
      const names = known.map((each) => each.filter).join(', ') || 'none';
      if (!filter) throw new Error(`There is no filter "${name}"; the ${this.session.adapterId} adapter has ${names}.`);
      if (condition && !(filter.supportsCondition && capabilities.supportsExceptionFilterOptions)) {
        throw new Error(`The filter "${name}" takes no condition.`);
      }
    }
    if (known.length === 0) return;
    const plain = rows.filter((row) => !row.condition);
    const conditional = rows.filter((row) => row.condition);
    const filterOptions = conditional.map(({ name, condition }) => ({ filterId: name, condition }));
    const verdicts = await client.request('setExceptionBreakpoints', {
      filters: plain.map(({ name }) => name),
      ...(filterOptions.length > 0 && { filterOptions }),
    });
    this.others.set('filters', named('filter', [...plain, ...conditional], verdicts?.breakpoints));
    this.hasChosenFilter = rows.some(({ name }) => !defaultFilters.includes(name));
  }

  /** An adapter would ignore an option that it does not know, and so stop where it was told not to. */
  private checkOptions(row: Omit<Dap.SourceBreakpoint, 'line'>): void {
    for (const option of Object.keys(OPTIONS) as (keyof typeof OPTIONS)[]) {
      if (row[option]) this.session.require(OPTIONS[option], `"${option}"`);
    }
  }
}

function named(kind: string, rows: NamedRow[], verdicts: Dap.Breakpoint[] = []): Entry[] {
  return rows.map((row, index) => ({
    label: `${kind} ${row.name}${optionsText(row)}`,
    verdict: verdicts[index] ?? { verified: true },
  }));
}

function optionsText({ condition, hitCondition, logMessage }: Omit<Dap.SourceBreakpoint, 'line'>): string {
  return [
    condition && ` if ${condition}`,
    hitCondition && ` at hit ${hitCondition}`,
    logMessage && ` logs ${logMessage}`,
  ].join('');
}

function describe({ label, line, verdict }: Entry): string {
  if (!verdict.verified) return `${label}: not verified. ${verdict.message ?? 'The adapter gave no reason.'}`;
  const hasMoved = line !== undefined && verdict.line !== undefined && verdict.line !== line;
  return hasMoved ? `${label}: moved to line ${verdict.line}` : label;
}
