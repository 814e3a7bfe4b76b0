/** A line of progress at the foot of the terminal, which gives way to all other output. */
import { isatty } from 'node:tty';

const ERASE = '\r\x1b[K';

class StatusLine {
  private isShown = false;
  /** A line that the program has begun, such as a question, must stay. */
  private isInMidLine = false;

  show(text: string): void {
    if (this.isInMidLine || !isatty(2) || process.env.TERM === 'dumb') return;
    process.stderr.write(ERASE + text.slice(0, (process.stderr.columns || 80) - 1));
    this.isShown = true;
  }

  clear(): void {
    if (this.isShown) process.stderr.write(ERASE);
    this.isShown = false;
  }

  /** Before `output` is written. */
  makeWay(stream: 'stdout' | 'stderr', output: string | Buffer): void {
    this.clear();
    if (output.length > 0 && process[stream].isTTY) this.isInMidLine = !output.includes('\n', output.length - 1);
  }
}

export const statusLine = new StatusLine();
