import { isDeepStrictEqual } from 'node:util';
import { type Breakpoints, keyOf, type Options as AdapterOptions, type Site } from '../client/breakpoints';
import { dim, type Line, styled } from './line';
import { placeText } from './places';

export interface Options extends AdapterOptions {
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

/** The user's breakpoints, numbered, and kept the same as the adapter's. */
export class BreakpointList {
  /** The adapter's ids of those that were removed or disabled. A stop that waits for its turn may still name one. */
  readonly withdrawnIds = new Set<number | undefined>();
  private entries: Breakpoint[] = [];
  private lastNumber = 0;

  constructor(private readonly sent: Breakpoints) {}

  get all(): Breakpoint[] {
    return this.entries.filter(({ number }) => number > 0);
  }

  at(site: Site): Breakpoint[] {
    return this.all.filter((each) => isDeepStrictEqual(each.site, site));
  }

  withIds(ids: number[] = []): Breakpoint[] {
    return this.all.filter((each) => ids.includes(this.sent.verdictOn(each)?.id ?? NaN));
  }

  describe(breakpoint: Breakpoint): Line {
    const { number, site, condition, hitCondition, logMessage, isDisabled, endsAt } = breakpoint;
    const notes = [
      hitCondition && `hits ${hitCondition}`,
      condition && `if ${condition}`,
      logMessage && `logs ${logMessage}`,
      endsAt && 'once',
      isDisabled && 'disabled',
    ];
    const problem = this.sent.verdictOn(breakpoint)?.message;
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
    for (const site of new Map(gone.map((each) => [keyOf(each.site), each.site])).values()) await this.send(site);
  }

  /** Removes those that end with a stop at which `hit` were hit. */
  removeSpent(hit: Breakpoint[]): Promise<void> {
    return this.remove(this.entries.filter((each) => each.endsAt === 'stop' || (each.endsAt && hit.includes(each))));
  }

  private withdraw(breakpoint: Breakpoint): void {
    this.withdrawnIds.add(this.sent.verdictOn(breakpoint)?.id);
  }

  private async adopt(entries: Breakpoint[], newcomer: Breakpoint): Promise<void> {
    const { site } = newcomer;
    await this.send(site, entries);
    const verdict = this.sent.verdictOn(newcomer);
    if (!verdict || verdict.verified) return void (this.entries = entries);
    await this.send(site);
    throw new Error(`Cannot stop ${siteText(site)}. ${verdict.message ?? ''}`.trim());
  }

  private send(like: Site, entries = this.entries): Promise<void> {
    const enabled = entries.filter(({ site, isDisabled }) => !isDisabled && keyOf(site) === keyOf(like));
    return this.sent.replace(like, enabled);
  }
}
