import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { realPath } from '../run/source-file';
import type { DapClient } from './client';
import type { Place } from './places';

export type Location =
  | ({ kind: 'line'; column?: number } & Place)
  | { kind: 'procedure'; name: string }
  | { kind: 'data'; dataId: string; name: string }
  | { kind: 'instruction'; reference: string; name: string }
  | { kind: 'filter'; name: string };

export interface Options {
  condition?: string;
  hitCondition?: string;
  logMessage?: string;
}

export interface Breakpoint extends Options {
  site: Location;
}

/** The protocol replaces a whole group at a time: a file's lines, or all those of another kind. */
export type Group = { kind: 'line'; path: string } | { kind: Exclude<Location['kind'], 'line'> };

/** One file has one group, however its path is spelled. */
export const keyOf = (group: Group): string => (group.kind === 'line' ? `line ${realPath(group.path)}` : group.kind);

/** The breakpoints that an adapter has been sent, and the latest status of each. */
export class Breakpoints {
  private readonly groups = new Map<string, Breakpoint[]>();
  private readonly statuses = new WeakMap<Breakpoint, Dap.Breakpoint>();

  constructor(private readonly client: DapClient) {
    client.on('breakpoint', ({ breakpoint: news }) => {
      for (const breakpoint of this.all) {
        const old = this.statusOf(breakpoint);
        if (news.id !== undefined && old?.id === news.id) this.statuses.set(breakpoint, { line: old.line, ...news });
      }
    });
  }

  get all(): Breakpoint[] {
    return [...this.groups.values()].flat();
  }

  in(group: Group): Breakpoint[] {
    return this.groups.get(keyOf(group)) ?? [];
  }

  /** Undefined for an object that was never sent. */
  statusOf(breakpoint: Breakpoint): Dap.Breakpoint | undefined {
    return this.statuses.get(breakpoint);
  }

  /** All of `breakpoints` must belong to `group`. */
  async replace(group: Group, breakpoints: Breakpoint[]): Promise<void> {
    // The statuses of filters with a condition come last.
    const isLast = ({ site, condition }: Breakpoint): number => Number(site.kind === 'filter' && !!condition);
    const ordered = breakpoints.toSorted((one, other) => isLast(one) - isLast(other));
    const statuses = (await this.send(group, ordered))?.breakpoints ?? [];
    this.groups.set(keyOf(group), ordered);
    // An adapter need not verify filters.
    ordered.forEach((each, index) => this.statuses.set(each, statuses[index] ?? { verified: group.kind === 'filter' }));
  }

  private send(group: Group, all: Breakpoint[]): Promise<{ breakpoints?: Dap.Breakpoint[] } | undefined> {
    const rows = <Row>(rowOf: (site: Location) => Row | false): (Row & Options)[] =>
      all.flatMap(({ site, condition, hitCondition, logMessage }) => {
        const row = rowOf(site);
        return row ? [{ ...row, condition, hitCondition, logMessage }] : [];
      });
    switch (group.kind) {
      case 'line': {
        const breakpoints = rows((site) => site.kind === 'line' && { line: site.line, column: site.column });
        return this.client.request('setBreakpoints', { source: { path: group.path }, breakpoints });
      }
      case 'procedure': {
        const breakpoints = rows((site) => site.kind === 'procedure' && { name: site.name });
        return this.client.request('setFunctionBreakpoints', { breakpoints });
      }
      case 'data': {
        const breakpoints = rows((site) => site.kind === 'data' && { dataId: site.dataId });
        return this.client.request('setDataBreakpoints', { breakpoints });
      }
      case 'instruction': {
        const breakpoints = rows((site) => site.kind === 'instruction' && { instructionReference: site.reference });
        return this.client.request('setInstructionBreakpoints', { breakpoints });
      }
      case 'filter': {
        const filters = rows((site) => site.kind === 'filter' && { filterId: site.name });
        const filterOptions = filters.filter(({ condition }) => condition);
        return this.client.request('setExceptionBreakpoints', {
          filters: filters.filter(({ condition }) => !condition).map(({ filterId }) => filterId),
          ...(filterOptions.length > 0 && { filterOptions }),
        });
      }
    }
  }
}
