/** The tokens of simple Python expressions. */
import { createToken, type CustomPatternMatcherFunc, Lexer, type TokenType } from 'chevrotain';

/** Chevrotain rebuilds a plain pattern without its `u` flag. */
function sticky(pattern: RegExp): CustomPatternMatcherFunc {
  return (text, offset) => {
    pattern.lastIndex = offset;
    return pattern.exec(text);
  };
}

function define(name: string, pattern: RegExp | string): TokenType {
  return createToken({ name, pattern: typeof pattern === 'string' ? pattern : sticky(pattern), line_breaks: false });
}

/** After a dot it is a field's name, as in `mail.in`. */
const keyword = (name: string, words: string): TokenType =>
  define(name, new RegExp(`(?<!\\.\\s*)(?:${words})(?!\\p{XID_Continue})`, 'uy'));

const DIGITS = '\\d(?:_?\\d)*';
const EXPONENT = `[eE][+-]?${DIGITS}`;

const Blank = createToken({ name: 'Blank', pattern: sticky(/\s+/y), line_breaks: true, group: Lexer.SKIPPED });
export const Identifier = define('Identifier', /[_\p{XID_Start}]\p{XID_Continue}*/uy);
export const StringLiteral = define('StringLiteral', /"(?:[^"\\\n\r]|\\[^\n\r])*"|'(?:[^'\\\n\r]|\\[^\n\r])*'/y);
export const Dot = define('Dot', '.');
export const OpenBracket = define('OpenBracket', '[');
export const CloseBracket = define('CloseBracket', ']');
export const FloatLiteral = define(
  'FloatLiteral',
  new RegExp(`(?:${DIGITS}\\.(?:${DIGITS})?|\\.${DIGITS})(?:${EXPONENT})?|${DIGITS}${EXPONENT}`, 'y'),
);
export const IntegerLiteral = define(
  'IntegerLiteral',
  /0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|[1-9](?:_?\d)*|0/iy,
);
export const Constant = keyword('Constant', 'None|True|False');
export const If = keyword('If', 'if');
export const Else = keyword('Else', 'else');
export const Or = keyword('Or', 'or');
export const And = keyword('And', 'and');
export const Not = keyword('Not', 'not');
export const Power = define('Power', '**');
export const Product = define('Product', /\/\/|[*/%]/y);
export const Sign = define('Sign', /[+-]/y);
export const OpenParenthesis = define('OpenParenthesis', '(');
export const CloseParenthesis = define('CloseParenthesis', ')');
export const Comma = define('Comma', ',');
export const Colon = define('Colon', ':');
export const Comparator = createToken({ name: 'Comparator', pattern: Lexer.NA });

const comparators = [keyword('Relation', 'not\\s+in|in|is\\s+not|is'), define('Order', /[<>]=?|[=!]=/y)].map(
  ({ name, PATTERN }) => createToken({ name, pattern: PATTERN, line_breaks: false, categories: Comparator }),
);

export const expressionTokens = [
  ...[Blank, Comparator, ...comparators, Constant, If, Else, Or, And, Not, Identifier, FloatLiteral, IntegerLiteral],
  ...[StringLiteral, Dot, OpenBracket, CloseBracket, OpenParenthesis, CloseParenthesis, Comma, Power, Product, Sign],
  Colon,
];

const escapePattern = /\\(?:[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;
const simpleEscapes: Record<string, string> = {
  '\\': '\\',
  "'": "'",
  '"': '"',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const lastCodePoint = 0x10ffff;

/** The value of a `StringLiteral` as Python reads it, or nothing for a malformed escape or a `\N{name}`. */
export function stringValue(literal: string): string | undefined {
  const malformed: string[] = [];
  const value = literal.slice(1, -1).replace(escapePattern, (escape) => {
    const letter = escape.charAt(1);
    if (/[0-7]/.test(letter)) return String.fromCodePoint(parseInt(escape.slice(1), 8));
    if (!'xuUN'.includes(letter)) return simpleEscapes[letter] ?? escape;
    const codePoint = parseInt(escape.slice(2), 16);
    if (codePoint <= lastCodePoint) return String.fromCodePoint(codePoint);
    malformed.push(escape);
    return escape;
  });
  return malformed.length > 0 ? undefined : value;
}
