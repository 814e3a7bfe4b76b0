import { styleText } from 'node:util';
import type { Host } from '../client/launch';
import { type Line, type Piece, piecesOf } from './line';
import { asTextBlock, asTextOutput } from '../client/plain-text';

const PIPE_COLUMNS = 120;
/** How much of the program's unfinished line is remembered as a prompt. */
const PROMPT_CHARS = 1000;

/** The one place that writes to the terminal, where the debugger's lines and the program's output take turns. */
export class Screen {
  /** Set while a line is being typed. It takes that line away for the length of `write`. */
  aroundTyping: ((write: () => void) => void) | undefined;
  /** What the program has printed since its last line break: the prompt, if it now asks for input. */
  programLine = '';
  atLineStart = true;
  /** `hasColors` knows of NO_COLOR and TERM. */
  private readonly hasColors = process.stdout.isTTY && process.stdout.hasColors();

  constructor(private readonly write: Host['write']) {}

  get columns(): number {
    return process.stdout.columns || PIPE_COLUMNS;
  }

  /** Passes the program's output on. It may hold a model's answer, so a terminal gets it as text. */
  relay(stream: 'stdout' | 'stderr', output: string): void {
    const text = process[stream].isTTY ? asTextOutput(output) : output;
    const tail = this.programLine + asTextOutput(output.slice(-PROMPT_CHARS));
    this.programLine = tail.slice(Math.max(tail.lastIndexOf('\n'), tail.lastIndexOf('\r')) + 1).slice(-PROMPT_CHARS);
    this.put(stream, text);
  }

  /** Prints lines of our own. Whatever they quote stays text. */
  say(lines: Line[]): void {
    if (lines.length === 0) return;
    this.endLine();
    this.put('stdout', lines.map((line) => `${this.render(line)}\n`).join(''));
  }

  render(line: Line): string {
    const renderPiece = (piece: Piece): string => {
      if (typeof piece === 'string') return asTextBlock(piece);
      return this.hasColors ? styleText(piece.style, asTextBlock(piece.text)) : asTextBlock(piece.text);
    };
    return piecesOf(line).map(renderPiece).join('');
  }

  /** Ends a line that the program left open. */
  endLine(): void {
    if (!this.atLineStart) this.put('stdout', '\n');
  }

  private put(stream: 'stdout' | 'stderr', text: string): void {
    if (text === '') return;
    const isWhole = text.endsWith('\n');
    if (this.aroundTyping) return this.aroundTyping(() => this.write(stream, isWhole ? text : `${text}\n`));
    this.write(stream, text);
    this.atLineStart = isWhole;
  }
}
