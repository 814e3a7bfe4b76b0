import type { IToken, TokenType } from 'chevrotain';
import { limits } from '../../base/limits';
import type { Position } from '../tree';

/** Ends the scan of one logical line. */
export class LexicalError extends Error {
  constructor(
    readonly position: Position,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

/** Ends the scan of the whole file. */
export class TooManyTokens extends Error {
  constructor(readonly position: Position) {
    super(`The file holds more than the limit of ${limits.sourceTokens} tokens.`);
  }
}

export interface Mark extends Position {
  offset: number;
}

export const namePattern = /[A-Za-z_]\w*/y;

/** A place in a source, and the tokens that wait to be parsed. The source must end with a line feed. */
export class Cursor {
  tokens: IToken[] = [];
  offset = 0;
  line = 1;
  /** The offset of the line feed that ends the current physical line. */
  lineEnd = 0;
  /** Whether an inline fragment may go on past the end of its line, and whether one has. */
  spanning: 'allowed' | 'used' | 'refused' = 'allowed';
  private lineStart = 0;
  private handedOver = 0;

  constructor(readonly source: string) {
    this.findLineEnd();
  }

  /** The end of the source reads as a line feed. */
  get char(): string {
    return this.source[this.offset] ?? '\n';
  }

  get done(): boolean {
    return this.offset >= this.source.length;
  }

  /** Whether only a comment is left on the line. */
  get atLineEnd(): boolean {
    const { char } = this;
    return char === '\n' || char === '#';
  }

  get restOfLine(): string {
    return this.source.slice(this.offset, this.lineEnd);
  }

  get wholeLine(): string {
    return this.source.slice(this.lineStart, this.lineEnd);
  }

  mark(): Mark {
    return { offset: this.offset, line: this.line, column: this.offset - this.lineStart + 1 };
  }

  rewind({ offset, line, column }: Mark): void {
    this.offset = offset;
    this.line = line;
    this.lineStart = offset - column + 1;
    this.findLineEnd();
  }

  moveTo(offset: number): void {
    this.offset = Math.min(offset, this.source.length);
    while (this.lineEnd < this.offset) {
      this.line++;
      this.lineStart = this.lineEnd + 1;
      this.findLineEnd();
    }
  }

  nextLine(): void {
    this.moveTo(this.lineEnd + 1);
  }

  sees(text: string): boolean {
    return this.source.startsWith(text, this.offset);
  }

  /** What a sticky pattern matches here, or at another offset. */
  peek(pattern: RegExp, offset = this.offset): string | undefined {
    pattern.lastIndex = offset;
    return pattern.test(this.source) ? this.source.slice(offset, pattern.lastIndex) : undefined;
  }

  skipBlanks(): void {
    const { source } = this;
    for (let char; (char = source[this.offset]) === ' ' || char === '\t';) this.offset++;
  }

  /** Adds a token without moving. */
  emit(type: TokenType, image = '', start?: Mark, payload?: unknown): void {
    // Chevrotain's `createTokenInstance` would also store where the token ends, which nothing reads.
    const token: IToken = {
      image,
      startOffset: start ? start.offset : this.offset,
      startLine: start ? start.line : this.line,
      startColumn: start ? start.column : this.offset - this.lineStart + 1,
      tokenType: type,
      tokenTypeIdx: type.tokenTypeIdx as number,
      payload,
    };
    if (this.handedOver + this.tokens.push(token) > limits.sourceTokens) throw new TooManyTokens(start ?? this.mark());
  }

  /** Gives the waiting tokens away. */
  handOver(): IToken[] {
    const { tokens } = this;
    this.handedOver += tokens.length;
    this.tokens = [];
    return tokens;
  }

  /** Adds a token and moves past it, if `expected` comes next after any blanks. It must not match a line feed. */
  take(type: TokenType, expected: string | RegExp): boolean {
    this.skipBlanks();
    const image = typeof expected === 'string' ? this.sees(expected) && expected : this.peek(expected);
    if (!image) return false;
    this.emit(type, image);
    this.offset += image.length;
    return true;
  }

  fail(message: string, hint: string, position: Position = this.mark()): never {
    throw new LexicalError(position, message, hint);
  }

  private findLineEnd(): void {
    const end = this.source.indexOf('\n', this.lineStart);
    this.lineEnd = end < 0 ? this.source.length : end;
  }
}
