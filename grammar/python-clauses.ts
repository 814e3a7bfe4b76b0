/** Python as nested clauses of words and brackets: enough to tell which names a statement reads and which it binds. */
import { ANY_STRING, logicalLines, type Token } from './python-statements';

export interface Brackets {
  opening: string;
  parts: Part[];
}

/** A name, a number, a sign or a string. The fields of an f-string follow it, each in parentheses. */
export type Part = string | Brackets;

/** A simple statement, or a header with its block. */
export interface Clause {
  parts: Part[];
  body?: Clause[];
}

const HEADERS = new Set('if elif else for while with try except finally def class async match case'.split(' '));
const FORMAT_PREFIX = /^(?:[ft]r?|r[ft])$/i;
const FIELD = /\{\{|\{([^{}]*)/g;
const CONVERSION = /(?:=?![rsa])?(?::[^\])]*)?$/;

export function clausesOf(source: string): Clause[] {
  const top: Clause[] = [];
  const open = [{ column: -1, body: top }];
  for (const tokens of logicalLines(source)) {
    const { offset } = tokens[0] as Token;
    const column = offset - source.lastIndexOf('\n', offset) - 1;
    while ((open.at(-1)?.column ?? -1) >= column) open.pop();
    const parts = partsOf(source, tokens);
    const colon = HEADERS.has(parts[0] as string) ? parts.indexOf(':') : -1;
    const simple = split(parts.slice(colon + 1), ';').map((each): Clause => ({ parts: each }));
    const block = open.at(-1)?.body ?? top;
    if (colon < 0) block.push(...simple);
    else {
      block.push({ parts: parts.slice(Number(parts[0] === 'async'), colon), body: simple });
      open.push({ column, body: simple });
    }
  }
  return top;
}

function partsOf(source: string, tokens: Token[]): Part[] {
  const top: Part[] = [];
  const open = [top];
  for (const [at, { text, offset, end }] of tokens.entries()) {
    const parts = open.at(-1) ?? top;
    if ('([{'.includes(text)) {
      const inner: Part[] = [];
      parts.push({ opening: text, parts: inner });
      open.push(inner);
    } else if (')]}'.includes(text)) open.pop();
    else if (text !== ANY_STRING) parts.push(text);
    else {
      const before = tokens[at - 1];
      const prefix = before?.end === offset && /^[bfrtu]{1,2}$/i.test(before.text) ? (parts.pop() as string) : '';
      parts.push(text);
      if (!FORMAT_PREFIX.test(prefix)) continue;
      for (const [, field] of source.slice(offset, end).matchAll(FIELD)) {
        const code = field?.replace(CONVERSION, '').replace(/(?<![=!<>])=\s*$/, '');
        if (code) parts.push({ opening: '(', parts: partsOf(code, [...logicalLines(code)].flat()) });
      }
    }
  }
  return top;
}

/** The runs between the separators, without empty ones. */
export function split(parts: Part[], separator: string): Part[][] {
  const runs: Part[][] = [[]];
  for (const part of parts) {
    if (part === separator) runs.push([]);
    else runs.at(-1)?.push(part);
  }
  return runs.filter((run) => run.length > 0);
}
