/** Places times on the timeline. Stretches with nothing in flight, such as a stop, are cut short. */

/** An idle stretch takes at most this share of the width that the busy ones take together. */
const IDLE_SHARE = 0.03;

type Interval = [start: number, end: number];

export class Scale {
  /** Each busy stretch, with its distance from the left. */
  private readonly stretches: { start: number; end: number; at: number }[] = [];
  private readonly idle: number;
  private readonly width: number;

  constructor(intervals: Interval[]) {
    for (const [start, end] of intervals.toSorted((a, b) => a[0] - b[0])) {
      const last = this.stretches.at(-1);
      if (last && start <= last.end) last.end = Math.max(last.end, end);
      else this.stretches.push({ start, end, at: 0 });
    }
    const busy = this.stretches.reduce((sum, { start, end }) => sum + end - start, 0);
    this.idle = Math.max(1, busy * IDLE_SHARE);
    let width = 0;
    let previousEnd = Infinity;
    for (const stretch of this.stretches) {
      stretch.at = width + Math.min(Math.max(0, stretch.start - previousEnd), this.idle);
      width = stretch.at + stretch.end - stretch.start;
      previousEnd = stretch.end;
    }
    this.width = Math.max(1, width);
  }

  /** From 0 to 1, for a time within one of the intervals. */
  place(ms: number): number {
    const stretch = this.stretches.findLast(({ start }) => start <= ms);
    return stretch ? (stretch.at + Math.min(ms, stretch.end) - stretch.start) / this.width : 0;
  }

  /** Where at least `minMs` were cut out, and how long each of those stretches was. */
  cuts(minMs: number): { place: number; ms: number }[] {
    return this.stretches.flatMap(({ start, at }, index) => {
      const ms = start - (this.stretches[index - 1]?.end ?? start);
      return ms - this.idle >= minMs ? { place: (at - this.idle / 2) / this.width, ms } : [];
    });
  }
}
