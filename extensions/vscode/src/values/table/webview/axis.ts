/** Browsers cap an element's size, Firefox at about 17 million pixels. */
const MAX_PIXELS = 8_000_000;

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

/** Scrolls rows or columns whole, as a spreadsheet does. The scroll bar shows only the share, so any number of them fits. */
export class Axis {
  private exact = 0;
  private last = 0;

  constructor(private readonly itemPixels: number) {}

  /** The first one in view. */
  get first(): number {
    return Math.round(this.exact);
  }

  /** How far the scroll bar can go, and where it stands. */
  get range(): number {
    return Math.min(this.last * this.itemPixels, MAX_PIXELS);
  }

  get offset(): number {
    return this.last && (this.exact / this.last) * this.range;
  }

  /** `last` is the first one in view when the end is reached. */
  limit(last: number): void {
    this.last = Math.max(0, last);
    this.moveTo(this.exact);
  }

  moveTo(first: number): void {
    this.exact = clamp(first, 0, this.last);
  }

  /** A wheel moves as far in a huge table as in a small one. */
  moveBy(pixels: number): void {
    this.moveTo(this.exact + pixels / this.itemPixels);
  }

  /** Follows the scroll bar, unless it stands where it was put: one of its pixels may be many rows. */
  follow(offset: number): void {
    if (Math.abs(offset - this.offset) <= 1) return;
    this.moveTo(offset >= this.range - 1 ? this.last : (offset / this.range) * this.last);
  }
}
