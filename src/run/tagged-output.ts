import type { OriginFields, OutputOrigin } from '../../worker/protocol/output-origin';
import { partialMarkerLength } from './marked-pipe';

const NO_BYTES: Buffer = Buffer.alloc(0);

/** The program's standard output: takes out the origin tags, and gives each piece the origin that it has. */
export class TaggedOutput {
  /** The last bytes read, when they may be the start of a tag. */
  private partialTag = NO_BYTES;
  private origin: OutputOrigin | undefined;
  /** How many of the next bytes have that origin. */
  private left = 0;

  constructor(
    private readonly marker: Buffer,
    private readonly emit: (bytes: Buffer, origin?: OutputOrigin) => void,
  ) {}

  write(chunk: Buffer): void {
    let bytes = this.partialTag.length > 0 ? Buffer.concat([this.partialTag, chunk]) : chunk;
    for (let at = bytes.indexOf(this.marker); at >= 0; at = bytes.indexOf(this.marker)) {
      const end = bytes.indexOf('\n', at);
      if (end < 0) return this.keepFrom(bytes, at);
      this.accept(bytes.subarray(0, at));
      const [length, path, line, moment] = JSON.parse(
        bytes.toString('utf8', at + this.marker.length, end),
      ) as OriginFields;
      this.origin = { path, line, moment: moment ?? undefined };
      this.left = length;
      bytes = bytes.subarray(end + 1);
    }
    this.keepFrom(bytes, bytes.length - partialMarkerLength(bytes, this.marker));
  }

  end(): void {
    this.accept(this.partialTag);
  }

  private keepFrom(bytes: Buffer, at: number): void {
    this.partialTag = bytes.subarray(at);
    this.accept(bytes.subarray(0, at));
  }

  private accept(bytes: Buffer): void {
    const tagged = Math.min(this.left, bytes.length);
    this.left -= tagged;
    if (tagged > 0) this.emit(bytes.subarray(0, tagged), this.origin);
    if (tagged < bytes.length) this.emit(bytes.subarray(tagged));
  }
}
