/** What can be done with the text of an expression before CPython, which alone knows its grammar, has seen it. */
import { limits } from '../base/limits';

const STRING = ['"""', "'''", '"', "'"].map((quote) => String.raw`${quote}(?:[^\\]|\\[^])*?${quote}`).join('|');
/** A string, a number, a name with the dot or sigil before it, a run of operators, or any other character. */
const TOKEN = new RegExp(
  String.raw`${STRING}|\d\w*\.?|[.$]?[_\p{XID_Start}]\p{XID_Continue}*|[-+*/%@&|^~<>=!:]+|\S`,
  'gu',
);
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const NEEDS_MORE = /^(?:[-+*/%@&|^~<>=!:]+|and|or|not|in|is|if|else)$/;
const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const NOT_PYTHON = new Map([
  ['&&', 'and'],
  ['||', 'or'],
  ['!', 'not'],
  ['===', '=='],
  ['!==', '!='],
]);

export function requireShort(text: string): void {
  if (text.length > limits.expressionChars) throw new Error(`it is longer than ${limits.expressionChars} characters`);
}

/** Throws for the usual slips, so that a breakpoint can be refused before there is a Python to ask. */
export function requireWellFormed(text: string): void {
  const open: string[] = [];
  let last: string | undefined;
  for (const token of text.match(TOKEN) ?? []) {
    if (token === '#') break;
    if (token === '"' || token === "'") throw new Error('a string is not closed');
    if (token === '=' && open.length === 0 && !/\blambda\b/.test(text)) throw new Error('it assigns; compare with ==');
    if (NOT_PYTHON.has(token)) throw new Error(`Python has no ${token}; write ${NOT_PYTHON.get(token)}`);
    if (isOpener(token)) open.push(token);
    else if (isCloser(token) && CLOSERS[open.pop() ?? ''] !== token) throw new Error('a bracket has no partner');
    last = token;
  }
  if (open.length > 0 || last === undefined || last === '.' || NEEDS_MORE.test(last))
    throw new Error('it ends too early');
}

/** The position of the first closing bracket that was not opened from `start` on, or else the end of the text. */
export function endOfExpression(text: string, start: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(TOKEN)) {
    depth += Number(isOpener(token)) - Number(isCloser(token));
    if (depth < 0) return start + index;
  }
  return text.length;
}

/** Respells a field of a log message that ends as an f-string's may, in `=`, `!r` or `:.2f`, as a call of `format`. */
export function withFormat(field: string): string {
  let depth = 0;
  for (const { 0: token, index } of field.matchAll(TOKEN)) {
    depth += Number(isOpener(token)) - Number(isCloser(token));
    if (depth > 0 || !/^[=!:]/.test(token)) continue;
    const [, equals, conversion = '', spec = ''] = /^(=\s*)?(![rsa])?(:.*)?$/s.exec(field.slice(index)) ?? [];
    if (!equals && !conversion && !spec) continue;
    const source = field.slice(0, index);
    requireWellFormed(source);
    const label = equals ? (source + equals).replace(/[{}]/g, '$&$&') : '';
    const template = `${label}{${conversion || (equals && !spec ? '!r' : '')}${spec}}`;
    return `${JSON.stringify(template)}.format((${source}))`;
  }
  return field;
}

/** Respells what only a watch may write: a keyword as a field (`mail.from`), and through `rename` a name with a `$`. */
export function asPython(text: string, rename = (name: string): string => name): string {
  return text.trim().replace(TOKEN, (token) => {
    if (token.startsWith('$')) return rename(token);
    return token.startsWith('.') && KEYWORDS.has(token.slice(1)) ? `["${token.slice(1)}"]` : token;
  });
}

const isOpener = (token: string): boolean => token.length === 1 && '([{'.includes(token);
const isCloser = (token: string): boolean => token.length === 1 && ')]}'.includes(token);
