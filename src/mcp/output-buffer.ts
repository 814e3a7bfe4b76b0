import type { OutputStream } from './adapter';
import { headOf, splitsCharacter } from './text';

interface Run {
  stream: OutputStream;
  text: string;
}

/** A stretch of the output. Positions count characters since the session began, without the marks. */
export interface Excerpt {
  start: number;
  end: number;
  /** The characters as they came, with a mark such as `[stderr]` and a line feed before each stream's run. */
  text: string;
}

const markOf = (stream: OutputStream): string => `[${stream}]\n`;

/** The latest output of a program, exactly as it was written. */
export class OutputBuffer {
  /** How many characters were dropped, which is also the position of the first one kept. */
  dropped = 0;
  end = 0;
  private runs: Run[] = [];

  constructor(private readonly maxChars: number) {}

  append(stream: OutputStream, text: string): void {
    if (text === '') return;
    const last = this.runs.at(-1);
    if (last?.stream === stream) last.text += text;
    else this.runs.push({ stream, text });
    this.end += text.length;
    // A quarter at a time, so that a flood of small pieces costs no more than its length.
    if (this.end - this.dropped > this.maxChars) this.dropBefore(this.end - Math.ceil(this.maxChars * 0.75));
  }

  /** The first that is kept from `position` on. `maxChars` counts the marks too. */
  head(position: number, maxChars: number): Excerpt {
    const { start, runs } = this.from(position);
    const excerpt = { start, end: start, text: '' };
    for (const { stream, text } of runs) {
      const piece = headOf(text, Math.max(0, maxChars - excerpt.text.length - markOf(stream).length));
      if (piece !== '') excerpt.text += markOf(stream) + piece;
      excerpt.end += piece.length;
      if (piece !== text) break;
    }
    return excerpt;
  }

  /** The last that is kept from `position` on. */
  tail(position: number, maxChars: number): Excerpt {
    let start = this.end;
    let room = maxChars;
    for (const { stream, text } of this.from(position).runs.reverse()) {
      room -= markOf(stream).length;
      start -= Math.max(0, Math.min(room, text.length));
      room -= text.length;
      if (room <= 0) break;
    }
    return this.head(start, maxChars);
  }

  private dropBefore(position: number): void {
    ({ start: this.dropped, runs: this.runs } = this.from(position));
  }

  private from(position: number): { start: number; runs: Run[] } {
    let start = this.end;
    const runs: Run[] = [];
    for (let index = this.runs.length - 1; index >= 0 && start > position; index--) {
      const { stream, text } = this.runs[index] as Run;
      const cut = Math.max(0, text.length - (start - position));
      const kept = text.slice(splitsCharacter(text, cut) ? cut + 1 : cut);
      if (kept !== '') runs.push({ stream, text: kept });
      start -= kept.length;
      if (cut > 0) break;
    }
    return { start, runs: runs.reverse() };
  }
}
