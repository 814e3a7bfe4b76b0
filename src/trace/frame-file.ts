import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { decodeHeader, type Frame, HEADER_BYTES, SIGNATURE, weightOf } from '../../worker/protocol/trace/frames';

const OWNER_ONLY = 0o600;

/**
 * A file of frames that is being written. It starts under another name, so that it is private from its first byte, and
 * an older trace at `path` stays whole until `publish`.
 */
export class FrameFile {
  readonly frames: Frame[] = [];
  bytes = 0;
  /** What counts against the size limit. */
  weight = 0;
  private draft: string | undefined;
  private descriptor: number;

  constructor(
    private readonly path: string,
    firstLine: Buffer,
  ) {
    fs.mkdirSync(dirname(path), { recursive: true });
    this.draft = `${path}.${randomBytes(4).toString('hex')}.tmp`;
    this.descriptor = fs.openSync(this.draft, 'ax+', OWNER_ONLY);
    try {
      fs.appendFileSync(this.descriptor, firstLine);
    } catch (error) {
      this.close();
      throw error;
    }
    this.bytes = this.weight = firstLine.length;
  }

  append(bytes: Buffer): void {
    const frame = { ...decodeHeader(bytes), offset: this.bytes };
    fs.appendFileSync(this.descriptor, bytes);
    this.frames.push(frame);
    this.bytes += bytes.length;
    this.weight += weightOf(frame);
  }

  /** With its header. */
  read({ offset, storedBytes }: Frame): Buffer {
    const bytes = Buffer.alloc(HEADER_BYTES + storedBytes);
    fs.readSync(this.descriptor, bytes, 0, bytes.length, offset);
    return bytes;
  }

  /** Writing goes on without an error when the file has lost its name, and all would be gone at the end. */
  requireName(): void {
    if (fs.fstatSync(this.descriptor).nlink === 0) throw new Error('it has been deleted or replaced');
  }

  /** Takes the name, if it has not yet. */
  publish(): void {
    if (!this.draft) return;
    if (!isReplaceable(this.path)) throw new Error('what has that name is not a trace, and was left as it is');
    fs.renameSync(this.draft, this.path);
    this.draft = undefined;
  }

  /** Removes the file if it was never published. */
  close(): void {
    if (this.descriptor < 0) return;
    fs.closeSync(this.descriptor);
    this.descriptor = -1;
    if (this.draft) fs.rmSync(this.draft, { force: true });
  }
}

function isReplaceable(path: string): boolean {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return !stats;
  const start = Buffer.alloc(SIGNATURE.length);
  const descriptor = fs.openSync(path, 'r');
  fs.readSync(descriptor, start);
  fs.closeSync(descriptor);
  return stats.size === 0 || start.toString('latin1') === SIGNATURE;
}
