/** A fair semaphore whose holder may step aside while it waits, which `p-limit` and its kin do not allow. */
export class Semaphore {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  get hasRoom(): boolean {
    return this.free > 0;
  }

  take(): Promise<void> | undefined {
    if (this.free === 0) return new Promise((resolve) => this.waiting.add(resolve));
    this.free--;
    return undefined;
  }

  give(): void {
    for (const next of this.waiting) {
      this.waiting.delete(next);
      return next();
    }
    this.free++;
  }
}
