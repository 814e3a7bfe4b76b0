/** Reads a file of settings that a user wrote. No failure here quotes a value, which may be a secret. */
import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { createScanner, parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { limits } from '../base/limits';
import { statOf } from './run/source-file';

/** JSON as editors save it, with comments, trailing commas or a BOM. Undefined where there is no such file. */
export async function readSettingsFile(path: string): Promise<unknown> {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > limits.settingsBytes) {
    throw new Error(`${path} is larger than the limit of ${limits.settingsBytes / 2 ** 20} MiB.`);
  }
  const bytes = await readFile(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error(`${path} is not saved as UTF-8.`);
  const text = new TextDecoder().decode(bytes);
  if (nestsTooDeeply(text)) throw new Error(`${path} is nested too deeply: the limit is ${limits.nesting} levels.`);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw new Error(`${path} has a syntax error on line ${line}: ${problem.toLowerCase()}.`);
}

/** The parser recurses, and would overflow the stack. */
function nestsTooDeeply(text: string): boolean {
  const scanner = createScanner(text, true);
  let depth = 0;
  while (scanner.getPosition() < text.length && depth <= limits.nesting) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === '[' || first === '{') depth++;
    else if (first === ']' || first === '}') depth--;
  }
  return depth > limits.nesting;
}
