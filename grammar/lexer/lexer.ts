/**
 * Turns a source into `LineStart ... LineEnd` for each logical line, with `Indent ... Dedent` around each block.
 *
 * Only a header opens a block, and a line belongs to the innermost block whose header is narrower than it. So the stack
 * holds the widths of headers, not of bodies, and no indentation is ever an error.
 */
import type { IToken } from 'chevrotain';
import { limits } from '../../base/limits';
import type { Layout } from '../outline';
import type { Reporter } from '../reporter';
import { indentationWidth, trimBlanks } from './blanks';
import { commentMarker, finishLine, scanBlockComment } from './comments';
import { Cursor, LexicalError, TooManyTokens } from './cursor';
import type { BlockMode } from './directive-syntax';
import { scanLine, type Scanned } from './lines';
import { fenceBody, fenceMarker } from './python';
import * as T from './tokens';

interface Block {
  header: Layout;
  headerWidth: number;
  mode: BlockMode;
  hasLines: boolean;
}

const textUsage =
  "A target or an output field is '[name]' or '[name: type]'. Write '\\[' and '\\]' for the characters.";

/**
 * Gives the tokens of one top-level line and its block at a time. `source` has no byte-order mark, and only line feeds
 * as line breaks.
 */
export function* tokenize(source: string, reporter: Reporter): Generator<IToken[]> {
  try {
    yield* new Lexer(source.endsWith('\n') ? source : `${source}\n`, reporter).run();
  } catch (error) {
    if (!(error instanceof TooManyTokens)) throw error;
    reporter.report(error.position, error.message, 'Split it into modules, or read its data from another file.');
  }
}

class Lexer {
  private readonly cursor: Cursor;
  private readonly blocks: Block[] = [];
  private blankLines = 0;
  private errors = 0;

  constructor(
    source: string,
    private readonly reporter: Reporter,
  ) {
    this.cursor = new Cursor(source);
  }

  *run(): Generator<IToken[]> {
    const { cursor } = this;
    while (!cursor.done && this.errors < limits.diagnostics) {
      cursor.skipBlanks();
      if (cursor.char === '\n') {
        this.blankLines++;
        cursor.nextLine();
      } else if (cursor.char === '#') {
        this.comment();
      } else {
        const width = indentationWidth(cursor.wholeLine);
        this.closeBlocks(width);
        if (this.blocks.length === 0) yield cursor.handOver();
        this.logicalLine(width);
      }
    }
    this.closeBlocks(0);
    yield cursor.handOver();
  }

  private comment(): void {
    const { cursor } = this;
    const line = cursor.wholeLine;
    if (trimBlanks(line) !== commentMarker) {
      const error = attempt(() => finishLine(cursor));
      if (error) cursor.nextLine();
      this.report(error);
      return;
    }
    const { text, error } = scanBlockComment(cursor);
    this.report(error);
    if (error && cursor.done) {
      // The comment may have swallowed the body of the open block, which should not be called empty as well.
      this.startLine();
      this.endBrokenLine();
    }
    const block = this.blocks.at(-1);
    if (block && !block.hasLines)
      block.header.comment ??= { text, indented: indentationWidth(line) > block.headerWidth };
  }

  private logicalLine(width: number): void {
    const { blocks } = this;
    const block = blocks.at(-1);
    if (block?.mode === 'ignored') {
      this.skipLogicalLine();
      return;
    }
    const scanned: Scanned = { layout: this.startLine() };
    this.scanOrRefuse(block?.mode ?? 'statements', scanned);
    if (scanned.opens) {
      blocks.push({ header: scanned.layout, headerWidth: width, mode: scanned.opens, hasLines: false });
    }
  }

  private startLine(): Layout {
    const { cursor } = this;
    const block = this.blocks.at(-1);
    if (block && !block.hasLines) {
      block.hasLines = true;
      cursor.emit(T.Indent);
    }
    const start = cursor.mark();
    const layout = { line: start.line, column: start.column, usage: textUsage, blankLinesBefore: this.blankLines };
    this.blankLines = 0;
    cursor.emit(T.LineStart, '', start, layout);
    return layout;
  }

  private endBrokenLine(): void {
    this.cursor.emit(T.Broken);
    this.cursor.emit(T.LineEnd);
  }

  private scanOrRefuse(mode: BlockMode, scanned: Scanned): void {
    const { cursor } = this;
    const start = cursor.mark();
    const tokenCount = cursor.tokens.length;
    const scan = (spanning: Cursor['spanning']): LexicalError | undefined =>
      attempt(() => {
        cursor.spanning = spanning;
        scanLine(cursor, mode, scanned);
        if (scanned.opens && this.blocks.length >= limits.nesting) {
          scanned.opens = 'ignored';
          cursor.fail(`Blocks nest more than ${limits.nesting} deep.`, 'Move the inner part into a procedure.', start);
        }
        cursor.emit(T.LineEnd);
        finishLine(cursor);
      });
    let error = scan('allowed');
    if (!error) return;
    if (cursor.spanning === 'used') {
      // Far likelier than a fault after a fragment of several lines is a backtick that was never closed.
      cursor.rewind(start);
      error = scan('refused');
    }
    this.report(error);
    cursor.tokens.length = tokenCount;
    this.endBrokenLine();
    this.skipLogicalLine();
  }

  /** Moves past the current line, the lines that continue it and any fence that it opens. */
  private skipLogicalLine(): void {
    const { cursor } = this;
    while (trimBlanks(cursor.wholeLine).endsWith('\\')) cursor.nextLine();
    if (cursor.wholeLine.split(fenceMarker).length === 2) fenceBody(cursor);
    cursor.nextLine();
  }

  private closeBlocks(width: number): void {
    while ((this.blocks.at(-1)?.headerWidth ?? -1) >= width) {
      if (this.blocks.pop()?.hasLines) this.cursor.emit(T.Dedent);
    }
  }

  private report(error: LexicalError | undefined): void {
    if (!error) return;
    this.errors++;
    this.reporter.report(error.position, error.message, error.hint);
  }
}

function attempt(scan: () => void): LexicalError | undefined {
  try {
    scan();
    return undefined;
  } catch (error) {
    if (error instanceof LexicalError) return error;
    throw error;
  }
}
