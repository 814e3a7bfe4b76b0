/**
 * Reads the text of a `.env` as python-dotenv does, which is how a plain Kedi run reads it.
 *
 * dotenv reads each value: its quotes, blanks, comment and line breaks. It skips invalid lines and keeps only the last
 * of a name, so the text is split into statements here. dotenv-expand gets one reference at a time, since it expands
 * `$word` and its own results too. Whatever either would misread reaches it as a placeholder.
 */
import { parse } from 'dotenv';
import { expand } from 'dotenv-expand';

export interface Statement {
  name: string;
  /** Without its quotes and escapes, but not expanded yet. A bare name has none. */
  value?: string;
}

const BLANK = String.raw`[^\S\n]`;
const NAME = String.raw`'(?<quotedName>[^'=]+)'|(?<name>[^=#\s'][^=#\s]*)`;
const QUOTED = String.raw`'(?:\\[^]|[^'\\])*'|"(?:\\[^]|[^"\\])*"`;
const VALUE = String.raw`${BLANK}*=(?:${BLANK}*(?<quoted>${QUOTED})|(?!${BLANK}*['"])(?<unquoted>[^\n]*))`;
const END = String.raw`${BLANK}*(?:#[^\n]*)?(?:\n|$)`;
const STATEMENT = String.raw`(?:${BLANK}*(?:export${BLANK}+)?(?:${NAME})(?:${VALUE})?)?${END}`;

const REFERENCE = /\$\{([^}:]{0,256})(?::-([^}]*))?\}/g;
const CONTROLS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', t: '\t', v: '\v' };

/** `text` holds no NUL. `invalidAt` makes the error for a line that starts no statement. */
export function* statementsIn(text: string, invalidAt: (line: number) => Error): Generator<Statement> {
  const source = text.replace(/\r\n?/g, '\n');
  const statement = new RegExp(STATEMENT, 'y');
  for (let line = 1; statement.lastIndex < source.length;) {
    const match = statement.exec(source);
    if (!match) throw invalidAt(line);
    const { quotedName, name = quotedName, unquoted, quoted: written = unquoted } = match.groups ?? {};
    if (name !== undefined) yield { name, value: written && restore(parse(`VALUE=${shield(written)}`).VALUE) };
    line += match[0].split('\n').length - 1;
  }
}

/** Replaces each `${NAME}` and `${NAME:-fallback}`, once. */
export function expandReferences(value: string, valueOf: (name: string) => string | undefined): string {
  // No reference ends past the last brace, and searching there for one would take quadratic time.
  const end = value.lastIndexOf('}') + 1;
  const expandOne = (_: string, name: string, fallback = ''): string => {
    const known = valueOf(name);
    const processEnv: Record<string, string> = known === undefined ? {} : { NAME: hide(known) };
    return restore(expand({ parsed: { VALUE: `\${NAME:-${hide(fallback)}}` }, processEnv }).parsed?.VALUE);
  };
  return value.slice(0, end).replace(REFERENCE, expandOne) + value.slice(end);
}

/** dotenv decodes only `\n` and `\r`, takes backticks for quotes, and starts a comment at a `#` inside a word. */
function shield(written: string): string {
  const decode = (_: string, character: string): string => hide(CONTROLS[character] ?? character);
  if (written.startsWith('"')) return written.replace(/\\([\\'"abftv])/g, decode);
  return written.startsWith("'") ? written.replace(/\\([\\'])/g, decode) : written.replace(/(?<!\s)#+|['"`]+/g, hide);
}

/** A placeholder is hexadecimal digits between NULs, which neither a `.env` nor a variable can hold. */
function hide(text: string): string {
  return `\0${Buffer.from(text, 'utf16le').toString('hex')}\0`;
}

function restore(text = ''): string {
  return text.replace(/\0(\w*)\0/g, (_, digits: string) => Buffer.from(digits, 'hex').toString('utf16le'));
}
