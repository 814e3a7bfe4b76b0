/** Which call of an earlier run stands for a call of a later one. */
import { getOrCreate } from '../../base/maps';
import type { CallRecord } from '../../worker/protocol/calls';

export type Addressed = Pick<CallRecord, 'id' | 'address' | 'line'>;

/** What an address takes from its statements' own words and from Python's arguments, and its count of repeats. */
const DIGESTS = /#\w{7}(?:~\d+)?|\(\w{7}\)|\*\d+/g;

/**
 * The closest match first. Editing a prompt changes its address, so the second keeps only the procedures, captures and
 * loop passes. The third lets the captures change too, if the line has not.
 */
const KEYS: ((call: Addressed) => string)[] = [
  ({ address }) => address,
  ({ address }) => address.replace(DIGESTS, ''),
  ({ address, line }) => `${line} ${address.replace(DIGESTS, '').replace(/\[[^[\]]*\]/g, '')}`,
];

export class Pairing {
  /** By the later call's id. */
  private readonly partners = new Map<number, number>();
  private readonly taken = new Set<number>();
  /** For each of `KEYS`, made when it is first needed: the earlier calls' ids, the first one last. */
  private readonly indexes: Map<string, number[]>[] = [];

  constructor(private readonly earlier: readonly Addressed[]) {}

  partnerOf(id: number): number | undefined {
    return this.partners.get(id);
  }

  /** Calls that come one at a time, as in a run that goes on, each take the best partner that is still free. */
  pair(later: readonly Addressed[]): void {
    for (const [level, keyOf] of KEYS.entries()) {
      for (const call of later) {
        if (this.partners.has(call.id)) continue;
        const candidates = (this.indexes[level] ??= this.indexBy(keyOf)).get(keyOf(call)) ?? [];
        let partner = candidates.pop();
        // An equal address is certain, even if a call that came earlier has guessed at that partner.
        while (level > 0 && partner !== undefined && this.taken.has(partner)) partner = candidates.pop();
        if (partner === undefined) continue;
        this.partners.set(call.id, partner);
        this.taken.add(partner);
      }
    }
  }

  private indexBy(keyOf: (call: Addressed) => string): Map<string, number[]> {
    const index = new Map<string, number[]>();
    for (const call of this.earlier.toReversed()) getOrCreate(index, keyOf(call), () => []).push(call.id);
    return index;
  }
}
