/** The model calls of a run, as the worker reported them: not masked, and bounded in memory. */
import { limits } from '../../base/limits';
import type { CallRecord } from '../../worker/protocol/calls';
import { mediaChars, MediaRoom, withoutRoom } from '../../worker/protocol/media';
import { CallTotals } from './call-totals';

export interface KeptCall extends CallRecord {
  /** Says why the texts are missing. */
  dropped?: string;
}

/** The calls at one moment. Nothing in it ever changes. */
export interface CallList {
  /** How many of the run's first calls are no longer listed. */
  forgotten: number;
  /** The call of id `forgotten + 1` comes first. One that has not been reported yet leaves a gap. */
  calls: readonly (KeptCall | undefined)[];
  /** Whether any of the run's tool calls has stored an artifact. */
  hasArtifacts?: boolean;
}

const DROPPED = `The texts of this call made room for newer ones; ${limits.modelCallChars} characters are kept.`;
/** The oldest calls are forgotten in batches, since each removal moves all the others. */
const FORGOTTEN_AT_ONCE = limits.modelCalls / 100;

export const callIn = ({ calls, forgotten }: CallList, id: number): KeptCall | undefined => calls[id - forgotten - 1];

export class CallLog {
  readonly totals = new CallTotals();
  private calls: (KeptCall | undefined)[] = [];
  private forgotten = 0;
  /** Someone holds `calls`, so it is copied before the next change. */
  private isShared = false;
  /** The size of each call that has its texts, the least recently changed first. */
  private readonly sizes = new Map<number, number>();
  private chars = 0;
  private readonly mediaRoom = new MediaRoom();
  private hasArtifacts = false;
  /** Calls that will be reported again, which the totals must know even once they are forgotten. */
  private readonly unfinished = new Map<number, KeptCall>();

  get(id: number): KeptCall | undefined {
    return callIn({ calls: this.calls, forgotten: this.forgotten }, id);
  }

  /** Those that are queued or running. */
  get underWay(): KeptCall[] {
    return [...this.unfinished].map(([id, brief]) => this.get(id) ?? brief);
  }

  /** Costs the same however many calls there are. */
  freeze(): CallList {
    this.isShared = true;
    return { calls: this.calls, forgotten: this.forgotten, hasArtifacts: this.hasArtifacts };
  }

  update(call: CallRecord): void {
    const { id, state } = call;
    const at = id - this.forgotten - 1;
    this.totals.replace(this.unfinished.get(id) ?? this.calls[at], call);
    if (state !== 'queued' && state !== 'running') this.unfinished.delete(id);
    else this.unfinished.set(id, withoutTexts(call));
    if (at < 0) return;

    if (this.isShared) this.calls = this.calls.slice();
    this.isShared = false;
    this.calls[at] = call;
    this.hasArtifacts ||= call.tools.some(({ artifacts }) => artifacts);
    this.release(id);
    const size = charsIn(call) - mediaChars(call.media);
    this.sizes.set(id, size);
    this.chars += size;
    for (const evicted of this.mediaRoom.take(id, call.media)) {
      const kept = this.get(evicted);
      if (kept) this.calls[evicted - this.forgotten - 1] = { ...kept, media: withoutRoom(kept.media) };
    }
    this.trim();
  }

  private trim(): void {
    // A trace's first call may have any id.
    const excess = Math.ceil((this.calls.length - limits.modelCalls) / FORGOTTEN_AT_ONCE) * FORGOTTEN_AT_ONCE;
    if (excess > 0) {
      this.calls = this.calls.slice(excess);
      this.forgotten += excess;
      for (const id of this.sizes.keys()) if (id <= this.forgotten) this.release(id);
    }
    while (this.chars > limits.modelCallChars) {
      const [oldest = 0] = this.sizes.keys();
      const at = oldest - this.forgotten - 1;
      this.calls[at] = withoutTexts(this.calls[at] as KeptCall);
      this.release(oldest);
    }
  }

  private release(id: number): void {
    this.chars -= this.sizes.get(id) ?? 0;
    this.sizes.delete(id);
  }
}

/** Names what stays, so that a field which records gain later cannot outgrow the limit. */
export function withoutTexts(call: CallRecord): KeptCall {
  const { id, kind, path, line, address, captures, state, cut, model, lane, startedMs, attempts } = call;
  const changes = call.changes?.map(({ what, at }) => ({ what, at }));
  const brief = attempts.map(({ model, source, startedMs, durationMs, status, cut, usage, cost }) => {
    return { model, source, startedMs, durationMs, status, cut, usage, cost };
  });
  const summary = { id, kind, path, line, address, captures, state, cut, model, lane, startedMs };
  return { ...summary, attempts: brief, tools: [], changes, dropped: DROPPED };
}

export function charsIn(data: unknown): number {
  if (typeof data === 'string') return data.length;
  if (typeof data !== 'object' || data === null) return 1;
  return Object.values(data).reduce((sum: number, each) => sum + charsIn(each), 0);
}
