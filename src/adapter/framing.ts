/** DAP's base protocol: a header with `Content-Length` in bytes, a blank line, and that much UTF-8 JSON. */
import { isRecord } from '../../base/json';
import { limits } from '../../base/limits';

const HEADER_END = '\r\n\r\n';
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The stream cannot be read any further. The message never quotes its bytes, which may hold a secret. */
export class FramingError extends Error {}

export function encodeFrame(message: object): string {
  const json = JSON.stringify(message);
  return `Content-Length: ${Buffer.byteLength(json)}${HEADER_END}${json}`;
}

/** Turns chunks that are cut anywhere into messages, in time linear in their size. */
export class FrameReader {
  private chunks: Buffer[] = [];
  private size = 0;
  /** Undefined while a header is being read. */
  private bodyBytes: number | undefined;

  constructor(private readonly maxBodyBytes: number = limits.dapBodyBytes) {}

  get isInsideFrame(): boolean {
    return this.size > 0 || this.bodyBytes !== undefined;
  }

  /** Gives each message that `chunk` completes, and throws a `FramingError` on reaching a broken frame. */
  *read(chunk: Buffer): Generator<object> {
    this.chunks.push(chunk);
    this.size += chunk.length;
    for (;;) {
      this.bodyBytes ??= this.readHeader();
      if (this.bodyBytes === undefined || this.size < this.bodyBytes) return;
      const body = this.take(this.bodyBytes);
      this.bodyBytes = undefined;
      yield parseBody(body);
    }
  }

  private readHeader(): number | undefined {
    const room = limits.dapHeaderBytes + HEADER_END.length;
    const end = this.joined().subarray(0, room).indexOf(HEADER_END);
    if (end < 0 && this.size >= room) throw new FramingError(`a header is over ${limits.dapHeaderBytes} bytes`);
    if (end < 0) return undefined;
    const lines = this.take(end + HEADER_END.length)
      .toString('latin1')
      .split('\r\n');
    const lengths = lines.filter((line) => /^content-length:/i.test(line));
    if (lengths.length !== 1) throw new FramingError('a header must have exactly one Content-Length');
    const digits = /^[^:]+:[ \t]*(\d+)[ \t]*$/.exec(lengths.join(''))?.[1];
    if (digits === undefined) throw new FramingError('a Content-Length is not a number');
    if (Number(digits) > this.maxBodyBytes) throw new FramingError(`a body is over ${this.maxBodyBytes} bytes`);
    return Number(digits);
  }

  private joined(): Buffer {
    const [first] = this.chunks;
    const bytes = first && this.chunks.length === 1 ? first : Buffer.concat(this.chunks);
    this.chunks = [bytes];
    return bytes;
  }

  private take(count: number): Buffer {
    const bytes = this.joined();
    this.size -= count;
    this.chunks = this.size > 0 ? [bytes.subarray(count)] : [];
    return bytes.subarray(0, count);
  }
}

function parseBody(body: Buffer): object {
  try {
    const message: unknown = JSON.parse(utf8.decode(body));
    if (isRecord(message)) return message;
  } catch {
    // The parser's own message would quote the text.
  }
  throw new FramingError('a body is not a JSON object in UTF-8');
}
