/** Reads the scalars and texts that the user types. */
import { Float, type Value } from '../../python';

const WORDS = new Map<string, Value>([
  ['None', null],
  ['True', true],
  ['False', false],
]);
const INTEGER = /^[+-]?(?:0|[1-9]\d{0,14})$/;
const DECIMAL = /^[+-]?(?:(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)$/i;
const ESCAPE = /\\(?:[\\'"nrt]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})/g;
const QUOTED = /^(?:'[^'\\\r\n]*'|"[^"\\\r\n]*")$/;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Undefined unless the text is a plain scalar or string. These need no Python, which a program may never start. */
export function scalarValue(text: string): Value | undefined {
  if (WORDS.has(text)) return WORDS.get(text);
  if (INTEGER.test(text)) return Number(text) + 0;
  return DECIMAL.test(text) ? new Float(Number(text)) : unquoted(text);
}

/** The content of a text that is exactly one single-line Python string, with none but the common escapes. */
export function unquoted(text: string): string | undefined {
  if (!QUOTED.test(text.replace(ESCAPE, '_'))) return undefined;
  return text.slice(1, -1).replace(ESCAPE, (escape) => {
    if (escape.length > 2) return String.fromCodePoint(parseInt(escape.slice(2), 16));
    return CONTROLS[escape.slice(1)] ?? escape.slice(1);
  });
}

/**
 * A prompt or an answer, which a row shows in quotes and a prompt's view shows bare. Where the text that it replaces
 * stands in quotes itself, one pair of the typed quotes is text.
 */
export function plainText(typed: string, replaced = ''): string {
  const content = unquoted(typed);
  return content === undefined || (standsInQuotes(replaced) && !standsInQuotes(content)) ? typed : content;
}

const standsInQuotes = (text: string): boolean => /^(["']).*\1$/s.test(text.trim());
