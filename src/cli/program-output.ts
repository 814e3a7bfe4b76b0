import { fstatSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { MaskedStream } from '../../base/secrets';
import { STREAMS, type StreamName } from '../run/timeline';
import type { DirectOutput } from '../run/worker-process';
import { encode, LosslessDecoder } from './lossless-text';
import { statusLine } from './status-line';

export const UNMASKED_OPTION = '--no-mask-stdout';

/** Under `run`, standard output is the program's data. Under `test` and `eval` it is a report, and always masked. */
export type StdoutUse = 'data' | 'unmasked data' | 'report';

/** After a signal, this much may wait for a slow reader, so that the program can get to its handlers. */
const SIGNALLED_BACKLOG_BYTES = 4 << 20;
/** An interrupted run gives up on a reader that has taken nothing for this long. */
const STALLED_MS = 1000;
const POLL_MS = 10;

/** Writes a program's output to this process's own streams: the same bytes, but for secrets. */
export class ProgramOutput implements DirectOutput {
  private readonly masks: Partial<Record<StreamName, MaskedBytes>> = {};
  private hold: (isHeld: boolean) => void = () => undefined;
  private allowedBacklog = 0;
  private isInMidLine = false;

  constructor(private readonly stdout: StdoutUse) {}

  open(newMask: () => MaskedStream, hold: (isHeld: boolean) => void): void {
    this.hold = hold;
    const isExact = this.stdout === 'unmasked data' || (this.stdout === 'data' && fstatSync(1).isFile());
    if (!isExact) this.masks.stdout = new MaskedBytes(newMask());
    this.masks.stderr = new MaskedBytes(newMask());
    for (const name of STREAMS) process[name].on('drain', () => this.pace()).on('error', () => hold(false));
  }

  write(name: StreamName, bytes: Buffer): void {
    this.send(name, this.masks[name]?.write(bytes) ?? bytes);
  }

  end(): void {
    for (const name of STREAMS) if (this.masks[name]) this.send(name, this.masks[name].end());
    if (this.stdout !== 'data' || !this.masks.stdout?.hasChanged || fstatSync(1).isCharacterDevice()) return;
    const note = `kedi-debugger: secrets were masked in the piped output; ${UNMASKED_OPTION} passes it unchanged.\n`;
    this.send('stderr', Buffer.from(this.isInMidLine ? `\n${note}` : note));
  }

  /** Frees a program that is blocked on a reader. */
  makeRoom(): void {
    this.allowedBacklog = SIGNALLED_BACKLOG_BYTES;
    this.pace();
  }

  /** Resolves when the readers have taken everything, or have stopped reading. */
  async flush(): Promise<void> {
    for (let left = backlog(), since = performance.now(); left > 0 && performance.now() - since < STALLED_MS;) {
      await delay(POLL_MS);
      if (backlog() < left) [left, since] = [backlog(), performance.now()];
    }
  }

  private send(name: StreamName, bytes: Buffer): void {
    if (bytes.length === 0) return;
    if (name === 'stderr') this.isInMidLine = bytes.at(-1) !== '\n'.charCodeAt(0);
    statusLine.makeWay(name, bytes);
    if (!process[name].write(bytes)) this.pace();
  }

  private pace(): void {
    this.hold(STREAMS.some((name) => process[name].writableNeedDrain) && backlog() > this.allowedBacklog);
  }
}

function backlog(): number {
  return process.stdout.writableLength + process.stderr.writableLength;
}

/** Masks the text within a stream of bytes. */
export class MaskedBytes {
  hasChanged = false;
  private readonly decoder = new LosslessDecoder();
  /** Until the first change, what the mask holds back. */
  private held = '';

  constructor(private readonly mask: MaskedStream) {}

  write(bytes: Buffer): Buffer {
    const text = this.decoder.write(bytes);
    return this.compare(text, this.mask.write(text));
  }

  end(): Buffer {
    const text = this.decoder.end();
    return this.compare(text, this.mask.write(text) + this.mask.end());
  }

  private compare(text: string, masked: string): Buffer {
    const given = this.held + text;
    this.hasChanged ||= given.slice(0, masked.length) !== masked;
    this.held = this.hasChanged ? '' : given.slice(masked.length);
    return encode(masked);
  }
}
