export const code = (text: string): string => `\`${text}\``;

export const codes = (texts: readonly string[]): string => texts.map(code).join(', ');

export const list = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

/** One entry for each distinct text, with the names that share it, in the order in which they first come. */
export function namesByText(entries: (readonly [name: string, text: string])[]): [names: string[], text: string][] {
  const texts = new Set(entries.map(([, text]) => text));
  return [...texts].map((text) => [entries.filter(([, own]) => own === text).map(([name]) => name), text]);
}
