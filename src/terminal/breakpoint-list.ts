import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { isDeepStrictEqual } from 'node:util';
import type { DapClient } from '../client/client';
import { dim, type Line, styled } from './line';
import { type Place, placeText } from './places';

export type Site =
  ({ kind: 'line' } & Place) | { kind: 'procedure'; name: string } | { kind: 'data'; dataId: string; name: string };

export interface Options {
  condition?: string;
  hitCondition?: string;
  logMessage?: string;
  isDisabled?: boolean;
  /** It goes once it is hit, or at the next stop wherever that is. */
  endsAt?: 'hit' | 'stop';
}

export interface Breakpoint extends Options {
  /** Ours, which outlasts a change of options as the adapter's id does not. That of `until` has 0, and is not listed. */
  number: number;
  site: Site;
}

export function siteText(site: Site): string {
  if (site.kind === 'line') return `at ${placeText(site)}`;
  return site.kind === 'procedure' ? `in ${site.name}` : `on ${site.name}`;
}

/** The adapter replaces a whole set at a time: a file's lines, the procedures, or the variables. */
const setOf = (site: Site): string => (site.kind === 'line' ? `line ${site.path}` : site.kind);

/** The user's breakpoints, numbered, and kept the same as the adapter's. */
export class BreakpointList {
  /** The adapter's ids of those that were removed or disabled. A stop that waits for its turn may still name one. */
  readonly withdrawnIds = new Set<number | undefined>();
  private entries: Breakpoint[] = [];
  /** The adapter's latest word on each, by number. */
  private readonly verdicts = new Map<number, Dap.Breakpoint>();
  private lastNumber = 0;

  constructor(private readonly client: DapClient) {
    client.on('breakpoint', ({ breakpoint }) => {
      for (const [number, { id }] of this.verdicts) if (id === breakpoint.id) this.verdicts.set(number, breakpoint);
    });
  }

  get all(): Breakpoint[] {
    return this.entries.filter(({ number }) => number > 0);
  }

  at(site: Site): Breakpoint[] {
    return this.all.filter((each) => isDeepStrictEqual(each.site, site));
  }

  withIds(ids: number[] = []): Breakpoint[] {
    return this.all.filter(({ number }) => ids.includes(this.verdicts.get(number)?.id ?? NaN));
  }

  describe({ number, site, condition, hitCondition, logMessage, isDisabled, endsAt }: Breakpoint): Line {
    const notes = [
      hitCondition && `hits ${hitCondition}`,
      condition && `if ${condition}`,
      logMessage && `logs ${logMessage}`,
      endsAt && 'once',
      isDisabled && 'disabled',
    ];
    const problem = this.verdicts.get(number)?.message;
    return [
      `Breakpoint ${number} ${siteText(site)}`,
      ...notes.flatMap((note) => (note ? dim(`, ${note}`) : [])),
      problem ? styled('red', ` cannot stop: ${problem}`) : '',
    ];
  }

  /** Throws the adapter's refusal, and then changes nothing. */
  async add(site: Site, options: Options): Promise<Breakpoint> {
    const added = { ...options, site, number: options.endsAt === 'stop' ? 0 : this.lastNumber + 1 };
    await this.adopt([...this.entries, added], added);
    this.lastNumber = Math.max(this.lastNumber, added.number);
    return added;
  }

  /** Throws the adapter's refusal, and then changes nothing. */
  async change(old: Breakpoint, options: Options): Promise<Breakpoint> {
    const changed = { ...old, ...options };
    if (changed.isDisabled) this.withdraw(old);
    await this.adopt(this.entries.with(this.entries.indexOf(old), changed), changed);
    return changed;
  }

  async remove(gone: Breakpoint[]): Promise<void> {
    for (const each of gone) this.withdraw(each);
    this.entries = this.entries.filter((each) => !gone.includes(each));
    for (const site of new Map(gone.map((each) => [setOf(each.site), each.site])).values()) await this.send(site);
  }

  /** Removes those that end with a stop at which `hit` were hit. */
  removeSpent(hit: Breakpoint[]): Promise<void> {
    return this.remove(this.entries.filter((each) => each.endsAt === 'stop' || (each.endsAt && hit.includes(each))));
  }

  private withdraw({ number }: Breakpoint): void {
    this.withdrawnIds.add(this.verdicts.get(number)?.id);
  }

  private async adopt(entries: Breakpoint[], { number, site }: Breakpoint): Promise<void> {
    const before = this.entries;
    this.entries = entries;
    await this.send(site);
    const verdict = this.verdicts.get(number);
    if (!verdict || verdict.verified) return;
    this.entries = before;
    await this.send(site);
    throw new Error(`Cannot stop ${siteText(site)}. ${verdict.message ?? ''}`.trim());
  }

  private async send(site: Site): Promise<void> {
    const set = this.entries.filter((each) => setOf(each.site) === setOf(site));
    for (const { number } of set) this.verdicts.delete(number);
    const enabled = set.filter(({ isDisabled }) => !isDisabled);
    const { breakpoints } = await this.request(site, enabled);
    enabled.forEach(({ number }, index) => this.verdicts.set(number, breakpoints[index] ?? { verified: false }));
  }

  private request(like: Site, set: Breakpoint[]): Promise<{ breakpoints: Dap.Breakpoint[] }> {
    const rows = <Row>(rowOf: (site: Site) => Row | false): Row[] =>
      set.flatMap(({ site, condition, hitCondition, logMessage }) => {
        const row = rowOf(site);
        return row ? [{ ...row, condition, hitCondition, logMessage }] : [];
      });
    switch (like.kind) {
      case 'line': {
        const breakpoints = rows((site) => site.kind === 'line' && { line: site.line });
        return this.client.request('setBreakpoints', { source: { path: like.path }, breakpoints });
      }
      case 'procedure': {
        const breakpoints = rows((site) => site.kind === 'procedure' && { name: site.name });
        return this.client.request('setFunctionBreakpoints', { breakpoints });
      }
      case 'data': {
        const breakpoints = rows((site) => site.kind === 'data' && { dataId: site.dataId });
        return this.client.request('setDataBreakpoints', { breakpoints });
      }
    }
  }
}
