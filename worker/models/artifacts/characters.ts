/** A text whose offsets count as Python's do: a surrogate pair is one character. */
export class Characters {
  readonly length: number;
  /** Where each pair starts in `text`. */
  private readonly pairs: number[] = [];

  constructor(readonly text: string) {
    for (const { index } of text.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g)) this.pairs.push(index);
    this.length = text.length - this.pairs.length;
  }

  /** From an offset to an index of `text`. */
  indexOf(offset: number): number {
    return offset + this.pairsWhile((index, earlier) => index - earlier < offset);
  }

  offsetOf(index: number): number {
    return index - this.pairsWhile((start) => start < index);
  }

  slice(start: number, end: number): string {
    return this.text.slice(this.indexOf(start), this.indexOf(end));
  }

  private pairsWhile(holds: (index: number, earlier: number) => boolean): number {
    let [low, high] = [0, this.pairs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holds(this.pairs[middle] as number, middle)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
