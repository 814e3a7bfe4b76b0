/** Cutting texts and lists to fit a reply, and saying how to get the rest. */
import { limits } from '../../base/limits';

/** What one page may take, which leaves room for the lines around it. */
export const PAGE_CHARS = limits.agentReplyChars / 2;
export const PAGE_ROWS = 50;

export interface Paging {
  start?: number;
  count?: number;
}

/** Whether a cut before this index would split a character in two. */
export const splitsCharacter = (text: string, index: number): boolean => (text.codePointAt(index - 1) ?? 0) > 0xffff;

export function headOf(text: string, maxChars: number): string {
  return text.slice(0, splitsCharacter(text, maxChars) ? maxChars - 1 : maxChars);
}

export const indented = (line: string): string => `  ${line}`;

/** The first lines that fit, and always one. */
export function fitting(lines: string[], maxChars: number): string[] {
  let used = 0;
  return lines.filter((line, index) => (used += line.length + 1) <= maxChars || index === 0);
}

/** A page of a whole list. */
export function pageOf(lines: string[], { start = 0, count = PAGE_ROWS }: Paging, whenEmpty: string): string[] {
  if (lines.length === 0) return [whenEmpty];
  if (start >= lines.length) return [`There are only ${lines.length} rows.`];
  const shown = fitting(lines.slice(start, start + count), PAGE_CHARS);
  return [...shown, ...restNote(lines.length, start + shown.length)];
}

/** Says how to get what follows the position `next`, if anything does. */
export const restNote = (total: number, next: number, more = 'more'): string[] =>
  next < total ? [`[${total - next} ${more}: repeat with start=${next}]`] : [];

/** A page of a long text, which must be masked already. */
export function textPage(text: string, start = 0): string[] {
  const shown = headOf(text.slice(start), PAGE_CHARS);
  return [shown, ...restNote(text.length, start + shown.length, 'more characters')];
}
