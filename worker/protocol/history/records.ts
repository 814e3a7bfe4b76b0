/** Writes and reads the records of a block, whatever their kind. */
import { DamagedBlock } from './block';

const FIRST_CAPACITY = 4096;
/** Room for all the fields of a record but its origins. */
const RECORD_BYTES = 128;
const NUMBER_BYTES = 8;
export const FLOAT_BYTES = 8;

export class RecordWriter {
  length = 0;
  private bytes = Buffer.allocUnsafeSlow(FIRST_CAPACITY);
  /** Where the fields of the open record start. */
  private start = 0;

  /** Valid until `clear`. */
  get written(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  clear(): void {
    this.length = 0;
  }

  /** `extraFields` is the length of a list in the record. */
  begin(kind: number, extraFields = 0): void {
    const needed = this.length + RECORD_BYTES + extraFields * NUMBER_BYTES;
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * needed);
    this.bytes[this.length] = kind;
    this.start = this.length += 2;
  }

  /** A safe integer that is not negative. */
  number(value: number): void {
    if (value < 0x80) this.bytes[this.length++] = value;
    else this.longNumber(value);
  }

  float(value: number): void {
    this.length = this.bytes.writeDoubleLE(value, this.length);
  }

  end(): void {
    const { start } = this;
    const size = this.length - start;
    if (size < 0x80) this.bytes[start - 1] = size;
    else this.endLong(Buffer.from(this.bytes.subarray(start, this.length)));
  }

  private endLong(fields: Uint8Array): void {
    this.length = this.start - 1;
    this.number(fields.length);
    this.bytes.set(fields, this.length);
    this.length += fields.length;
  }

  private longNumber(value: number): void {
    const { bytes } = this;
    let at = this.length;
    for (; value > 0x7fffffff; value = Math.floor(value / 0x80)) bytes[at++] = (value & 0x7f) | 0x80;
    for (; value >= 0x80; value >>>= 7) bytes[at++] = (value & 0x7f) | 0x80;
    bytes[at] = value;
    this.length = at + 1;
  }
}

export class RecordReader {
  /** Where the current record ends. */
  end: number;
  private readonly bytes: Buffer;

  constructor(
    bytes: Uint8Array,
    public at = 0,
  ) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.end = at;
  }

  /** Moves to the next record and gives its kind. Undefined after the last. */
  next(): number | undefined {
    const { length } = this.bytes;
    this.at = this.end;
    if (this.at === length) return undefined;
    this.end = length;
    const kind = this.number();
    const size = this.number();
    this.need(size);
    this.end = this.at + size;
    return kind;
  }

  number(): number {
    for (let value = 0, scale = 1; this.at < this.end && scale < Number.MAX_SAFE_INTEGER; scale *= 0x80) {
      const byte = this.bytes[this.at++] as number;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80 && value <= Number.MAX_SAFE_INTEGER) return value;
    }
    throw new DamagedBlock('a number is cut short or too large');
  }

  float(): number {
    this.need(FLOAT_BYTES);
    return this.bytes.readDoubleLE((this.at += FLOAT_BYTES) - FLOAT_BYTES);
  }

  need(bytes: number): void {
    if (bytes > this.end - this.at) throw new DamagedBlock('a record is cut short');
  }
}
