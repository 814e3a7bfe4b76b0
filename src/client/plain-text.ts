/** Text from a program or a model must never reach the terminal as control sequences. */

/** Control characters, line separators, and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function escape(character: string): string {
  const code = character.charCodeAt(0).toString(16);
  return NAMED[character] ?? (code.length > 2 ? `\\u${code.padStart(4, '0')}` : `\\x${code.padStart(2, '0')}`);
}

/** One line, with every such character written as Python would escape it. */
export function asTextLine(text: string): string {
  return text.replace(UNSAFE, escape);
}

/** The same, but line feeds and tabs keep their meaning. */
export function asTextBlock(text: string): string {
  return text.replace(UNSAFE, (character) => ('\n\t'.includes(character) ? character : escape(character)));
}

/** The same for a program's output, whose carriage returns stay too: they can redraw only its own last line. */
export function asTextOutput(text: string): string {
  return text.split('\r').map(asTextBlock).join('\r');
}

export function clipped(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, Math.max(0, maxChars - 3)).toWellFormed()}...` : text;
}
