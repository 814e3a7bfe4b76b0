/**
 * Output behind a marker waits for that marker's event, which is moments away. Pausing the pipe instead could block the
 * worker before it has sent the event, so past this much the output goes first.
 */
const MAX_WAITING_BYTES = 1024 * 1024;

/** How many of the last bytes may be the start of the marker, whose first byte occurs nowhere else in it. */
export function partialMarkerLength(bytes: Buffer, marker: Buffer): number {
  const tail = bytes.subarray(Math.max(0, bytes.lastIndexOf(marker.subarray(0, 1))));
  return tail.equals(marker.subarray(0, tail.length)) ? tail.length : 0;
}

/** One of the program's output pipes: takes out the drain markers, and waits at each marker. */
export class MarkedPipe {
  /** The last bytes read, when they may be the start of a marker. */
  private partialMarker: Buffer = Buffer.alloc(0);
  /** For each marker that has not been passed, the output that followed it. */
  private readonly waiting: Buffer[][] = [];
  private waitingBytes = 0;

  constructor(
    private readonly marker: Buffer,
    private readonly emit: (bytes: Buffer) => void,
  ) {}

  /** Whether all the output before the next marker has been emitted. */
  get isAtMarker(): boolean {
    return this.waiting.length > 0;
  }

  write(chunk: Buffer): void {
    let bytes = this.partialMarker.length > 0 ? Buffer.concat([this.partialMarker, chunk]) : chunk;
    for (let at = bytes.indexOf(this.marker); at >= 0; at = bytes.indexOf(this.marker)) {
      this.accept(bytes.subarray(0, at));
      this.waiting.push([]);
      bytes = bytes.subarray(at + this.marker.length);
    }
    const kept = partialMarkerLength(bytes, this.marker);
    this.partialMarker = bytes.subarray(bytes.length - kept);
    this.accept(bytes.subarray(0, bytes.length - kept));
  }

  passMarker(): void {
    this.release(this.waiting.shift() ?? []);
  }

  end(): void {
    this.release(this.waiting.splice(0).flat());
    this.emit(this.partialMarker);
  }

  private accept(bytes: Buffer): void {
    const latest = this.waiting.at(-1);
    if (!latest) return this.emit(bytes);
    latest.push(bytes);
    this.waitingBytes += bytes.length;
    if (this.waitingBytes > MAX_WAITING_BYTES) this.release(this.waiting.flatMap((chunks) => chunks.splice(0)));
  }

  private release(chunks: Buffer[]): void {
    const bytes = Buffer.concat(chunks);
    this.waitingBytes -= bytes.length;
    this.emit(bytes);
  }
}
