/** Time as the program's limits count it: it stands still while the debugger holds any lane, or a person is asked. */
export class Clock {
  private holds = 0;
  private heldSince = 0;
  private heldMs = 0;
  private readonly resumers = new Set<() => void>();

  now(): number {
    return (this.holds > 0 ? this.heldSince : performance.now()) - this.heldMs;
  }

  hold(): void {
    if (this.holds++ === 0) this.heldSince = performance.now();
  }

  release(): void {
    if (--this.holds > 0) return;
    this.heldMs += performance.now() - this.heldSince;
    for (const resume of [...this.resumers]) resume();
  }

  /** Calls `expire` after `ms` of this clock's time. Gives the function that cancels it. */
  after(ms: number, expire: () => void): () => void {
    const deadline = this.now() + ms;
    let timer: NodeJS.Timeout | undefined;
    const check = (): void => {
      this.resumers.delete(check);
      if (this.holds > 0) this.resumers.add(check);
      else if (this.now() >= deadline) expire();
      else timer = setTimeout(check, Math.min(deadline - this.now(), 2 ** 30));
    };
    timer = setTimeout(check, 0);
    return () => {
      clearTimeout(timer);
      this.resumers.delete(check);
    };
  }
}
