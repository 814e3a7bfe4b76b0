/** Where Python's statements begin and end, as far as its tokens tell. Whether they are valid is CPython's to say. */
import type { Position, Python } from './tree';

/** Outside strings and comments, whatever is not ASCII belongs to a name. */
const TOKEN = /[\w\x80-\uffff]+|#[^\n]*|\\?\n|<<=|>>=|[=!<>:]=|"""|'''|\S/g;
export const ANY_STRING = '""';
const DEPTH_CHANGES = new Map(Object.entries({ '(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1 }));
const STATEMENT_KEYWORDS = new Set(
  `assert async break class continue def del for from global if import nonlocal pass raise return try while
  with`.split(/\s+/),
);
const STATEMENT_SIGNS = new Set(['=', '<<=', '>>=', ':', ';']);
/** Lines that compile to nothing, with a space between their tokens. */
const WITHOUT_CODE = /^(?:(?:else|finally) :$|(?:global|nonlocal) |(?:(?:[rRuU] )?"" ?)+$)/;

export interface Token {
  /** Every string is spelled `ANY_STRING`. */
  text: string;
  offset: number;
  end: number;
  isInBrackets: boolean;
}

/** Where the statements of a fence start. Columns leave out the indentation that its lines share. */
export function pythonStatements({ source, sourceLine }: Pick<Python, 'source' | 'sourceLine'>): Position[] {
  const starts: Position[] = [];
  let line = sourceLine;
  let lineOffset = 0;
  for (const tokens of logicalLines(source)) {
    const { offset } = tokens[0] as Token;
    for (let end; (end = source.indexOf('\n', lineOffset)) >= 0 && end < offset; lineOffset = end + 1) line++;
    const code = tokens.map(({ text }) => text).join(' ');
    if (!WITHOUT_CODE.test(code)) starts.push({ line, column: 1 + offset - lineOffset });
  }
  return starts;
}

/**
 * Whether Python source is a statement other than an expression, which decides if a lone fragment ends a prompt.
 * Such a statement starts with a keyword, or has `=`, `:` or `;` outside strings, brackets and a lambda's parameters.
 */
export function isPythonStatement(source: string): boolean {
  const tokens = [...logicalLines(source)].flat();
  if (STATEMENT_KEYWORDS.has(tokens[0]?.text ?? '')) return true;
  let openLambdas = 0;
  for (const { text, isInBrackets } of tokens) {
    if (isInBrackets) continue;
    if (text === 'lambda') openLambdas++;
    else if (openLambdas === 0 && STATEMENT_SIGNS.has(text)) return true;
    else if (text === ':') openLambdas--;
  }
  return false;
}

/** The tokens of each logical line that has any, without comments and line breaks. */
export function* logicalLines(source: string): Generator<Token[]> {
  const pattern = new RegExp(TOKEN);
  let tokens: Token[] = [];
  let depth = 0;
  for (let match; (match = pattern.exec(source));) {
    const { 0: text, index: offset } = match;
    if (text === '\n' && depth <= 0 && tokens.length > 0) {
      yield tokens;
      tokens = [];
    }
    if (text.endsWith('\n') || text.startsWith('#')) continue;
    const isString = text.startsWith('"') || text.startsWith("'");
    if (isString) pattern.lastIndex = endOfString(source, pattern.lastIndex, text);
    depth += DEPTH_CHANGES.get(text) ?? 0;
    tokens.push({ text: isString ? ANY_STRING : text, offset, end: pattern.lastIndex, isInBrackets: depth > 0 });
  }
  if (tokens.length > 0) yield tokens;
}

/** The offset after the string whose content begins at `start`. An open one ends with its line, unless it is triple. */
function endOfString(source: string, start: number, quote: string): number {
  for (let index = start; index < source.length; index++) {
    if (source.startsWith(quote, index)) return index + quote.length;
    if (source[index] === '\n' && quote.length === 1) return index;
    if (source[index] === '\\') index++;
  }
  return source.length;
}
