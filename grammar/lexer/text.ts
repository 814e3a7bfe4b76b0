/** Scans text into runs and the tokens of the segments between them. Runs come out unescaped, joined and trimmed. */
import { limits } from '../../base/limits';
import { describeCharacter } from '../reporter';
import { scanTarget } from './code';
import { type Cursor, namePattern } from './cursor';
import { closingQuote, scanInline } from './python';
import * as T from './tokens';

export interface TextOptions {
  /** How many calls are open around the text. Above 0 it is an argument, which `,` and `)` end. */
  callDepth?: number;
  /** A segment of this text is already scanned, so the blanks that follow are inside it. */
  started?: boolean;
  /** In instructions, an angle that forms no segment is literal text, as in `a < b` and `</answer>`. */
  instructions?: boolean;
}

const protectedBlanks: Record<string, string> = { s: ' ', t: '\t', n: '\n' };
const escapable = '<>[](),=@#~`\\';
const continuation = /\\[ \t]*\n[ \t]*/y;
/** Words, with the blanks between them. */
const ordinary = /[^\n<>[\]`#=~\\,)]*[^ \t\n<>[\]`#=~\\,)]/y;
const namedSegment = /<[ \t]*[A-Za-z_]\w*[ \t]*[>(]|<<[ \t]*[A-Za-z_]\w*[ \t]*(?:>>|\()/y;
const pythonOpener = /<[ \t]*`(?!`)/y;
const pythonCloser = /`[ \t]*>/y;
const literalAngle = /<(?:[^<>#\\\n]*(?:>|[^<>#\\\s]))?/y;

export function scanText(cursor: Cursor, options: TextOptions = {}): void {
  for (let started = options.started ?? false; scanRun(cursor, started, options); started = true) {
    if (cursor.char === '`') scanInline(cursor);
    else if (cursor.char === '[') scanTarget(cursor);
    else scanAngle(cursor, options.callDepth ?? 0);
  }
}

/** Returns whether a segment follows the run, which may be empty. */
function scanRun(cursor: Cursor, started: boolean, { callDepth, instructions }: TextOptions): boolean {
  const start = cursor.mark();
  let run = '';
  for (;;) {
    const skipped = scanGap(cursor);
    const gap = started || run ? skipped : '';
    const { char } = cursor;
    const ended = cursor.atLineEnd || (Boolean(callDepth) && (char === ',' || char === ')'));
    const literal = instructions && char === '<' && !startsSegment(cursor) ? cursor.peek(literalAngle) : undefined;
    if (ended || (!literal && '<[`'.includes(char))) {
      if (!ended) run += gap;
      if (run) cursor.emit(T.Run, run, start);
      return !ended;
    }
    if (literal) cursor.offset += literal.length;
    run += gap + (literal ?? scanCharacters(cursor, run === ''));
  }
}

function startsSegment(cursor: Cursor): boolean {
  const opener = cursor.peek(pythonOpener);
  if (opener === undefined) return cursor.peek(namedSegment) !== undefined;
  const end = closingQuote(cursor.source, cursor.offset + opener.length - 1, cursor.source.length);
  return end !== undefined && cursor.peek(pythonCloser, end) !== undefined;
}

/** Unprotected blanks stay as they are, unless a continuation among them makes them one space. */
function scanGap(cursor: Cursor): string {
  const { offset } = cursor;
  cursor.skipBlanks();
  let gap = cursor.source.slice(offset, cursor.offset);
  for (let joint; cursor.char === '\\' && (joint = cursor.peek(continuation)); gap = ' ') {
    // The last line has no next one to join, and must keep its own end.
    cursor.moveTo(Math.min(cursor.offset + joint.length, cursor.source.length - 1));
  }
  return gap;
}

function scanCharacters(cursor: Cursor, firstOfRun: boolean): string {
  const { char } = cursor;
  if (char === '\\') return scanEscape(cursor);
  if (!firstOfRun && cursor.sees('~~')) {
    cursor.offset += 2;
    return '~';
  }
  if ('>]=~'.includes(char) || (char === '@' && firstOfRun)) {
    const where = char === '@' ? 'at the start of a text or after a segment' : 'in text';
    cursor.fail(`'${char}' must be escaped ${where}.`, `Write '\\${char}' for the character itself.`);
  }
  const characters = cursor.peek(ordinary) ?? char;
  cursor.offset += characters.length;
  return characters;
}

function scanEscape(cursor: Cursor): string {
  const next = String.fromCodePoint(cursor.source.codePointAt(cursor.offset + 1) ?? 0);
  const character = escapable.includes(next) ? next : protectedBlanks[next];
  if (character === undefined) {
    cursor.fail(
      `A backslash cannot escape ${describeCharacter(next)}.`,
      "Write '\\\\' for a backslash. The other escapes are \\s, \\t, \\n and a backslash before one of < > [ ] ( ) , = @ # ~ `.",
    );
  }
  cursor.offset += 2;
  return character;
}

function scanAngle(cursor: Cursor, callDepth: number): void {
  const start = cursor.mark();
  const reference = cursor.take(T.OpenReference, '<<');
  const malformed = (): never =>
    cursor.fail(
      reference ? "This '<<' does not form a reference." : "This '<' does not form a substitution.",
      reference
        ? "Write <<name>> or <<procedure(argument)>>, or '\\<' for the character itself."
        : "Write <name>, <procedure(argument)> or, for anything else, <`python`>. Write '\\<' for the character itself.",
      start,
    );
  if (!reference) cursor.take(T.OpenAngle, '<');
  cursor.skipBlanks();
  if (!reference && cursor.char === '`') scanInline(cursor);
  else if (!cursor.take(T.Name, namePattern)) malformed();
  else if (cursor.take(T.OpenParen, '(')) {
    if (callDepth >= limits.nesting) {
      cursor.fail(`Calls nest more than ${limits.nesting} deep.`, 'Bind an inner call to a variable first.', start);
    }
    do scanText(cursor, { callDepth: callDepth + 1 });
    while (cursor.take(T.Comma, ','));
    if (!cursor.take(T.CloseParen, ')') || !takeCloser(cursor, reference)) {
      cursor.fail(
        `This call does not end with ')${reference ? '>>' : '>'}'.`,
        "Close it on the same line. Within an argument, write '\\)' and '\\,' for those characters.",
        start,
      );
    }
    return;
  }
  if (!takeCloser(cursor, reference)) malformed();
}

function takeCloser(cursor: Cursor, reference: boolean): boolean {
  return reference ? cursor.take(T.CloseReference, '>>') : cursor.take(T.CloseAngle, '>');
}
