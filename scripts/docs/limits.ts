/** Lists a table of numbers by the comments in its source. */
import { readFileSync } from 'node:fs';
import { code } from './markdown';

const PART = /^ {2}(?:\/\/ (?<heading>.+)|\/\*\*(?<comment>[^]*?)\*\/|(?<name>\w+):)/gm;

function withUnit(name: string, value: number): string {
  if (name.endsWith('Ms')) return `${(value / 1000).toLocaleString('en')} s`;
  if (!name.endsWith('Bytes')) return value.toLocaleString('en');
  return value < 2 ** 20 ? `${value / 2 ** 10} KiB` : `${value / 2 ** 20} MiB`;
}

export const figure = (name: string, value: number): string => `${code(name)} ${withUnit(name, value)}`;

const firstSentence = (comment: string): string =>
  comment
    .replaceAll(/\n\s*\*/g, '')
    .trim()
    .replace(/\.( .*)?$/, '');

/** A line comment is a heading. A doc comment starts an item, which holds the names up to the next. */
export function describeLimits(path: string, values: Record<string, number>): string {
  const [table] = readFileSync(path, 'utf8').split('} as const');
  const parts = [...table!.matchAll(PART)].map(({ groups }) => {
    const { heading, comment, name = '' } = groups!;
    if (heading) return `\n\n## ${heading}\n`;
    return comment ? `\n- ${firstSentence(comment)}:` : ` ${figure(name, values[name]!)},`;
  });
  return parts.join('').replaceAll(/,$/gm, '').trim();
}
