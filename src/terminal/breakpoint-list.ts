import { isDeepStrictEqual } from 'node:util';
import { type Breakpoints, keyOf, type Options as AdapterOptions, type Location } from '../client/breakpoints';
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
  site: Location;
}

export function locationText(site: Location): string {
  if (site.kind === 'line') return `at ${placeText(site)}`;
  return site.kind === 'procedure' ? `in ${site.name}` : `on ${site.name}`;
}

/** The user's breakpoints, numbered, and kept the same as the adapter's. */
export class BreakpointList {
  /** The adapter's ids of those that were removed or disabled. A stop that waits for its turn may still name one. */
  readonly removedIds = new Set<number | undefined>();
  private entries: Breakpoint[] = [];
  private lastNumber = 0;

  constructor(private readonly sent: Breakpoints) {}

  get all(): Breakpoint[] {
    return this.entries.filter(({ number }) => number > 0);
  }

  at(site: Location): Breakpoint[] {
    const identity = (each: Location): object => ({ ...each, path: keyOf(each) });
    return this.all.filter((each) => isDeepStrictEqual(identity(each.site), identity(site)));
  }

  withIds(ids: number[] = []): Breakpoint[] {
    return this.all.filter((each) => ids.includes(this.sent.statusOf(each)?.id ?? NaN));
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
    const problem = this.sent.statusOf(breakpoint)?.message;
    return [
      `Breakpoint ${number} ${locationText(site)}`,
      ...notes.flatMap((note) => (note ? dim(`, ${note}`) : [])),
      problem ? styled('red', ` cannot stop: ${problem}`) : '',
    ];
  }

  /** Throws the adapter's refusal, and then changes nothing. */
  async add(site: Location, options: Options): Promise<Breakpoint> {
    const added = { ...options, site, number: options.endsAt === 'stop' ? 0 : this.lastNumber + 1 };
    await this.commit([...this.entries, added], added);
    this.lastNumber = Math.max(this.lastNumber, added.number);
    return added;
  }

  /** Throws the adapter's refusal, and then changes nothing. */
  async change(old: Breakpoint, options: Options): Promise<Breakpoint> {
    const changed = { ...old, ...options };
    if (changed.isDisabled) this.noteRemoved(old);
    await this.commit(this.entries.with(this.entries.indexOf(old), changed), changed);
    return changed;
  }

  async remove(gone: Breakpoint[]): Promise<void> {
    for (const each of gone) this.noteRemoved(each);
    this.entries = this.entries.filter((each) => !gone.includes(each));
    for (const site of new Map(gone.map((each) => [keyOf(each.site), each.site])).values()) await this.send(site);
  }

  /** Removes those that end with a stop at which `hit` were hit. */
  removeTemporary(hit: Breakpoint[]): Promise<void> {
    return this.remove(this.entries.filter((each) => each.endsAt === 'stop' || (each.endsAt && hit.includes(each))));
  }

  private noteRemoved(breakpoint: Breakpoint): void {
    this.removedIds.add(this.sent.statusOf(breakpoint)?.id);
  }

  private async commit(entries: Breakpoint[], changed: Breakpoint): Promise<void> {
    const { site } = changed;
    await this.send(site, entries);
    const status = this.sent.statusOf(changed);
    if (!status || status.verified) return void (this.entries = entries);
    await this.send(site);
    throw new Error(`Cannot stop ${locationText(site)}. ${status.message ?? ''}`.trim());
  }

  private send(like: Location, entries = this.entries): Promise<void> {
    const enabled = entries.filter(({ site, isDisabled }) => !isDisabled && keyOf(site) === keyOf(like));
    return this.sent.replace(like, enabled);
  }
}
