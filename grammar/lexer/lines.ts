/** Chooses the form of a logical line by its block and its first characters, and scans it up to its comment. */
import type { TokenType } from 'chevrotain';
import { nearestName } from '../../base/nearest-name';
import type { Layout } from '../outline';
import { quote } from '../reporter';
import { trimBlanks } from './blanks';
import { scanCode, scanTarget } from './code';
import { type Cursor, namePattern } from './cursor';
import {
  binderLoop,
  type BlockMode,
  directives,
  listFields,
  type Tail,
  usageOf,
  workflowDirectives,
} from './directive-syntax';
import { fenceMarker, scanFence, scanInline } from './python';
import { scanText } from './text';
import * as T from './tokens';

/** Filled in as early as possible, so that the block under a broken header is still read the right way. */
export interface Scanned {
  layout: Layout;
  opens?: BlockMode;
}

const suiteStart = /@[ \t]*[A-Za-z_]\w*[ \t]*:/y;
/** In `[capture] <<name>>` the `<<` starts a reference. */
const bindingOperator = /=|:=|<<(?![ \t]*[A-Za-z_]\w*[ \t]*(?:>>|\([^\n]*\)[ \t]*>>))/y;
const closingColon = /[ \t]*:[ \t]*[#\n]/y;
const rawEnds = { raw: /[#`]/, rawToColon: /[#`:]/, rawWithHash: /^#|[ \t]#|###|`/, verbatim: /#/ };

const noElif = "Kedi has no 'elif': put an '> if:' inside the '> else:'.";
const noJump = "Kedi has no 'break' or 'continue': guard the rest of the body with '> if:', or return with '='.";
const replacements = new Map([
  ['system', "'> system:' was removed. Write '> instructions:'."],
  ['elif', noElif],
  ['elseif', noElif],
  ['break', noJump],
  ['continue', noJump],
  ['print', "Write '> show: text'."],
  ['return', "A return is written '= value'."],
  ['while', "Write '> loop: `condition`:'."],
  ['for', "Write '> loop [item]: `items`:'."],
]);

export function scanLine(cursor: Cursor, mode: BlockMode, scanned: Scanned): void {
  if (mode === 'statements' || mode === 'workflow') {
    scanStatement(cursor, scanned, mode === 'workflow' ? workflowDirectives : directives);
  } else if (mode === 'fields' || mode === 'verbatimFields') {
    scanField(cursor, mode === 'verbatimFields', scanned);
  } else if (mode === 'items' || mode === 'verbatimItems') {
    scanned.layout.usage = 'Write one entry on each line.';
    cursor.emit(T.Item);
    scanSetting(cursor, mode === 'items' ? 'raw' : 'verbatim');
  } else {
    cursor.emit(T.Row);
    scanText(cursor, { instructions: mode === 'instructions' });
  }
  // Whatever is left is for the parser to refuse.
  scanCode(cursor);
}

function scanStatement(cursor: Cursor, scanned: Scanned, known: typeof directives): void {
  const { layout } = scanned;
  if (cursor.take(T.Prompt, '>>')) {
    scanText(cursor);
  } else if (cursor.char === '>') {
    scanDirective(cursor, scanned, known);
  } else if (cursor.char === '@') {
    const suite = cursor.peek(suiteStart) !== undefined;
    scanned.opens = 'statements';
    layout.usage = suite
      ? "Write '@test: name:' or '@eval: name:'."
      : "Write '@name(parameter: type = `default`, ...) -> type:'. To start a row of text with '@', write '\\@'.";
    cursor.take(suite ? T.Suite : T.Procedure, '@');
  } else if (cursor.take(T.TypeDefinition, '~')) {
    layout.usage = "Write '~Name(field: type = `default`, ...)'. To start a row of text with '~', write '\\~'.";
  } else if (cursor.take(T.Return, '=')) {
    scanValue(cursor);
  } else if (cursor.char === '[') {
    scanBindingOrRow(cursor);
  } else {
    cursor.emit(T.Row);
    scanValue(cursor);
  }
}

function scanValue(cursor: Cursor): void {
  cursor.skipBlanks();
  if (cursor.sees(fenceMarker)) scanFence(cursor);
  else scanText(cursor);
}

function scanBindingOrRow(cursor: Cursor): void {
  const first = cursor.tokens.length;
  const start = cursor.mark();
  scanTarget(cursor);
  const targetEnd = cursor.offset;
  const binding = cursor.take(T.Operator, bindingOperator);
  const invoke = cursor.tokens.at(-1)?.image === '<<';
  // The token that tells the form comes first, but is known only now.
  cursor.emit(binding ? T.Binding : T.Row, '', start);
  cursor.tokens.splice(first, 0, ...cursor.tokens.splice(-1));
  if (!binding) cursor.offset = targetEnd;
  if (binding && !invoke) scanValue(cursor);
  else scanText(cursor, { started: !binding });
}

function scanDirective(cursor: Cursor, scanned: Scanned, known: typeof directives): void {
  const start = cursor.mark();
  cursor.offset++;
  cursor.skipBlanks();
  const wordStart = cursor.mark();
  const word = cursor.peek(namePattern) ?? '';
  cursor.offset += word.length;
  cursor.skipBlanks();
  const syntax = word === 'loop' && cursor.char === '[' ? binderLoop : known.get(word);
  if (!syntax) {
    scanned.opens = 'ignored';
    cursor.fail(
      word ? `Unknown directive ${quote(word)}.` : "Expected a directive after '>'.",
      adviceOn(word, [...known.keys()]),
      wordStart,
    );
  }
  scanned.layout.word = word;
  scanned.layout.usage = usageOf(word, syntax);
  scanned.opens = syntax.block;
  cursor.emit(syntax.token, word, start);
  if (syntax.tail !== 'code') {
    if (!cursor.take(T.Colon, ':')) cursor.fail(`Expected ':' after '${word}'.`, scanned.layout.usage);
    scanTail(cursor, syntax.tail);
  }
  scanCode(cursor);
  if (syntax.optional && lastToken(cursor) !== T.Colon) scanned.opens = undefined;
}

function adviceOn(word: string, words: string[]): string {
  const meant = word && nearestName(word, words);
  const general =
    "A directive looks like '> show: text', and a prompt starts with '>>'. Write '\\>' for the character.";
  return replacements.get(word) ?? (meant ? `Did you mean '> ${meant}:'?` : general);
}

function scanTail(cursor: Cursor, tail: Exclude<Tail, 'code'>): void {
  cursor.skipBlanks();
  if (tail === 'condition' && cursor.char === '`') {
    scanInline(cursor);
    if (cursor.peek(closingColon) === undefined) scanText(cursor, { started: true });
  } else if (tail === 'text' || tail === 'instructions' || tail === 'condition') {
    scanText(cursor, { instructions: tail === 'instructions' });
  } else {
    scanSetting(cursor, tail);
  }
}

function scanField(cursor: Cursor, verbatim: boolean, scanned: Scanned): void {
  scanned.layout.usage = "Write 'name: value', with Python in backticks as the whole value or not at all.";
  cursor.emit(T.Field);
  const name = cursor.peek(namePattern) ?? '';
  if (cursor.take(T.Name, namePattern) && cursor.take(T.Colon, ':')) {
    scanSetting(cursor, verbatim ? 'verbatim' : 'raw');
    if (lastToken(cursor) !== T.Colon) return;
    const items = verbatim || name === 'preload_tools' ? 'verbatimItems' : 'items';
    scanned.opens = listFields.has(name) ? items : verbatim ? 'verbatimFields' : 'fields';
  } else {
    scanned.opens = 'ignored';
    cursor.fail(name ? `Expected ':' after ${quote(name)}.` : 'Expected the name of a field.', scanned.layout.usage);
  }
}

function scanSetting(cursor: Cursor, ending: keyof typeof rawEnds): void {
  cursor.skipBlanks();
  if (cursor.char === '`' && ending !== 'verbatim') {
    scanInline(cursor);
    return;
  }
  const rest = cursor.restOfLine;
  const end = rest.search(rawEnds[ending]);
  cursor.take(T.Raw, trimBlanks(end < 0 ? rest : rest.slice(0, end)));
}

function lastToken(cursor: Cursor): TokenType | undefined {
  return cursor.tokens.at(-1)?.tokenType;
}
