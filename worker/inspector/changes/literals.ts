/** Reads what the user typed as a value. Nothing is ever run. */
import { type Bridge, Float, INSPECTOR_THREAD, type Value } from '../../python';

const WORDS = new Map<string, Value>([
  ['None', null],
  ['True', true],
  ['False', false],
]);
const INTEGER = /^[+-]?(?:0|[1-9]\d{0,14})$/;
const DECIMAL = /^[+-]?(?:(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)$/i;
const ESCAPE = /\\(?:[\\'"nrt]|x[\da-fA-F]{2}|u[\da-fA-F]{4})/g;
const QUOTED = /^(?:'[^'\\\r\n]*'|"[^"\\\r\n]*")$/;
const LINE_BREAK = /[\r\n]/;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Plain scalars and strings are read here, so that a program without Python does not start it. */
export async function literalValue(python: Bridge, typed: string): Promise<Value> {
  const text = typed.trim();
  if (WORDS.has(text)) return WORDS.get(text) as Value;
  if (INTEGER.test(text)) return Number(text) + 0;
  if (DECIMAL.test(text)) return new Float(Number(text));
  const content = unquoted(text);
  if (content !== undefined) return content;
  const [value] = await python.ask(INSPECTOR_THREAD, 'literal', text);
  if (value !== undefined) return value;
  throw new Error(
    `The value must be a Python literal, such as 3, "text" or [1, 2]. Text needs its quotes, and no code is run.`,
  );
}

/** The content of a text that is exactly one single-line Python string, with none but the common escapes. */
export function unquoted(text: string): string | undefined {
  if (!QUOTED.test(text.replace(ESCAPE, '_'))) return undefined;
  return text.slice(1, -1).replace(ESCAPE, (escape) => {
    if (escape.length > 2) return String.fromCharCode(parseInt(escape.slice(2), 16));
    return CONTROLS[escape.slice(1)] ?? escape.slice(1);
  });
}

/** A prompt or an answer. Where the text that it replaces stands in quotes, the typed quotes are text as well. */
export function plainText(typed: string, replaced = ''): string {
  return /^(["']).*\1$/s.test(replaced.trim()) ? typed : (unquoted(typed) ?? typed);
}

/** A string is shown without quotes, so an edit of it is text. An editor's one-line box drops its line breaks. */
export function editedText(typed: string, replaced: string): string {
  const text = plainText(typed, replaced);
  if (!LINE_BREAK.test(replaced) || LINE_BREAK.test(typed)) return text;
  const content = unquoted(typed);
  if (content !== undefined) return content;
  throw new Error('This text has line breaks, which would be lost. Type it in quotes, with \\n for each.');
}
